"""The tracker node: a ZED's, an Azure Kinect's or yolo_ros's bodies in; `skeletons` out."""

from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any, Literal

from pydantic import Field

from ros2_skaa.camera.levelling import Leveller
from ros2_skaa.camera.placement import Placement, unplaced
from ros2_skaa.errors import InputError
from ros2_skaa.formats import trackers
from ros2_skaa.inputs.settings import PlacementSettings
from ros2_skaa.ros.health import Health
from ros2_skaa.ros.live import Live
from ros2_skaa.ros.matching import MatchingSubscription
from ros2_skaa.ros.node import SkaaNode
from ros2_skaa.ros.parameters import Parameters, declare
from ros2_skaa.ros.transforms import LiveTransforms
from ros2_skaa.skeleton.recording import Frame

# The message's package and name, and the driver's default topic.
_SOURCES = {
    "zed": ("zed_msgs", "ObjectsStamped", "/zed/zed_node/body_trk/skeletons"),
    "azure_kinect": ("visualization_msgs", "MarkerArray", "/body_tracking_data"),
    "yolo": ("yolo_msgs", "DetectionArray", "/yolo/detections_3d"),
}


class TrackerParameters(Parameters, PlacementSettings):
    source: Literal["zed", "azure_kinect", "yolo"] = Field("zed", description="The tracker.")
    input: str = Field("", description="The tracker's topic. Empty: its driver's default.")


class TrackerNode(SkaaNode):
    def __init__(self) -> None:
        super().__init__("tracker")
        self._settings = settings = declare(self, TrackerParameters)
        package, name, topic = _SOURCES[settings.source]
        try:
            kind = getattr(import_module(f"{package}.msg"), name)
        except ImportError as error:
            raise InputError(
                f"source {settings.source} needs the ROS package {package}: source its workspace"
            ) from error
        lookup = LiveTransforms(self).lookup if settings.fixed_frame else None
        self._locator, self._leveller = settings.locator(lookup), Leveller()
        self._frame_id = settings.fixed_frame  # of the last frame that had people
        self._stamp_lead = 0.0  # of the tracker's stamps over this node's clock
        topic = MatchingSubscription(
            self, kind, settings.input or topic, self._receive, raw=False
        ).topic
        health = Health(self, lambda: self._live.counts)
        self._live: Live = Live(self, health, lambda: f"no messages on {topic}")
        self._live.start()

    def close(self) -> None:
        self._live.close()

    def _receive(self, message: Any) -> None:
        stamped = next(iter(getattr(message, "markers", [message])), None)
        now = self.get_clock().now().nanoseconds * 1e-9
        self._live.submit(partial(self._convert, message, now), stamped and stamped.header.stamp)

    def _convert(self, message: Any, now: float) -> Frame:
        if self._settings.source == "azure_kinect":
            frame = trackers.azure_kinect_frame(message, now + self._stamp_lead)
            self._stamp_lead = frame.stamp - now
        elif self._settings.source == "zed":
            frame = trackers.zed_frame(message)
        else:
            frame = trackers.yolo_frame(message)
        if not frame.people:
            return replace(frame, frame_id=self._frame_id)
        frame = self._upright(frame)
        self._frame_id = frame.frame_id
        return frame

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
    return replace(frame, people=people, frame_id=placement.frame_id)
