"""Subscribing to a camera driver's colour, depth and camera info."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from ros2_skaa.camera.capture import Capture
from ros2_skaa.camera.sources.pairing import Pairing
from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.inputs.image_topics import capture_from, is_rectified
from ros2_skaa.ros.health import ERROR, PROBLEM_SECONDS, Health
from ros2_skaa.ros.matching import MatchingSubscription
from ros2_skaa.ros.node import SkaaNode


class ImageTopics:
    """Hands on each pair with its stamp, undecoded: one that is skipped then costs nothing."""

    def __init__(
        self,
        node: SkaaNode,
        health: Health,
        topics: dict[str, str],  # by role: "colour", and perhaps "depth" and "info"
        field_of_view: float,
        on_capture: Callable[[Callable[[], Capture], Any], None],
    ) -> None:
        if "colour" not in topics or ("depth" in topics and "info" not in topics):
            raise InputError("images need a `color_topic`, and depth needs an `info_topic`")
        self._health, self._field_of_view, self._on_capture = health, field_of_view, on_capture
        self._pairing = Pairing[Any]()
        self._info: Any = None
        self._heard: set[str] = set()
        self._inputs = {role: self._subscribe(node, role, topic) for role, topic in topics.items()}
        self._topics = {role: subscription.topic for role, subscription in self._inputs.items()}

    def close(self) -> None:
        for subscription in self._inputs.values():
            subscription.close()

    def explain_silence(self) -> str:
        heard = self._heard | ({"info"} if self._info else set())
        self._heard = set()
        silent = [topic for role, topic in self._topics.items() if role not in heard]
        if not silent:
            return f"the stamps on {self._topics['colour']} match none of the depth images'"
        hint = ""
        if "colour" in heard and "depth" not in heard and "depth" in self._topics:
            hint = "; realsense-ros needs align_depth.enable:=true"
        return f"no messages on {', '.join(silent)}{hint}"

    def _subscribe(self, node: SkaaNode, role: str, topic: str) -> MatchingSubscription:
        kind = CompressedImage if topic.endswith(("/compressed", "/compressedDepth")) else Image
        kind = CameraInfo if role == "info" else kind
        receive = partial(self._receive, role, f"sensor_msgs/msg/{kind.__name__}")
        return MatchingSubscription(node, kind, topic, receive, raw=True)

    def _receive(self, role: str, typename: str, data: bytes) -> None:
        try:
            message = messages.decode(data, typename)
        except InputError as error:
            self._health.report("frame", ERROR, f"{self._topics[role]}: {error}", PROBLEM_SECONDS)
            return
        self._heard.add(role)
        if role == "info":
            self._info = message
            return
        pairs = [(message, None)]
        if "depth" in self._topics:
            pairs = self._pairing.add(messages.stamp_of(message.header), message, role == "depth")
        if self._info is None and "info" in self._topics:
            return
        lens = self._info, is_rectified(self._topics["colour"]), self._field_of_view
        for colour, depth in pairs:
            self._heard.clear()
            self._on_capture(partial(capture_from, colour, depth, *lens), colour.header.stamp)
