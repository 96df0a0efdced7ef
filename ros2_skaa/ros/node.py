"""What every node of the package has in common: its namespace, and how it starts and stops."""

from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.timer import Timer

DEFAULT_NAMESPACE = "skaa"


class SkaaNode(Node):
    """`main` makes one with no arguments and spins it until a signal or `finish`.

    An `InputError` from the constructor becomes one line in the log and exit status 1.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name, namespace=DEFAULT_NAMESPACE)
        self.exit_status: int | None = None

    def finish(self, status: int = 0) -> None:
        """End the process. Any thread may call it."""
        if self.exit_status is None:
            self.exit_status = status

    def close(self) -> None:
        """Called once at the end, while messages can still be published."""

    def create_steady_timer(self, period: float, callback: Callable[[], None]) -> Timer:
        """A timer that also runs while simulated time stands still."""
        return self.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))
