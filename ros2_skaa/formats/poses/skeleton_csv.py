"""Skeleton CSV: `time,person,pelvis_x,...`, a row for each person in each frame."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.formats.files import naming
from ros2_skaa.formats.table import Table, cell_to_id, text_to_cell, write_table
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import MOST_PEOPLE, Frame

COORDINATES = tuple(f"{joint}_{axis}" for joint in BODY15.joints for axis in "xyz")
_ONLY_PERSON = "1"


def read_frames(path: Path) -> Iterator[Frame]:
    """Read lazily. Consecutive rows with one time and different people make a frame."""
    with naming(path):
        table = Table(path, ("time", *COORDINATES), optional=("person",))
        stamp: float | None = None
        people: dict[str, np.ndarray] = {}
        for time_cell, *coordinates, person_cell in table:
            time = table.seconds(time_cell, "time")
            person = cell_to_id(person_cell) if table.has("person") else _ONLY_PERSON
            joints = _parse_joints(table, coordinates)
            if stamp is not None and (time != stamp or person in people):
                yield Frame(stamp, people)
                people = {}
            stamp = time
            if person:
                people[person] = joints
                if len(people) > MOST_PEOPLE:
                    raise table.error(f"more people at one time than the limit of {MOST_PEOPLE}")
            elif not np.isnan(joints).all():
                raise table.error("the row has joints but no person")
        if stamp is None:
            raise InputError("holds no frames")
        yield Frame(stamp, people)


def write_frames(path: Path, frames: Iterable[Frame]) -> None:
    """Write lazily. A frame with nobody in it is a row with only its time."""
    write_table(path, ("time", "person", *COORDINATES), _rows(frames))


def _parse_joints(table: Table, cells: list[str]) -> np.ndarray:
    try:
        values = [float(cell or "nan") for cell in cells]
    except ValueError:
        values = list(map(table.number, cells, COORDINATES))
    return np.array(values, np.float32).reshape(-1, 3)


def _rows(frames: Iterable[Frame]) -> Iterator[list[object]]:
    for frame in frames:
        if not frame.people:
            yield [frame.stamp, *[""] * (1 + len(COORDINATES))]
        for person, joints in frame.people.items():
            # A float32 prints as the fewest digits that read back as the same float32.
            cells = map(str, np.asarray(joints, np.float32).flat)
            yield [frame.stamp, text_to_cell(person), *("" if c == "nan" else c for c in cells)]
