"""Estimating which way is up, for a camera whose pose nobody gave, and turning skeletons upright.

Vectors are in the camera's own axes: x forward, y left, z up.
"""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ros2_skaa.camera.pose import NECK, PELVIS, both
from ros2_skaa.skeleton.recording import Frame

LEVEL_FRAME = "skaa"  # at the camera: z up, x the way that it faces
LEVEL = np.array([0.0, 0.0, 1.0])

_PITCH_RANGE = (math.radians(-35), math.radians(70))  # from looking up to looking down
_MAX_ROLL = math.radians(25)
_MAYBE_A_WALL = math.radians(52)
_ON_THE_FLOOR, _ABOVE_ANY_BED = 0.4, 0.9  # metres, of a neck
_STRAIGHT = 0.975  # neck to feet, over the same distance along the body
_CLEARLY_SEEN = 0.55
_AGREES = math.radians(25)
_SAMPLE_PERIOD = 0.1  # seconds
_SAMPLES_PER_SPOT, _SPOT = 20, 0.5  # so that someone who stays put for hours outvotes nobody
_WALK = 1.0  # metres
_DRIFT = math.radians(1)  # a second: 5 cm/s at 3 m
_TOO_FAR_TO_DRIFT = math.radians(20)
_EMPTY_SECONDS = 1.5


@dataclass(frozen=True)
class Plane:
    normal: np.ndarray  # unit, towards the camera's side
    distance: float  # from the camera


def could_be_up(directions: np.ndarray) -> np.ndarray:
    """Whether [..., 3] unit vectors are up for a camera mounted in any usual way."""
    pitch = np.arctan2(-directions[..., 0], directions[..., 2])
    upright = np.abs(directions[..., 1]) < math.sin(_MAX_ROLL)
    return upright & (pitch > _PITCH_RANGE[0]) & (pitch < _PITCH_RANGE[1])


def angle_between(one: np.ndarray, other: np.ndarray) -> float:
    return math.acos(min(max(float(one @ other), -1), 1))


class Leveller:
    """Up changes at once while nobody is in view, and otherwise too slowly to look like motion.

    When it is far out, it changes at once all the same, and those in view get new ids, so that
    the step is never taken for a fall.
    """

    def __init__(self) -> None:
        self._estimator = UpEstimator()
        self._up = LEVEL
        self._occupied = -math.inf  # when someone was last in view
        self._steps = 0  # taken since the view was last empty

    def describe(self) -> str:
        pitch = math.degrees(math.atan2(-self._up[0], self._up[2]))
        return f"{self._estimator.basis}; the camera looks {round(pitch)} degrees down"

    def level(self, frame: Frame, floor: Plane | None = None) -> Frame:
        """`frame` is in the camera's own axes: x forward, y left, z up."""
        self._estimator.update(frame, floor)
        target, elapsed = self._estimator.up, frame.stamp - self._occupied
        error = angle_between(self._up, target)
        if abs(elapsed) > _EMPTY_SECONDS:
            self._up, self._steps = target, 0
        elif error > _TOO_FAR_TO_DRIFT and self._estimator.is_sure:
            self._up, self._steps = target, self._steps + 1
        elif error and frame.people and elapsed > 0:
            self._up = self._up + (target - self._up) * min(1, _DRIFT * elapsed / error)
            self._up /= np.linalg.norm(self._up)
        if frame.people:
            self._occupied = frame.stamp
        x, y, z = self._up.tolist()
        flat = math.hypot(y, z)
        axes = np.array(
            [[flat, -x * y / flat, -x * z / flat], [0, z / flat, -y / flat], [x, y, z]]
        ).T
        suffix = f"-{self._steps}" if self._steps else ""
        return replace(
            frame,
            people={name + suffix: joints @ axes for name, joints in frame.people.items()},
            confidences={name + suffix: value for name, value in frame.confidences.items()},
            frame_id=LEVEL_FRAME,
            scene=replace(frame.scene, floor=self._estimator.floor, robot=(0.0, 0.0, 0.0)),
        )


@dataclass
class _Witness:
    spot: np.ndarray
    samples: int = 0  # given from this spot
    dissent: deque = field(default_factory=lambda: deque(maxlen=50))  # (feet, direction)


