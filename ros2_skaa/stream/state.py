"""What state each person is in, beside their action: posture, locomotion, speed and height."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ros2_skaa.skeleton.recording import Scene
from ros2_skaa.stream.results import Locomotion, Posture

WALK, RUN, LYING_ON_THE_FLOOR = STATE_ACTIONS = ("walk", "run", "lying on the floor")
DROP_LAGS = (0.0, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0)  # seconds before the last sighting
_TICK = 0.1  # seconds


class State(NamedTuple):
    posture: Posture = "unknown"
    locomotion: Locomotion = "unknown"
    speed: float | None = None
    height: float | None = None
    floor: float | None = None
    actions: Mapping[str, float] = {}  # those of `STATE_ACTIONS` that hold, with their chance
    chances: Mapping[str, float] = dict.fromkeys(STATE_ACTIONS, 0.0)

    @property
    def on_floor(self) -> bool:
        return LYING_ON_THE_FLOOR in self.actions


class States:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._people: dict[str, tuple[float, np.ndarray, State]] = {}

    def forget(self, name: str) -> None:
        self._people.pop(name, None)

    def update(
        self, stamp: float, names: Sequence[str], poses: np.ndarray, scene: Scene | None
    ) -> list[State]:
        for index, name in enumerate(names):
            if name not in self._people:
                self._people[name] = (stamp, poses[index], State())
            then, before, _ = self._people[name]
            if stamp - then >= 3 * _TICK:
                state = _state(poses[index], before, stamp - then, scene and scene.floor)
                self._people[name] = (stamp, poses[index], state)
        return [self._people[name][2] for name in names]


def _state(pose: np.ndarray, before: np.ndarray, elapsed: float, floor: float | None) -> State:
    spine, thigh = pose[1] - pose[0], pose[0] - (pose[10] + pose[13]) / 2
    upright, straight = (part[2] / (np.linalg.norm(part) + 1e-9) for part in (spine, thigh))
    speed = math.dist(pose[0, :2], before[0, :2]) / elapsed
    if math.isnan(upright + straight + speed):
        return State()
    posture: Posture = "standing" if straight > 0.6 else "lying" if upright < 0.4 else "sitting"
    walks = posture == "standing" and speed > 0.4
    actions = {LYING_ON_THE_FLOOR: 1.0} if posture == "lying" else {WALK: 1.0} if walks else {}
    height = None if floor is None else float(pose[0, 2] - floor)
    chances = {name: actions.get(name, 0.0) for name in STATE_ACTIONS}
    return State(posture, "walking" if walks else "still", speed, height, floor, actions, chances)


def dropped_out(poses: np.ndarray, age: float, floor: float | None) -> bool:
    """Whether someone last seen in these poses, at `DROP_LAGS`, was going down at a fall's speed."""
    return bool(poses[3, 1, 2] - poses[0, 1, 2] > 0.4)
