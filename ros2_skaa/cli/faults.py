"""Why stored skeletons can give no right event, and the option that mends them."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.formats.poses.conventions import ROTATIONS, Conventions
from ros2_skaa.inputs.reading import Read
from ros2_skaa.stream.doubts import Fault, judge

_REMEDIES = {
    "up": "give --up, with the file's own axis",
    "sides": "give --swap-sides if the joints' names are wrong, or --left-handed if the axes are",
    "order": "check --layout, or the joints' names",
    "time": "give --time-unit, or --rate",
}


def fault_in(read: Read, conventions: Conventions) -> str:
    """Judge a recording before anything is made of it, so that no wrong event comes first."""
    faults: list[Fault] = []
    frames = read(conventions)
    with suppress(InputError):  # damage is met again, in its place among the frames
        faults = judge(frames)
    if not faults:
        return ""
    fault = faults[0]
    if fault.kind == "up":
        up = _in_the_file(fault.axis, read, conventions)
        option = f"--up={up}" if up.startswith("-") else f"--up {up}"
        # Reading may have turned the axes, and then the fault's own words would mislead.
        cause = fault.partition(":")[0] if up == fault.axis else "people are not upright"
        return f"{cause}, so the file is {up} up: give {option}"
    if fault.kind == "sides" and conventions.swap_sides != conventions.left_handed:
        return f"{fault}: leave out {'--swap-sides' if conventions.swap_sides else '--left-handed'}"
    return with_remedy(fault)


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
