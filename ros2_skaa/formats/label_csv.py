"""Label CSV: `start,end,action` and optionally `person`, in the recording's own seconds."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from ros2_skaa.errors import InputError
from ros2_skaa.formats.files import naming
from ros2_skaa.formats.table import (
    PERSON_COLUMNS,
    Table,
    cell_to_id,
    cell_to_text,
    text_to_cell,
    write_table,
)
from ros2_skaa.skeleton.recording import Label

_ROUNDING = 0.5  # seconds past the recording's ends, as from times given in whole seconds
_LARGEST_FILE = 16  # MiB
_ENDINGS = ("", "_s", "_sec", "_seconds", "_time", "_time_s", "_time_sec", "_time_seconds")
_NAMES = {
    "start": [word + ending for word in ("start", "begin") for ending in _ENDINGS],
    "end": [word + ending for word in ("end", "stop") for ending in _ENDINGS],
    "action": ["action", "action_name", "label", "gesture", "activity"],
}


def read_labels(path: Path, span: tuple[float, float] = (-math.inf, math.inf)) -> list[Label]:
    """Read labels in order of start. `span` is the recording's first and last stamp."""
    with naming(path):
        if path.stat().st_size > _LARGEST_FILE << 20:
            raise InputError(f"a label file may hold at most {_LARGEST_FILE} MiB")
        table = Table(path, _lacking)
        # Here a bare `id` is more likely the label's own.
        who = [name for name in PERSON_COLUMNS if name.startswith(("person", "track", "body"))]
        found = [table.place(names) for names in (*_NAMES.values(), who)]
        places = [-1 if place is None else place for place in found]
        numbered = [
            (_parse_label(table, row, places, span), table.line) for row in table.rows(found)
        ]
        numbered.sort(key=lambda entry: entry[0].start)
        _refuse_overlaps(numbered)
    return [label for label, _ in numbered]


def write_labels(path: Path, labels: Iterable[Label]) -> None:
    rows = (
        (label.start, label.end, text_to_cell(label.action), text_to_cell(label.person or ""))
        for label in labels
    )
    write_table(path, ("start", "end", "action", "person"), rows)


def _lacking(header: Sequence[str]) -> list[str]:
    return [column for column, names in _NAMES.items() if {*names}.isdisjoint(header)]


def _parse_label(
    table: Table, row: list[str], places: list[int], span: tuple[float, float]
) -> Label:
    start, end = table.seconds(row, places[0]), table.seconds(row, places[1])
    action, person = " ".join(cell_to_text(row[places[2]]).split()), cell_to_id(row[places[3]])
    if not action:
        raise table.error("the action is empty")
    if end <= start:
        raise table.error(f"the end, {end}, is not after the start, {start}")
    first, last = span
    if end < first or start > last or start < first - _ROUNDING or end > last + _ROUNDING:
        raise table.error(f"{start} to {end} goes outside the recording, {first:.3f} to {last:.3f}")
    return Label(start, end, action, person or None)


def _refuse_overlaps(numbered: list[tuple[Label, int]]) -> None:
    """A label with no person is everyone's, so it may overlap no other."""
    latest: dict[str | None, tuple[float, int]] = {}  # person -> (end, line)
    latest_of_anyone = never = (-math.inf, 0)
    for label, line in numbered:
        own = latest_of_anyone if label.person is None else latest.get(label.person, never)
        end, other_line = max(own, latest.get(None, never))
        if label.start < end:
            raise InputError(f"line {line}: overlaps the label on line {other_line}")
        latest[label.person] = (label.end, line)
        latest_of_anyone = max(latest_of_anyone, (label.end, line))
