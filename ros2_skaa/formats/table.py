"""CSV tables as spreadsheets save them: any common separator, letter case and title rows."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from ros2_skaa.atomic import replacing
from ros2_skaa.errors import InputError
from ros2_skaa.formats.files import naming, read_lines

_SEPARATORS = ",;\t|"
_MAX_TITLE_ROWS = 50
_MISSING = {"", "na", "n/a", "#n/a", "null", "none"}
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_GROUPED = re.compile(r"[+-]?\d{1,3}([,.'\s])\d{3}(\1\d{3})*(?!\1)[,.]\d+")  # such as 1,200.5
# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
_NEEDS_APOSTROPHE = re.compile(r"'*[=+\-@]")


class Table:
    """The rows below a header, read once and lazily. Other columns are ignored."""

    def __init__(self, path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> None:
        self._lines = read_lines(path)
        self._header_line, self._separator, self._header = self._find_header(required)
        if repeated := [name for name in (*required, *optional) if self._header.count(name) > 1]:
            raise InputError(f"line {self._header_line}: the column {repeated[0]} appears twice")
        self._columns = (*required, *optional)
        self.line = self._header_line

    def has(self, column: str) -> bool:
        return column in self._header

    def __iter__(self) -> Iterator[list[str]]:
        """Yield each row's required cells, then its optional ones, which are "" if absent."""
        width = len(self._header)
        places = [self._header.index(name) if self.has(name) else -1 for name in self._columns]
        needed = max(self._header.index(name) for name in self._columns if self.has(name)) + 1
        rows = csv.reader(self._lines, delimiter=self._separator, skipinitialspace=True)
        try:
            for row in rows:
                self.line = self._header_line + rows.line_num
                if not any(map(str.strip, row)) or (row[0].startswith("#") and len(row) < needed):
                    continue
                if len(row) < needed or any(map(str.strip, row[width:])):
                    raise self.error(f"{len(row)} cells, but the header has {width}")
                row.append("")
                cells = [row[place] for place in places]
                # Files joined end to end repeat their header.
                if _column_name(cells[0]) != self._columns[0]:
                    yield cells
        except csv.Error as error:
            raise self.error(str(error)) from error

    def error(self, cause: str) -> InputError:
        return InputError(f"line {self.line}: {cause}")

    def number(self, cell: str, column: str) -> float:
        """Parse a cell of the current row; NaN if it is empty."""
        text = cell.strip().replace("\N{MINUS SIGN}", "-")
        if text.lower() in _MISSING:
            return math.nan
        if self._separator == "," and _MAYBE_THOUSANDS.fullmatch(text):
            raise self.error(f"{column} is {text!r}, which is ambiguous: use a decimal point")
        grouped = _GROUPED.fullmatch(text)
        try:
            return float((text.replace(grouped[1], "") if grouped else text).replace(",", "."))
        except ValueError:
            raise self.error(f"{column} is {text[:40]!r}, not a number") from None

    def seconds(self, cell: str, column: str) -> float:
        if not math.isfinite(seconds := self.number(cell, column)):
            raise self.error(f"{column} is {cell.strip()!r}, not a time in seconds")
        return seconds

    def _find_header(self, required: Sequence[str]) -> tuple[int, str, list[str]]:
        absent = list(required)
        for number, line in enumerate(islice(self._lines, _MAX_TITLE_ROWS + 1), 1):
            for separator in _SEPARATORS:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                names = list(map(_column_name, cells))
                absent = min(absent, [name for name in required if name not in names], key=len)
                if not absent:
                    return number, separator, names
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


def _column_name(cell: str) -> str:
    return re.sub(r"[\s.\-]+", "_", cell.strip().lower())
