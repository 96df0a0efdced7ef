"""Writes ten people's MSRC-12 streams as bags with label files, for docs/tutorial.md.

    python examples/msrc12_bags.py DATA_FOLDER OUTPUT

Each person does six of the twelve gestures. The five who train do all twelve between them.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets import load_set
from ros2_skaa.formats.label_csv import write_labels
from ros2_skaa.formats.recordings import write_recording
from ros2_skaa.skeleton.recording import Label

PEOPLE = {"train": ("1", "3", "5", "7", "9"), "test": ("2", "4", "6", "8", "10")}


def as_a_label_file_needs(labels: Sequence[Label]) -> Iterator[Label]:
    """The labels of quick repeats are cut short, so that none overlap."""
    free_from = 0.0
    for label in labels:
        start, end = round(max(label.start, free_from), 3), round(label.end, 3)
        yield replace(label, start=start, end=end)
        free_from = end


def write_clip(clip: Clip, folder: Path) -> None:
    name = clip.labels[0].action.replace(" ", "_")
    write_recording(folder / f"{name}.mcap", clip.tracks[0].frames())
    write_labels(folder / f"{name}.labels.csv", as_a_label_file_needs(clip.labels))


def main(data: Path, output: Path) -> None:
    for clip in load_set("msrc12", data):
        for part, people in PEOPLE.items():
            if clip.subject in people:
                write_clip(clip, output / part / f"person{clip.subject}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
