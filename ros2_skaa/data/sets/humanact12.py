"""HumanAct12: twelve everyday actions, as the joints of a fitted SMPL body."""

from collections.abc import Iterator
from pathlib import Path

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets.reading import at_rate, packed_clips, trimmed
from ros2_skaa.skeleton.convert import optical_to_z_up
from ros2_skaa.skeleton.layouts import Layout

_JOINTS = """pelvis left_hip right_hip spine1 left_knee right_knee spine2 left_ankle right_ankle
    spine3 left_foot right_foot neck left_collar right_collar head left_shoulder right_shoulder
    left_elbow right_elbow left_wrist right_wrist left_hand right_hand"""
LAYOUT = Layout("smpl24", tuple(_JOINTS.split()))

_IN_WORDS = {
    "lift_dumbbell": "lift a dumbbell",
    "phone": "make a phone call",
    "turn steering wheel": "turn a steering wheel",
    "warm_up": "warm up",
}


def read(folder: Path) -> Iterator[Clip]:
    for row, joints in packed_clips(folder):
        track = at_rate(optical_to_z_up(joints), float(row["fps"]))
        yield trimmed(row["clip"], row["subject"], _IN_WORDS.get(row["label"], row["label"]), track)
