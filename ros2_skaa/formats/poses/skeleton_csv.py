"""Skeleton CSV: ours, `time,person,pelvis_x,...`, and other tools' tables of joints."""

import csv
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.formats.files import naming
from ros2_skaa.formats.poses import csv_columns, joint_names, mediapipe
from ros2_skaa.formats.poses.conventions import (
    TICKS_A_SECOND,
    Conventions,
    check_order,
    evident_time_unit,
    in_body_frame,
)
from ros2_skaa.formats.poses.csv_columns import CONFIDENCE, ROW_JOINT, SCENE_COLUMNS, Columns
from ros2_skaa.formats.table import (
    Table,
    cell_to_id,
    cell_to_text,
    column_name,
    text_to_cell,
    write_table,
)
from ros2_skaa.skeleton.convert import lost_as_missing, to_stream
from ros2_skaa.skeleton.layouts import BLAZEPOSE33, BODY15, BODY15_HANDS, Layout, layout_in_3d
from ros2_skaa.skeleton.recording import MOST_PEOPLE, Frame, Scene

COORDINATES, _WITH_HANDS = (
    tuple(f"{joint}_{axis}" for joint in layout.joints for axis in "xyz")
    for layout in (BODY15, BODY15_HANDS)
)
_ONLY_PERSON = "1"
_SURVEYED = 30  # rows of whole bodies that show what the columns hold
_APART = 0.5  # of a body's own size: two poses that differ by more are two people's
_NOTHING_KNOWN = Scene()


class _Row(NamedTuple):
    time: float  # in the column's unit
    person: str
    values: np.ndarray  # [the layout's joints, 3], or 4 with a confidence
    scene: Scene


def read_frames(path: Path, conventions: Conventions) -> Iterator[Frame]:
    """Read lazily. Consecutive rows with one time and different people make a frame."""
    with naming(path):
        reader = _Reader(path, conventions)
        frames = reader.frames()
        if reader.is_mediapipe:
            yield from mediapipe.in_metres(frames, conventions)
        else:
            yield from in_body_frame(frames, conventions.or_else(reader.columns.units or "m", "z"))


class _Reader:
    """Looks at the first rows, and then reads from the top."""

    def __init__(self, path: Path, conventions: Conventions) -> None:
        self._path, self._conventions = path, conventions
        self._table = Table(path, csv_columns.lacking)
        self.columns = columns = csv_columns.columns_of(self._table)
        self._layout, self._labels = self._find_layout()
        self.is_mediapipe = mediapipe.wrote(self._layout, self._table.header)
        is_counted = columns.time is None or (conventions.rate and columns.frame is not None)
        self._clock = columns.frame if is_counted else columns.time
        self._counts_frames = bool(is_counted) or conventions.time_unit == "frames"
        first = list(islice(self._rows(), _SURVEYED))
        if not first:
            raise InputError("holds no frames")
        if self._labels[0].isdigit():
            check_order(np.array([self._joints(row) for row in first]), self._layout)
        self._times = times = [row.time for row in first]
        is_id = columns.person is not None and self._table.header[columns.person] == "id"
        if is_id and len({row.person for row in first}) == len({*times}) == len(first) > 2:
            self.columns = replace(columns, person=None)  # it numbers the rows
        is_unique = len({(row.time, row.person) for row in first}) == len(first)
        self._counts_frames |= bool(conventions.rate) and is_unique and _rise_by_one(times)

    def frames(self) -> Iterator[Frame]:
        rate, unit = self._conventions.rate, self._conventions.time_unit or self.columns.time_unit
        if self._counts_frames or rate:
            ticks = self._conventions.needed_rate()
        else:
            ticks = TICKS_A_SECOND[unit or evident_time_unit(self._times)]
        # A rate replaces the file's times, unless they count frames, and so show dropped ones.
        is_timed = self._clock is not None and (self._counts_frames or not rate)
        for index, (time, people, scene) in enumerate(self._instants()):
            yield Frame((time if is_timed else index) / ticks, people, scene=scene)

    def _instants(self) -> Iterator[tuple[float, dict[str, np.ndarray], Scene]]:
        people: dict[str, np.ndarray] = {}
        last = None
        for row in self._rows():
            pose = to_stream(self._joints(row), self._layout)
            if last and (row.time != last.time or row.person in people):
                if row.time == last.time and self._clock is not None:
                    self._check_same_body(people[row.person], pose)
                yield last.time, people, last.scene
                people = {}
            last = row
            if row.person:
                people[row.person] = pose
                if len(people) > MOST_PEOPLE:
                    raise self._table.error(
                        f"more people at one time than the limit of {MOST_PEOPLE}"
                    )
            elif not np.isnan(pose).all():
                raise self._table.error("the row has joints but no person")
        if last:
            yield last.time, people, last.scene

    def _joints(self, row: _Row) -> np.ndarray:
        least = mediapipe.LEAST_VISIBILITY if self.is_mediapipe else 0
        is_seen = ~(row.values[:, 3] <= least) if row.values.shape[1] > 3 else None
        return lost_as_missing(row.values[:, :3], self._layout, is_seen)

    def _check_same_body(self, first: np.ndarray, second: np.ndarray) -> None:
        """A second person under the first one's id would be dropped, as a repeated stamp."""
        both = np.isfinite(first + second).all(axis=1)
        if "person" in self._table.header or not both.any():
            return
        size = np.linalg.norm(first[both] - first[both].mean(axis=0), axis=1).mean()
        if np.linalg.norm(first[both] - second[both], axis=1).mean() > _APART * size:
            used = self.columns.used()
            others = [name for p, name in enumerate(self._table.header) if name and p not in used]
            hint = f", perhaps {' or '.join(others[:3])}" if others else ""
            raise self._table.error(
                f"a second body at one time, and no column `person`: give that name to the "
                f"column that tells people apart{hint}"
            )

    def _find_layout(self) -> tuple[Layout, list[str]]:
        """The layout, and the file's label for each of its joints."""
        labels = list(self.columns.joints)
        if (place := self.columns.joint) is not None:
            cells = {row[place] for row in islice(self._table.rows([place]), 100 * _SURVEYED)}
            labels = sorted(filter(None, map(_label_in, cells)))
        names = [label for label in labels if not label.isdigit()]
        if len(names) == len(labels) or not joint_names.lacking(names):
            if absent := joint_names.lacking(names):
                raise InputError(f"has no rows for {', '.join(absent)}")
            layout = joint_names.layout_of(names)
            return layout, list(layout.joints)
        numbers = sorted(filter(str.isdigit, labels), key=int)
        name = self._conventions.layout
        layout = layout_in_3d(name.lower()) if name else BLAZEPOSE33
        if len(numbers) != len(layout.joints):
            raise InputError(
                f"has {len(numbers)} numbered joints, not the {len(layout.joints)} of "
                f"{layout.name}: {joint_names.layouts_with(len(numbers))}"
            )
        return layout, numbers

    def _rows(self) -> Iterator[_Row]:
        self._table = table = Table(self._path, csv_columns.lacking)
        columns = self.columns
        labels = self._labels if columns.joint is None else [ROW_JOINT]
        has_confidence = any(CONFIDENCE in columns.joints[label] for label in labels)
        parts = (*"xyz", CONFIDENCE)[: 3 + has_confidence]
        places = [columns.joints[label].get(part, -1) for label in labels for part in parts]
        rows = (
            (
                cells,
                _Row(
                    self._time(cells),
                    _ONLY_PERSON if columns.person is None else cell_to_id(cells[columns.person]),
                    table.numbers(cells, places).reshape(-1, len(parts)),
                    _scene_in(table, cells, columns),
                ),
            )
            for cells in table.rows(columns.used())
        )
        if columns.joint is None:
            return (row for _, row in rows)
        return _whole_bodies(((_label_in(c[columns.joint]), row) for c, row in rows), self._labels)

    def _time(self, cells: list[str]) -> float:
        if self._clock is None:
            return 0.0
        time = self._table.seconds(cells, self._clock)
        if self.columns.nanoseconds is None or self._counts_frames:
            return time
        return time + self._table.seconds(cells, self.columns.nanoseconds) / TICKS_A_SECOND["ns"]


