"""SBU Kinect Interaction: two people, either of whom may be the one acting.

A subject is a pair, and pairs share people: no split of this set keeps people apart.
"""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets.reading import at_rate, original_files, trimmed
from ros2_skaa.skeleton.convert import y_up_to_z_up
from ros2_skaa.skeleton.layouts import BODY15, Layout

# The tracker has no wrists or ankles: its hands and feet stand in.
LAYOUT = Layout("sbu15", ("head", "neck", "torso", *BODY15.joints[3:]))

_ACTIONS = ("approach", "depart", "kick", "push", "shake hands", "hug", "hand over", "punch")
_SCALE, _SHIFT = np.array([-2.56, -1.92, 1.28]), np.array([1.28, 0.96, 0])  # to Kinect metres


def read(folder: Path) -> Iterator[Clip]:
    for match, content in original_files(folder, r"(s\d\ds\d\d)/(\d\d)/(\d+)/skeleton_pos\.txt"):
        rows = np.loadtxt(io.BytesIO(content), delimiter=",", ndmin=2)
        people = y_up_to_z_up(rows[:, 1:].reshape(-1, 2, 15, 3) * _SCALE + _SHIFT).swapaxes(0, 1)
        tracks = (at_rate(joints, 15) for joints in people)
        yield trimmed("_".join(match.groups()), match[1], _ACTIONS[int(match[2]) - 1], *tracks)
