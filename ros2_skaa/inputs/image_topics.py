"""Colour, depth and camera info messages as captures, from live topics or from a bag."""

from typing import Any

import numpy as np

from ros2_skaa.camera.capture import Capture, Intrinsics
from ros2_skaa.errors import InputError
from ros2_skaa.formats.messages import images, stamp_of

_OPENCV_LENS_MODELS = ("", "plumb_bob", "rational_polynomial")


def capture_from(
    colour: Any, depth: Any | None, info: Any | None, is_rectified: bool, field_of_view: float
) -> Capture:
    image, frame_id = images.read_colour(colour), colour.header.frame_id
    if info is not None and info.k[0]:  # an uncalibrated camera sends zeros
        intrinsics = _intrinsics(info, image, is_rectified)
    else:
        intrinsics = Intrinsics.guessed(image, field_of_view)
    if depth is None:
        return Capture(stamp_of(colour.header), image, intrinsics, frame_id=frame_id)
    if frame_id and depth.header.frame_id not in ("", frame_id):
        raise InputError(
            f"depth is not aligned to colour: its frame is {depth.header.frame_id}, not "
            f"{frame_id}. In realsense-ros, set align_depth.enable:=true"
        )
    return Capture(stamp_of(colour.header), image, intrinsics, *images.read_depth(depth), frame_id)


def is_rectified(topic: str) -> bool:
    """By the convention of image_proc, which camera drivers follow."""
    return "rect" in topic.replace("/", "_").split("_")


def _intrinsics(info: Any, image: np.ndarray, is_rectified: bool) -> Intrinsics:
    height, width = image.shape[:2]
    if (info.width, info.height) != (width, height):
        raise InputError(
            f"the camera info is for {info.width}x{info.height}, but colour is {width}x{height}"
        )
    if is_rectified and info.p[0]:
        return Intrinsics((info.p[0], info.p[5]), (info.p[2], info.p[6]))
    distortion = tuple(info.d) if any(info.d) else ()
    if distortion and (
        info.distortion_model not in _OPENCV_LENS_MODELS or len(distortion) not in (4, 5, 8, 12, 14)
    ):
        raise InputError(f"the lens model {info.distortion_model!r} needs a rectified image topic")
    return Intrinsics((info.k[0], info.k[4]), (info.k[2], info.k[5]), distortion)