class UpEstimator:
    """Trusts the floor, then people standing, and otherwise takes the camera to be level.

    A body on the floor is as straight as one that stands. So once there is an estimate, only
    people who agree with it count, and only someone who walks can overturn it.
    """

    def __init__(self) -> None:
        self.up = LEVEL
        self.basis = "assumed level"
        self._floors: deque[Plane] = deque(maxlen=3)
        self._samples: deque[np.ndarray] = deque(maxlen=300)
        self._standing: np.ndarray | None = None  # the median of the samples
        self._witnesses: dict[str, _Witness] = {}
        self._first_spine: np.ndarray | None = None
        self._sampled = -math.inf

    @property
    def is_sure(self) -> bool:
        return len(self._floors) > 1 or len(self._samples) >= 5

    @property
    def floor(self) -> float | None:
        """Its z, once up is z."""
        if self.basis != "floor" or not self._floors:
            return None
        return -float(np.median([floor.distance for floor in self._floors]))

    def update(self, frame: Frame, floor: Plane | None) -> None:
        stamp, people = frame.stamp, frame.people
        if floor:
            self._floors.append(floor)
        elif self._samples and 0 <= stamp - self._sampled < _SAMPLE_PERIOD:
            return
        self._sampled = stamp
        self._witnesses = {name: w for name, w in self._witnesses.items() if name in people}
        for name, joints in people.items():
            self._consult(name, joints, frame.confidences.get(name, np.ones(len(joints))))
        standing = self._standing
        if self._floors:
            normal = _median([floor.normal for floor in self._floors])
            if not self._is_a_wall(normal, standing, people.values()):
                self.up, self.basis = normal, "floor"
                return
            self.up, self.basis = _median([LEVEL - normal * normal[2]]), "wall"
        if standing is not None:
            self.up, self.basis = standing, "people standing"

    def _is_a_wall(
        self, normal: np.ndarray, standing: np.ndarray | None, people: Iterable[np.ndarray]
    ) -> bool:
        """A camera that looks up sees a wall as one that looks steeply down sees the floor."""
        if angle_between(normal, LEVEL) < _MAYBE_A_WALL:
            return False
        if standing is not None:
            return angle_between(standing, normal) > math.pi / 4
        for joints in people:
            spine = joints[NECK] - joints[PELVIS]
            spine = spine / np.linalg.norm(spine)
            is_raised = self._height(joints[NECK]) > _ABOVE_ANY_BED
            if self._first_spine is None and is_raised and could_be_up(spine):
                self._first_spine = spine
        spine = normal if self._first_spine is None else self._first_spine
        return angle_between(spine, normal) > math.pi / 3

    def _consult(self, name: str, joints: np.ndarray, confidence: np.ndarray) -> None:
        stance = _stance(joints, confidence)
        if stance is None or self._height(joints[NECK]) < _ON_THE_FLOOR:
            if name in self._witnesses:
                self._witnesses[name].dissent.clear()
            return
        feet, direction = stance
        witness = self._witnesses.setdefault(name, _Witness(feet))
        if self._standing is not None and angle_between(direction, self._standing) > _AGREES:
            witness.dissent.append(stance)
            if len(witness.dissent) >= 10 and math.dist(feet, witness.dissent[0][0]) > _WALK:
                self._samples.clear()
                self._samples.extend(direction for _, direction in witness.dissent)
                self._standing = _median(self._samples)
                self._floors.clear()
            return
        witness.dissent.clear()
        if math.dist(feet, witness.spot) > _SPOT:
            witness.spot, witness.samples = feet, 0
        if witness.samples < _SAMPLES_PER_SPOT:
            witness.samples += 1
            self._samples.append(direction)
            self._standing = _median(self._samples)

    def _height(self, point: np.ndarray) -> float:
        """NaN while no floor is known."""
        heights = (point @ floor.normal + floor.distance for floor in reversed(self._floors))
        return next(heights, math.nan)


def _stance(joints: np.ndarray, confidence: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The feet (or else the knees) and the way to the neck, if this person may be standing."""
    chain = [joints[NECK], joints[PELVIS]]
    for part in ("knee", "ankle"):
        pair = joints[both(part)]
        if np.isfinite(pair).all() and confidence[both(part)].max() >= _CLEARLY_SEEN:
            chain.append(pair.mean(axis=0))
    axis = chain[0] - chain[-1]
    length = float(np.linalg.norm(axis))
    path = np.linalg.norm(np.diff(chain, axis=0), axis=1).sum()
    if len(chain) > 2 and length > _STRAIGHT * path and could_be_up(axis / length):
        return chain[-1], axis / length
    return None


def _median(directions: Sequence[np.ndarray]) -> np.ndarray:
    middle = np.median(directions, axis=0)
    return middle / np.linalg.norm(middle)
