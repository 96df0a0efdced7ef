"""A subscription that is as reliable as its publishers."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.qos import QoSProfile, ReliabilityPolicy

from ros2_skaa.errors import InputError
from ros2_skaa.ros.node import SkaaNode

_CHECK_PERIOD = 0.5
_QUEUE_SIZE = 5


class MatchingSubscription:
    """Best effort connects to any publisher, but one lost fragment then loses a whole image."""

    def __init__(
        self, node: SkaaNode, kind: type, topic: str, receive: Callable[[Any], None], raw: bool
    ) -> None:
        self._node = node
        self._subscribe = partial(node.create_subscription, kind, topic, receive, raw=raw)
        try:
            self._subscription = self._subscribe(_qos(ReliabilityPolicy.BEST_EFFORT))
        except InvalidTopicNameException as error:
            raise InputError(f"{topic} is not a valid topic name") from error
        self.topic = self._subscription.topic_name
        node.create_steady_timer(_CHECK_PERIOD, self._match)

    def _match(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        offered = {publisher.qos_profile.reliability for publisher in publishers}
        wanted = ReliabilityPolicy.RELIABLE
        if offered != {wanted}:
            wanted = ReliabilityPolicy.BEST_EFFORT
        if wanted != self._subscription.qos_profile.reliability:
            self._node.destroy_subscription(self._subscription)
            self._subscription = self._subscribe(_qos(wanted))


def _qos(reliability: ReliabilityPolicy) -> QoSProfile:
    return QoSProfile(depth=_QUEUE_SIZE, reliability=reliability)
