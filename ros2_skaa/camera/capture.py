"""What every source delivers. Optical axes: x right, y down, z forward."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ros2_skaa.errors import InputError

MAX_PIXELS = 8192 * 4320


@dataclass(frozen=True)
class Intrinsics:
    focal: tuple[float, float]  # pixels
    centre: tuple[float, float]
    distortion: tuple[float, ...] = ()  # in OpenCV's order

    def __post_init__(self) -> None:
        if not (np.isfinite([*self.focal, *self.centre]).all() and min(self.focal) >= 1):
            raise InputError(f"the camera is not calibrated: its focal length is {self.focal}")

    @classmethod
    def guessed(cls, image: np.ndarray, field_of_view: float) -> "Intrinsics":
        """From the degrees across the image's longer side."""
        height, width = image.shape[:2]
        focal = max(height, width) / 2 / math.tan(math.radians(field_of_view) / 2)
        return cls((focal, focal), (width / 2, height / 2))

    def mirrored(self, width: int) -> "Intrinsics":
        distortion = [-k if index == 3 else k for index, k in enumerate(self.distortion)]  # p2
        return Intrinsics(self.focal, (width - self.centre[0], self.centre[1]), tuple(distortion))

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """[N, 2] pixels to [N, 3] points at a depth of 1."""
        rays = np.ones((len(pixels), 3))
        rays[:, :2] = (pixels - self.centre) / self.focal
        if any(self.distortion):
            distorted = np.ascontiguousarray(rays[:, None, :2])
            rays[:, :2] = cv2.undistortPoints(distorted, np.eye(3), np.array(self.distortion))[:, 0]
        return rays


@dataclass(frozen=True)
class Capture:
    stamp: float  # when it was taken, in seconds
    colour: np.ndarray  # [height, width, 3] RGB bytes
    intrinsics: Intrinsics
    depth: np.ndarray | None = None  # aligned to colour, perhaps scaled; 0 or NaN for no reading
    depth_unit: float = 1.0  # metres
    frame_id: str = "camera_color_optical_frame"

    def __post_init__(self) -> None:
        height, width = self.colour.shape[:2]
        if not 0 < height * width <= MAX_PIXELS:
            raise InputError(f"a {width}x{height} image cannot be used: the limit is 8K video")
        if self.depth is not None:
            rows, columns = self.depth.shape
            if not rows * columns or abs(columns / rows * height / width - 1) > 0.01:
                raise InputError(
                    f"depth ({columns}x{rows}) is not aligned to colour ({width}x{height})"
                )

    def mirrored(self) -> "Capture":
        return replace(
            self,
            colour=cv2.flip(self.colour, 1),
            intrinsics=self.intrinsics.mirrored(self.colour.shape[1]),
            depth=None if self.depth is None else self.depth[:, ::-1],
        )

    def contains(self, pixels: np.ndarray) -> np.ndarray:
        inside = (pixels >= 0) & (pixels < self.colour.shape[1::-1])
        return inside[..., 0] & inside[..., 1]

    def depth_at(self, pixels: np.ndarray) -> np.ndarray:
        """Metres at [..., 2] colour pixels; NaN outside the image and where there is no reading."""
        assert self.depth is not None
        cells = (pixels * (self.depth.shape[1] / self.colour.shape[1])).astype(int)
        rows = cells[..., 1].clip(0, self.depth.shape[0] - 1)
        columns = cells[..., 0].clip(0, self.depth.shape[1] - 1)
        metres = self.depth[rows, columns].astype(float) * self.depth_unit
        return np.where(self.contains(pixels) & (metres > 0) & (metres < np.inf), metres, np.nan)
