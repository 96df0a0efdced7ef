"""Subscribing as reliably as a topic's publishers allow."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.qos import QoSProfile, ReliabilityPolicy

from ros2_skaa.errors import InputError
from ros2_skaa.ros.node import SkaaNode

RELIABLE, BEST_EFFORT = ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT
CHECK_PERIOD = 0.5
_QUEUE_SIZE = 5


def best_offered(node: SkaaNode, topic: str, if_none: ReliabilityPolicy) -> ReliabilityPolicy:
    """A reliable subscriber gets nothing from a best-effort publisher."""
    offered = {found.qos_profile.reliability for found in node.get_publishers_info_by_topic(topic)}
    if not offered:
        return if_none
    return RELIABLE if offered == {RELIABLE} else BEST_EFFORT


class MatchingSubscription:
    """Best effort connects to any publisher, but one lost fragment then loses a whole image."""

    def __init__(
        self, node: SkaaNode, kind: type, topic: str, receive: Callable[[Any], None], raw: bool
    ) -> None:
        self._node = node
        self._subscribe = partial(node.create_subscription, kind, topic, receive, raw=raw)
        try:
            self._subscription = self._subscribe(_qos(BEST_EFFORT))
        except InvalidTopicNameException as error:
            raise InputError(f"{topic} is not a valid topic name") from error
        self.topic = self._subscription.topic_name
        self._timer = node.create_steady_timer(CHECK_PERIOD, self._match)

    def close(self) -> None:
        self._node.destroy_timer(self._timer)
        self._node.destroy_subscription(self._subscription)

    def _match(self) -> None:
        wanted = best_offered(self._node, self.topic, BEST_EFFORT)
        if wanted != self._subscription.qos_profile.reliability:
            self._node.destroy_subscription(self._subscription)
            self._subscription = self._subscribe(_qos(wanted))


def _qos(reliability: ReliabilityPolicy) -> QoSProfile:
    return QoSProfile(depth=_QUEUE_SIZE, reliability=reliability)
