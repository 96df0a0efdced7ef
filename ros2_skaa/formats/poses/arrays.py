"""NumPy's .npy and .npz: [frames, joints, 3] or [frames, people, joints, 3] in a known layout."""

import math
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from ros2_skaa.errors import InputError
from ros2_skaa.formats.files import naming
from ros2_skaa.formats.poses.conventions import (
    TICKS_A_SECOND,
    Conventions,
    check_order,
    check_seconds,
    evident_time_unit,
    in_body_frame,
)
from ros2_skaa.formats.poses.joint_names import layouts_with
from ros2_skaa.skeleton.convert import lost_as_missing, to_body15, to_stream
from ros2_skaa.skeleton.layouts import BODY, BODY15, BODY15_HANDS, Layout, layout_in_3d
from ros2_skaa.skeleton.recording import MOST_PEOPLE, Frame

_BLOCK = 512  # frames read at once
_LARGEST_BLOCK = 1 << 30  # bytes
_TIMES = ("time", "times", "stamps", "timestamps")
_RATES = ("fps", "rate")


def read_frames(path: Path, conventions: Conventions) -> Iterator[Frame]:
    """Read lazily. A fourth value is the joint's confidence."""
    # Damaged files surface as errors of numpy, zipfile, zlib, tokenize and more.
    with naming(path, Exception), ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(path.open("rb"))
        times, rate = None, conventions.rate
        if path.suffix.lower() == ".npz":
            archive = stack.enter_context(zipfile.ZipFile(file))
            file = stack.enter_context(archive.open(_joints_member(archive, conventions.array)))
            times = None if rate else _member(archive, _TIMES)
            rate = rate or _stored_rate(archive)
        shape, is_fortran, dtype = _header(file)
        layout, frame_shape = _interpret(shape, dtype, conventions.layout)
        stamps = _stamps(times, rate, conventions.time_unit, shape[0])
        blocks = (
            _joints(block.reshape(-1, *frame_shape), layout)
            for block in _blocks(file, shape, is_fortran, dtype)
        )
        yield from in_body_frame(_frames(blocks, layout, stamps), conventions)


def _frames(
    blocks: Iterator[np.ndarray], layout: Layout, stamps: Iterator[float]
) -> Iterator[Frame]:
    for number, block in enumerate(blocks):
        if number == 0:
            check_order(block, layout)
        for everyone in to_stream(block, layout):
            seen = np.flatnonzero(~np.isnan(everyone).all(axis=(1, 2)))
            yield Frame(next(stamps), {str(slot + 1): everyone[slot] for slot in seen})


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    is_first_version = npy.read_magic(file) == (1, 0)
    return (npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0)(file)


def _joints_member(archive: zipfile.ZipFile, wanted: str | None) -> str:
    shapes = {}
    for member in archive.namelist():
        with archive.open(member) as file:
            shapes[member.removesuffix(".npy")] = _header(file)[0]
    likely = [name for name, shape in shapes.items() if len(shape) > 2 and shape[-1] in (3, 4)]
    chosen = [wanted] if wanted else likely or [name for name in shapes if len(shapes[name]) > 1]
    if len(chosen) != 1 or chosen[0] not in shapes:
        held = ", ".join(f"{name} {list(shape)}" for name, shape in shapes.items())
        raise InputError(f"choose the joints with --array: it holds {held or 'nothing'}")
    return f"{chosen[0]}.npy"


def _member(archive: zipfile.ZipFile, names: tuple[str, ...]) -> np.ndarray | None:
    for member in archive.namelist():
        if member.lower().removesuffix(".npy") in names:
            with archive.open(member) as file:
                return npy.read_array(file, allow_pickle=False).astype(float).ravel()
    return None


def _stored_rate(archive: zipfile.ZipFile) -> float | None:
    rate = _member(archive, _RATES)
    return rate.item() if rate is not None and rate.size == 1 and 0 < rate < np.inf else None


def _stamps(
    times: np.ndarray | None, rate: float | None, unit: str | None, count: int
) -> Iterator[float]:
    if times is not None:
        if len(times) != count or not np.isfinite(times).all():
            raise InputError(
                f"its times are not one number for each of {count} frames: give --rate"
            )
        seconds = times / TICKS_A_SECOND[unit or evident_time_unit(times.tolist())]
        if count > 1:
            check_seconds(np.diff(seconds).tolist(), unit)
        return map(float, seconds)
    rate = Conventions(rate=rate).needed_rate()
    return (index / rate for index in range(count))


def _interpret(
    shape: tuple[int, ...], dtype: np.dtype, name: str | None
) -> tuple[Layout, tuple[int, int, int]]:
    """The layout, and a frame's shape as (people, joints, values)."""
    if dtype.kind not in "fiu":
        raise InputError(f"holds {dtype} values, not numbers")
    if not shape or 0 in shape:
        raise InputError("holds no frames")
    has_hands = shape[-2:-1] == (len(BODY15_HANDS.joints),) and len(shape) > 2
    layout = layout_in_3d(name.lower()) if name else BODY15_HANDS if has_hands else BODY15
    count = len(layout.joints)
    if shape[1:] == (3 * count,):
        return layout, (1, count, 3)
    if len(shape) in (3, 4) and shape[-2] == count and shape[-1] in (3, 4):
        if (people := math.prod(shape[1:-2])) > min(shape[0], MOST_PEOPLE):
            raise InputError(f"the shape {list(shape)} has {people} people: frames come first")
        return layout, (people, count, shape[-1])
    held = shape[-2] if len(shape) > 2 else shape[-1] // 3
    raise InputError(
        f"layout {layout.name} needs the shape [frames, {count}, 3] or [frames, people, {count}, 3]"
        f", not {list(shape)}; {layouts_with(held)}"
    )


def _blocks(
    file: IO[bytes], shape: tuple[int, ...], is_fortran: bool, dtype: np.dtype
) -> Iterator[np.ndarray]:
    # In Fortran order every frame is spread over the whole file.
    step = shape[0] if is_fortran else _BLOCK
    for first in range(0, shape[0], step):
        part = (min(step, shape[0] - first), *shape[1:])
        if (size := math.prod(part) * dtype.itemsize) > _LARGEST_BLOCK:
            raise InputError("is over the limit of 1 GiB for Fortran order: save it in C order")
        if len(content := file.read(size)) < size:
            raise InputError(f"is cut off: its header promises {shape[0]} frames")
        yield np.frombuffer(content, dtype).reshape(part, order="F" if is_fortran else "C")


def _joints(values: np.ndarray, layout: Layout) -> np.ndarray:
    joints = values[..., :3].astype(np.float32)
    joints[~np.isfinite(joints).all(axis=-1)] = np.nan
    joints = lost_as_missing(joints, layout, values[..., 3] if values.shape[-1] > 3 else None)
    if layout in (BODY15, BODY15_HANDS):  # as from any other layout, pelvis and neck are derived
        joints[..., BODY, :] = to_body15(joints[..., BODY, :], BODY15)
    return joints
