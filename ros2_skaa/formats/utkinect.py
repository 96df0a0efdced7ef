"""The UT-Kinect Action3D files: `joints_sNN_eNN.txt` and `actionLabel.txt`."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.formats.files import naming, read_lines
from ros2_skaa.skeleton.convert import to_body15, y_up_to_z_up
from ros2_skaa.skeleton.layouts import KINECT20
from ros2_skaa.skeleton.recording import Frame, Label, Track

PERSON = "1"
# The files hold frame numbers and no times; the numbers appear to count about 60 a second.
FRAME_NUMBERS_PER_SECOND = 60
_ROW_LENGTH = 1 + 3 * len(KINECT20.joints)
_STREAM_LINE = re.compile(r"s\d+_e\d+", re.IGNORECASE)
_ACTION_LINE = re.compile(r"(\w+)\s*:\s*(\d+|nan)\s+(\d+|nan)", re.IGNORECASE)


def is_joints_file(path: Path) -> bool:
    """Its rows start with a number, where a table of joints starts with words."""
    with naming(path):
        return (
            re.match(r"\s*\d+(\.\d*)?\s", next(filter(str.strip, read_lines(path)), "0 "))
            is not None
        )


def read_frames(path: Path) -> Iterator[Frame]:
    """Read a joints file lazily, as `body15`."""
    for stamp, joints in _read_poses(path):
        yield Frame(stamp, {PERSON: to_body15(joints, KINECT20)})


def read_kinect20(path: Path) -> Track:
    """Read a joints file with all 20 of the Kinect's joints, z up."""
    stamps, poses = zip(*_read_poses(path), strict=True)
    return Track(np.array(stamps), np.array(poses))


def read_labels(path: Path) -> dict[str, list[Label]]:
    """Read `actionLabel.txt`: stream name, such as "s01_e01", to its labels in order of start.

    Actions become plain words ("sit down"). One whose frame numbers are NaN is left out.
    """
    streams: dict[str, list[Label]] = {}
    labels: list[Label] | None = None
    with naming(path):
        for number, line in enumerate(map(str.strip, read_lines(path)), 1):
            if _STREAM_LINE.fullmatch(line):
                labels = streams.setdefault(line.lower(), [])
            elif labels is not None and (match := _ACTION_LINE.fullmatch(line)):
                start, end = (float(text) / FRAME_NUMBERS_PER_SECOND for text in match.groups()[1:])
                if end < start:
                    raise InputError(f"line {number}: the action ends before it starts")
                if not math.isnan(start + end):
                    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", match[1]).lower()
                    labels.append(Label(start, end, words))
            elif line:
                raise InputError(
                    f"line {number}: expected a name like s01_e01, then 'action: first last'"
                )
        if not streams:
            raise InputError("holds no labels")
    return {name: sorted(found, key=lambda label: label.start) for name, found in streams.items()}


def _read_poses(path: Path) -> Iterator[tuple[float, np.ndarray]]:
    previous = None
    with naming(path):
        for number, line in enumerate(read_lines(path), 1):
            if not (cells := line.split()):
                continue
            row = _parse_row(cells, number)
            # Some frame numbers repeat. A stream drops a repeated stamp, so the first row counts.
            if row[0] != previous:
                joints = row[1:].reshape(-1, 3).astype(np.float32)
                yield float(row[0]) / FRAME_NUMBERS_PER_SECOND, y_up_to_z_up(joints)
            previous = row[0]
        if previous is None:
            raise InputError("holds no frames")


def _parse_row(cells: list[str], number: int) -> np.ndarray:
    if len(cells) != _ROW_LENGTH:
        raise InputError(
            f"line {number}: {len(cells)} values, but a UT-Kinect row has {_ROW_LENGTH}: "
            "a frame number, then x y z of 20 joints"
        )
    try:
        row = np.array(cells, float)
    except ValueError as error:
        raise InputError(f"line {number}: {error}") from error
    if not math.isfinite(row[0]):
        raise InputError(f"line {number}: the frame number is {cells[0]}")
    return row
