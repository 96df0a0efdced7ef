"""One person's recent poses."""

import numpy as np

from ros2_skaa.skeleton.convert import with_hands
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.stream.sampling import interpolate

_FIRST_CAPACITY = 64


class History:
    """Keeps at least the last `horizon` seconds, in memory that does not grow with age."""

    def __init__(self, horizon: float) -> None:
        self._horizon = horizon
        self._stamps = np.empty(_FIRST_CAPACITY)
        self._joints = np.empty((_FIRST_CAPACITY, 15, 3))
        self._count = 0

    def append(self, stamp: float, pose: np.ndarray) -> None:
        if self._count == len(self._stamps):
            self._forget_before(stamp - self._horizon)
        if len(pose) != self._joints.shape[1]:
            pose, self._joints = with_hands(pose), with_hands(self._joints)
        self._stamps[self._count] = stamp
        self._joints[self._count] = pose
        self._count += 1

    def at(self, times: np.ndarray) -> np.ndarray:
        return interpolate(self._stamps[: self._count], self._joints[: self._count], times)

    def last(self, seconds: float) -> Track:
        everything = Track(self._stamps[: self._count], self._joints[: self._count])
        newest = everything.stamps[-1]
        recent = everything.between(newest - seconds, newest)
        return Track(recent.stamps, recent.joints.astype(np.float32))

    def _forget_before(self, time: float) -> None:
        # One frame before `time` stays, to interpolate from.
        first = max(int(self._stamps.searchsorted(time)) - 1, 0)
        self._count -= first
        capacity = max(_FIRST_CAPACITY, self._count * 3 // 2)
        self._stamps = np.resize(self._stamps[first:], capacity)
        self._joints = np.resize(self._joints[first:], (capacity, *self._joints.shape[1:]))
