"""NTU as others prepared it: CTR-GCN's padded `.npz`, read a clip at a time, and PYSKL's pickle,
which is read as plain data and runs no code."""

import pickle
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ros2_skaa.data.sets.ntu.protocol import Recording, named_recording
from ros2_skaa.errors import InputError

_PARTITIONS = {"cs": "xsub", "csub": "xsub", "cv": "xview", "cset": "xset"}


def read_ctr_gcn(path: Path) -> Iterator[Recording]:
    partition = _PARTITIONS.get(path.stem.lower().rpartition("_")[2])
    if partition is None:
        raise InputError("only its name tells its partition: end it in _CS, _CV, _CSub or _CSet")
    with zipfile.ZipFile(path) as archive:
        for side in ("train", "test"):
            with archive.open(f"y_{side}.npy") as file:
                labels = np.lib.format.read_array(file).argmax(1).tolist()
            for label, padded in zip(labels, _rows(archive, f"x_{side}.npy"), strict=True):
                bodies = padded.reshape(-1, 2, 25, 3).swapaxes(0, 1)
                is_copy = np.array_equal(*bodies)  # a lone person may fill both places
                yield Recording(label, {partition: side == "train"}, bodies[: 1 if is_copy else 2])


def _rows(archive: zipfile.ZipFile, name: str) -> Iterator[np.ndarray]:
    """The whole array would take up to 11 GB."""
    with archive.open(name) as file:
        np.lib.format.read_magic(file)
        shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(file)
        if len(shape) != 3 or shape[2] != 150 or is_fortran or dtype.kind != "f":
            raise InputError(f"{name} is {dtype} {shape}, not floats [clips, frames, 150] by row")
        for _ in range(shape[0]):
            yield np.frombuffer(file.read(shape[1] * shape[2] * dtype.itemsize), dtype)


def read_pyskl(path: Path) -> Iterator[Recording]:
    with path.open("rb") as file:
        content = _PlainUnpickler(file).load()
    for annotation in content["annotations"]:
        name, bodies = annotation["frame_dir"], _as_array(annotation["keypoint"])
        if bodies.shape[2:] != (25, 3):
            raise InputError(f"{name} has shape {bodies.shape}: use PYSKL's 3D annotations")
        yield named_recording(name, bodies)


class _Call:
    """What numpy would have been called with. Nothing is built until a clip is wanted."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments, self.state = arguments, ()

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("_codecs", "encode"):
            # Protocol 2 stores bytes as text. Encoding it now would double the memory.
            return lambda text, _encoding: text
        if module.partition(".")[0] == "numpy" and name in (
            "_reconstruct",
            "_frombuffer",
            "ndarray",
            "dtype",
            "scalar",
        ):
            return _Call
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, which is not plain data")


def _as_array(call: _Call) -> np.ndarray:
    if call.state:
        _, shape, dtype, is_fortran, content = call.state
        order: Any = "F" if is_fortran else "C"
    else:  # protocol 5
        content, dtype, shape, order = call.arguments
    code, byte_order = dtype.arguments[0], dtype.state[1]
    if code not in ("f2", "f4", "f8"):
        raise InputError(f"keypoints must be floats, not {code!r}")
    content = content.encode("latin1") if isinstance(content, str) else content
    return np.frombuffer(content, byte_order + code).reshape(shape, order=order)
