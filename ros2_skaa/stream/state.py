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
from ros2_skaa.stream.body_reader import POSTURES, QUESTIONS, TICK, features_of, shipped_reader
from ros2_skaa.stream.results import Locomotion, Posture
from ros2_skaa.stream.sampling import LONGEST_GAP

WALK, RUN, LYING_ON_THE_FLOOR = STATE_ACTIONS = ("walk", "run", "lying on the floor")

_PELVIS, _NECK, _HEAD = map(BODY15.index, ("pelvis", "neck", "head"))
_SHINS = [(BODY15.index(f"{s}_knee"), BODY15.index(f"{s}_ankle")) for s in ("left", "right")]
_UNSEEN = np.full((len(BODY15.joints), 3), np.nan)
_ON_TIME = 1e-4  # of a tick: what a float keeps of a Unix time is coarser than the clock

_NEWS = 0.5  # the share of a tick's chances in their running average
_SURE, _SURE_WITHOUT_LEGS = 0.65, 0.85  # from this chance an answer is given
_HOLDS = 0.3  # and down to this one it stays
_ALARM_TICKS, _ALL_CLEAR_TICKS = 3, 5
_SPEED_TICKS, _FLOOR_TICKS = 4, 15  # the lengths of running averages

_ANKLE_HEIGHT = 0.08  # metres
_UPRIGHT_SHIN = 0.8  # the cosine from vertical of a shin whose foot is taken to be on the floor
_RAISED = 0.38  # metres; a trunk that lies wholly above this is on furniture
_FLOOR_DOUBT, _FLOOR_SLOPE = 0.03, 0.04  # metres, and metres more for each from where feet were

DROP_LAGS = tuple(TICK * tick for tick in range(15))  # seconds before the last sighting
_FELL = 0.7  # the chance of falling from which someone who vanishes has fallen
_LEAST_DROP = 0.25  # metres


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
class _Person:
    time: float  # of the last frame that had them, in ticks
    pose: np.ndarray  # in that frame
    due: int  # the next tick
    memory: np.ndarray  # the reader's
    chances: np.ndarray
    ticked: np.ndarray  # the pose at the last tick
    velocity: complex = 0j
    velocity_ticks: int = 0
    footing: _Footing | None = None
    dissent: int = 0  # ticks in a row that speak against `state.on_floor`
    state: State = _NOTHING_KNOWN


class States:
    """Everyone's state, and the floor that their feet have shown."""

    def __init__(self) -> None:
        self._reader = shipped_reader()
        self.reset()

    def reset(self) -> None:
        self._people: dict[str, _Person] = {}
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
        while due := [index for index, p in enumerate(people) if p.due < time + _ON_TIME]:
            self._tick([people[index] for index in due], poses[due], time, scene and scene.floor)
        for index, person in enumerate(people):
            person.time, person.pose = time, poses[index]
        return [person.state for person in people]

    def _newcomer(self, time: float, pose: np.ndarray) -> _Person:
        chances = np.zeros(sum(QUESTIONS), np.float32)
        due = math.ceil(time - _ON_TIME)
        return _Person(time, pose, due, self._reader.blank_memory, chances, _UNSEEN)

    def _tick(
        self, people: list[_Person], poses: np.ndarray, time: float, floor: float | None
    ) -> None:
        pairs = np.array([(person.ticked, person.pose) for person in people])
        shares = [(time - person.due) / (time - person.time + 1e-9) for person in people]
        between = poses + np.array(shares)[:, None, None] * (pairs[:, 1] - poses)
        pairs[:, 1] = np.where(np.isnan(between), poses, between)
        footings = [person.footing or self._footing for person in people]
        floors = [floor if floor is not None else spot and spot.z for spot in footings]
        features = features_of(pairs, np.array(floors, float))
        news, memories = self._reader(features, np.array([person.memory for person in people]))
        chances = _NEWS * news + (1 - _NEWS) * np.array([person.chances for person in people])
        for index, person in enumerate(people):
            person.memory, person.chances = memories[index], chances[index]
            before, person.ticked = person.ticked, pairs[index, 1]
            person.due += 1
            person.state = self._judge(person, before[:3].tolist(), person.ticked.tolist(), floor)

    def _judge(
        self,
        person: _Person,
        before: list[list[float]],
        pose: list[list[float]],
        floor: float | None,
    ) -> State:
        *postures, still, walking, running, _, _ = person.chances.tolist()
        has_legs = not all(math.isnan(pose[knee][0]) for knee, _ in _SHINS)
        posture = _posture(postures, person.state.posture, has_legs)
        locomotion = _locomotion(still, walking, running, person.state.locomotion)
        if posture in ("standing", "sitting", "crouching") and (foot := _planted_foot(pose)):
            self._footing = person.footing = _averaged(person.footing, foot)
        raised, footing = _RAISED, person.footing or self._footing
        if floor is None and footing:
            floor = footing.z
            centre = next((joint for joint in pose if not math.isnan(joint[0])), footing)
            raised += _FLOOR_DOUBT + _FLOOR_SLOPE * math.dist(centre[:2], footing[:2])
        height = math.nan if floor is None else pose[_PELVIS][2] - floor
        is_raised = (
            posture == "lying" and floor is not None and _trunk_bottom(pose) > floor + raised
        )
        chances = {WALK: walking, RUN: running, LYING_ON_THE_FLOOR: postures[-1] * (not is_raised)}
        actions = {}
        if _is_alarming(person, posture, is_raised):
            actions[LYING_ON_THE_FLOOR] = postures[-1]
        elif locomotion == "walking":
            actions[WALK] = walking
        elif locomotion == "running":
            actions[RUN] = running
        speed = _speed(person, before, pose)
        return State(
            posture,
            locomotion,
            speed,
            None if math.isnan(height) else height,
            floor,
            actions,
            chances,
        )


