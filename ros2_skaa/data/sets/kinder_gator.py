"""Kinder-Gator: 58 actions by ten children and ten adults. Clips begin and end at rest."""

from collections.abc import Iterator
from pathlib import Path

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets.reading import packed, packed_clips, track_from, trimmed
from ros2_skaa.skeleton.convert import y_up_to_z_up


def read(folder: Path) -> Iterator[Clip]:
    for (row, joints), stamps in zip(packed_clips(folder), packed(folder, "times"), strict=True):
        action = row["description"].lower().replace("climb and imaginary", "climb an imaginary")
        yield trimmed(row["clip"], row["subject"], action, track_from(stamps, y_up_to_z_up(joints)))
