"""Noticing that an input is silent, and a node's problems on /diagnostics and in its log."""

import math
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock

from ros2_skaa.errors import without_password
from ros2_skaa.ros.node import SkaaNode

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
PROBLEM_SECONDS = 3.0  # how long a fault of one frame stays on /diagnostics
POLL_PERIOD = 0.05  # how long a thread waits for input before it looks at anything else
_PERIOD = 1.0
_CHECKS_PER_TIMEOUT = 5


class _Problem(NamedTuple):
    level: bytes
    text: str
    expiry: float
    is_expected: bool


class Health:
    """The problems that a node has now, by subject. Any thread may report or clear one.

    The state is published every second and whenever a problem comes or goes.
    """

    def __init__(self, node: SkaaNode, figures: Callable[[], Mapping[str, object]] = dict) -> None:
        self._node = node
        self._figures = figures
        self._problems: dict[str, _Problem] = {}
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        node.create_steady_timer(_PERIOD, self._publish)

    def report(
        self,
        subject: str,
        level: bytes,
        text: str,
        seconds: float = math.inf,
        is_expected: bool = False,
    ) -> None:
        """Hold a problem until it is cleared, or `seconds` after its last report.

        Only its first report is logged, so this may be called on every frame. One that is
        expected, such as a recording's end, is logged as mere information.
        """
        earlier, text = self._problems.get(subject), without_password(text)
        self._problems[subject] = _Problem(level, text, time.monotonic() + seconds, is_expected)
        if earlier and (earlier.level, earlier.is_expected) == (level, is_expected):
            return
        # rclpy ties each line of code that logs to one severity.
        if is_expected:
            self._node.get_logger().info(text)
        elif level == ERROR:
            self._node.get_logger().error(text)
        else:
            self._node.get_logger().warning(text)
        self._publish()

    def text_of(self, subject: str) -> str:
        problem = self._problems.get(subject)
        return problem.text if problem else ""

    def clear(self, subject: str) -> None:
        if self._problems.pop(subject, None):
            self._publish()

    def clear_all(self) -> None:
        self._problems.clear()

    def _publish(self) -> None:
        for subject, problem in self._problems.copy().items():
            if problem.expiry < time.monotonic():
                self._problems.pop(subject, None)
        problems = sorted(self._problems.copy().values(), reverse=True)
        status = DiagnosticStatus(
            level=problems[0].level if problems else OK,
            name=self._node.get_fully_qualified_name(),
            hardware_id=self._node.get_namespace(),
            message="; ".join(problem.text for problem in problems) or "OK",
            values=[KeyValue(key=key, value=str(value)) for key, value in self._figures().items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)


class Watchdog:
    """Barks every `timeout` seconds for as long as it is not fed.

    It counts in the node's time, so a slow simulation is not mistaken for silence. While that
    time stands still it counts in real time, so a bag that ends along with its /clock is noticed.
    """

    def __init__(self, clock: Clock, timeout: float) -> None:
        self._clock, self._timeout = clock, timeout
        self._period = timeout / _CHECKS_PER_TIMEOUT
        self._checked_at = self._now(), time.monotonic()
        self._silence = 0.0
        self._is_fed = False

    def feed(self) -> None:
        self._is_fed = True

    def barks(self) -> bool:
        """Ask at least every `POLL_PERIOD`."""
        then, really_then = self._checked_at
        if (really_passed := time.monotonic() - really_then) < self._period:
            return False
        self._checked_at = now, _ = self._now(), really_then + really_passed
        if self._is_fed:
            self._is_fed, self._silence = False, 0.0
            return False
        # The cap keeps a jump of the clock, or a stall of this process, from counting as silence.
        self._silence += min(now - then if now > then else really_passed, 2 * self._period)
        if self._silence <= self._timeout - self._period / 2:
            return False
        self._silence = 0.0
        return True

    def _now(self) -> float:
        return self._clock.now().nanoseconds * 1e-9
