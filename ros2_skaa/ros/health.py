"""A node's state on /diagnostics and in its log."""

import math
import time
from collections.abc import Callable, Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from ros2_skaa.ros.node import SkaaNode

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
PROBLEM_SECONDS = 3.0  # how long a fault of one frame stays on /diagnostics
_PERIOD = 1.0


class Health:
    """The problems that a node has now, by subject. Any thread may report or clear one.

    The state is published every second and whenever a problem comes or goes.
    """

    def __init__(self, node: SkaaNode, figures: Callable[[], Mapping[str, object]] = dict) -> None:
        self._node = node
        self._figures = figures
        self._problems: dict[str, tuple[bytes, str, float]] = {}  # level, text, time of expiry
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        node.create_steady_timer(_PERIOD, self._publish)

    def report(self, subject: str, level: bytes, text: str, seconds: float = math.inf) -> None:
        """Hold a problem until it is cleared, or `seconds` after its last report.

        Only its first report is logged, so this may be called on every frame.
        """
        is_new = subject not in self._problems
        self._problems[subject] = (level, text, time.monotonic() + seconds)
        if is_new:
            # rclpy ties each line of code that logs to one severity.
            if level == ERROR:
                self._node.get_logger().error(text)
            else:
                self._node.get_logger().warning(text)
            self._publish()

    def clear(self, subject: str) -> None:
        if self._problems.pop(subject, None):
            self._publish()

    def _publish(self) -> None:
        for subject, (_, _, expiry) in self._problems.copy().items():
            if expiry < time.monotonic():
                self._problems.pop(subject, None)
        problems = sorted(self._problems.copy().values(), reverse=True)
        name = self._node.get_fully_qualified_name()
        status = DiagnosticStatus(
            level=problems[0][0] if problems else OK,
            name=name,
            hardware_id=self._node.get_namespace(),
            message="; ".join(text for _, text, _ in problems) or "OK",
            values=[KeyValue(key=key, value=str(value)) for key, value in self._figures().items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)
