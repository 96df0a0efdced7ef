"""The sets that a Kinect recorded, each read from the files that its authors published."""

import io
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets.reading import (
    at_rate,
    original_files,
    packed,
    packed_clips,
    track_from,
    trimmed,
)
from ros2_skaa.formats.utkinect import read_kinect20, read_labels
from ros2_skaa.skeleton.convert import y_up_to_z_up
from ros2_skaa.skeleton.layouts import BODY15, Layout
from ros2_skaa.skeleton.recording import Label


def read_utkinect(folder: Path) -> Iterator[Clip]:
    """UT-Kinect: twenty untrimmed streams of ten actions, by ten people."""
    for name, labels in read_labels(folder / "actionLabel.txt").items():
        track = read_kinect20(folder / f"joints_{name}.txt")
        subject = str(int(name.partition("_")[0].removeprefix("s")))
        yield Clip(name, subject, (track_from(track.stamps, track.joints),), tuple(labels))


def read_kinder_gator(folder: Path) -> Iterator[Clip]:
    """Kinder-Gator: 58 actions by ten children and ten adults. Clips begin and end at rest."""
    for (row, joints), stamps in zip(packed_clips(folder), packed(folder, "times"), strict=True):
        action = row["description"].lower().replace("climb and imaginary", "climb an imaginary")
        yield trimmed(row["clip"], row["subject"], action, track_from(stamps, y_up_to_z_up(joints)))


# The tracker has no wrists or ankles: its hands and feet stand in.
_KARD_JOINTS = """head neck right_shoulder right_elbow right_wrist left_shoulder left_elbow
    left_wrist torso right_hip right_knee right_ankle left_hip left_knee left_ankle"""
KARD_LAYOUT = Layout("kard15", tuple(_KARD_JOINTS.split()))

_KARD_ACTIONS = (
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
_KARD_TO_KINECT = np.array([-0.001, 0.001, 0.001])  # the files are left-handed, in millimetres


def read_kard(folder: Path) -> Iterator[Clip]:
    """KARD: eighteen actions by ten people."""
    for match, content in original_files(folder, r"(a(\d\d)_s(\d\d)_e\d\d)_realworld\.txt"):
        name, action, subject = match.groups()
        joints = y_up_to_z_up(np.loadtxt(io.BytesIO(content)).reshape(-1, 15, 3) * _KARD_TO_KINECT)
        yield trimmed(name, str(int(subject)), _KARD_ACTIONS[int(action) - 1], at_rate(joints, 30))


_UTD_ACTIONS = (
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
_UTD_ORDER = [3, 2, 1, 0, *range(4, 20)]


def read_utd_mhad(folder: Path) -> Iterator[Clip]:
    """UTD-MHAD: 27 actions by eight people."""
    from scipy.io import loadmat  # the base install has no scipy

    for match, content in original_files(folder, r"(a(\d+)_s(\d+)_t\d+)_skeleton\.mat"):
        name, action, subject = match.groups()
        joints = loadmat(io.BytesIO(content))["d_skel"].transpose(2, 0, 1)[:, _UTD_ORDER]
        yield trimmed(
            name, subject, _UTD_ACTIONS[int(action) - 1], at_rate(y_up_to_z_up(joints), 30)
        )


_UCLA_ACTIONS = (
    "pick up with one hand",
    "pick up with two hands",
    "drop trash",
    "walk around",
    "sit down",
    "stand up",
    "put on a garment",
    "take off a garment",
    "throw",
    "carry",
)
_UCLA_RATE = 15  # assumed: the files have no times, and the rate is known only to be under 30


def read_nw_ucla(folder: Path) -> Iterator[Clip]:
    """Northwestern-UCLA: ten actions by ten people, seen by three cameras."""
    seen = set()  # 95 clips of view 3 are copies of view 2's
    for match, content in original_files(folder, r"(a\d\d_s(\d\d)_e\d\d_v\d\d)\.json"):
        record = json.loads(content)
        joints = np.array(record["skeletons"], np.float32)
        if len(joints) > 1 and joints.tobytes() not in seen:
            seen.add(joints.tobytes())
            track = at_rate(y_up_to_z_up(joints), _UCLA_RATE)
            yield trimmed(
                match[1], str(int(match[2])), _UCLA_ACTIONS[int(record["label"]) - 1], track
            )


# The tracker has no wrists or ankles: its hands and feet stand in.
SBU_LAYOUT = Layout("sbu15", ("head", "neck", "torso", *BODY15.joints[3:]))

_SBU_ACTIONS = ("approach", "depart", "kick", "push", "shake hands", "hug", "hand over", "punch")
_SBU_SCALE, _SBU_SHIFT = (
    np.array([-2.56, -1.92, 1.28]),
    np.array([1.28, 0.96, 0]),
)  # to Kinect metres


def read_sbu(folder: Path) -> Iterator[Clip]:
    """SBU Kinect Interaction: two people, either of whom may be the one acting.

    A subject is a pair, and pairs share people: no split of this set keeps people apart.
    """
    for match, content in original_files(folder, r"(s\d\ds\d\d)/(\d\d)/(\d+)/skeleton_pos\.txt"):
        rows = np.loadtxt(io.BytesIO(content), delimiter=",", ndmin=2)
        people = y_up_to_z_up(rows[:, 1:].reshape(-1, 2, 15, 3) * _SBU_SCALE + _SBU_SHIFT).swapaxes(
            0, 1
        )
        tracks = (at_rate(joints, 15) for joints in people)
        yield trimmed("_".join(match.groups()), match[1], _SBU_ACTIONS[int(match[2]) - 1], *tracks)


_MSRC_ACTIONS = (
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
MSRC_HIT_ALLOWANCE = 1.5


def read_msrc12(folder: Path) -> Iterator[Clip]:
    """MSRC-12: untrimmed streams that each repeat one gesture, with a loose tag for each repeat."""
    pattern = r"(P\d_\d_(\d+)A?_p(\d+))\.(csv|tagstream)"
    files = {match.groups(): content for match, content in original_files(folder, pattern)}
    for name, gesture, subject in {key[:3] for key in files}:
        rows = np.loadtxt(io.BytesIO(files[name, gesture, subject, "csv"]), ndmin=2)
        stamps = rows[:, 0] / 1e6
        joints = y_up_to_z_up(rows[:, 1:].reshape(-1, 20, 4)[..., :3])
        tags = io.BytesIO(files[name, gesture, subject, "tagstream"])
        ticks = np.loadtxt(tags, delimiter=";", skiprows=1, usecols=0, ndmin=1)
        labels = tuple(
            Label(tag - _BEFORE_TAG, tag + _AFTER_TAG, _MSRC_ACTIONS[int(gesture) - 1])
            for tag in np.sort(ticks / _TICKS_PER_SECOND - stamps[0]).tolist()
        )
        yield Clip(name, str(int(subject)), (track_from(stamps - stamps[0], joints),), labels)
