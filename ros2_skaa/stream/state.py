"""What state each person is in, beside their action: posture, locomotion, speed and height.

Poses are resampled to a clock that ticks by the stamps, so the frame rate changes neither the
answers nor the cost. The body reader says what the limbs look like; the rest is geometry.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Scene
from ros2_skaa.stream.body_reader import (
    POSTURES,
    QUESTIONS,
    TICK,
    TRUNK,
    features_of,
    shipped_reader,
)
from ros2_skaa.stream.results import Locomotion, Posture
from ros2_skaa.stream.sampling import LONGEST_GAP

WALK, RUN, LYING_ON_THE_FLOOR = STATE_ACTIONS = ("walk", "run", "lying on the floor")

DROP_LAGS = tuple(TICK * tick for tick in range(15))  # seconds before the last sighting

_GAIT_ACTIONS = {"walking": WALK, "running": RUN}
_PELVIS, _NECK, _LEFT_KNEE, _LEFT_ANKLE, _RIGHT_KNEE, _RIGHT_ANKLE = map(
    BODY15.index, ("pelvis", "neck", "left_knee", "left_ankle", "right_knee", "right_ankle")
)
_UNSEEN = np.full((len(BODY15.joints), 3), np.nan)
_ON_TIME = 1e-4  # of a tick, for the rounding in a Unix time

# Chances. An answer is given once it is sure, and stays for as long as it holds.
_SURE, _SURE_WITHOUT_LEGS, _HOLDS = 0.65, 0.85, 0.3
_AFOOT, _AFOOT_WITHOUT_LEGS = 0.4, 0.55  # what is above these adds up, tick by tick,
_ENOUGH_STEPS, _ENOUGH_FOR_A_NEWCOMER = 1.2, 0.2  # and at this sum a gait starts
_FELL, _FELL_OUT_OF_SIGHT = 0.5, 0.8
_CHANGE_OF_GAIT = 2.0  # the odds at which walking and running replace each other
_NEWS = 0.5  # the share of a tick's chances in their running average

_ALARM_TICKS, _ALL_CLEAR_TICKS = 3, 5
_NEWCOMER_TICKS = range(5, 18)  # in fewer, noise can pass for a step
_DOWN_TICKS = 30  # for which someone counts as fallen, after they last fell or lay
_SPEED_TICKS, _FLOOR_TICKS = 4, 15  # the lengths of running averages

# Metres. A trunk lies at about 0.15 on the floor, and at about 0.55 on a bed or sofa.
_RAISED, _RAISED_AFTER_A_FALL, _RAISED_MARGIN = 0.35, 0.47, 0.05
_SUNK, _TALLEST_HEAP = 0.3, 0.9
_ANKLE_HEIGHT = 0.08
_LEAST_DROP = 0.25
_FLOOR_SLOPE = 0.03  # how far a floor that was found from feet may be out, for each metre from them
_UPRIGHT_SHIN = 0.8  # the cosine from vertical of a shin whose foot is taken to be on the floor

_Joints = list[list[float]]  # a few joints are quicker to read from lists than from an array


class State(NamedTuple):
    posture: Posture = "unknown"
    locomotion: Locomotion = "unknown"
    speed: float | None = None  # metres a second over the ground
    height: float | None = None  # of the pelvis
    floor: float | None = None  # its z
    actions: Mapping[str, float] = {}  # those of `STATE_ACTIONS` that hold, with their chances
    chances: Mapping[str, float] = dict.fromkeys(STATE_ACTIONS, 0.0)

    @property
    def on_floor(self) -> bool:
        return LYING_ON_THE_FLOOR in self.actions


_NOTHING_KNOWN = State()


class _Footing(NamedTuple):
    """A spot where feet were on the floor."""

    x: float
    y: float
    z: float
    ticks: int  # that it is the average of


@dataclass(slots=True)
class _Body:
    time: float  # of the last frame that had them, in ticks
    pose: np.ndarray  # in that frame
    first_tick: int
    due: int  # the next tick
    memory: np.ndarray  # the reader's
    chances: np.ndarray
    ticked: np.ndarray  # the pose at the last tick
    trunk: Sequence[list[float]] = ()  # and its `TRUNK`
    velocity: complex = 0j
    velocity_ticks: int = 0
    footing: _Footing | None = None
    steps_seen: float = 0.0  # the evidence for a gait
    fell_at: float = -math.inf  # a tick
    dissent: int = 0  # ticks in a row that speak against `state.on_floor`
    state: State = _NOTHING_KNOWN


class States:
    """Everyone's state, and the floor that their feet have shown."""

    def __init__(self) -> None:
        self._reader = shipped_reader()
        self.reset()

    def reset(self) -> None:
        self._people: dict[str, _Body] = {}
        self._start: float | None = None
        self._footing: _Footing | None = None  # the latest, whoever's it is

    def forget(self, name: str) -> None:
        self._people.pop(name, None)

    def update(
        self, stamp: float, names: Sequence[str], poses: np.ndarray, scene: Scene | None = None
    ) -> list[State]:
        """Take a frame's [people, 15, 3] poses, which must not be changed afterwards."""
        if self._start is None:
            self._start = stamp
        time = (stamp - self._start) / TICK
        people = []
        for index, name in enumerate(names):
            person = self._people.get(name)
            if person is None or not 0 < time - person.time < 2 * LONGEST_GAP / TICK:
                person = self._people[name] = self._newcomer(time, poses[index])
            people.append(person)
        measured = scene.floor if scene else None
        while due := [index for index, p in enumerate(people) if p.due < time + _ON_TIME]:
            self._tick([people[index] for index in due], poses[due], time, measured)
        for index, person in enumerate(people):
            person.time, person.pose = time, poses[index]
        return [person.state for person in people]

    def _newcomer(self, time: float, pose: np.ndarray) -> _Body:
        chances = np.zeros(sum(QUESTIONS), np.float32)
        due = math.ceil(time - _ON_TIME)
        return _Body(time, pose, due, due, self._reader.blank_memory, chances, _UNSEEN)

    def _tick(
        self, people: list[_Body], poses: np.ndarray, time: float, measured: float | None
    ) -> None:
        pairs = np.array([(person.ticked, person.pose) for person in people])
        shares = [(time - person.due) / (time - person.time + 1e-9) for person in people]
        between = poses + np.array(shares)[:, None, None] * (pairs[:, 1] - poses)
        pairs[:, 1] = np.where(np.isnan(between), poses, between)
        footings = [person.footing or self._footing for person in people]
        floors = [_floor(measured, footing) for footing in footings]
        features = features_of(pairs, np.array(floors, float))
        news, memories = self._reader(features, np.array([person.memory for person in people]))
        chances = _NEWS * news + (1 - _NEWS) * np.array([person.chances for person in people])
        for index, (person, joints) in enumerate(zip(people, pairs[:, 1].tolist(), strict=True)):
            person.memory, person.chances = memories[index], chances[index]
            person.ticked, person.due = pairs[index, 1], person.due + 1
            person.state = self._judge(person, joints, measured)

    def _judge(self, person: _Body, joints: _Joints, measured: float | None) -> State:
        *postures, still, walking, running, _, falling = person.chances.tolist()
        has_legs = not (math.isnan(joints[_LEFT_KNEE][0]) and math.isnan(joints[_RIGHT_KNEE][0]))
        posture = _posture(postures, person.state.posture, has_legs)
        if falling > _FELL:
            person.fell_at = person.due
        has_fallen = person.due - person.fell_at < _DOWN_TICKS
        if posture not in ("lying", "unknown") and not has_fallen and (foot := _planted(joints)):
            self._footing = person.footing = _averaged(person.footing, foot)
        footing = person.footing or self._footing
        floor = _floor(measured, footing)
        if has_fallen and floor is not None and _has_sunk(joints, floor):
            posture, postures[-1] = "lying", max(postures[-1], _SURE)
        is_raised = False
        if posture == "lying":
            person.fell_at = person.due if has_fallen else person.fell_at
            is_raised = _is_on_furniture(person, joints, measured, footing, has_fallen)
        chances = {WALK: walking, RUN: running, LYING_ON_THE_FLOOR: postures[-1] * (not is_raised)}
        locomotion = _locomotion(person, still, walking, running, has_legs)
        action = _GAIT_ACTIONS.get(locomotion)
        if _is_alarming(person, posture, is_raised):
            action = LYING_ON_THE_FLOOR
        actions = {action: chances[action]} if action else {}
        pelvis = joints[_PELVIS][2]
        height = None if floor is None or math.isnan(pelvis) else pelvis - floor
        return State(posture, locomotion, _speed(person, joints), height, floor, actions, chances)


