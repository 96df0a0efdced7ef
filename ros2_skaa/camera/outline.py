"""The part of the image that a pose covers, taken as a band around each bone."""

import math

import cv2
import numpy as np

from ros2_skaa.camera.pose import HEAD, Pose, both
from ros2_skaa.skeleton.layouts import BODY15

_BODY_RADIUS = 0.07  # around each bone, in region sides
_MAX_COVERED = 0.7  # a pose with more of its joints on someone else is that person again
_PARENTS, _CHILDREN = np.array(BODY15.bones).T
_CORNERS = both("shoulder") + both("hip")
_ALONG = np.linspace(0, 1, 16)[:, None, None]
_GRID = np.array(
    [
        np.outer([1 - down, down], [1 - across, across]).ravel()
        for down in np.linspace(0.05, 0.9, 8)
        for across in np.linspace(0.2, 0.8, 8)
    ]
)


def on_body(pixels: np.ndarray, pose: Pose) -> np.ndarray:
    """For each of [N, 2] pixels, whether it lies on one of the pose's bones."""
    bones = pose.pixels[_CHILDREN] - pose.pixels[_PARENTS]
    offsets = pixels[:, None] - pose.pixels[_PARENTS]
    along = ((offsets * bones).sum(axis=-1) / ((bones**2).sum(axis=-1) + 1e-9)).clip(0, 1)
    gaps = np.linalg.norm(offsets - along[..., None] * bones, axis=-1)
    return gaps.min(axis=1) < _BODY_RADIUS * pose.region.side


def are_one_person(one: Pose, other: Pose) -> bool:
    head_width = 0.04 * min(one.region.side, other.region.side)
    return (
        math.dist(one.pixels[HEAD], other.pixels[HEAD]) < head_width
        or on_body(one.pixels, other).mean() > _MAX_COVERED
        or on_body(other.pixels, one).mean() > _MAX_COVERED
    )


def painted_out(poses: list[Pose], image: np.ndarray) -> np.ndarray:
    """Paint people out: both networks overlook anyone who stands next to a clearer person."""
    image = image.copy() if poses else image
    for pose in poses:
        bones = pose.pixels[np.array(BODY15.bones)].astype(np.int32)
        width = math.ceil(1.6 * _BODY_RADIUS * min(pose.region.side, max(image.shape)))
        cv2.polylines(image, list(bones), False, (128, 128, 128), width)
    return image


def chest_pixels(pixels: np.ndarray) -> np.ndarray:
    """[64, 2]: a grid between the shoulders and the hips, clear of the body's outline."""
    return _GRID @ pixels[_CORNERS]


def thigh_pixels(pixels: np.ndarray) -> np.ndarray:
    """[32, 2]: along both thighs."""
    hips, knees = pixels[both("hip")], pixels[both("knee")]
    return (hips + _ALONG * (knees - hips)).reshape(-1, 2)
