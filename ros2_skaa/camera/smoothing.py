"""The one-euro filter (Casiez, Roussel and Vogel, 2012): steady at rest, prompt in motion."""

import math

import numpy as np

_SPEED_CUTOFF = 1.0  # Hz
_MAX_GAP = 0.5  # seconds; after a longer one the old value says nothing


class OneEuro:
    def __init__(self, cutoff: float, per_speed: float) -> None:
        """`cutoff` in Hz at rest, rising by `per_speed` for each unit a second."""
        self._cutoff, self._per_speed = cutoff, per_speed
        self._stamp = -math.inf
        self._value = self._velocity = np.zeros(())

    def __call__(self, stamp: float, points: np.ndarray) -> np.ndarray:
        """Filter [..., C] points, each by its own speed."""
        elapsed, self._stamp = stamp - self._stamp, stamp
        if not 0 < elapsed <= _MAX_GAP:
            self._value, self._velocity = points, np.zeros_like(points)
            return points
        step = points - self._value
        self._velocity = self._velocity + _share(_SPEED_CUTOFF, elapsed) * (
            step / elapsed - self._velocity
        )
        speed = np.linalg.norm(self._velocity, axis=-1, keepdims=True)
        self._value = self._value + _share(self._cutoff + self._per_speed * speed, elapsed) * step
        return self._value


def _share(cutoff: float | np.ndarray, elapsed: float) -> float | np.ndarray:
    return 1 / (1 + 1 / (2 * math.pi * cutoff * elapsed))
