"""One call that reads any recording."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from ros2_skaa.errors import InputError, needs_extra
from ros2_skaa.formats.files import FileError, naming
from ros2_skaa.formats.poses.conventions import Conventions, check_metres, check_seconds
from ros2_skaa.formats.recordings import located, read_recording, refuse_conventions
from ros2_skaa.inputs.kinds import Kind, kind_of
from ros2_skaa.inputs.settings import CameraSettings
from ros2_skaa.skeleton.convert import without_hands
from ros2_skaa.skeleton.layouts import BODY
from ros2_skaa.skeleton.recording import Frame

_START = 60  # frames with someone in them, by which a file's units are judged
_FEWEST_STEPS = 5

Read = Callable[[Conventions], Iterator[Frame]]
Judge = Callable[[Read, Conventions], None]


def read_input(
    path: str | Path,
    topic: str | None = None,
    settings: CameraSettings | None = None,
    conventions: Conventions | None = None,
    judge: Judge | None = None,
) -> Iterator[Frame]:
    """Read lazily: stored skeletons, unless their units are wrong, and pixels as skeletons.

    `judge` may look ahead in stored skeletons, and refuse them with an `InputError`.
    """
    path, settings = located(path), settings or CameraSettings()
    conventions = conventions or Conventions()
    try:
        kind = kind_of(path, topic)
    except FileError:
        kind = Kind.SKELETONS  # their readers know best what to say of a damaged bag
    if kind is Kind.SKELETONS:
        return _read_skeletons(path, topic, settings, conventions, judge)
    refuse_conventions(path, conventions)
    with needs_extra("camera"):
        from ros2_skaa.inputs.footage import read_footage
    return read_footage(path, kind, topic, settings)


def _read_skeletons(
    path: Path,
    topic: str | None,
    settings: CameraSettings,
    conventions: Conventions,
    judge: Judge | None,
) -> Iterator[Frame]:
    if settings.fixed_frame or settings.mount:
        raise FileError(f"{path}: holds skeletons, to which no fixed frame or mount applies")

    def read(given: Conventions) -> Iterator[Frame]:
        if settings.mirror:  # a mirror reverses one axis, and the left arm is seen as the right
            given = replace(
                given, swap_sides=not given.swap_sides, left_handed=not given.left_handed
            )
        frames = read_recording(path, topic, given)
        return frames if settings.hands else map(_body_only, frames)

    start: list[Frame] = []
    frames = read(conventions)
    with suppress(InputError):  # it comes again, in its place among the frames
        start.extend(islice((frame for frame in frames if frame.people), _START))
    with naming(path):
        check_metres(start, conventions)
        if len(steps := _steps(start)) >= _FEWEST_STEPS and not conventions.rate:
            check_seconds(steps, conventions.time_unit)
        if judge:
            judge(read, conventions)
    return read(conventions)


def _steps(frames: Iterable[Frame]) -> list[float]:
    """Seconds from each sighting of a person to their next. A row written twice counts once."""
    steps: list[float] = []
    latest: dict[str, tuple[float, np.ndarray]] = {}
    for frame in frames:
        for name, pose in frame.people.items():
            stamp, before = latest.get(name, (None, pose))
            if stamp is not None and (stamp != frame.stamp or before.tobytes() != pose.tobytes()):
                steps.append(frame.stamp - stamp)
            latest[name] = frame.stamp, pose
    return steps


def _body_only(frame: Frame) -> Frame:
    return replace(
        frame,
        people={name: without_hands(pose) for name, pose in frame.people.items()},
        confidences={name: values[BODY] for name, values in frame.confidences.items()},
    )
