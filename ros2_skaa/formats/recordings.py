"""Reading and writing a recording in whichever format its name says."""

from collections.abc import Iterator
from pathlib import Path

from ros2_skaa.formats import utkinect
from ros2_skaa.skeleton.recording import Frame


def read_recording(path: str | Path) -> Iterator[Frame]:
    return utkinect.read_frames(Path(path))
