"""KARD: eighteen actions by ten people."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets.reading import at_rate, original_files, trimmed
from ros2_skaa.skeleton.convert import y_up_to_z_up
from ros2_skaa.skeleton.layouts import Layout

# The tracker has no wrists or ankles: its hands and feet stand in.
_JOINTS = """head neck right_shoulder right_elbow right_wrist left_shoulder left_elbow left_wrist
    torso right_hip right_knee right_ankle left_hip left_knee left_ankle"""
LAYOUT = Layout("kard15", tuple(_JOINTS.split()))

_ACTIONS = (
    "horizontal arm wave",
    "high arm wave",
    "two-hand wave",
    "catch a cap",
    "high throw",
    "draw an x",
    "draw a tick",
    "toss paper",
    "forward kick",
    "side kick",
    "take an umbrella",
    "bend",
    "clap hands",
    "walk",
    "make a phone call",
    "drink",
    "sit down",
    "stand up",
)
_TO_KINECT = np.array([-0.001, 0.001, 0.001])  # the files are left-handed, in millimetres


def read(folder: Path) -> Iterator[Clip]:
    for match, content in original_files(folder, r"(a(\d\d)_s(\d\d)_e\d\d)_realworld\.txt"):
        name, action, subject = match.groups()
        joints = y_up_to_z_up(np.loadtxt(io.BytesIO(content)).reshape(-1, 15, 3) * _TO_KINECT)
        yield trimmed(name, str(int(subject)), _ACTIONS[int(action) - 1], at_rate(joints, 30))
