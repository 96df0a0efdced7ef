"""CTR-GCN's preparation of NTU: one padded `.npz` for each partition, read a clip at a time."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ros2_skaa.data.sets.ntu.protocol import Recording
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
