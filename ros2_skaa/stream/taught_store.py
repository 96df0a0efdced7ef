"""Taught examples on disk: a safetensors file for each action, in a folder beside the list.

The files hold skeletons, not embeddings, so that any later model can learn from them.
"""

import fcntl
import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from ros2_skaa.atomic import replacing
from ros2_skaa.errors import InputError
from ros2_skaa.model.vocabulary import plain
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.stream.examples import Shown, checked_examples

FORMAT_VERSION = 2
_COUNTER = "not."  # begins the names of counter-examples' tensors


def folder_for(actions_file: Path) -> Path:
    return actions_file.with_name(f"{actions_file.stem}.taught")


def read_all(actions_file: Path) -> dict[str, Shown]:
    return dict(map(_read, sorted(folder_for(actions_file).glob("[!.]*.safetensors"))))


def read_shown(actions_file: Path, name: str) -> Shown:
    path = _file_for(actions_file, name)
    return _read(path)[1] if path.exists() else Shown()


def write(actions_file: Path, name: str, shown: Shown) -> None:
    tensors: dict[str, np.ndarray] = {}
    for prefix, tracks in (("", shown.examples), (_COUNTER, shown.counter_examples)):
        for index, track in enumerate(tracks):
            tensors[f"{prefix}stamps.{index}"] = track.stamps
            tensors[f"{prefix}joints.{index}"] = np.ascontiguousarray(track.joints)
    metadata = {
        "format_version": str(FORMAT_VERSION),
        "name": name,
        "one_sided": json.dumps(shown.one_sided),
    }
    with replacing(_file_for(actions_file, name)) as draft:
        draft.write_bytes(safetensors.numpy.save(tensors, metadata))


@contextmanager
def locked(actions_file: Path) -> Iterator[None]:
    """Keeps other writers out between reading an action's examples and writing more of them."""
    actions_file.parent.mkdir(parents=True, exist_ok=True)
    folder = os.open(actions_file.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


def _file_for(actions_file: Path, name: str) -> Path:
    # Names come from the network, so only a few safe characters of one reach the path.
    readable = re.sub(r"[^a-z0-9]+", "-", plain(name))[:40].strip("-") or "action"
    unique = hashlib.sha256(plain(name).encode()).hexdigest()[:8]
    return folder_for(actions_file) / f"{readable}-{unique}.safetensors"


def _read(path: Path) -> tuple[str, Shown]:
    """A file of version 1 is one of version 2 with examples only."""
    try:
        with safe_open(path, "numpy") as stored:
            metadata = stored.metadata() or {}
            if int(metadata["format_version"]) > FORMAT_VERSION:
                raise InputError("their format is newer than this ros2_skaa reads")
            name = metadata["name"]
            examples, counter_examples = (_tracks(stored, name, each) for each in ("", _COUNTER))
        return name, Shown(
            examples, counter_examples, json.loads(metadata.get("one_sided", "null"))
        )
    except (OSError, SafetensorError, KeyError, ValueError) as error:
        raise InputError(f"{path}: cannot read these taught examples: {error}") from error


def _tracks(stored: Any, name: str, prefix: str) -> tuple[Track, ...]:
    keys = stored.keys()
    pairs = [
        (stored.get_tensor(f"{prefix}stamps.{index}"), stored.get_tensor(f"{prefix}joints.{index}"))
        for index in range(sum(key.startswith(f"{prefix}stamps.") for key in keys))
    ]
    return checked_examples(name, pairs) if pairs else ()
