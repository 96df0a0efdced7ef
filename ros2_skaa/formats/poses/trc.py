"""TRC marker files, as OpenSim, Pose2Sim and motion capture systems write them."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.formats.files import naming, read_lines
from ros2_skaa.formats.poses import joint_names
from ros2_skaa.formats.poses.conventions import METRES_IN, Conventions, in_body_frame
from ros2_skaa.formats.table import column_name
from ros2_skaa.skeleton.convert import lost_as_missing, to_stream
from ros2_skaa.skeleton.layouts import Layout
from ros2_skaa.skeleton.recording import Frame

_Lines = Iterator[tuple[int, str]]


def read_frames(path: Path, conventions: Conventions) -> Iterator[Frame]:
    with naming(path):
        lines = ((number, line) for number, line in enumerate(read_lines(path), 1) if line.strip())
        header = [line for _, line in islice(lines, 5)]
        if len(header) < 5 or not header[0].lower().startswith("pathfiletype"):
            raise InputError("is not TRC, or is cut off: it needs five rows, from `PathFileType`")
        facts = dict(zip(header[1].lower().split(), header[2].lower().split(), strict=False))
        units = facts.get("units") if facts.get("units") in METRES_IN else None
        frames = _frames(lines, _cells(header[3])[2:], facts, conventions.rate)
        yield from in_body_frame(frames, conventions.or_else(units), "y")


def _frames(
    lines: _Lines, markers: list[str], facts: dict[str, str], rate: float | None
) -> Iterator[Frame]:
    markers = list(filter(None, markers))
    places: dict[str, int] = {}
    for place, marker in enumerate(markers):
        # A marker is on the skin, so the one called Head is on top of it.
        name = joint_names.joint_called(column_name(marker.split(":")[-1]).split("_"))
        places.setdefault("head_top" if name == "head" else name or "", place)
    places.pop("", None)
    if absent := joint_names.lacking(places):
        raise InputError(f"has no marker for {', '.join(absent)}; name them like LWrist or RKnee")
    layout, width, count = Layout("markers", tuple(places)), 2 + 3 * len(markers), 0
    for count, (number, line) in enumerate(lines, 1):
        cells = _cells(line)
        if "\t" in line and line.endswith("\n"):  # some leave out the last markers if unseen
            cells += [""] * (width - len(cells))
        try:
            row = np.array([cell.replace(",", ".") or "nan" for cell in cells[:width]], float)
            points = row[2:].reshape(len(markers), 3)[list(places.values())]
        except ValueError:
            row = np.full(2, np.nan)
        if not np.isfinite(row[1]) or any(cells[width:]):
            raise InputError(f"line {number}: not a frame, a time and {len(markers)} markers")
        pose = to_stream(lost_as_missing(points.astype(np.float32), layout), layout)
        yield Frame((count - 1) / rate if rate else float(row[1]), {"1": pose})
    promised = facts.get("numframes", "")
    # Some writers state the last frame's number, which is one more.
    if not count or (promised.isdecimal() and count < int(promised) - 1):
        raise InputError(f"is cut off: it holds {count} of its {promised} frames")


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("\t" if "\t" in line else None)]
