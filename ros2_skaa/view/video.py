"""The video that the page plays: the recording itself if browsers play it, or else a copy."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, repeat
from pathlib import Path
from urllib.parse import quote

import cv2
import numpy as np

from ros2_skaa.atomic import replacing
from ros2_skaa.errors import InputError
from ros2_skaa.view.page import Video

# What Chromium and Firefox both play, in OpenCV's four letters.
_IN_MP4 = (b"h264", b"avc1", b"vp90", b"vp09")
_CODECS = {".mp4": _IN_MP4, ".m4v": _IN_MP4, ".mov": _IN_MP4[:2], ".webm": (b"vp80", b"vp90")}
_PIXEL_FORMAT = b"i420"
_LONGER_SIDE = 960  # pixels, of a copy
_MOST_REPEATS = 10  # of a copy's pictures, on average, where a recording has long gaps


def original_video(recording: Path, page: Path) -> Video | None:
    codecs = _CODECS.get(recording.suffix.lower())
    if not codecs:
        return None
    video = cv2.VideoCapture(str(recording.resolve()))
    codec, pixel_format = (
        int(video.get(field)).to_bytes(8, "little", signed=True)[:4].lower()
        for field in (cv2.CAP_PROP_FOURCC, cv2.CAP_PROP_CODEC_PIXEL_FORMAT)
    )
    video.release()
    plays = codec in codecs and pixel_format == _PIXEL_FORMAT
    return Video(_url(recording, page), lead=0.002) if plays else None


def copied_video(
    pictures: Iterable[tuple[float, np.ndarray]], stamps: Sequence[float], page: Path
) -> Video | None:
    """Write stamped RGB pictures beside the page, at an even rate that begins with `stamps`."""
    period = max(
        float(np.median(np.diff(stamps))) if len(stamps) > 1 else 1.0,
        (stamps[-1] - stamps[0]) / len(stamps) / _MOST_REPEATS,
    )
    rate = max(round(1 / period, 2), 0.01)  # OpenCV keeps no more digits
    frames = _evenly(pictures, stamps[0], stamps[-1], rate)
    if (first := next(frames, None)) is None:
        return None
    scale = min(_LONGER_SIDE / max(first.shape[:2]), 1)
    size = [2 * round(side * scale / 2) for side in first.shape[1::-1]]
    path = page.with_name(f"{page.name}.webm")
    with replacing(path) as draft:
        with _no_stderr():  # OpenCV says that WebM has no tag for VP8, and then writes it
            writer = cv2.VideoWriter(str(draft), cv2.VideoWriter.fourcc(*"VP80"), rate, size)
        if not writer.isOpened():
            raise InputError(f"{path}: this OpenCV cannot write it as a WebM video")
        try:
            for frame in chain([first], frames):
                small = cv2.resize(frame, size, interpolation=cv2.INTER_AREA)
                writer.write(cv2.cvtColor(small, cv2.COLOR_RGB2BGR))
        finally:
            writer.release()
    return Video(_url(path, page), lead=0.5 / rate)


def _evenly(
    pictures: Iterable[tuple[float, np.ndarray]], start: float, end: float, rate: float
) -> Iterator[np.ndarray]:
    """Each picture goes in the slot nearest to its stamp, and holds until the next one's."""
    given, held = 0, None
    for stamp, picture in pictures:
        slot = round((stamp - start) * rate)
        if slot > round((end - start) * rate):
            break
        if slot >= given:
            yield from repeat(picture if held is None else held, slot - given)
            yield picture
            given, held = slot + 1, picture


def _url(video: Path, page: Path) -> str:
    return quote(os.fsencode(os.path.relpath(video.resolve(), page.parent.resolve())))


@contextmanager
def _no_stderr() -> Iterator[None]:
    with os.fdopen(os.dup(2), "w") as kept, Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept.fileno(), 2)
