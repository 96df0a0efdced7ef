"""Checks on poses as they arrive."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.convert import lost_as_missing, with_hands
from ros2_skaa.skeleton.layouts import BODY15, BODY15_HANDS, stream_layout
from ros2_skaa.skeleton.recording import MOST_PEOPLE

_SHAPES = [(len(layout.joints), 3) for layout in (BODY15, BODY15_HANDS)]
_FARTHEST = 1e8  # metres from the origin; beyond it, as at infinity, a joint counts as missing
_BONE_ENDS = np.array(BODY15.bones).T
_FEWEST_BONES = 2
_SHORTEST_BONE, _LONGEST_BONE = 0.02, 2.0  # metres, for a pose's median bone
_MIDPOINTS = [
    [BODY15.index(joint) for joint in (middle, f"left_{end}", f"right_{end}")]
    for middle, end in (("pelvis", "hip"), ("neck", "shoulder"))
]


def checked_people(people: Mapping[str, Any]) -> tuple[list[str], np.ndarray]:
    """Those in whom a body can be made out, and their [people, 15 or 57, 3] poses."""
    if len(people) > MOST_PEOPLE:
        raise InputError(f"{len(people)} people in a frame are over the limit of {MOST_PEOPLE}")
    names = list(people)
    found, poses = _checked(list(people.values()), lambda index: f"person {names[index]}")
    return names if len(found) == len(names) else [names[index] for index in found], poses


def checked_frames(joints: Sequence[Any] | np.ndarray, owner: str) -> tuple[list[int], np.ndarray]:
    """The same for one person's frames: those with a body, and their poses."""
    return _checked(joints, lambda index: owner)


def checked_pose(joints: Any, owner: str) -> np.ndarray | None:
    """The same for one pose: None if no body can be made out."""
    found, poses = checked_frames([joints], owner)
    return poses[0] if found else None


def bone_lengths(poses: np.ndarray) -> np.ndarray:
    """[people, joints, 3] -> [people, 14], in the order of `BODY15.bones`."""
    ends = poses.take(_BONE_ENDS, axis=1)
    bones = ends[:, 0] - ends[:, 1]
    return np.sqrt(np.einsum("pbc,pbc->pb", bones, bones))


def _checked(
    given: Sequence[Any] | np.ndarray, owner_of: Callable[[int], str]
) -> tuple[list[int], np.ndarray]:
    """Every unusable joint becomes NaN."""
    try:
        poses = np.array(given, float)
    except (TypeError, ValueError):
        poses = np.empty(0)
    if poses.shape[1:] not in _SHAPES:
        poses = _one_by_one(given, owner_of)
    if not len(poses):
        return [], poses
    if np.count_nonzero(poses) < poses.size:
        poses = _without_zeros(poses)
    if np.count_nonzero(is_usable := np.abs(poses) < _FARTHEST) < poses.size:
        poses[~is_usable.all(axis=2)] = np.nan
    lengths = bone_lengths(poses)
    lengths.sort()  # NaN goes last
    bodies = []
    for index, bones in enumerate(lengths.tolist()):
        while bones and math.isnan(bones[-1]):
            bones.pop()
        if len(bones) < _FEWEST_BONES:
            continue
        typical = bones[(len(bones) - 1) // 2]
        if typical > _LONGEST_BONE:
            unit = "millimetres" if typical > 70 else "centimetres or inches"
            cause = f"bones are {typical:.0f} m long; give metres, not {unit}"
            raise InputError(f"{owner_of(index)}: {cause}")
        if typical >= _SHORTEST_BONE:
            bodies.append(index)
    return bodies, poses if len(bodies) == len(poses) else poses[bodies]


def _one_by_one(given: Iterable[Any], owner_of: Callable[[int], str]) -> np.ndarray:
    """For poses that make no one array: only some have hands, or one is empty or malformed."""
    poses = []
    for index, joints in enumerate(given):
        owner = owner_of(index)
        try:
            pose = np.array(joints, float)
        except (TypeError, ValueError) as error:
            raise InputError(f"{owner}: the joints are not an array of numbers") from error
        if pose.size and pose.shape not in _SHAPES:
            expected = "body15 is 15 joints by 3, and body15_hands 57 by 3"
            raise InputError(f"{owner}: {expected}, but got shape {pose.shape}")
        poses.append(with_hands(pose if pose.size else np.full(_SHAPES[0], np.nan)))
    return np.array(poses).reshape(-1, *_SHAPES[1])


def _without_zeros(poses: np.ndarray) -> np.ndarray:
    kept = lost_as_missing(poses, stream_layout(poses.shape[1]))
    # A pelvis or neck that was worked out from a joint at 0,0,0 lies halfway to the origin.
    for middle, left, right in _MIDPOINTS:
        has_lost_end = ~(poses[:, left].any(axis=1) & poses[:, right].any(axis=1))
        is_halfway = np.isclose(2 * poses[:, middle], poses[:, left] + poses[:, right], atol=0.01)
        kept[has_lost_end & is_halfway.all(axis=1) & poses[:, middle].any(axis=1), middle] = np.nan
    return kept
