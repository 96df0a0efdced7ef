"""Progress through a recording, shown only in a terminal and only once it takes a while."""

from collections.abc import Iterable, Iterator

from tqdm import tqdm

from ros2_skaa.skeleton.recording import Frame


def with_progress(frames: Iterable[Frame]) -> Iterator[Frame]:
    return iter(tqdm(frames, unit=" frames", delay=1, leave=False, disable=None))