def _posture(chances: list[float], held: Posture, has_legs: bool) -> Posture:
    best = max(chances)
    posture = POSTURES[chances.index(best)]
    if best > (_SURE if has_legs or posture == "lying" else _SURE_WITHOUT_LEGS):
        return posture
    return held if held != "unknown" and chances[POSTURES.index(held)] > _HOLDS else "unknown"


def _locomotion(
    person: _Body, still: float, walking: float, running: float, has_legs: bool
) -> Locomotion:
    """A gait starts once its evidence has added up, which one step or a kick seldom gives.

    Less is asked of a newcomer, since most people come into view walking.
    """
    held, afoot = person.state.locomotion, walking + running
    if held in _GAIT_ACTIONS:
        if afoot > _HOLDS:
            odds = _CHANGE_OF_GAIT if held == "walking" else 1 / _CHANGE_OF_GAIT
            return "running" if running > odds * walking else "walking"
        person.steps_seen = 0.0
    excess = afoot - (_AFOOT if has_legs else _AFOOT_WITHOUT_LEGS)
    person.steps_seen = max(person.steps_seen + excess, 0.0)
    age = person.due - person.first_tick
    enough = _ENOUGH_FOR_A_NEWCOMER if age in _NEWCOMER_TICKS else _ENOUGH_STEPS
    if person.steps_seen > enough and age >= _NEWCOMER_TICKS.start:
        return "running" if running > walking else "walking"
    if held == "still" and person.steps_seen:
        return held
    return "still" if still > (_HOLDS if held == "still" else _SURE) else "unknown"


