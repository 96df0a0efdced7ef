"""Where the camera is in a level frame, when the user says so by transforms or by its mounting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.convert import optical_to_z_up

# (target frame, source frame, stamp) -> [4, 4] that takes points from source to target.
# It raises `MissingTransform` rather than guess, since a wrong pose looks like motion.
Lookup = Callable[[str, str, float], np.ndarray]


@dataclass(frozen=True)
class Placement:
    frame_id: str
    matrix: np.ndarray  # [4, 4], from the source's axes
    floor: float | None = None  # its z, where a mounting gives it

    def apply(self, points: np.ndarray) -> np.ndarray:
        return points @ self.matrix[:3, :3].T + self.matrix[:3, 3]


def pose_matrix(position: Sequence[float], rotation: np.ndarray) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation, position
    return matrix


# Without scipy, which a node that only reads a tracker need not have.
def quaternion_matrix(x: float, y: float, z: float, w: float) -> np.ndarray:
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * (w * cross + cross @ cross) / (x * x + y * y + z * z + w * w)


def _euler_matrix(degrees: Sequence[float]) -> np.ndarray:
    """Roll, then pitch, then yaw, about fixed axes."""
    roll, pitch, yaw = (
        quaternion_matrix(*np.append(axis * np.sin(half), np.cos(half)))
        for axis, half in zip(np.eye(3), np.radians(degrees) / 2, strict=True)
    )
    return yaw @ pitch @ roll


def unplaced(optical: bool) -> Placement:
    """The camera's own axes: x forward, y left, z up."""
    matrix = np.eye(4)
    if optical:
        matrix[:3, :3] = optical_to_z_up(np.eye(3)).T
    return Placement("", matrix)


class Locator:
    """`mount` is x, y, z in metres and roll, pitch, yaw in degrees, within `mount_frame`."""

    def __init__(
        self,
        fixed_frame: str = "",
        lookup: Lookup | None = None,
        mount: Sequence[float] = (),
        mount_frame: str = "base_link",
    ) -> None:
        self._fixed_frame, self._lookup, self._mount_frame = fixed_frame, lookup, mount_frame
        self._mount: np.ndarray | None = None
        if mount:
            if len(mount) != 6 or not np.isfinite(mount).all():
                raise InputError(f"mount takes x, y, z, roll, pitch and yaw, not {list(mount)}")
            self._mount = pose_matrix(mount[:3], _euler_matrix(mount[3:]))

    def locate(self, frame_id: str, stamp: float, optical: bool = True) -> Placement | None:
        """None when the user gave neither a fixed frame nor a mounting."""
        placement = None
        if self._mount is not None:
            floor = 0.0 if self._mount[2, 3] > 0 else None  # no height: only angles were given
            placement = Placement(self._mount_frame, self._mount @ unplaced(optical).matrix, floor)
        if not self._fixed_frame:
            return placement
        if self._lookup is None:
            raise InputError(f"this input has no transforms, so no frame {self._fixed_frame}")
        placement = placement or Placement(frame_id, np.eye(4))
        to_fixed = self._lookup(self._fixed_frame, placement.frame_id, stamp)
        floor = None if placement.floor is None else float(to_fixed[2, 3])
        return Placement(self._fixed_frame, to_fixed @ placement.matrix, floor)
