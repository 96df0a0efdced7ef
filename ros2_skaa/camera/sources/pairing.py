"""Pairing each colour image with the depth image nearest in time."""

from collections import deque
from typing import Generic, TypeVar

from ros2_skaa.skeleton.recording import RESTART

T = TypeVar("T")

TOLERANCE = 0.035  # seconds; two free-running 15 Hz streams are never further apart
_SAME_INSTANT = 0.005
_BACKLOG = 30  # images of each kind


class Pairing(Generic[T]):
    """The pairs depend on the stamps alone, not on which of the two streams arrives first."""

    def __init__(self) -> None:
        self._colours: deque[tuple[float, T]] = deque(maxlen=_BACKLOG)
        self._depths: deque[tuple[float, T]] = deque(maxlen=_BACKLOG)

    def add(self, stamp: float, image: T, is_depth: bool) -> list[tuple[T, T]]:
        """The (colour, depth) pairs that this image completes."""
        queue = self._depths if is_depth else self._colours
        if queue and stamp < queue[-1][0] - RESTART:
            queue.clear()
        queue.append((stamp, image))
        pairs = []
        while self._colours and self._depths:
            wanted, colour = self._colours[0]
            lead = self._depths[-1][0] - wanted
            found, depth = min(self._depths, key=lambda entry: abs(entry[0] - wanted))
            is_match = abs(found - wanted) <= TOLERANCE
            # A nearer one may be on its way, or the depth stream may be about to loop too.
            if lead < -_SAME_INSTANT or (lead > RESTART and not is_match):
                break
            self._colours.popleft()
            if is_match:
                pairs.append((colour, depth))
        return pairs
