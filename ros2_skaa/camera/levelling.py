"""Turning skeletons upright by the estimate of up, without making anyone seem to move."""

import math
from dataclasses import replace

import numpy as np

from ros2_skaa.camera.up import LEVEL, Plane, UpEstimator, angle_between
from ros2_skaa.skeleton.recording import Frame

LEVEL_FRAME = "skaa"  # at the camera: z up, x the way that it faces

_DRIFT = math.radians(1)  # a second: 5 cm/s at 3 m
_TOO_FAR_TO_DRIFT = math.radians(20)
_EMPTY_SECONDS = 1.5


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
