"""The sets of motion capture, and of bodies fitted to it."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets.reading import at_rate, packed_clips, trimmed
from ros2_skaa.skeleton.convert import optical_to_z_up, y_up_to_z_up
from ros2_skaa.skeleton.layouts import KINECT20, Layout

# The top of CMU's head is the point that lies where a Kinect puts the head.
CMU_LAYOUT = Layout("cmu20", ("pelvis", "chest", "skull_base", "head", *KINECT20.joints[4:]))

_MIN_FRAMES = 6
_MAX_STEP = 1.5  # metres between frames; more is a fault of the capture
_JUNK = re.compile(
    r"cleaned ?grs|\((2 )?subjects - subject [ab]\)|\(human subject\)", re.IGNORECASE
)
_NOT_AN_ACTION = re.compile(
    r"amc$|calibration|^lost marker|^no movie|^movie and|^sequesnce|^bad start|^[\d. ]*$"
)
_TYPOS = {
    "ang": "and",
    "bannana": "banana",
    "bck": "back",
    "bkwd": "backward",
    "bwk": "backward",
    "deoderant": "deodorant",
    "flp": "flip",
    "fwd": "forward",
    "martinee": "martini",
    "sraight": "straight",
    "steop": "step",
    "summersult": "somersault",
    "tigher": "tighter",
    "tpose": "t-pose",
    "twst": "twist",
    "xtra fanc y": "extra fancy",
}
_TYPO = re.compile(rf"\b({'|'.join(_TYPOS)})\b")


def read_cmu(folder: Path) -> Iterator[Clip]:
    """CMU motion capture. A description covers a whole clip; a subject is a recording day."""
    for row, joints in packed_clips(folder):
        joints = _longest_unbroken(joints)
        if len(joints) >= _MIN_FRAMES:
            track = at_rate(y_up_to_z_up(joints), float(row["fps"]))
            yield trimmed(row["clip"], row["subject"], clean_description(row["description"]), track)


def clean_description(text: str) -> str:
    """Plain lower-case words, or nothing where the text names no action."""
    text = _JUNK.sub("", text).replace("_", " ")
    text = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[a-z])(?=\d)", " ", text).lower()
    text = " ".join(_TYPO.sub(lambda typo: _TYPOS[typo[0]], text).split()).strip(".,")
    return "" if _NOT_AN_ACTION.search(text) else text


def _longest_unbroken(joints: np.ndarray) -> np.ndarray:
    steps = np.linalg.norm(np.diff(joints, axis=0), axis=-1).max(axis=-1)
    return max(np.split(joints, np.flatnonzero(steps > _MAX_STEP) + 1), key=len)


# The file names bones, and stores each one's far end: joint -> the bone's place in the file.
_HDM05_ENDS = {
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
HDM05_LAYOUT = Layout("hdm13", tuple(_HDM05_ENDS))

_HDM05_ACTIONS = {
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


def read_hdm05(folder: Path) -> Iterator[Clip]:
    """HDM05 motion capture: eleven actions by five people."""
    for row, joints in packed_clips(folder):
        track = at_rate(y_up_to_z_up(joints[:, list(_HDM05_ENDS.values())]), float(row["fps"]))
        yield trimmed(row["clip"], row["subject"], _HDM05_ACTIONS[row["label"]], track)


_HUMANACT12_ACTIONS = {
    "lift_dumbbell": "lift a dumbbell",
    "phone": "make a phone call",
    "turn steering wheel": "turn a steering wheel",
    "warm_up": "warm up",
}


def read_humanact12(folder: Path) -> Iterator[Clip]:
    """HumanAct12: twelve everyday actions, as the joints of a fitted SMPL body."""
    for row, joints in packed_clips(folder):
        track = at_rate(optical_to_z_up(joints), float(row["fps"]))
        yield trimmed(
            row["clip"], row["subject"], _HUMANACT12_ACTIONS.get(row["label"], row["label"]), track
        )
