"""Video files and webcams, through OpenCV. Neither has depth."""

import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from ros2_skaa.camera.capture import Capture, Intrinsics
from ros2_skaa.errors import InputError


def read_video(path: Path, field_of_view: float) -> Iterator[Capture]:
    """Every frame, stamped from 0 by the file's own times, which need not be even."""
    if not path.is_file():
        raise InputError(f"there is no video at {path}")
    video = cv2.VideoCapture(str(path.resolve()))
    try:
        video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # phones store upright video on its side
        found, image = video.read()
        if not found:
            raise InputError(f"{path} is not a video that OpenCV can decode")
        start, stamp = video.get(cv2.CAP_PROP_POS_MSEC), 0.0
        period = 1 / max(video.get(cv2.CAP_PROP_FPS), 1)
        while found:
            yield _capture(stamp, image, field_of_view)
            found, image = video.read()
            stated = (video.get(cv2.CAP_PROP_POS_MSEC) - start) / 1000
            stamp = stated if stated > stamp else stamp + period  # raw streams state no times
    finally:
        video.release()


def watch_webcam(device: str, field_of_view: float) -> Iterator[Capture]:
    """Frames from a camera's number or device path, stamped in Unix time, until it fails."""
    camera = cv2.VideoCapture(int(device) if device.isdecimal() else device)
    try:
        if not camera.isOpened():
            raise InputError(f"cannot open webcam {device}: is it plugged in, and not in use?")
        while camera.grab():
            # Video4Linux stamps each buffer on the monotonic clock; other back ends do not.
            age = time.monotonic() - camera.get(cv2.CAP_PROP_POS_MSEC) / 1000
            stamp = time.time() - (age if 0 <= age < 1 else 0)
            found, image = camera.retrieve()
            if found:
                yield _capture(stamp, image, field_of_view)
        raise InputError(f"webcam {device} stopped sending frames")
    finally:
        camera.release()


def _capture(stamp: float, bgr: np.ndarray, field_of_view: float) -> Capture:
    colour = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
    return Capture(stamp, colour, Intrinsics.guessed(colour, field_of_view))
