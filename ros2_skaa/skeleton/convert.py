"""Bringing a source's joints into the one body frame: `body15`, metres, z up."""

from functools import cache

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.layouts import BODY15, Layout

# Trackers disagree on where their own neck and pelvis sit, so these are always derived.
_MIDPOINTS = {"pelvis": ("left_hip", "right_hip"), "neck": ("left_shoulder", "right_shoulder")}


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


def mirror(joints: np.ndarray) -> np.ndarray:
    """The mirror image of [..., 15, 3] `body15` joints, with left and right swapped."""
    return joints[..., BODY15.mirrored, :] * np.array([1, -1, 1], joints.dtype)


def y_up_to_z_up(points: np.ndarray) -> np.ndarray:
    """For right-handed axes with y up, such as a Kinect's."""
    return points[..., [2, 0, 1]]


def optical_to_z_up(points: np.ndarray) -> np.ndarray:
    """For a level camera's optical axes: x right, y down, z forward."""
    return points[..., [2, 0, 1]] * np.array([1, -1, -1], points.dtype)


@cache
def _source_pairs(layout: Layout) -> np.ndarray:
    """[2, 15]: each `body15` joint is the midpoint of two source joints, often the same one."""
    midpoints = dict(_MIDPOINTS)
    if "head" not in layout.joints:
        midpoints["head"] = ("left_ear", "right_ear")
    pairs = [midpoints.get(joint, (joint, joint)) for joint in BODY15.joints]
    return np.array([[layout.index(name) for name in pair] for pair in pairs]).T
