"""Checks poses as they arrive, follows each id, and repairs what skeleton trackers get wrong."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.convert import lost_as_missing, with_hands
from ros2_skaa.skeleton.layouts import BODY, BODY15, BODY15_HANDS, stream_layout
from ros2_skaa.skeleton.recording import MOST_PEOPLE, Scene, Track
from ros2_skaa.stream.results import Vector
from ros2_skaa.stream.sampling import LONGEST_GAP, History, Past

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


# A body can move this far between frames: noise, a sprint for an instant, and a run after that.
_NOISE, _INSTANT = 0.4, 0.1  # metres; seconds
_SPRINT, _RUN = 7.0, 3.0  # metres a second
_GLITCH = 0.09  # seconds; a jump that lasts longer is someone else
_QUICKEST_TURN = 0.25  # seconds; nobody turns round in less
_LONGEST_FLICKER = 0.4  # seconds; sides that stay swapped for longer were wrong before
_CENTRED = 0.03  # metres from the origin to the pelvis of a hip-centred pose
_ORIGIN = (0.0, 0.0, 0.0)


def _joints(*names: str) -> np.ndarray:
    return np.array([BODY15.index(name) for name in names])


_TRUNK = _joints("pelvis", "left_shoulder", "right_shoulder", "left_hip", "right_hip")
_ANKLES = _joints("left_ankle", "right_ankle")
_LEGS = ("hip", "knee", "ankle")


@dataclass(slots=True)
class Sighting:
    """Everyone in one frame. Each list and array has a row for each name."""

    stamp: float
    scene: Scene
    names: list[str]
    poses: np.ndarray  # [people, 15, 3], repaired; a hip-centred pose is stood on its feet
    past: Past
    positions: list[Vector]
    ages: list[float]  # seconds in view; 0 for someone who starts afresh
    elapsed: list[float]  # seconds since they were last seen
    handless: list[float]  # seconds since a hand was seen
    centred: list[int]  # the rows of those whose poses are hip-centred


@dataclass(slots=True)
class _Followed:
    first_seen: float
    last_seen: float
    trunk: list[list[float]]  # the last pose's `_TRUNK`, which shows most faults at little cost
    poses: np.ndarray  # of the last frame with this person
    row: int  # theirs in it
    # Only for a hip-centred body: where it first stood, from its pelvis, and how that has moved.
    first_foot: np.ndarray | None = None
    footing: np.ndarray | None = None
    hand_seen: float = -math.inf
    jumped_for: float = 0.0  # seconds
    swapped_for: list[float] = field(default_factory=lambda: [0.0, 0.0])  # the arms, the legs


class Tracker:
    def __init__(self, horizon: float) -> None:
        self._history = History(horizon)
        self._people: dict[str, _Followed] = {}

    @property
    def names(self) -> list[str]:
        return list(self._people)

    def recent(self, name: str, seconds: float) -> Track:
        age = self._people[name].last_seen - self._people[name].first_seen
        return self._history.last(name, min(seconds, age + 1e-6))

    def observe(self, stamp: float, names: list[str], poses: np.ndarray, scene: Scene) -> Sighting:
        """Stamps must increase. `poses` is repaired in place."""
        people = self._people
        if lost := [name for name in people if stamp - people[name].last_seen > LONGEST_GAP]:
            self._forget(lost)
        positions, ages, elapsed, handless, centred = [], [], [], [], []
        have_hands = None
        if poses.shape[1] > BODY.stop:
            have_hands = (~np.isnan(poses[:, BODY.stop :, 0])).any(axis=1).tolist()
        for row, trunk in enumerate(poses.take(_TRUNK, axis=1).tolist()):
            name = names[row]
            person = people.get(name)
            if person is not None and not _follows_smoothly(trunk, person):
                person = self._repair(name, stamp, poses[row], scene)
                trunk = poses[row, _TRUNK].tolist()
            if person is None:
                person = people[name] = _Followed(stamp, stamp, trunk, poses, row)
                if math.hypot(*trunk[0]) < _CENTRED:
                    person.footing = np.zeros(3)
            elapsed.append(stamp - person.last_seen)
            person.last_seen, person.trunk, person.poses, person.row = stamp, trunk, poses, row
            x, y, z = trunk[0]
            if math.isnan(x):
                x, y, z = np.nanmean(poses[row, BODY], axis=0).tolist()
            positions.append((x, y, z))
            ages.append(stamp - person.first_seen)
            if have_hands and have_hands[row]:
                person.hand_seen = stamp
            handless.append(stamp - person.hand_seen)
            if person.footing is not None:
                _keep_footing(person, poses[row])
                centred.append(row)
        if centred:
            footings = np.zeros((len(names), 1, 3))
            footings[centred, 0] = [people[names[row]].footing for row in centred]
            poses = poses - footings
        past = self._history.append(stamp, names, poses)
        if centred:
            past = past._replace(origins=past.origins + footings[:, None])
        bodies = poses[:, BODY]
        return Sighting(
            stamp, scene, names, bodies, past, positions, ages, elapsed, handless, centred
        )

    def _repair(self, name: str, stamp: float, pose: np.ndarray, scene: Scene) -> _Followed | None:
        """Make `pose` follow from the person's last one. None if it is someone else's."""
        person = self._people[name]
        last, elapsed = person.poses[person.row, BODY], stamp - person.last_seen
        has_jumped = _has_jumped(last, pose[BODY], elapsed, scene)
        person.jumped_for = person.jumped_for + elapsed if has_jumped else 0.0
        if person.jumped_for > _GLITCH or _changes_centring(pose[0].tolist(), person):
            self._forget([name])
            return None
        if has_jumped:
            pose[BODY], pose[BODY.stop :] = last, np.nan
            return person
        for limbs, ends in enumerate((_TRUNK[1:3], _TRUNK[3:5])):
            is_swapped = elapsed < _QUICKEST_TURN and _has_turned_round(last[ends], pose[ends])
            lead = max(person.swapped_for[limbs] + (elapsed if is_swapped else -elapsed), 0.0)
            if lead > min(_LONGEST_FLICKER, (stamp - person.first_seen) / 2):
                self._history.reorder(name, _swapping(legs=bool(limbs)))
                lead = 0.0
            elif is_swapped:
                pose[:] = pose[_swapping(legs=bool(limbs))[: len(pose)]]
            person.swapped_for[limbs] = lead
        return person

    def _forget(self, names: list[str]) -> None:
        self._history.forget(names)
        for name in names:
            del self._people[name]


def _follows_smoothly(trunk: list[list[float]], person: _Followed) -> bool:
    """True of nearly every frame, which then needs no closer look."""
    pelvis, left, right, left_hip, right_hip = trunk
    _, last_left, _, last_left_hip, _ = person.trunk
    moved = math.dist(left, last_left)
    return (
        moved < _NOISE
        and not moved > math.dist(right, last_left)
        and not math.dist(left_hip, last_left_hip) > math.dist(right_hip, last_left_hip)
        and not (person.jumped_for or any(person.swapped_for))
        and not _changes_centring(pelvis, person)
    )


def _changes_centring(pelvis: list[float], person: _Followed) -> bool:
    """Whether a hip-centred pelvis has left the origin, or one that was hidden turns up there."""
    if person.footing is not None:
        return math.hypot(*pelvis) > _CENTRED
    return math.isnan(person.trunk[0][0]) and math.hypot(*pelvis) < _CENTRED


def _has_jumped(last: np.ndarray, pose: np.ndarray, elapsed: float, scene: Scene) -> bool:
    """Whether most joints have moved further than a body can."""
    moves = pose - last
    if scene.from_pixels:
        # A camera's guess at a distance can leap, though the person stays put in the picture.
        sight = np.nanmean(pose, axis=0) - (scene.robot or _ORIGIN)
        moves -= (moves @ sight)[:, None] * sight / max(sight @ sight, 1e-9)
    distances = np.linalg.norm(moves, axis=1)
    farthest = _NOISE + _RUN * elapsed + (_SPRINT - _RUN) * min(elapsed, _INSTANT)
    return bool(np.count_nonzero(distances > farthest) > np.count_nonzero(distances <= farthest))


def _has_turned_round(last: np.ndarray, pair: np.ndarray) -> bool:
    """Whether the line between a left and a right joint has turned by over 120 degrees."""
    before, now = last[0] - last[1], pair[0] - pair[1]
    return bool(before @ now < -0.5 * math.hypot(*before) * math.hypot(*now))


@cache
def _swapping(legs: bool) -> list[int]:
    """The order of 57 joints that swaps the sides of the legs, or else of the arms and hands."""
    joints, mirrored = BODY15_HANDS.joints, BODY15_HANDS.mirrored
    return [
        mirrored[index] if joint.endswith(_LEGS) == legs else index
        for index, joint in enumerate(joints)
    ]


def _keep_footing(person: _Followed, pose: np.ndarray) -> None:
    """Follow the place that bears the weight: the lower ankle, or between the two if level.

    Holding it still gives a hip-centred body back its sinking and rising.
    """
    left, right = pose[_ANKLES]
    left_share = 0.5 + 0.5 * math.tanh((right[2] - left[2]) / 0.1)
    if not math.isnan(left_share):
        foot = left_share * left + (1 - left_share) * right
        person.first_foot = foot if person.first_foot is None else person.first_foot
        person.footing = foot - person.first_foot
