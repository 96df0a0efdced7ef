"""CMU motion capture. A description covers a whole clip; a subject is a recording day."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets.reading import at_rate, packed_clips, trimmed
from ros2_skaa.skeleton.convert import y_up_to_z_up
from ros2_skaa.skeleton.layouts import KINECT20, Layout

# The top of CMU's head is the point that lies where a Kinect puts the head.
LAYOUT = Layout("cmu20", ("pelvis", "chest", "skull_base", "head", *KINECT20.joints[4:]))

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


def read(folder: Path) -> Iterator[Clip]:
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
