"""UTD-MHAD: 27 actions by eight people."""

import io
from collections.abc import Iterator
from pathlib import Path

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets.reading import at_rate, original_files, trimmed
from ros2_skaa.skeleton.convert import y_up_to_z_up

_ACTIONS = (
    "swipe left",
    "swipe right",
    "wave",
    "clap hands",
    "throw",
    "cross arms",
    "shoot a basketball",
    "draw an x",
    "draw a circle clockwise",
    "draw a circle counter-clockwise",
    "draw a triangle",
    "bowling",
    "boxing",
    "baseball swing",
    "tennis swing",
    "arm curl",
    "tennis serve",
    "push",
    "knock",
    "catch",
    "pick up and throw",
    "jog in place",
    "walk in place",
    "stand up",
    "sit down",
    "lunge",
    "squat",
)
_KINECT_ORDER = [3, 2, 1, 0, *range(4, 20)]


def read(folder: Path) -> Iterator[Clip]:
    from scipy.io import loadmat  # the base install has no scipy

    for match, content in original_files(folder, r"(a(\d+)_s(\d+)_t\d+)_skeleton\.mat"):
        name, action, subject = match.groups()
        joints = loadmat(io.BytesIO(content))["d_skel"].transpose(2, 0, 1)[:, _KINECT_ORDER]
        yield trimmed(name, subject, _ACTIONS[int(action) - 1], at_rate(y_up_to_z_up(joints), 30))
