"""MSRC-12: untrimmed streams that each repeat one gesture, with a loose tag for each repeat."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets.reading import original_files, track_from
from ros2_skaa.skeleton.convert import y_up_to_z_up
from ros2_skaa.skeleton.recording import Label

_ACTIONS = (
    "lift outstretched arms",
    "duck",
    "push right",
    "hands to the eyes like goggles",
    "wind both arms in circles",
    "shoot a pistol",
    "bow",
    "throw",
    "hands on the head",
    "reach over the shoulder",
    "beat the air with both hands",
    "kick",
)
_TICKS_PER_SECOND = 49_875_000
_BEFORE_TAG, _AFTER_TAG = 1.5, 0.5  # seconds; the labels of quick repeats overlap
# Seconds before a label from which an event is a hit: a bow begins well over 1.5 s before its tag.
HIT_ALLOWANCE = 1.5


def read(folder: Path) -> Iterator[Clip]:
    pattern = r"(P\d_\d_(\d+)A?_p(\d+))\.(csv|tagstream)"
    files = {match.groups(): content for match, content in original_files(folder, pattern)}
    for name, gesture, subject in {key[:3] for key in files}:
        rows = np.loadtxt(io.BytesIO(files[name, gesture, subject, "csv"]), ndmin=2)
        stamps = rows[:, 0] / 1e6
        joints = y_up_to_z_up(rows[:, 1:].reshape(-1, 20, 4)[..., :3])
        tags = io.BytesIO(files[name, gesture, subject, "tagstream"])
        ticks = np.loadtxt(tags, delimiter=";", skiprows=1, usecols=0, ndmin=1)
        labels = tuple(
            Label(tag - _BEFORE_TAG, tag + _AFTER_TAG, _ACTIONS[int(gesture) - 1])
            for tag in np.sort(ticks / _TICKS_PER_SECOND - stamps[0]).tolist()
        )
        yield Clip(name, str(int(subject)), (track_from(stamps - stamps[0], joints),), labels)
