"""The fields of a prediction that are worked out when first read, for all in the frame at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.stream import geometry
from ros2_skaa.stream.history import Past
from ros2_skaa.stream.results import Forecast, Hand, Pointing, Vector
from ros2_skaa.stream.state import State

_GEOMETRY_LAGS = np.array(geometry.LAGS)
_HAND_LAGS = np.array([0.0, 0.12, 0.5, 1.0, 2.0])  # seconds; the first two give the velocity
_SHOULDERS, _WRISTS = (
    [BODY15.index(f"{side}_{part}") for side in ("left", "right")] for part in ("shoulder", "wrist")
)


@dataclass
class Details:
    """Each property is named after a field, and has its value for each person."""

    past: Past
    ages: Sequence[float]
    states: Sequence[State]
    robot: Vector | None

    @cached_property
    def hand(self) -> list[Hand | None]:
        poses = self.past.at(_HAND_LAGS)
        wrists = poses.take(_WRISTS, axis=2)
        ways = wrists[:, :1] - wrists[:, 1:]
        # How far a wrist has come, plus its height, so that a hand that is held out wins.
        travelled = np.fmax(np.sqrt((ways * ways).sum(axis=3)), 0).sum(axis=1)
        heights = wrists[:, 0, :, 2] - poses[:, 0, _SHOULDERS, 2]
        activities = travelled + np.where(np.isnan(heights), -0.5, heights)
        each = wrists[:, 0].tolist(), ways[:, 0].tolist(), activities.tolist(), self.ages
        return list(map(_more_active, *each))

    @cached_property
    def heading(self) -> list[float | None]:
        return [found.heading for found in self._geometry]

    @cached_property
    def facing_robot(self) -> list[float | None]:
        return [found.facing_robot for found in self._geometry]

    @cached_property
    def pointing(self) -> list[Pointing | None]:
        return [found.pointing for found in self._geometry]

    @cached_property
    def forecast(self) -> list[Forecast | None]:
        return [None] * len(self.ages)

    @cached_property
    def _geometry(self) -> list[geometry.Geometry]:
        poses = self.past.at(_GEOMETRY_LAGS, hands=True)
        floors = [state.floor for state in self.states]
        return geometry.geometry_of(poses, self.ages, self.robot, floors)


def _more_active(
    wrists: list[list[float]], ways: list[list[float]], activities: list[float], age: float
) -> Hand | None:
    is_left = not math.isnan(wrists[0][0]) and (
        activities[0] > activities[1] or math.isnan(wrists[1][0])
    )
    (x, y, z), (dx, dy, dz) = wrists[not is_left], ways[not is_left]
    if math.isnan(x):
        return None
    span = min(age, 0.12)
    velocity = (dx / span, dy / span, dz / span) if span and not math.isnan(dx) else (0.0, 0.0, 0.0)
    return Hand("left" if is_left else "right", (x, y, z), velocity)
