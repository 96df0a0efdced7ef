"""Noticing that an input has fallen silent."""

from collections.abc import Callable

from ros2_skaa.ros.node import SkaaNode

_CHECKS_PER_TIMEOUT = 5


class Watchdog:
    """Calls `on_silence` every `timeout` seconds for as long as it is not fed.

    It counts in the node's time, so a slow simulation is not mistaken for silence. While that
    time stands still it counts in real time, so a bag that ends along with its /clock is noticed.
    """

    def __init__(self, node: SkaaNode, timeout: float, on_silence: Callable[[], None]) -> None:
        self._clock = node.get_clock()
        self._timeout = timeout
        self._on_silence = on_silence
        self._period = timeout / _CHECKS_PER_TIMEOUT
        self._checked_at = self._now()
        self._silence = 0.0
        self._is_fed = False
        node.create_steady_timer(self._period, self._check)

    def feed(self) -> None:
        self._is_fed = True

    def _check(self) -> None:
        now = self._now()
        passed, self._checked_at = now - self._checked_at, now
        if self._is_fed:
            self._is_fed, self._silence = False, 0.0
            return
        # The cap keeps a jump of the clock, or a stall of this process, from counting as silence.
        self._silence += min(passed, 2 * self._period) if passed > 0 else self._period
        if self._silence > self._timeout - self._period / 2:
            self._silence = 0.0
            self._on_silence()

    def _now(self) -> float:
        return self._clock.now().nanoseconds * 1e-9
