"""What the readers share: the two kinds of container, and turning arrays into clips."""

import csv
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ros2_skaa.data.clips import Clip
from ros2_skaa.skeleton.recording import Label, Track


def original_files(folder: Path, pattern: str) -> Iterator[tuple[re.Match[str], bytes]]:
    """Each file whose path ends in `pattern`: from `original.tar.xz`, or else loose in `folder`."""
    wanted, archive = re.compile(f"{pattern}$"), folder / "original.tar.xz"
    if not archive.exists():
        for path in sorted(folder.rglob("*")):
            if match := wanted.search(path.as_posix()):
                yield match, path.read_bytes()
        return
    with tarfile.open(archive) as members:
        for member in members:
            if (match := wanted.search(member.name)) and (file := members.extractfile(member)):
                yield match, file.read()


def clip_table(folder: Path) -> list[dict[str, str]]:
    with (folder / "clips.csv").open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def packed(folder: Path, key: str = "positions") -> list[np.ndarray]:
    """One array of the folder's `.npz`, cut into its clips."""
    with np.load(folder / f"{folder.name}.npz") as arrays:
        return np.split(arrays[key].astype(np.float32), arrays["offsets"][1:-1])


def packed_clips(folder: Path) -> Iterator[tuple[dict[str, str], np.ndarray]]:
    return zip(clip_table(folder), packed(folder), strict=True)


def track_from(stamps: np.ndarray, joints: np.ndarray) -> Track:
    """Drop frames whose stamp does not advance, and mark joints at the origin as untracked."""
    advances = np.r_[True, stamps[1:] > np.maximum.accumulate(stamps)[:-1]]
    joints = np.where((joints == 0).all(-1, keepdims=True), np.nan, joints)
    return Track(stamps[advances].astype(float), joints[advances].astype(np.float32))


def at_rate(joints: np.ndarray, rate: float) -> Track:
    return track_from(np.arange(len(joints)) / rate, joints)


def trimmed(name: str, subject: str, action: str, *tracks: Track) -> Clip:
    """A clip that is one action from end to end, or has no label if `action` is empty."""
    start, end = tracks[0].stamps[[0, -1]].tolist()
    return Clip(name, subject, tracks, (Label(start, end, action),) if action else ())
