"""Which way a person faces, whether that is at the robot, and where they point.

Pure functions of the last second's poses, so they cost nothing until someone asks.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ros2_skaa.skeleton.layouts import BODY15, BODY15_HANDS
from ros2_skaa.stream.results import Pointing, Side, Vector

LAGS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.55, 0.7, 0.85, 1.0)  # seconds back of the poses that are taken
DIRECTED = 0.5  # the `facing_robot` from which a signal counts as meant for the robot

_SIDES: tuple[Side, Side] = ("left", "right")


def _pair(part: str) -> list[int]:
    return [BODY15_HANDS.index(f"{side}_{part}") for side in _SIDES]


_NECK, _HEAD = BODY15.index("neck"), BODY15.index("head")
_SHOULDERS, _ELBOWS, _WRISTS, _HIPS = map(_pair, ("shoulder", "elbow", "wrist", "hip"))
_KNUCKLES, _FINGERTIPS = _pair("index_mcp"), _pair("index_tip")

_LAGS = np.array(LAGS)
_HEADING_WEIGHTS = np.exp(-_LAGS / 0.2)
_NARROWEST = 0.04  # metres across, seen from above; someone on their side has no heading
_FACING, _FACING_BLUR = math.radians(33), math.radians(5)

_STRAIGHT = 0.8  # shoulder to wrist, as a share of the arm's length
_LOWEST, _HIGHEST = math.radians(-55), math.radians(50)  # of an arm that points, from level
_HELD = _LAGS <= 0.2  # it has been out for these lags, which a swinging arm has not
_SAME_AIM = math.radians(10)  # older rays count less as they stray this far from the newest
_WRIST_TO_PALM = 0.08  # metres
_NECK_TO_EYES = 0.19  # metres
_FINGER_OUT = 0.6  # the cosine between an index finger that points and its arm
_AIM_WITH_FINGER, _AIM_WITHOUT = math.radians(4), math.radians(6)
_FARTHEST = 15.0  # metres; a ray that meets the floor beyond this is as good as level


class Geometry(NamedTuple):
    heading: float | None
    facing_robot: float | None
    pointing: Pointing | None


def geometry_of(
    poses: np.ndarray,
    ages: Sequence[float] | np.ndarray,
    robot: Vector | None,
    floors: Sequence[float | None],
) -> list[Geometry]:
    """From [people, LAGS, 15 or 57, 3] poses, and each person's seconds in view and floor.

    With no `robot`, it is at the origin, where a camera is.
    """
    headings = _headings(poses)
    to_robot = np.subtract(robot or (0.0, 0.0, 0.0), poses[:, 0, _NECK])
    away = np.arccos(np.cos(np.arctan2(to_robot[:, 1], to_robot[:, 0]) - headings))
    facings = 1 / (1 + np.exp((away - _FACING) / _FACING_BLUR))
    pointings: list[Pointing | None] = [None] * len(poses)
    for person, side in _arms_held_out(poses[:, _HELD]):
        seen = ages[person] >= _LAGS
        pointings[person] = _pointing(poses[person, seen], side, floors[person])
    return list(map(Geometry, _known(headings), _known(facings), pointings))


def _known(values: np.ndarray) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.tolist()]


def _headings(poses: np.ndarray) -> np.ndarray:
    """Square to the shoulders and hips. NaN where neither pair is seen."""
    lefts, rights = zip(_SHOULDERS, _HIPS, strict=True)
    across = np.nan_to_num(poses[:, :, lefts, :2] - poses[:, :, rights, :2]).sum(axis=2)
    weights = _HEADING_WEIGHTS * across.any(axis=2)
    x, y = np.einsum("pl,plc->cp", weights, across)
    is_clear = np.hypot(x, y) > _NARROWEST * weights.sum(axis=1)
    return np.where(is_clear, np.arctan2(-x, y), np.nan)


def _arms_held_out(poses: np.ndarray) -> list[tuple[int, int]]:
    """Each person who points, with the side: of two arms, the one that reaches further out."""
    shoulders, elbows, wrists = (poses[:, :, part] for part in (_SHOULDERS, _ELBOWS, _WRISTS))
    arm = wrists - shoulders
    reach = np.hypot(arm[..., 0], arm[..., 1])
    elevation = np.arctan2(arm[..., 2], reach)
    is_bent = _length(arm) < _STRAIGHT * (_length(elbows - shoulders) + _length(wrists - elbows))
    is_out = ((elevation > _LOWEST) & (elevation < _HIGHEST) & ~is_bent).all(axis=1)
    sides = np.where(is_out, reach[:, 0], 0).argmax(axis=1)
    return [(person, sides[person]) for person in np.flatnonzero(is_out.any(axis=1)).tolist()]


def _pointing(poses: np.ndarray, side: int, floor: float | None) -> Pointing | None:
    """The line from the eyes through the hand, averaged over as long as it has held still."""
    eyes = poses[:, _HEAD]
    eyes = np.where(np.isnan(eyes), poses[:, _NECK] + (0, 0, _NECK_TO_EYES), eyes)
    wrists = poses[:, _WRISTS[side]]
    arms = _unit(wrists - poses[:, _SHOULDERS[side]])
    beyond_wrist, aim = _WRIST_TO_PALM * arms, _AIM_WITHOUT
    if poses.shape[1] > len(BODY15.joints):
        tips = poses[:, _FINGERTIPS[side]]
        is_out = (_unit(tips - poses[:, _KNUCKLES[side]]) * arms).sum(axis=1) > _FINGER_OUT
        if is_out.any():
            # One offset for all the lags, so that a finger that flickers does not shake the ray.
            beyond_wrist, aim = (tips - wrists)[is_out].mean(axis=0), _AIM_WITH_FINGER
    rays = _unit(wrists + beyond_wrist - eyes)
    if math.isnan(rays[0, 0]):
        return None
    rays = rays[~np.isnan(rays[:, 0])]
    direction = rays[0]
    for _ in range(2):
        weights = np.exp((rays @ direction - 1) / _SAME_AIM**2)
        direction = _unit(weights @ rays)
    scatter = weights @ ((rays - direction) ** 2).sum(axis=1) / weights.sum()
    origin = eyes[0]
    target = None
    if floor is not None and 0 < origin[2] - floor < -direction[2] * _FARTHEST:
        x, y, _ = (origin + direction * (floor - origin[2]) / direction[2]).tolist()
        target = (x, y, floor)
    uncertainty = math.sqrt(aim**2 + scatter)
    return Pointing(_SIDES[side], _vector(origin), _vector(direction), uncertainty, target)


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt((vectors * vectors).sum(axis=-1))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (_length(vectors)[..., None] + 1e-12)


def _vector(values: np.ndarray) -> Vector:
    x, y, z = values.tolist()
    return x, y, z
