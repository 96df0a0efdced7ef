"""Live transforms, through tf2."""

import math

import numpy as np
from rclpy.duration import Duration
from rclpy.time import Time

from ros2_skaa.camera.placement import pose_matrix, quaternion_matrix
from ros2_skaa.errors import InputError, MissingTransform
from ros2_skaa.ros.node import SkaaNode
from ros2_skaa.skeleton.recording import RESTART

_WAIT = Duration(seconds=0.2)  # for a transform that is published just after its image
_ROUNDING = 1e-6  # of a stamp held as a float, which could otherwise land after its own transform


class LiveTransforms:
    def __init__(self, node: SkaaNode) -> None:
        try:
            import tf2_ros
        except ImportError as error:
            raise InputError(
                f"following a frame needs the ROS package tf2_ros_py ({error}); "
                "for a camera that does not move, give `mount` instead"
            ) from error
        self._failure = tf2_ros.TransformException
        self._buffer = tf2_ros.Buffer()
        self._listener = tf2_ros.TransformListener(self._buffer, node)
        self._latest = -math.inf

    def close(self) -> None:
        self._listener.unregister()

    def lookup(self, target: str, source: str, stamp: float) -> np.ndarray:
        """This may wait, so call it off the executor's thread, which receives the transforms."""
        # Time 0 would mean "the latest".
        time = Time(nanoseconds=max(1, round((stamp - _ROUNDING) * 1e9)))
        return self._find(target, source, stamp, time, _WAIT)

    def newest(self, target: str, source: str, stamp: float) -> np.ndarray:
        """What is known by now, with no wait."""
        return self._find(target, source, stamp, Time(), Duration())

    def _find(
        self, target: str, source: str, stamp: float, time: Time, wait: Duration
    ) -> np.ndarray:
        if stamp < self._latest - RESTART:
            self._buffer.clear()  # tf2 would ignore the new lap as old data
        self._latest = stamp
        try:
            found = self._buffer.lookup_transform(target, source, time, wait).transform
        except self._failure as error:
            raise MissingTransform(f"no transform from {source} to {target}: {error}") from error
        shift, turn = found.translation, found.rotation
        return pose_matrix(
            (shift.x, shift.y, shift.z), quaternion_matrix(turn.x, turn.y, turn.z, turn.w)
        )
