"""The executor of every node."""

from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.waitable import Waitable

from ros2_skaa.ros.node import SkaaNode

# Python handles a signal only between callbacks, so this bounds the time that Ctrl-C takes.
_WAKE_PERIOD = 0.25


class NodeExecutor(SingleThreadedExecutor):
    """Looks at QoS events, which only log warnings, a few times a second.

    rclpy builds its wait set twice for each callback, and they are half of its entries.
    """

    def __init__(self, node: SkaaNode) -> None:
        super().__init__()
        self._node = node
        self._has_woken = self._takes_events = False
        node.create_steady_timer(_WAKE_PERIOD, self._on_wake)
        self.add_node(node)

    def run(self) -> int:
        """Spin until the node finishes, and return its exit status."""
        while self._node.exit_status is None:
            self._takes_events, self._has_woken = self._has_woken, False
            self.spin_once()
        return self._node.exit_status

    def can_execute(self, entity: Any) -> bool:
        if isinstance(entity, Waitable) and not self._takes_events:
            return False
        return super().can_execute(entity)

    def _on_wake(self) -> None:
        self._has_woken = True
