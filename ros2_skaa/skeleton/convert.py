"""Bringing a source's joints into the one body frame: `body15` and any hands, metres, z up."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.layouts import BODY, BODY15, BODY15_HANDS, Layout, stream_layout

# Trackers disagree on where their own neck and pelvis sit, so these are always derived.
_MIDPOINTS = {"pelvis": ("left_hip", "right_hip"), "neck": ("left_shoulder", "right_shoulder")}
# What stands for the middle of the head, best first.
_HEADS = (
    ("head", "head"),
    ("left_ear", "right_ear"),
    ("nose", "head_top"),
    ("nose", "nose"),
    ("neck", "head_top"),
    ("head_top", "head_top"),
)
# Where a hand has only a few points, the landmarks that they come closest to.
_COARSE_HAND = {
    "hand_root": "wrist",
    "middle_mcp": "hand",
    "middle_tip": "hand_tip",
    "thumb_tip": "thumb",
}
_LONGEST_TRUNK = 1.0  # metres


def to_body15(joints: np.ndarray, layout: Layout) -> np.ndarray:
    """Convert [..., layout's joints, C] to [..., 15, C]. NaN stays NaN."""
    if joints.ndim < 2 or joints.shape[-2] != len(layout.joints):
        raise InputError(
            f"layout {layout.name} has {len(layout.joints)} joints, but got shape {joints.shape}"
        )
    first, second = _source_pairs(layout)
    body = (joints[..., first, :] + joints[..., second, :]) / 2
    if "nose" in layout.joints:
        head = body[..., BODY15.index("head"), :]
        np.copyto(head, joints[..., layout.index("nose"), :], where=np.isnan(head))
    return body


def to_stream(joints: np.ndarray, layout: Layout) -> np.ndarray:
    """As `to_body15`, but as `body15_hands` if the layout has any point of a finger."""
    if layout in (BODY15, BODY15_HANDS) and joints.shape[-2:-1] == (len(layout.joints),):
        return joints
    body = to_body15(joints, layout)
    targets, sources = _hand_sources(layout)
    if not targets:
        return body
    pose = with_hands(body)
    pose[..., targets, :] = joints[..., sources, :]
    return pose


def lost_as_missing(
    joints: np.ndarray, layout: Layout, confidences: np.ndarray | None = None
) -> np.ndarray:
    """NaN for joints at 0,0,0 or with no confidence, which is how trackers write lost ones.

    The pelvis of a hip-centred pose really is at the origin, and stays.
    """
    has_zero = np.count_nonzero(joints) < joints.size
    if not has_zero and (confidences is None or np.count_nonzero(confidences) == confidences.size):
        return joints
    is_lost = np.asarray(~joints.any(axis=-1))
    if {"pelvis", "neck"} <= {*layout.joints}:
        trunk = np.linalg.norm(joints[..., layout.index("neck"), :], axis=-1)
        is_lost[..., layout.index("pelvis")] &= ~((trunk > 0) & (trunk < _LONGEST_TRUNK))
    if confidences is not None:
        is_lost |= confidences == 0
    return np.where(is_lost[..., None], np.nan, joints)


def without_hands(joints: np.ndarray) -> np.ndarray:
    return joints[..., BODY, :]


def mirror(joints: np.ndarray) -> np.ndarray:
    """The mirror image of [..., 15 or 57, 3] joints, with left and right swapped."""
    swapped = joints[..., stream_layout(joints.shape[-2]).mirrored, :]
    return swapped * np.array([1, -1, 1], joints.dtype)


def with_hands(joints: np.ndarray) -> np.ndarray:
    """[..., 15 or 57, C] as `body15_hands`. Hands that it lacks are missing."""
    lacking = len(BODY15_HANDS.joints) - joints.shape[-2]
    if not lacking:
        return joints
    hands = np.full((*joints.shape[:-2], lacking, joints.shape[-1]), np.nan, joints.dtype)
    return np.concatenate([joints, hands], axis=-2)


def stacked(poses: Sequence[np.ndarray]) -> np.ndarray:
    """One array of poses, with hands if any of them has hands."""
    is_mixed = len({pose.shape for pose in poses}) > 1
    return np.array(list(map(with_hands, poses)) if is_mixed else poses, np.float32)


def y_up_to_z_up(points: np.ndarray) -> np.ndarray:
    """For right-handed axes with y up, such as a Kinect's."""
    return points[..., [2, 0, 1]]


def optical_to_z_up(points: np.ndarray) -> np.ndarray:
    """For a level camera's optical axes: x right, y down, z forward."""
    return points[..., [2, 0, 1]] * np.array([1, -1, -1], points.dtype)


@cache
def _source_pairs(layout: Layout) -> np.ndarray:
    """[2, 15]: each `body15` joint is the midpoint of two source joints, often the same one."""
    head = next(pair for pair in _HEADS if {*pair} <= {*layout.joints})
    midpoints = {**_MIDPOINTS, "head": head}
    pairs = [midpoints.get(joint, (joint, joint)) for joint in BODY15.joints]
    return np.array([[layout.index(name) for name in pair] for pair in pairs]).T


@cache
def _hand_sources(layout: Layout) -> tuple[list[int], list[int]]:
    """The hand landmarks of `body15_hands` that a layout has, and their places in it."""
    if not any(name.endswith("_tip") for name in layout.joints):
        return [], []
    targets, sources = [], []
    for target, name in list(enumerate(BODY15_HANDS.joints))[BODY.stop :]:
        side, _, landmark = name.partition("_")
        source = name if name in layout.joints else f"{side}_{_COARSE_HAND.get(landmark)}"
        if source in layout.joints:
            targets.append(target)
            sources.append(layout.index(source))
    return targets, sources
