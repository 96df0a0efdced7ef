"""Subscribing to a camera driver's colour, depth and camera info."""

from collections.abc import Callable
from functools import partial
from posixpath import join
from typing import Any

from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from ros2_skaa.camera.capture import Capture
from ros2_skaa.camera.sources.pairing import Pairing
from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.inputs.image_topics import capture_from, is_rectified
from ros2_skaa.ros.camera_parameters import CameraParameters
from ros2_skaa.ros.health import ERROR, PROBLEM_SECONDS, Health
from ros2_skaa.ros.matching import MatchingSubscription
from ros2_skaa.ros.node import SkaaNode

_REALSENSE_ROS = "/camera/camera"


class ImageTopics:
    """Hands on each pair with its stamp, undecoded: one that is skipped then costs nothing."""

    def __init__(
        self,
        node: SkaaNode,
        health: Health,
        settings: CameraParameters,
        on_capture: Callable[[Callable[[], Capture], Any], None],
    ) -> None:
        self._node, self._health, self._settings = node, health, settings
        self._on_capture = on_capture
        self._pairing = Pairing[Any]()
        self._info: Any = None
        self._topics: dict[str, str] = {}
        self._heard: set[str] = set()
        if not settings.color_topic or (settings.depth_topic and not settings.info_topic):
            raise InputError("images need a `color_topic`, and depth needs an `info_topic`")
        self._subscribe("colour", settings.color_topic)
        self._subscribe("depth", settings.depth_topic)
        self._subscribe("info", settings.info_topic)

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

    def _subscribe(self, role: str, name: str) -> None:
        if not name:
            return
        kind = CompressedImage if name.endswith(("/compressed", "/compressedDepth")) else Image
        kind = CameraInfo if role == "info" else kind
        topic = join(self._settings.input or _REALSENSE_ROS, name)
        receive = partial(self._receive, role, f"sensor_msgs/msg/{kind.__name__}")
        self._topics[role] = MatchingSubscription(self._node, kind, topic, receive, raw=True).topic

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
        lens = self._info, is_rectified(self._topics["colour"]), self._settings.field_of_view
        for colour, depth in pairs:
            self._heard.clear()
            self._on_capture(partial(capture_from, colour, depth, *lens), colour.header.stamp)
