"""CSV tables as spreadsheets save them: any common separator, letter case and title rows."""

import csv
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timezone
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ros2_skaa.atomic import replacing
from ros2_skaa.errors import InputError
from ros2_skaa.formats.files import naming, read_lines

_ID_ENDINGS = ("", "_id", "id", "_index", "_idx", "_number", "_no", "_name")
# Best first: a bare `id` may be the row's, and a `subject` the whole recording's.
PERSON_COLUMNS = [
    *(who + end for who in ("person", "track", "tracking", "body") for end in _ID_ENDINGS),
    *(who + end for who in ("skeleton", "human", "user", "player", "actor") for end in _ID_ENDINGS),
    *("tracker_id", "object_id", "id_person", "pid", "id"),
    *(who + end for who in ("subject", "participant") for end in _ID_ENDINGS),
]
_SEPARATORS = ",;\t|"
_MAX_TITLE_ROWS = 50
_UNITS = {"s", "sec", "ms", "us", "ns", "m", "cm", "mm"}
_MISSING = {"", "na", "n/a", "#n/a", "null", "none", "<na>"}
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_GROUPED = re.compile(r"[+-]?\d{1,3}([,.'\s])\d{3}(\1\d{3})*(?!\1)[,.]\d+")  # such as 1,200.5
_CLOCK = re.compile(r"(?:(\d{4}-\d\d-\d\d)[T ]|0 days )?(?:(\d+):)?(\d\d?):(\d\d(?:[.,]\d+)?)Z?")
# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
_NEEDS_APOSTROPHE = re.compile(r"'*[=+\-@]")


class Table:
    """The rows below a header, read once and lazily.

    The header is the first line of which `lacking`, given its `column_name`s, returns nothing.
    """

    def __init__(self, path: Path, lacking: Callable[[Sequence[str]], list[str]]) -> None:
        self._lines = read_lines(path)
        self._header_line, self._separator, self._titles = self._find_header(lacking)
        self.header = list(map(column_name, self._titles))
        self._take_units_row()
        if absent := lacking(self.header):
            raise InputError(f"line {self._header_line}: its unit does not suit {absent[0]}")
        self.line = self._header_line

    def place(self, names: Iterable[str]) -> int | None:
        """Of the first of these columns that the table has."""
        name = next((name for name in names if name in self.header), None)
        if name is not None and self.header.count(name) > 1:
            raise InputError(f"line {self._header_line}: the column {name} appears twice")
        return None if name is None else self.header.index(name)

    def rows(self, used: Iterable[int | None]) -> Iterator[list[str]]:
        """A row that ends before a `used` place is refused. The cell at -1 is always empty."""
        width, needed = len(self.header), max(place or 0 for place in used) + 1
        rows = csv.reader(self._lines, delimiter=self._separator, skipinitialspace=True)
        try:
            for row in rows:
                self.line = self._header_line + rows.line_num
                if not any(map(str.strip, row)) or (row[0].startswith("#") and len(row) < needed):
                    continue
                if len(row) < needed or any(map(str.strip, row[width:])):
                    raise self.error(f"{len(row)} cells, but the header has {width}")
                if row[1:] != self._titles[1:]:  # files joined end to end repeat their header
                    yield row + [""] * max(width + 1 - len(row), 1)
        except csv.Error as error:
            raise self.error(str(error)) from error

    def error(self, cause: str) -> InputError:
        return InputError(f"line {self.line}: {cause}")

    def number(self, row: list[str], place: int) -> float:
        """Parse a cell of the current row; NaN if it is empty."""
        text, column = row[place].strip().replace("\N{MINUS SIGN}", "-"), self.header[place]
        if text.lower() in _MISSING:
            return math.nan
        if self._separator == "," and _MAYBE_THOUSANDS.fullmatch(text):
            raise self.error(f"{column} is {text!r}, which is ambiguous: use a decimal point")
        grouped = _GROUPED.fullmatch(text)
        try:
            return float((text.replace(grouped[1], "") if grouped else text).replace(",", "."))
        except ValueError:
            raise self.error(f"{column} is {text[:40]!r}, not a number") from None

    def numbers(self, row: list[str], places: Sequence[int]) -> np.ndarray:
        try:
            values = [float(row[place] or "nan") for place in places]
        except ValueError:
            values = [self.number(row, place) for place in places]
        return np.array(values, np.float32)

    def seconds(self, row: list[str], place: int) -> float:
        """A number, a time such as 1:02.5, or an ISO date with a time, which is taken as UTC."""
        if clock := _CLOCK.fullmatch(cell := row[place].strip()):
            with suppress(ValueError):
                day = datetime.fromisoformat(clock[1] or "1970-01-01").replace(tzinfo=timezone.utc)
                minutes = int(clock[2] or 0) * 60 + int(clock[3])
                return day.timestamp() + minutes * 60 + float(clock[4].replace(",", "."))
        if not math.isfinite(seconds := self.number(row, place)):
            raise self.error(f"{self.header[place]} is {cell!r}, not a time in seconds")
        return seconds

    def _take_units_row(self) -> None:
        """A row of units below the header becomes part of the columns' names."""
        line = next(self._lines, "")
        units = list(map(column_name, line.split(self._separator)))
        if not (_UNITS & {*units} or "-" in line) or re.search(r"\d", line):
            self._lines = chain([line], self._lines)
            return
        self._header_line += 1
        for place, unit in enumerate(units[: len(self.header)]):
            if unit in _UNITS and not self.header[place].endswith(f"_{unit}"):
                self.header[place] += f"_{unit}"

    def _find_header(
        self, lacking: Callable[[Sequence[str]], list[str]]
    ) -> tuple[int, str, list[str]]:
        absent = lacking([])
        for number, line in enumerate(islice(self._lines, _MAX_TITLE_ROWS + 1), 1):
            for separator in _SEPARATORS:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                absent = min(absent, lacking(list(map(column_name, cells))), key=len)
                if not absent:
                    return number, separator, cells
        more = f" and {len(absent) - 4} more" if len(absent) > 4 else ""
        raise InputError(f"found no header with the columns {', '.join(absent[:4])}{more}")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with (
        naming(path),
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", newline="") as file,
    ):
        csv.writer(file, lineterminator="\n").writerows(chain([header], rows))


def text_to_cell(text: str) -> str:
    return f"'{text}" if _NEEDS_APOSTROPHE.match(text.strip()) else text


def cell_to_text(cell: str) -> str:
    text = cell.strip()
    return text.removeprefix("'") if _NEEDS_APOSTROPHE.match(text) else text


def cell_to_id(cell: str) -> str:
    """A column of whole numbers with gaps in it comes back from pandas as 7.0, 8.0."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", cell_to_text(cell))


def column_name(cell: str) -> str:
    """Of "LeftWrist.X (mm)": left_wrist_x_mm. Of "x12": x_12."""
    text = re.sub("[\N{MICRO SIGN}\N{GREEK SMALL LETTER MU}]", "u", cell)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text)
    return "_".join(re.findall(r"[^\W\d_]+|\d+", spaced.lower()))
