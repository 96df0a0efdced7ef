"""Reading a model folder. Nothing here imports torch or runs a pickle."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy
from pydantic import ValidationError

from ros2_skaa.errors import InputError, describe_invalid
from ros2_skaa.model.manifest import FORMAT_VERSION, Manifest

SHIPPED = Path(__file__).parent / "shipped"

MANIFEST = "manifest.json"
WEIGHTS = "weights.safetensors"
MOTION_GRAPH = "motion.onnx"
TEXT_GRAPH = "text.onnx"
VOCABULARY = "vocabulary.json"
VECTORS = "vectors.safetensors"
# A model may lack any of these, and a version 1 model lacks them all.
HANDS_GRAPH = "hands.onnx"
BACKGROUND = "background.safetensors"
FORECAST = "forecast.safetensors"
OPTIONAL = (HANDS_GRAPH, BACKGROUND, FORECAST)


@dataclass(frozen=True)
class ModelFolder:
    """The whole folder, held in memory so that replacing it on disk cannot mix two models."""

    manifest: Manifest
    hash: str
    files: dict[str, bytes]
    vocabulary: dict[str, np.ndarray]  # text -> action vector, so that it needs no text model
    topics: np.ndarray  # [N, text width]: unit centres of the texts that it was trained on
    sample: np.ndarray | None  # of training motion, for `offset_for`


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_model(path: Path) -> ModelFolder:
    try:
        content = (path / MANIFEST).read_bytes()
        manifest = _parse_manifest(content)
        names = [WEIGHTS, MOTION_GRAPH, VOCABULARY, VECTORS]
        names += [TEXT_GRAPH] if manifest.architecture.reads_text else []
        names += [name for name in OPTIONAL if name in manifest.files]
        files = {name: (path / name).read_bytes() for name in names}
    except OSError as error:
        raise InputError(f"model {path}: cannot read {error.filename}: {error.strerror}") from error
    except ValidationError as error:
        raise InputError(f"model {path}: {MANIFEST}: {describe_invalid(error)}") from error
    except ValueError as error:
        raise InputError(f"model {path}: {MANIFEST}: {error}") from error
    for name, stored in files.items():
        if digest(stored) != manifest.files.get(name):
            raise InputError(
                f"model {path}: {name} does not match its checksum in {MANIFEST}: "
                "it is cut off, lacks a tensor or belongs to another model"
            )
    tensors = safetensors.numpy.load(files[VECTORS])
    vectors = tensors["vocabulary"].astype(np.float32)
    vocabulary = dict(zip(json.loads(files[VOCABULARY]), vectors, strict=True))
    sample = tensors["sample"].astype(np.float32) if "sample" in tensors else None
    return ModelFolder(manifest, digest(content), files, vocabulary, tensors["topics"], sample)


def _parse_manifest(content: bytes) -> Manifest:
    fields = json.loads(content)
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"format version {version} is newer than this ros2_skaa reads ({FORMAT_VERSION}): "
            "upgrade the package"
        )
    return Manifest.model_validate(fields)
