"""Any copy of NTU, unpacked once into a flat file that clips are read from as they are needed."""

import fcntl
import hashlib
import pickle
import zipfile
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ros2_skaa.atomic import replacing
from ros2_skaa.data.sets.ntu.prepared import read_ctr_gcn, read_pyskl
from ros2_skaa.data.sets.ntu.protocol import CLASS_COUNTS, PARTITIONS, Recording
from ros2_skaa.data.sets.ntu.skeleton_files import read_skeleton_files, source_files
from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.convert import y_up_to_z_up
from ros2_skaa.skeleton.recording import Track

_RATE = 30
_POSES, _INDEX = "poses.float16", "index.npy"
_SIDES = ("xsub", "xview", "xset")  # 1 trains, 0 tests, -1 is not known
_ENTRY = np.dtype([(name, np.int64) for name in ("offset", "people", "frames", "label", *_SIDES)])
_PREPARED = {".pkl": read_pyskl, ".npz": read_ctr_gcn}
_DAMAGED = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    EOFError,
    pickle.UnpicklingError,
    zipfile.BadZipFile,
    zlib.error,
)


class Store:
    def __init__(self, folder: Path, source: Path) -> None:
        self._poses, self._index, self._source = folder / _POSES, np.load(folder / _INDEX), source
        self.labels = self._index["label"]

    def tracks(self, clip: int) -> list[Track]:
        """The main actor first. Metres, z up, NaN where a person is not seen."""
        offset, people, frames, *_ = self._index[clip].tolist()
        poses = np.fromfile(self._poses, np.float16, people * frames * 75, offset=offset)
        stamps, bodies = np.arange(frames) / _RATE, poses.reshape(people, frames, 25, 3)
        return [Track(stamps, joints.astype(np.float32)) for joints in bodies]

    def sides(self, data_set: str, partition: str) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the training clips and the test clips. NTU-60 is the first 60 classes."""
        if partition not in PARTITIONS[data_set]:
            known = " and ".join(PARTITIONS[data_set])
            raise InputError(f"data.partition: {data_set} has {known}, not {partition}")
        classes, side = CLASS_COUNTS[data_set], self._index[partition]
        if (side < 0).any():
            raise InputError(f"{self._source}: was prepared for another partition than {partition}")
        if absent := sorted(set(range(classes)) - set(self.labels.tolist())):
            raise InputError(
                f"{self._source}: {len(absent)} classes of {data_set} have no clips, "
                f"the first being A{absent[0] + 1:03}"
            )
        return (side == 1) & (self.labels < classes), (side == 0) & (self.labels < classes)


@cache
def open_store(source: Path, cache_folder: Path) -> Store:
    """`source` is PYSKL's .pkl, CTR-GCN's .npz, a zip, or a folder of zips and skeleton files."""
    if not source.exists():
        raise InputError(f"{source}: no such file or folder; NTU RGB+D comes from its authors")
    files = [source] if source.suffix.lower() in _PREPARED else source_files(source)
    stats = [(str(path.absolute()), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    folder = cache_folder / f"ntu-{hashlib.sha256(repr(stats).encode()).hexdigest()[:12]}"
    cache_folder.mkdir(parents=True, exist_ok=True)
    with (cache_folder / "ntu.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # of a torchrun's processes, one unpacks and the rest wait
        if not folder.exists():
            with replacing(folder) as draft:
                _unpack(_recordings(source, files), source, draft)
    return Store(folder, source)


def _recordings(source: Path, files: list[Path]) -> Iterator[Recording]:
    read = _PREPARED.get(source.suffix.lower())
    try:
        yield from read(source) if read else read_skeleton_files(files)
    except _DAMAGED as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(
            cause if cause.startswith(str(source)) else f"{source}: {cause}"
        ) from error


def _unpack(recordings: Iterator[Recording], source: Path, folder: Path) -> None:
    folder.mkdir()
    index = []
    with (folder / _POSES).open("wb") as poses:
        for label, trains, bodies in tqdm(
            recordings, f"unpacking {source.name}", unit=" clips", mininterval=1
        ):
            seen = (bodies != 0).any((2, 3))
            if not seen.any():  # as in the clips of the missing-skeleton lists
                continue
            people, frames = np.flatnonzero(seen.any(1))[:2], seen.any(0)
            kept = y_up_to_z_up(bodies[people][:, frames]).astype(np.float16)
            kept[~seen[people][:, frames]] = np.nan
            index.append(
                (poses.tell(), *kept.shape[:2], label, *(trains.get(s, -1) for s in _SIDES))
            )
            poses.write(kept.tobytes())
    if not index:
        raise InputError(f"{source}: holds no NTU skeletons")
    np.save(folder / _INDEX, np.array(index, _ENTRY))
