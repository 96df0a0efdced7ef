"""When each frame of a recording is due, if it is played."""

import time
from collections.abc import Callable, Iterable, Iterator

from ros2_skaa.skeleton.recording import Frame


def with_elapsed(frames: Iterable[Frame]) -> Iterator[tuple[float, Frame]]:
    """Pair frames with seconds since the first. A step back in the stamps takes no time."""
    elapsed, previous = 0.0, None
    for frame in frames:
        if previous is not None:
            elapsed += max(frame.stamp - previous, 0.0)
        previous = frame.stamp
        yield elapsed, frame


def paced(
    frames: Iterable[Frame], speed: float = 1.0, wait: Callable[[float], object] = time.sleep
) -> Iterator[Frame]:
    """Yield every frame, none before it is due."""
    start = None
    for elapsed, frame in with_elapsed(frames):
        start = start or time.monotonic()
        wait(max(start + elapsed / speed - time.monotonic(), 0.0))
        yield frame
