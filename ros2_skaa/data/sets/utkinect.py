"""UT-Kinect: twenty untrimmed streams of ten actions, by ten people."""

from collections.abc import Iterator
from pathlib import Path

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets.reading import track_from
from ros2_skaa.formats.utkinect import read_kinect20, read_labels


def read(folder: Path) -> Iterator[Clip]:
    for name, labels in read_labels(folder / "actionLabel.txt").items():
        track = read_kinect20(folder / f"joints_{name}.txt")
        subject = str(int(name.partition("_")[0].removeprefix("s")))
        yield Clip(name, subject, (track_from(track.stamps, track.joints),), tuple(labels))
