"""Video files and webcams, through OpenCV. Neither has depth."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from ros2_skaa.camera.capture import Capture, Intrinsics
from ros2_skaa.errors import InputError, without_password

_PATIENCE = (10, 2000)  # failures in a row, before a video is taken to have ended
_SLACK = 0.5  # seconds by which a file's stated length may be out
_MAX_LOST = 1.0  # seconds of damage; a whole action fits in more
_MATROSKA_SEGMENT = bytes.fromhex("1853806701")  # its id, and the mark of a size in 7 bytes
_MIN_RATE = 15  # a webcam's larger picture is not worth fewer images a second


def read_video(path: Path, field_of_view: float) -> Iterator[Capture]:
    """Every frame, stamped from 0 by the file's own times, which need not be even.

    A video that is cut off or badly damaged raises after the last frame that it can give.
    """
    if not path.is_file():
        raise InputError(without_password(f"there is no video at {path}"))
    with _opened(str(path.resolve())) as video:
        video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # phones store upright video on its side
        period = 1 / max(video.get(cv2.CAP_PROP_FPS), 1)
        unread = video.get(cv2.CAP_PROP_FRAME_COUNT)
        stated_length = unread * period
        start, stamp, failures, damage = None, 0.0, 0, []
        while failures < np.clip(unread, *_PATIENCE):
            found, image = video.read()
            if not found:  # the end and a damaged frame look alike
                failures += 1
                continue
            seconds, before = video.get(cv2.CAP_PROP_POS_MSEC) / 1000, stamp
            if start is None:
                start = seconds
            else:  # raw streams state no times
                stamp = seconds - start if seconds - start > stamp else stamp + period
            if failures:
                damage.append((before, max(stamp - before - period, failures * period)))
            unread, failures = unread - failures - 1, 0
            yield _capture(stamp, image, field_of_view)
    if start is None:
        raise InputError(f"{path} is not a video that OpenCV can decode")
    end = stamp + period
    if end < stated_length - _SLACK and not _is_whole(path, start + end):
        raise InputError(
            f"{path} ends early, at {end:.1f} s of {stated_length:.1f} s: it is cut off or damaged"
        )
    if damage:
        lost = sum(seconds for _, seconds in damage)
        message = f"{path} is damaged from {damage[0][0]:.1f} s: {lost:.1f} s cannot be decoded"
        if lost > _MAX_LOST:
            raise InputError(message)
        logging.getLogger(__name__).warning(message)


def _is_whole(path: Path, end: float) -> bool:
    """A file may state more than it shows: frames hidden by trimming, or a longer sound track."""
    with _opened(str(path.resolve())) as video:
        video.set(cv2.CAP_PROP_FORMAT, -1)  # packets, undecoded
        times = []
        while video.grab():
            times.append(video.get(cv2.CAP_PROP_POS_MSEC) / 1000)
        lacking = video.get(cv2.CAP_PROP_FRAME_COUNT) - len(times)
    if max(times, default=0) > end + _SLACK:
        return False
    with path.open("rb") as file:
        head, is_matroska, rest = file.read(100).partition(_MATROSKA_SEGMENT)
    if is_matroska:  # which counts no frames, but does count its bytes
        size = len(head + is_matroska) + 7 + int.from_bytes(rest[:7], "big")
        return path.stat().st_size >= size
    return lacking <= 2 or path.suffix.lower() not in (".mp4", ".m4v", ".mov", ".avi")


def watch_webcam(device: str, field_of_view: float) -> Iterator[Capture]:
    """Frames from a camera's number, device path or URL, stamped in Unix time, until it fails."""
    name = without_password(device)
    with _opened(int(device) if device.isdecimal() else device) as camera:
        if not camera.isOpened():
            raise InputError(f"cannot open webcam {name}: is it plugged in, and not in use?")
        # Far hands need the pixels, and USB 2 carries them at full rate only as JPEG.
        camera.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        for width, height in ((1280, 720), (640, 480)):
            camera.set(cv2.CAP_PROP_FRAME_WIDTH, width)
            camera.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
            if not 0 < camera.get(cv2.CAP_PROP_FPS) < _MIN_RATE:
                break
        while camera.grab():
            # Video4Linux stamps each buffer on the monotonic clock; other back ends do not.
            age = time.monotonic() - camera.get(cv2.CAP_PROP_POS_MSEC) / 1000
            stamp = time.time() - (age if 0 <= age < 1 else 0)
            found, image = camera.retrieve()
            if found:
                yield _capture(stamp, image, field_of_view)
        raise InputError(f"webcam {name} stopped sending frames")


@contextmanager
def _opened(source: str | int) -> Iterator[cv2.VideoCapture]:
    # OpenCV and FFmpeg would print a URL that fails, with its password.
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # it has moved between versions
    video = cv2.VideoCapture(source)
    try:
        yield video
    finally:
        video.release()


def _capture(stamp: float, bgr: np.ndarray, field_of_view: float) -> Capture:
    colour = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
    return Capture(stamp, colour, Intrinsics.guessed(colour, field_of_view))
