"""Refusing skeletons that can give no right event, with the option that mends them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.formats.files import FileError
from ros2_skaa.formats.poses.conventions import ROTATIONS, Conventions
from ros2_skaa.skeleton.recording import Frame
from ros2_skaa.stream.doubts import Fault, judge

Read = Callable[[Conventions], Iterator[Frame]]

_REMEDIES = {
    "up": "give --up, with the file's own axis",
    "sides": "give --swap-sides if the joints' names are wrong, or --left-handed if the axes are",
    "order": "check --layout, or the joints' names",
    "time": "give --time-unit, or --rate",
}


def refuse_faults(path: Path, read: Read, conventions: Conventions) -> None:
    """Judge a recording before anything is made of it, so that no wrong event comes first."""
    faults: list[Fault] = []
    frames = read(conventions)
    with suppress(InputError):  # damage is met again, in its place among the frames
        faults = judge(frames)
    if not faults:
        return
    message = with_remedy(faults[0])
    if faults[0].kind == "up":
        up = _in_the_file(faults[0].axis, read, conventions)
        # Reading may have turned the axes, and then the fault's own words would mislead.
        cause = faults[0].partition(":")[0] if up == faults[0].axis else "people are not upright"
        message = (
            f"{cause}, so the file is {up} up: give --up{'=' if up.startswith('-') else ' '}{up}"
        )
    elif faults[0].kind == "sides" and conventions.swap_sides != conventions.left_handed:
        given = "--swap-sides" if conventions.swap_sides else "--left-handed"
        message = f"{faults[0]}: leave out {given}"
    raise FileError(f"{path}: {message}")


def with_remedy(fault: Fault) -> str:
    return f"{fault}: {_REMEDIES[fault.kind]}"


def _in_the_file(axis: str, read: Read, conventions: Conventions) -> str:
    """The file's own name for an axis of its frames, which reading may have turned."""

    def first_joints(conventions: Conventions) -> np.ndarray:
        poses = (pose for frame in read(conventions) for pose in frame.people.values())
        return next(pose for pose in poses if np.isfinite(pose).any())

    order, signs = ROTATIONS[axis]
    heights = first_joints(conventions)[:, order[2]] * signs[2]
    return min(
        ROTATIONS,
        key=lambda up: np.nansum(np.abs(first_joints(replace(conventions, up=up))[:, 2] - heights)),
    )