def _rise_by_one(times: Sequence[float]) -> bool:
    return min({*np.diff(times).tolist()} - {0}, default=0) == 1


def _label_in(cell: str) -> str | None:
    return csv_columns.label_of(column_name(cell_to_id(cell).removeprefix("PoseLandmark.")))


def _whole_bodies(rows: Iterable[tuple[str | None, _Row]], labels: Sequence[str]) -> Iterator[_Row]:
    """Join rows of one joint each. A joint that comes again begins the next instant."""
    places = {label: place for place, label in enumerate(labels)}
    bodies: dict[str, _Row] = {}
    filled: set[tuple[str, str]] = set()
    time = math.nan
    for label, row in rows:
        if label is None or label not in places:
            continue
        if row.time != time or (row.person, label) in filled:
            yield from bodies.values()
            bodies, filled, time = {}, set(), row.time
        if row.person not in bodies:
            empty = np.full((len(labels), row.values.shape[1]), np.nan, np.float32)
            bodies[row.person] = row._replace(values=empty)
        bodies[row.person].values[places[label]] = row.values[0]
        filled.add((row.person, label))
    yield from bodies.values()


def _scene_in(table: Table, cells: list[str], columns: Columns) -> Scene:
    if not any(columns.scene):
        return _NOTHING_KNOWN
    *numbers, blind = (-1 if place is None else place for place in columns.scene)
    floor, *robot, from_pixels = (table.number(cells, place) for place in numbers)
    return Scene.of(floor, robot, from_pixels == 1, cell_to_text(cells[blind]))


def write_frames(path: Path, frames: Iterable[Frame]) -> None:
    """A frame with nobody in it is a row with only its time.

    Hands and the scene get columns only if some frame has them, which is known at the end, so the
    rows wait in a temporary file.
    """
    width, has_scene = len(COORDINATES), False
    with naming(path), TemporaryFile("w+", encoding="utf-8", newline="") as waiting:
        writer = csv.writer(waiting)
        for frame in frames:
            has_scene |= frame.scene != _NOTHING_KNOWN
            known = _scene_cells(frame.scene)
            for person, joints in frame.people.items() or [("", np.empty(0))]:
                # A float32 prints as the fewest digits that read back as the same float32.
                cells = ["" if c == "nan" else c for c in map(str, np.float32(joints).flat)]
                width = max(width, len(cells))
                writer.writerow([*known, frame.stamp, text_to_cell(person), *cells])
        waiting.seek(0)
        header, split = ("time", "person", *_WITH_HANDS[:width]), len(SCENE_COLUMNS)
        rows = (
            (row[split:] + [""] * width)[: len(header)] + row[:split] * has_scene
            for row in csv.reader(waiting)
        )
        write_table(path, header + SCENE_COLUMNS * has_scene, rows)


def _scene_cells(scene: Scene) -> list[object]:
    robot = scene.robot or (None, None, None)
    return [scene.floor, *robot, int(scene.from_pixels), text_to_cell(scene.blind)]