def _is_alarming(person: _Body, posture: Posture, is_raised: bool) -> bool:
    """Whether they lie on the floor. Another posture or furniture ends that; doubt does not."""
    was_alarming = person.state.on_floor
    lies = posture == "lying" and not is_raised
    disagrees = not lies and posture != "unknown" if was_alarming else lies
    person.dissent = person.dissent + 1 if disagrees else 0
    if person.dissent < (_ALL_CLEAR_TICKS if was_alarming else _ALARM_TICKS):
        return was_alarming
    person.dissent = 0
    return not was_alarming


def _speed(person: _Body, joints: _Joints) -> float | None:
    """Of the pelvis, or of the neck or head in its place."""
    before, person.trunk = person.trunk, joints[TRUNK]
    for (old_x, old_y, _), (x, y, _) in zip(before, joints, strict=False):
        if not math.isnan(x - old_x):
            person.velocity_ticks = min(person.velocity_ticks + 1, _SPEED_TICKS)
            velocity = complex(x - old_x, y - old_y) / TICK
            person.velocity += (velocity - person.velocity) / person.velocity_ticks
            return abs(person.velocity)
    return None


def _floor(measured: float | None, footing: _Footing | None) -> float | None:
    return footing.z if measured is None and footing else measured


def _planted(joints: _Joints) -> list[float] | None:
    """The lower ankle, if its shin is upright: folded legs may be on a bed."""
    knee, ankle = joints[_RIGHT_KNEE], joints[_RIGHT_ANKLE]
    if math.isnan(ankle[2]) or joints[_LEFT_ANKLE][2] < ankle[2]:
        knee, ankle = joints[_LEFT_KNEE], joints[_LEFT_ANKLE]
    return ankle if knee[2] - ankle[2] > _UPRIGHT_SHIN * math.dist(knee, ankle) else None


def _averaged(footing: _Footing | None, ankle: list[float]) -> _Footing:
    x, y, z = ankle
    old, ticks = (footing.z, min(footing.ticks + 1, _FLOOR_TICKS)) if footing else (0.0, 1)
    return _Footing(x, y, old + (z - _ANKLE_HEIGHT - old) / ticks, ticks)


def _has_sunk(joints: _Joints, floor: float) -> bool:
    """A pose model sets a body that lies end-on upright, but leaves it down at the floor.

    One that still has its full height is standing, and the camera or the ground has moved.
    """
    heights = [z for _, _, z in joints if not math.isnan(z)]
    return joints[_NECK][2] < floor + _SUNK and max(heights) - min(heights) < _TALLEST_HEAP


def _is_on_furniture(
    person: _Body,
    joints: _Joints,
    measured: float | None,
    footing: _Footing | None,
    has_fallen: bool,
) -> bool:
    """Whether someone who lies is clear of the floor, beyond the doubt about where that is."""
    trunk = [joint for joint in (joints[_PELVIS], joints[_NECK]) if not math.isnan(joint[0])]
    if trunk and measured is not None:
        level = measured + _RAISED
    elif trunk and footing:
        level = footing.z + (_RAISED_AFTER_A_FALL if has_fallen else _RAISED)
        level += _FLOOR_SLOPE * math.dist(trunk[0][:2], footing[:2])
    else:
        return False
    level += _RAISED_MARGIN * person.state.on_floor
    return (trunk[0][2] + trunk[-1][2]) / 2 > level


def dropped_out(poses: np.ndarray, age: float, floor: float | None) -> bool:
    """Whether someone last seen in these poses, at `DROP_LAGS`, was going down as in a fall."""
    seen = poses[np.array(DROP_LAGS) <= age][::-1]
    trunk = seen[:, TRUNK, 2]
    if not (trunk - trunk[-1] > _LEAST_DROP).any():
        return False
    pairs = np.stack([np.concatenate([_UNSEEN[None], seen[:-1]]), seen], axis=1)
    reader = shipped_reader()
    memory = reader.blank_memory[None]
    for features in features_of(pairs, np.array([floor] * len(pairs), float)):
        chances, memory = reader(features[None], memory)
    return bool(chances[0, -1] > _FELL_OUT_OF_SIGHT)
