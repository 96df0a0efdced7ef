"""Checks on a pose as it arrives."""

import math
from operator import itemgetter
from typing import Any

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.layouts import BODY, BODY15, BODY15_HANDS

_SHAPES = [(len(layout.joints), 3) for layout in (BODY15, BODY15_HANDS)]
_FARTHEST = 1e8  # metres from the origin; beyond it, as at infinity, a joint counts as missing
_PARENTS, _CHILDREN = (itemgetter(*ends) for ends in zip(*BODY15.bones, strict=True))
_FEWEST_BONES = 2
_SHORTEST_BONE, _LONGEST_BONE = 0.02, 2.0  # metres, for a pose's median bone


def checked_pose(joints: Any, owner: str) -> np.ndarray | None:
    """[15 or 57, 3] with NaN for every unusable joint, or None if no body can be made out."""
    try:
        pose = np.array(joints, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{owner}: the joints are not an array of numbers") from error
    if pose.shape not in _SHAPES:
        if pose.size == 0:
            return None
        raise InputError(
            f"{owner}: body15 is 15 joints by 3, body15_hands 57, but got shape {pose.shape}"
        )
    points = pose[BODY].tolist()
    lengths = _bone_lengths(points)
    # The bones join every joint to the first, so this bounds them all. NaN fails it too.
    if len(pose) > len(points) or not math.hypot(*points[0]) + sum(lengths) < _FARTHEST:
        pose = np.where((np.abs(pose) < _FARTHEST).all(axis=1, keepdims=True), pose, np.nan)
        lengths = [length for length in _bone_lengths(pose.tolist()) if not math.isnan(length)]
        if len(lengths) < _FEWEST_BONES:
            return None
    typical = sorted(lengths)[(len(lengths) - 1) // 2]
    if typical > _LONGEST_BONE:
        unit = "millimetres" if typical > 70 else "centimetres or inches"
        raise InputError(f"{owner}: bones are {typical:.0f} m long; give metres, not {unit}")
    return pose if typical >= _SHORTEST_BONE else None


def _bone_lengths(points: list[list[float]]) -> list[float]:
    return list(map(math.dist, _PARENTS(points), _CHILDREN(points)))


class UpAxisWatch:
    """Suspects y-up input when a person has only ever been stretched out along y."""

    _PATIENCE = 1.0  # seconds

    def __init__(self) -> None:
        self._since: float | None = None
        self._cleared = False

    def is_suspicious(self, stamp: float, pose: np.ndarray) -> bool:
        if self._cleared:
            return False
        spine = pose[BODY15.index("neck")] - pose[BODY15.index("pelvis")]
        if np.isnan(spine[0]):
            spine = pose[BODY15.index("head")] - pose[BODY15.index("neck")]
        if abs(spine[2]) > max(abs(spine[0]), abs(spine[1])) and self._since is None:
            self._cleared = True
        elif self._since is None and abs(spine[1]) > max(abs(spine[0]), abs(spine[2])):
            self._since = stamp
        elif self._since is not None and spine[2] > 2 * abs(spine[1]):
            self._since = None
        return self._since is not None and stamp - self._since >= self._PATIENCE
