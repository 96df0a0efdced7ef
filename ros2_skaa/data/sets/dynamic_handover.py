"""Hand-overs to someone who walks past. One pair does them all, so a subject is a take."""

from collections.abc import Iterator
from pathlib import Path

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets.packed import timed_labels
from ros2_skaa.data.sets.reading import at_rate, packed_clips


def read(folder: Path) -> Iterator[Clip]:
    """A clip for the giver, who has no legs, and one for the receiver."""
    timed = timed_labels(folder, {})
    for row, joints in packed_clips(folder):
        track = at_rate(joints, float(row["rate"]))
        yield Clip(row["clip"], row["take"], (track,), timed[row["clip"]])
