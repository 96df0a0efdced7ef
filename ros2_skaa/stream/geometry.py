"""Which way a person faces, whether that is at the robot, and where they point.

Pure functions of the last second's poses, so they cost nothing until someone asks.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ros2_skaa.skeleton.layouts import BODY, BODY15, BODY15_HANDS
from ros2_skaa.stream.results import Pointing, Side, Vector, listed_rows

LAGS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.55, 0.7, 0.85, 1.0)  # seconds back of the poses that are taken
DIRECTED = 0.5  # the `facing_robot` from which a signal counts as meant for the robot

_SIDES: tuple[Side, Side] = ("left", "right")


def _joints(*parts: str) -> np.ndarray:
    """[parts, sides]"""
    return np.array([[BODY15_HANDS.index(f"{side}_{part}") for side in _SIDES] for part in parts])


_PELVIS, _NECK, _HEAD = map(BODY15.index, ("pelvis", "neck", "head"))
_GIRDLES = _joints("shoulder", "hip")
_LIMBS = _joints("shoulder", "elbow", "wrist", "knee").T.tolist()
_KNUCKLES, _INDEX_TIPS, _RING_TIPS = _joints("index_mcp", "index_tip", "ring_tip")

_LAGS = np.array(LAGS)
_HEADING_WEIGHTS, _RAY_WEIGHTS = np.exp(-_LAGS / 0.2), np.exp(-_LAGS / 0.5)
_NARROWEST = 0.04  # metres across, seen from above; someone on their side has no heading
_FACING, _FACING_BLUR = math.radians(33), math.radians(5)

_HELD = 3  # lags through which an arm that points has been out and nearly still
_STILL = 0.12  # metres that its wrist may move in them
# Shoulder to wrist, as a share of the arm's length. A low arm that is a little bent is at rest.
_STRAIGHT, _STRAIGHT_IF_LOW = 0.8, 0.91
_LOW = 0.1  # metres from the shoulder down to the wrist
_LOWEST, _HIGHEST = math.sin(math.radians(-42)), math.sin(math.radians(50))  # from level
_LOWEST_FOREARM = math.sin(math.radians(-65))  # below `_LOWEST`, only a finger tells it from rest
_OFF_THE_KNEE = 0.3  # metres
_UPRIGHT = 0.2  # metres from the pelvis up to the neck; a lying or stooping arm only reaches
_FINGER_OUT = 0.6  # the cosine between an index finger that points and its forearm
_FINGER_UP = 0.75  # and between one that signals stop and the vertical
_FINGER_ALONE = 1.4  # how much further than the ring finger the index finger then reaches
_WRIST_TO_PALM, _NECK_TO_EYES = 0.08, 0.19  # metres
_SAME_AIM = math.radians(10)  # older rays count less as they stray this far from the newest
# How far out a steady ray may be: of a fingertip, of a wrist, and along a bent arm.
_AIM_BY_FINGER, _AIM_BY_WRIST, _AIM_BY_FOREARM = map(math.radians, (4, 6, 15))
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
    girdles = poses[..., :2].take(_GIRDLES, axis=2)
    across = girdles[:, :, :, 0] - girdles[:, :, :, 1]
    across[np.isnan(across)] = 0
    across = across[:, :, 0] + across[:, :, 1]
    sums = (_HEADING_WEIGHTS @ across).tolist()
    weights = ((across[..., 0] != 0) | (across[..., 1] != 0)) @ _HEADING_WEIGHTS
    found, has_hands = [], poses.shape[2] > BODY.stop
    for person, joints in enumerate(listed_rows(poses[:, 0, BODY])):
        heading = facing = pointing = None
        if math.hypot(*sums[person]) > _NARROWEST * weights[person]:
            heading = math.atan2(-sums[person][0], sums[person][1])
            facing = _facing(joints, heading, robot or (0.0, 0.0, 0.0))
        for side in _arms_out(joints, has_hands) if ages[person] >= LAGS[_HELD - 1] else ():
            seen = poses[person, ages[person] >= _LAGS]
            pointing = pointing or _pointing(seen, side, floors[person])
        found.append(Geometry(heading, facing, pointing))
    return found


def _facing(joints: list[list[float]], heading: float, robot: Vector) -> float:
    x, y, _ = next(joint for joint in joints if not math.isnan(joint[0]))
    away = abs(math.remainder(math.atan2(robot[1] - y, robot[0] - x) - heading, math.tau))
    return 1 / (1 + math.exp((away - _FACING) / _FACING_BLUR))


def _arms_out(joints: list[list[float]], has_hands: bool) -> list[int]:
    """The sides that may be pointing, first the one that reaches further. Most people have none."""
    if joints[_NECK][2] - joints[_PELVIS][2] < _UPRIGHT:
        return []
    reaches = {}
    for side, limb in enumerate(_LIMBS):
        shoulder, elbow, wrist, knee = (joints[joint] for joint in limb)
        is_out = _LOWEST < _slope(shoulder, wrist) < _HIGHEST
        is_out = is_out or (has_hands and _LOWEST_FOREARM < _slope(elbow, wrist) < _HIGHEST)
        if is_out and not math.dist(wrist, knee) < _OFF_THE_KNEE:
            reaches[side] = math.dist(shoulder[:2], wrist[:2])
    return sorted(reaches, key=reaches.__getitem__, reverse=True)


def _slope(start: list[float], end: list[float]) -> float:
    return (end[2] - start[2]) / (math.dist(start, end) + 1e-9)


def _pointing(poses: np.ndarray, side: int, floor: float | None) -> Pointing | None:
    """A straight arm aims from the eyes through the hand, and a bent one along the forearm."""
    shoulders, elbows, wrists = (poses[:, joint] for joint in _LIMBS[side][:3])
    arms = wrists - shoulders
    if not math.dist(arms[0], arms[_HELD - 1]) < _STILL:
        return None
    length = math.dist(shoulders[0], elbows[0]) + math.dist(elbows[0], wrists[0])
    straight = _STRAIGHT_IF_LOW if arms[0, 2] < -_LOW else _STRAIGHT
    reach = math.hypot(*arms[0])
    is_bent = reach < straight * length or arms[0, 2] < _LOWEST * reach
    origins, beyond_wrist, aim = poses[:, _HEAD], None, _AIM_BY_WRIST
    if (hand := _held_hand(poses, arms, side)) is not None:
        tip = hand[_INDEX_TIPS[side]]
        finger = _unit(tip - hand[_KNUCKLES[side]])
        if finger[2] > _FINGER_UP:
            return None
        if finger @ _unit(arms[0] if math.isnan(length) else wrists[0] - elbows[0]) > _FINGER_OUT:
            beyond_wrist, aim = tip, _AIM_BY_FINGER
            if is_bent and _length(tip) > _FINGER_ALONE * _length(hand[_RING_TIPS[side]]):
                origins, aim, is_bent = elbows, _AIM_BY_FOREARM, False
    if is_bent:
        return None
    if beyond_wrist is None:
        beyond_wrist = _WRIST_TO_PALM * _unit(arms)
    origins = np.where(np.isnan(origins), poses[:, _NECK] + (0, 0, _NECK_TO_EYES), origins)
    rays = _unit(wrists + beyond_wrist - origins)
    if math.isnan(rays[0, 0]):
        return None
    direction, scatter = _steadied(rays)
    x, y, z = origins[0].tolist()
    target = None
    if floor is not None and 0 < z - floor < -direction[2] * _FARTHEST:
        distance = (floor - z) / direction[2]
        target = (x + distance * direction[0], y + distance * direction[1], floor)
    return Pointing(_SIDES[side], (x, y, z), direction, math.hypot(aim, scatter), target)


def _held_hand(poses: np.ndarray, arms: np.ndarray, side: int) -> np.ndarray | None:
    """The joints from the wrist: their mean while the arm held still, since a hand flickers."""
    if poses.shape[1] == BODY.stop:
        return None
    held = poses[~np.isnan(poses[:, _INDEX_TIPS[side], 0]) & (_length(arms - arms[0]) < _STILL)]
    return (held - held[:, _LIMBS[side][2], None]).mean(axis=0) if len(held) else None


def _steadied(rays: np.ndarray) -> tuple[Vector, float]:
    """The mean and scatter of those near the newest, so that a new aim is followed at once."""
    is_seen = ~np.isnan(rays[:, 0])
    direction, rays, recency = rays[0], rays[is_seen], _RAY_WEIGHTS[: len(rays)][is_seen]
    for _ in range(2):
        weights = recency * np.exp((rays @ direction - 1) / _SAME_AIM**2)
        direction = _unit(weights @ rays)
    x, y, z = direction.tolist()
    return (x, y, z), math.sqrt(weights @ _length(rays - direction) ** 2 / weights.sum())


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt((vectors * vectors).sum(axis=-1))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (_length(vectors)[..., None] + 1e-12)
