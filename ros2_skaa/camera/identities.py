"""Who is who from frame to frame, by where they were heading and what they wear."""

from dataclasses import dataclass, field
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment

from ros2_skaa.camera.hands import HandTracker
from ros2_skaa.camera.pose import NECK, PELVIS
from ros2_skaa.camera.smoothing import OneEuro

_MEMORY = 1.5  # seconds for which an unseen person keeps their id
_REACH, _REACH_PER_SECOND = 0.9, 1.0  # metres from where a person was expected
_RANGE_WEIGHT = 0.4  # a distance guessed from size is far less sure than a direction
_CLOTHES_WEIGHT = 4.0  # metres that the step from black to white counts for
_MAX_SPEED = 2.0  # metres a second
_UNMATCHED = 1e6


@dataclass(frozen=True)
class Appearance:
    """Someone in one image, placed in 3D."""

    joints: np.ndarray  # [15, 3], all finite: unseen joints hold the pose model's guess
    confidence: np.ndarray  # [15]
    scales: np.ndarray  # [15] pixels to a metre of an adult
    clothes: np.ndarray  # colours, 0 to 1
    camera: np.ndarray  # [3], where it was seen from
    ranged: bool  # whether the distance was measured

    @property
    def centre(self) -> np.ndarray:
        return (self.joints[PELVIS] + self.joints[NECK]) / 2


@dataclass
class Identity:
    """One person's smoothed state."""

    id: str
    seen: float
    centre: np.ndarray
    clothes: np.ndarray
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(3))
    hands: HandTracker = field(default_factory=HandTracker)
    joints: np.ndarray = field(init=False)
    confidence: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self._smooth_range = OneEuro(0.5, 0.5)
        self._smooth_centre = OneEuro(2.0, 4.0)
        self._smooth_shape = OneEuro(1.5, 3.0)
        self._smooth_confidence = OneEuro(2.0, 0.0)

    def update(self, stamp: float, appearance: Appearance) -> None:
        centre = appearance.centre
        if not appearance.ranged:
            sight = centre - appearance.camera
            steady = self._smooth_range(stamp, centre) - appearance.camera
            centre = appearance.camera + sight * (steady @ sight) / (sight @ sight)
        centre = self._smooth_centre(stamp, centre)
        if stamp > self.seen:
            # Slow on purpose: poses are poor in the last frames before someone is hidden.
            elapsed = stamp - self.seen
            self.velocity += (centre - self.centre - self.velocity * elapsed) / (0.4 + elapsed)
            self.clothes = self.clothes + (appearance.clothes - self.clothes) * elapsed / (
                1 + elapsed
            )
        self.seen, self.centre = stamp, centre
        self.joints = centre + self._smooth_shape(stamp, appearance.joints - appearance.centre)
        self.confidence = self._smooth_confidence(stamp, appearance.confidence)

    def mismatch(self, stamp: float, appearance: Appearance) -> float:
        unseen = stamp - self.seen
        error = (
            appearance.centre - self.centre - self.velocity.clip(-_MAX_SPEED, _MAX_SPEED) * unseen
        )
        if not appearance.ranged:
            sight = appearance.centre - appearance.camera
            error -= (1 - _RANGE_WEIGHT) * sight * (error @ sight) / (sight @ sight)
        distance = float(np.linalg.norm(error))
        if distance > _REACH + _REACH_PER_SECOND * unseen:
            return _UNMATCHED
        return distance + _CLOTHES_WEIGHT * float(np.abs(appearance.clothes - self.clothes).mean())


class Identities:
    def __init__(self) -> None:
        self._people: list[Identity] = []
        self._ids = count(1)

    def match(self, stamp: float, appearances: list[Appearance]) -> list[Identity]:
        """The person behind each appearance, brought up to date."""
        known = [person for person in self._people if 0 < stamp - person.seen <= _MEMORY]
        costs = np.array([[person.mismatch(stamp, s) for person in known] for s in appearances])
        costs = costs.reshape(len(appearances), len(known))
        pairs = zip(*linear_sum_assignment(costs), strict=True)
        matched = {row: known[column] for row, column in pairs if costs[row, column] < _UNMATCHED}
        for row, appearance in enumerate(appearances):
            if row not in matched:
                matched[row] = Identity(
                    str(next(self._ids)), stamp, appearance.centre, appearance.clothes
                )
                known.append(matched[row])
            matched[row].update(stamp, appearance)
        self._people = known
        return [matched[row] for row in range(len(appearances))]
