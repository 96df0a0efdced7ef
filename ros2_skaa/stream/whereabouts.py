"""Where a person and their more active hand are."""

import math

import numpy as np

from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.stream.results import Hand, Vector

# Seconds back from now of the poses that `active_hand` takes.
HAND_LAGS = np.array([0.0, 0.12, 0.5, 1.0, 2.0])
_PELVIS = BODY15.index("pelvis")
_ARMS = np.array(
    [BODY15.index(f"{side}_{part}") for side in ("left", "right") for part in ("wrist", "shoulder")]
)


def position_of(pose: np.ndarray) -> Vector:
    x, y, z = pose[_PELVIS].tolist()
    if math.isnan(x):
        x, y, z = np.nanmean(pose, axis=0).tolist()
    return x, y, z


def active_hand(poses: np.ndarray, age: float) -> Hand | None:
    """From the poses at `HAND_LAGS` of a person first seen `age` seconds ago."""
    left_wrist, left_shoulder, right_wrist, right_shoulder = (
        poses.take(_ARMS, axis=1).swapaxes(0, 1).tolist()
    )
    is_left = _activity(left_wrist, left_shoulder) > _activity(right_wrist, right_shoulder)
    (x, y, z), (old_x, old_y, old_z) = (left_wrist if is_left else right_wrist)[:2]
    if math.isnan(x):
        return None
    span = min(age, float(HAND_LAGS[1]))
    velocity = (0.0, 0.0, 0.0)
    if span > 0 and not math.isnan(old_x):
        velocity = ((x - old_x) / span, (y - old_y) / span, (z - old_z) / span)
    return Hand("left" if is_left else "right", (x, y, z), velocity)


def _activity(wrists: list[list[float]], shoulders: list[list[float]]) -> float:
    """How far the wrist has come, plus a little for its height, so that a held-out hand wins."""
    now = wrists[0]
    if math.isnan(now[0]):
        return -math.inf
    distances = (math.dist(now, earlier) for earlier in wrists[1:])
    height = now[2] - shoulders[0][2]
    travel = sum(distance for distance in distances if distance >= 0)
    return travel + (-0.5 if math.isnan(height) else height)