def _posture(chances: list[float], held: Posture, has_legs: bool) -> Posture:
    best = max(chances)
    posture = POSTURES[chances.index(best)]
    if best > (_SURE if has_legs or posture == "lying" else _SURE_WITHOUT_LEGS):
        return posture
    return held if held != "unknown" and chances[POSTURES.index(held)] > _HOLDS else "unknown"


def _locomotion(still: float, walking: float, running: float, held: Locomotion) -> Locomotion:
    was_afoot = held in ("walking", "running")
    if walking + running > (_HOLDS if was_afoot else _SURE):
        odds = {"walking": 2.0, "running": 0.5}.get(held, 1.0)
        return "running" if running > odds * walking else "walking"
    return "still" if still > (_HOLDS if held == "still" else _SURE) else "unknown"


def _is_alarming(person: _Person, posture: Posture, is_raised: bool) -> bool:
    """Whether they lie on the floor. Another posture or furniture ends that; doubt does not."""
    was_alarming = person.state.on_floor
    lies = posture == "lying" and not is_raised
    disagrees = not lies and posture != "unknown" if was_alarming else lies
    person.dissent = person.dissent + 1 if disagrees else 0
    if person.dissent < (_ALL_CLEAR_TICKS if was_alarming else _ALARM_TICKS):
        return was_alarming
    person.dissent = 0
    return not was_alarming


def _speed(person: _Person, before: list[list[float]], pose: list[list[float]]) -> float | None:
    """Of the pelvis, or of the neck or head in its place."""
    for (old_x, old_y, _), (x, y, _) in zip(before, pose, strict=False):
        if not math.isnan(x - old_x):
            person.velocity_ticks = min(person.velocity_ticks + 1, _SPEED_TICKS)
            velocity = complex(x - old_x, y - old_y) / TICK
            person.velocity += (velocity - person.velocity) / person.velocity_ticks
            return abs(person.velocity)
    return None


def _planted_foot(pose: list[list[float]]) -> list[float] | None:
    """The lower ankle, if its shin is upright: folded legs may be on a bed."""
    (left_knee, left), (right_knee, right) = ((pose[knee], pose[ankle]) for knee, ankle in _SHINS)
    knee, ankle = (
        (left_knee, left) if left[2] < right[2] or math.isnan(right[2]) else (right_knee, right)
    )
    return ankle if knee[2] - ankle[2] > _UPRIGHT_SHIN * math.dist(knee, ankle) else None


def _averaged(footing: _Footing | None, ankle: list[float]) -> _Footing:
    x, y, z = ankle
    old, ticks = (footing.z, min(footing.ticks + 1, _FLOOR_TICKS)) if footing else (0.0, 1)
    return _Footing(x, y, old + (z - _ANKLE_HEIGHT - old) / ticks, ticks)


def _trunk_bottom(pose: list[list[float]]) -> float:
    heights = (pose[joint][2] for joint in (_PELVIS, _NECK, _HEAD))
    return min((z for z in heights if not math.isnan(z)), default=-math.inf)


def dropped_out(poses: np.ndarray, age: float, floor: float | None) -> bool:
    """Whether someone last seen in these poses, at `DROP_LAGS`, was going down as in a fall."""
    seen = poses[np.array(DROP_LAGS) <= age][::-1]
    trunk = seen[:, [_PELVIS, _NECK, _HEAD], 2]
    if not (trunk - trunk[-1] > _LEAST_DROP).any():
        return False
    pairs = np.stack([np.concatenate([_UNSEEN[None], seen[:-1]]), seen], axis=1)
    reader = shipped_reader()
    memory = reader.blank_memory[None]
    for features in features_of(pairs, np.array([floor] * len(pairs), float)):
        chances, memory = reader(features[None], memory)
    return bool(chances[0, -1] > _FELL)
