"""Plain measurements of stretches of motion, in the person's own axes, for captions to test."""

from functools import cached_property

import numpy as np

from ros2_skaa.skeleton.layouts import BODY15, LEFT_HAND

FORWARD, LEFT, UP = 0, 1, 2
_ADULT_LIMB = 0.28 + 0.25 + 0.43 + 0.48  # upper arm, forearm, thigh and spine, in metres


def length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...c,...c", vectors, vectors))


def for_a_while(condition: np.ndarray) -> np.ndarray:
    """[N, T] -> [N]: true in enough frames not to be a tracking glitch."""
    return condition.mean(axis=1) > 0.07


def rise(values: np.ndarray) -> np.ndarray:
    """How far [N, T] values get above where they begin."""
    return values.max(axis=1) - values[:, 0]


def fall(values: np.ndarray) -> np.ndarray:
    return rise(-values)


def swings(values: np.ndarray, size: float) -> np.ndarray:
    """How many strokes of at least `size` [N, T] values make, each against the one before."""
    count = np.zeros(len(values), int)
    heading = np.zeros(len(values))
    low = high = values[:, 0]
    for value in values.T:
        low, high = np.fmin(low, value), np.fmax(high, value)
        up, down = (value - low > size) & (heading <= 0), (high - value > size) & (heading >= 0)
        turned = up | down
        count += turned
        heading = np.where(up, 1, np.where(down, -1, heading))
        low, high = np.where(turned, value, low), np.where(turned, value, high)
    return count


def turns(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The signed area that a path sweeps in a plane, over that of the ellipse that bounds it."""
    first, second = (axis - axis.mean(axis=1, keepdims=True) for axis in (first, second))
    area = (first[:, :-1] * second[:, 1:] - first[:, 1:] * second[:, :-1]).sum(axis=1) / 2
    spans = np.maximum(np.ptp(first, axis=1), 0.2) * np.maximum(np.ptp(second, axis=1), 0.2)
    return area / (spans * np.pi / 4)


class Motion:
    """N stretches of T frames each, at an adult's size. Limb properties are the left limb's."""

    def __init__(self, joints: np.ndarray, seconds: np.ndarray) -> None:
        self.step = seconds[:, None] / (joints.shape[1] - 1)
        self._joints = joints
        chain = [("neck", "pelvis"), ("left_knee", "left_hip"), ("left_elbow", "left_shoulder")]
        chain += [("left_wrist", "left_elbow")]
        size = np.sum([np.median(length(self._world(*bone)), axis=1) for bone in chain], axis=0)
        self._joints = joints * (_ADULT_LIMB / size)[:, None, None, None]
        across = self._world("left_hip", "right_hip") + self.shoulder_line
        self.heading = np.unwrap(np.arctan2(-across[..., 0], across[..., 1]))
        self._cos, self._sin = np.cos(self.heading), np.sin(self.heading)

    def vector(self, tip: str, base: str) -> np.ndarray:
        """[N, T, 3]: forward, left and up."""
        return self._turned(self._world(tip, base))

    def velocity(self, vectors: np.ndarray) -> np.ndarray:
        """Central differences, which are less noisy than those between neighbours."""
        return np.gradient(vectors, axis=1) / self.step[..., None]

    @cached_property
    def shoulder_line(self) -> np.ndarray:
        return self._world("left_shoulder", "right_shoulder")

    @cached_property
    def hand(self) -> np.ndarray:
        return self.vector("left_wrist", "left_shoulder")

    @cached_property
    def hand_velocity(self) -> np.ndarray:
        return self.velocity(self.hand)

    @cached_property
    def hand_is_up(self) -> np.ndarray:
        return self.hand[..., UP] > -0.3

    @cached_property
    def hand_from_neck(self) -> np.ndarray:
        return self.vector("left_wrist", "neck")

    @cached_property
    def hand_from_head(self) -> np.ndarray:
        return self.vector("left_wrist", "head")

    @cached_property
    def hands_apart(self) -> np.ndarray:
        return self.vector("left_wrist", "right_wrist")

    @cached_property
    def fingers(self) -> np.ndarray:
        """[N, T, 21, 3]: the hand's landmarks from its root, in palm lengths; NaN if unseen."""
        points = self._joints[:, :, LEFT_HAND] - self._joints[:, :, LEFT_HAND.start, None]
        points /= np.maximum(length(points[:, :, 9]), 1e-6)[..., None, None]
        return np.moveaxis(self._turned(np.moveaxis(points, 2, 0)), 0, 2)

    @cached_property
    def foot(self) -> np.ndarray:
        return self.vector("left_ankle", "right_ankle")

    @cached_property
    def thigh(self) -> np.ndarray:
        return self.vector("left_knee", "left_hip")

    @cached_property
    def spine(self) -> np.ndarray:
        return self.vector("neck", "pelvis")

    @cached_property
    def is_upright(self) -> np.ndarray:
        return self.spine[..., UP] > 0.36

    @cached_property
    def pelvis(self) -> np.ndarray:
        return self._joints[:, :, BODY15.index("pelvis")]

    @cached_property
    def hip_height(self) -> np.ndarray:
        """Above the lower foot."""
        legs = [self._world("pelvis", f"{side}_ankle")[..., UP] for side in ("left", "right")]
        return np.maximum(*legs)

    @cached_property
    def is_lying(self) -> np.ndarray:
        return (np.abs(self.spine[..., UP]) < 0.2) & (self.hip_height < 0.3)

    @cached_property
    def travel(self) -> np.ndarray:
        """[N, 3]: the pelvis's steps, each in the person's axes at the time, added up."""
        return self._turned(np.gradient(self.pelvis, axis=1)).sum(axis=1)

    @cached_property
    def feet_height(self) -> np.ndarray:
        ankles = [BODY15.index(f"{side}_ankle") for side in ("left", "right")]
        return self._joints[:, :, ankles, UP].min(axis=2)

    def _world(self, tip: str, base: str) -> np.ndarray:
        return self._joints[:, :, BODY15.index(tip)] - self._joints[:, :, BODY15.index(base)]

    def _turned(self, vectors: np.ndarray) -> np.ndarray:
        x, y, z = np.moveaxis(vectors, -1, 0)
        return np.stack([x * self._cos + y * self._sin, y * self._cos - x * self._sin, z], axis=-1)
