"""Taught examples on disk: a safetensors file for each action, in a folder beside the list.

The files hold skeletons, not embeddings, so that any later model can learn from them.
"""

import hashlib
import re
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from ros2_skaa.atomic import replacing
from ros2_skaa.errors import InputError
from ros2_skaa.model.vocabulary import plain

FORMAT_VERSION = 1

Example = tuple[np.ndarray, np.ndarray]


def folder_for(actions_file: Path) -> Path:
    return actions_file.with_name(f"{actions_file.stem}.taught")


def read_all(actions_file: Path) -> dict[str, list[Example]]:
    return dict(map(_read, sorted(folder_for(actions_file).glob("[!.]*.safetensors"))))


def read_one(actions_file: Path, name: str) -> list[Example]:
    path = _file_for(actions_file, name)
    return _read(path)[1] if path.exists() else []


def write(actions_file: Path, name: str, examples: list[Example]) -> None:
    tensors: dict[str, np.ndarray] = {}
    for index, (stamps, joints) in enumerate(examples):
        tensors |= {f"stamps.{index}": stamps, f"joints.{index}": np.ascontiguousarray(joints)}
    metadata = {"format_version": str(FORMAT_VERSION), "name": name, "layout": "body15"}
    with replacing(_file_for(actions_file, name)) as draft:
        draft.write_bytes(safetensors.numpy.save(tensors, metadata))


def _file_for(actions_file: Path, name: str) -> Path:
    # Names come from the network, so only a few safe characters of one reach the path.
    readable = re.sub(r"[^a-z0-9]+", "-", plain(name))[:40].strip("-") or "action"
    unique = hashlib.sha256(plain(name).encode()).hexdigest()[:8]
    return folder_for(actions_file) / f"{readable}-{unique}.safetensors"


def _read(path: Path) -> tuple[str, list[Example]]:
    try:
        with safe_open(path, "numpy") as stored:
            metadata = stored.metadata() or {}
            if int(metadata["format_version"]) > FORMAT_VERSION:
                raise InputError("their format is newer than this ros2_skaa reads")
            return metadata["name"], [
                (stored.get_tensor(f"stamps.{index}"), stored.get_tensor(f"joints.{index}"))
                for index in range(len(stored.keys()) // 2)
            ]
    except (OSError, SafetensorError, KeyError, ValueError) as error:
        raise InputError(f"{path}: cannot read these taught examples: {error}") from error
