"""The fields of a prediction that are worked out when first read, for many people at once."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.stream import forecast, geometry
from ros2_skaa.stream.results import Forecast, Hand, Pointing, Vector, listed_rows
from ros2_skaa.stream.sampling import Past, joined

_VELOCITY_LAG = 0.12  # seconds
_HAND_LAGS = np.array([0.0, _VELOCITY_LAG, 0.5, 1.0, 2.0])
_GEOMETRY_LAGS, _FORECAST_LAGS = np.array(geometry.LAGS), np.array(forecast.LAGS)
# For each arm, among the joints at all of `_HAND_LAGS`: its shoulder now, and its wrist at each.
_ARMS = np.array(
    [
        [BODY15.index(f"{side}_shoulder")]
        + [BODY15.index(f"{side}_wrist") + 15 * lag for lag in range(len(_HAND_LAGS))]
        for side in ("left", "right")
    ]
)


class Details:
    """Each property is named after a field, and has its value for each person who was added."""

    def __init__(self, forecaster: forecast.Forecaster | None, robot: Vector | None) -> None:
        self.robot = robot
        self.is_read = False  # then nobody more may be added
        self._forecaster = forecaster
        self._pasts: list[Past] = []
        self._ages: list[float] = []
        self._floors: list[float | None] = []

    def add(self, past: Past, ages: Sequence[float], floors: Sequence[float | None]) -> int:
        """The people of a frame. Returns the row of the first."""
        if ages:
            self._pasts.append(past)
        self._ages += ages
        self._floors += floors
        return len(self._ages) - len(ages)

    @cached_property
    def hand(self) -> list[Hand | None]:
        arms = self._poses(_HAND_LAGS).reshape(len(self._ages), -1, 3).take(_ARMS, axis=1)
        return list(map(_active_hand, listed_rows(arms), self._ages))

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
        self.is_read = True
        if self._forecaster is None:
            return [None] * len(self._ages)
        return self._forecaster(self._poses(_FORECAST_LAGS), np.array(self._ages))

    @cached_property
    def _geometry(self) -> list[geometry.Geometry]:
        poses = self._poses(_GEOMETRY_LAGS, hands=True)
        return geometry.geometry_of(poses, self._ages, self.robot, self._floors)

    def _poses(self, lags: np.ndarray, hands: bool = False) -> np.ndarray:
        self.is_read = True
        return joined([past.at(lags, hands) for past in self._pasts])


def _active_hand(arms: list[list[list[float]]], age: float) -> Hand | None:
    left, right = arms
    is_left = _activity(*left) > _activity(*right)
    (x, y, z), (old_x, old_y, old_z) = (left if is_left else right)[1:3]
    if math.isnan(x):
        return None
    span = min(age, _VELOCITY_LAG)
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
