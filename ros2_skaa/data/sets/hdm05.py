"""HDM05 motion capture: eleven actions by five people."""

from collections.abc import Iterator
from pathlib import Path

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets.reading import at_rate, packed_clips, trimmed
from ros2_skaa.skeleton.convert import y_up_to_z_up
from ros2_skaa.skeleton.layouts import Layout

# The file names bones, and stores each one's far end: joint -> the bone's place in the file.
_ENDS = {
    "head": 18,
    "left_shoulder": 15,
    "left_elbow": 19,
    "left_wrist": 20,
    "right_shoulder": 16,
    "right_elbow": 25,
    "right_wrist": 26,
    "left_hip": 1,
    "left_knee": 4,
    "left_ankle": 5,
    "right_hip": 2,
    "right_knee": 8,
    "right_ankle": 9,
}
LAYOUT = Layout("hdm13", tuple(_ENDS))

_ACTIONS = {
    "depositFloorR": "put something on the floor",
    "elbowToKnee1RepsLelbowStart": "elbow to knee",
    "grabHighR": "grab from high up",
    "hopBothLegs1hops": "hop",
    "jogLeftCircle4StepsRstart": "jog",
    "kickLFront1Reps": "kick forward",
    "lieDownFloor": "lie down",
    "rotateArmsBothBackward1Reps": "rotate both arms",
    "sneak2StepsLStart": "sneak",
    "squat1Reps": "squat",
    "throwBasketball": "shoot a basketball",
}


def read(folder: Path) -> Iterator[Clip]:
    for row, joints in packed_clips(folder):
        track = at_rate(y_up_to_z_up(joints[:, list(_ENDS.values())]), float(row["fps"]))
        yield trimmed(row["clip"], row["subject"], _ACTIONS[row["label"]], track)
