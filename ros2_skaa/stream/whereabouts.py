"""Where a person and their more active hand are."""

import math

import numpy as np

from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.stream.results import Hand, Vector

# Seconds back from now of the poses that `active_hand` takes.
HAND_LAGS = (0.0, 0.12, 0.5, 1.0, 2.0)
_PELVIS = BODY15.index("pelvis")
# For each arm, among all of those poses' joints: its shoulder now, and its wrist at each lag.
_ARMS = np.array(
    [
        [BODY15.index(f"{side}_shoulder")]
        + [BODY15.index(f"{side}_wrist") + 15 * lag for lag in range(len(HAND_LAGS))]
        for side in ("left", "right")
    ]
)


def position_of(pose: np.ndarray) -> Vector:
    x, y, z = pose[_PELVIS].tolist()
    if math.isnan(x):
        x, y, z = np.nanmean(pose, axis=0).tolist()
    return x, y, z


def active_hand(poses: np.ndarray, age: float) -> Hand | None:
    """From poses that start with those at `HAND_LAGS`, of a person first seen `age` s ago."""
    left, right = poses.reshape(-1, 3).take(_ARMS, axis=0).tolist()
    is_left = _activity(*left) > _activity(*right)
    (x, y, z), (old_x, old_y, old_z) = (left if is_left else right)[1:3]
    if math.isnan(x):
        return None
    span = min(age, HAND_LAGS[1])
    velocity = (0.0, 0.0, 0.0)
    if span > 0 and not math.isnan(old_x):
        velocity = ((x - old_x) / span, (y - old_y) / span, (z - old_z) / span)
    return Hand("left" if is_left else "right", (x, y, z), velocity)


def _activity(shoulder: list[float], wrist: list[float], *earlier_wrists: list[float]) -> float:
    """How far the wrist has come, plus a little for its height, so that a held-out hand wins."""
    if math.isnan(wrist[0]):
        return -math.inf
    activity = -0.5 if math.isnan(shoulder[2]) else wrist[2] - shoulder[2]
    for earlier in earlier_wrists:
        if not math.isnan(earlier[0]):
            activity += math.dist(wrist, earlier)
    return activity
