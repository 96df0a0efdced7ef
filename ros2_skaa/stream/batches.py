"""Grouping a recording's frames for `Anticipator.steps`."""

from collections.abc import Iterable, Iterator

from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.recording import Frame

_POSES = 32  # in a batch; more are no quicker, and fit the processor's cache less well


def in_batches(frames: Iterable[Frame]) -> Iterator[list[Frame]]:
    """If reading fails, the frames before the fault still come first."""
    batch: list[Frame] = []
    poses = 0
    try:
        for frame in frames:
            batch.append(frame)
            poses += max(len(frame.people), 1)
            if poses >= _POSES:
                yield batch
                batch, poses = [], 0
    except InputError:
        yield batch
        raise
    yield batch
