"""The tracker node: a ZED's, an Azure Kinect's or yolo_ros's bodies in; `skeletons` out."""

from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any, Literal

from pydantic import Field

from ros2_skaa.camera.levelling import Leveller
from ros2_skaa.camera.placement import Placement, unplaced
from ros2_skaa.errors import InputError
from ros2_skaa.formats.messages import trackers
from ros2_skaa.inputs.settings import PlacementSettings
from ros2_skaa.ros.health import Health
from ros2_skaa.ros.matching import MatchingSubscription
from ros2_skaa.ros.node import SkaaNode, Worker
from ros2_skaa.ros.parameters import Parameters, declare
from ros2_skaa.ros.sending import LIVE_QUEUE, Live, Sender
from ros2_skaa.ros.transforms import LiveTransforms
from ros2_skaa.skeleton.layouts import BODY
from ros2_skaa.skeleton.recording import Frame, Scene

# The message's package and name, and the driver's default topic.
_SOURCES = {
    "zed": ("zed_msgs", "ObjectsStamped", "/zed/zed_node/body_trk/skeletons"),
    "azure_kinect": ("visualization_msgs", "MarkerArray", "/body_tracking_data"),
    "yolo": ("yolo_msgs", "DetectionArray", "/yolo/detections_3d"),
}


class TrackerParameters(Parameters, PlacementSettings):
    source: Literal["zed", "azure_kinect", "yolo"] = Field("zed", description="The tracker.")
    input: str = Field("", description="The tracker's topic. Empty: its driver's default.")
    hands: bool = Field(True, description="Pass on the hand points that the tracker has.")


class TrackerNode(SkaaNode):
    def __init__(self) -> None:
        super().__init__("tracker")
        self._settings = settings = declare(self, TrackerParameters)
        package, name, topic = _SOURCES[settings.source]
        try:
            self._kind = getattr(import_module(f"{package}.msg"), name)
        except ImportError as error:
            raise InputError(
                f"source {settings.source} needs the ROS package {package}: source its workspace"
            ) from error
        lookup = LiveTransforms(self).lookup if settings.fixed_frame else None
        self._locator, self._leveller = settings.locator(lookup), Leveller()
        self._topic = settings.input or topic
        self._last = Frame(0.0, {}, frame_id=settings.fixed_frame)  # that had people
        self._stamp_lead = 0.0  # of the tracker's stamps over this node's clock
        health = Health(self, lambda: sender.counts)
        sender: Sender = Sender(self, health, LIVE_QUEUE)
        self._live = Live(self, health, sender)

    def begin(self, work: ExitStack) -> None:
        bodies = MatchingSubscription(self, self._kind, self._topic, self._receive, raw=False)
        work.enter_context(closing(bodies))
        work.enter_context(
            Worker(partial(self._live.run, lambda: f"no messages on {bodies.topic}"))
        )

    def _receive(self, message: Any) -> None:
        stamped = next(iter(getattr(message, "markers", [message])), None)
        now = self.get_clock().now().nanoseconds * 1e-9
        self._live.submit(partial(self._convert, message, now), stamped and stamped.header.stamp)

    def _convert(self, message: Any, now: float) -> Frame:
        settings = self._settings
        if settings.source == "azure_kinect":
            # The driver's own transforms have the tilt of its depth camera already.
            in_housing = bool(settings.mount) or not settings.fixed_frame
            frame = trackers.azure_kinect_frame(message, now + self._stamp_lead, in_housing)
            self._stamp_lead = frame.stamp - now
        elif settings.source == "zed":
            frame = trackers.zed_frame(message)
        else:
            frame = trackers.yolo_frame(message)
        if not frame.people:
            return replace(frame, frame_id=self._last.frame_id, scene=self._last.scene)
        if not settings.hands:
            people = {name: joints[BODY] for name, joints in frame.people.items()}
            confidences = {name: values[BODY] for name, values in frame.confidences.items()}
            frame = replace(frame, people=people, confidences=confidences)
        self._last = self._upright(frame)
        return self._last

    def _upright(self, frame: Frame) -> Frame:
        source = self._settings.source
        is_optical = source == "azure_kinect" or "optical" in frame.frame_id
        # yolo_ros puts its points in one of the robot's frames, unless told to use the camera's.
        is_level = source == "yolo" and not is_optical and "camera" not in frame.frame_id
        if is_level and self._settings.mount:
            raise InputError(f"`mount` does not apply to points in {frame.frame_id}")
        if placement := self._locator.locate(frame.frame_id, frame.stamp, is_optical):
            return _placed(frame, placement)
        if is_level:
            return frame
        return self._leveller.level(_placed(frame, unplaced(is_optical)))


def _placed(frame: Frame, placement: Placement) -> Frame:
    people = {name: placement.apply(joints) for name, joints in frame.people.items()}
    x, y, z = placement.matrix[:3, 3].tolist()
    scene = Scene(placement.floor, (x, y, z))
    return replace(frame, people=people, frame_id=placement.frame_id, scene=scene)
