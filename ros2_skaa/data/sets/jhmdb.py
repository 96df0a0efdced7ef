"""JHMDB: 2D joints from films. The performers are not known, so each clip is its own subject.

The folder holds either the official `joint_positions/` and `splits/` (21 classes), or
`jhmdb.npz` and `clips.csv` (the 14 classes published with DD-Net).
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets.reading import clip_table, packed_clips, trimmed
from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.recording import Track

_RATE = 30  # nominal: the files count frames only


def read(folder: Path) -> Iterator[Clip]:
    if not _is_official(folder):
        for row, joints in packed_clips(folder):
            yield _clip(row["clip"], row["label"], joints)
        return
    from scipy.io import loadmat  # the base install has no scipy

    for path in folder.glob("joint_positions/*/*/joint_positions.mat"):
        action, video = path.parts[-3:-1]
        # `pos_world` is [2, 15, T]: `pos_img` centred and divided by the person's scale.
        yield _clip(f"{action}/{video}", action, loadmat(path)["pos_world"].T)


def held_out(folder: Path, split: int) -> set[str]:
    """The names of the test clips of official split 1, 2 or 3."""
    if not _is_official(folder):
        return {row["clip"] for row in clip_table(folder) if row[f"split{split}"] == "test"}
    ending = f"_test_split{split}.txt"
    names = {
        f"{path.name.removesuffix(ending)}/{line.rsplit('.avi', 1)[0]}"
        for path in folder.glob(f"splits/[!.]*{ending}")
        for line in path.read_text().splitlines()
        if line.split()[-1:] == ["2"]
    }
    if not names:
        raise InputError(f"{folder / 'splits'}: no file *{ending} lists a test clip")
    return names


def _is_official(folder: Path) -> bool:
    return (folder / "joint_positions").is_dir()


def _clip(name: str, action: str, joints: np.ndarray) -> Clip:
    # No `at_rate`: these coordinates are centred, so a joint may truly be at the origin.
    track = Track(np.arange(len(joints)) / _RATE, (joints * [1, -1]).astype(np.float32))
    return trimmed(name, name, action.replace("pullup", "pull up").replace("_", " "), track)
