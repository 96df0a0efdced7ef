"""Playing a recording on `skeletons`: every frame, none before it is due."""

from collections.abc import Callable, Iterator
from itertools import chain
from threading import Event, Thread

from pydantic import Field
from rclpy.duration import Duration

from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.formats.pacing import paced
from ros2_skaa.msg import SkeletonArray
from ros2_skaa.ros.health import WARN, Health
from ros2_skaa.ros.node import SkaaNode
from ros2_skaa.ros.parameters import Parameters
from ros2_skaa.skeleton.recording import Frame

_QUEUE_SIZE = 1000  # how many frames a subscriber may fall behind and still lose none
_POLL_PERIOD = 0.05
_PATIENCE = 10.0  # seconds of waiting for subscribers: to appear, and to take the last frames


class PlayingParameters(Parameters):
    speed: float = Field(1.0, ge=0.01, le=100.0, description="How many times real time.")
    loop: bool = Field(False, description="Start again at the end, instead of exiting.")
    subscribers: int = Field(
        1, ge=0, le=100, description="How many subscribers to wait for before the first frame."
    )


class Playing(Thread):
    """Plays what `read` yields, then ends the node. Set `closing` and join it to stop early."""

    def __init__(
        self,
        node: SkaaNode,
        health: Health,
        settings: PlayingParameters,
        read: Callable[[], Iterator[Frame]],
        closing: Event,
    ) -> None:
        super().__init__(daemon=True)
        self._node, self._health, self._settings = node, health, settings
        self._read, self._closing = read, closing
        self._publisher = node.create_publisher(SkeletonArray, "skeletons", _QUEUE_SIZE)
        self.frames_played = 0

    def run(self) -> None:
        try:
            frames = self._laps()
            # An unreadable file is reported now, not once somebody has subscribed.
            if first := next(frames, None):
                self._wait_for_subscribers()
                self._play(chain([first], frames))
            elif not self._closing.is_set():
                raise InputError("the recording holds no usable frames")
            self._node.finish()
        except InputError as error:
            self._node.get_logger().fatal(str(error))
        finally:
            self._node.finish(1)

    def _laps(self) -> Iterator[Frame]:
        while True:
            count = 0
            for frame in self._read():
                count += 1
                yield frame
            if count <= 1 or not self._settings.loop:
                return

    def _wait_for_subscribers(self) -> None:
        waited = 0.0
        while self._publisher.get_subscription_count() < self._settings.subscribers:
            if self._closing.wait(_POLL_PERIOD):
                return
            if (waited := waited + _POLL_PERIOD) > _PATIENCE:
                text = f"waiting for a subscriber on {self._publisher.topic_name}"
                self._health.report("subscribers", WARN, text)
        self._health.clear("subscribers")

    def _play(self, frames: Iterator[Frame]) -> None:
        for frame in paced(frames, self._settings.speed, self._closing.wait):
            if self._closing.is_set():
                return
            self._publisher.publish(messages.encode(messages.frame_to_message(frame)))
            self.frames_played += 1
        self._wait_for_delivery()
        self._node.get_logger().info(f"played {self.frames_played} frames")

    def _wait_for_delivery(self) -> None:
        """Fast DDS may take 3 s to send a lost frame again, and cannot once the node has gone."""
        step = Duration(seconds=_POLL_PERIOD)
        for _ in range(round(_PATIENCE / _POLL_PERIOD)):
            if self._publisher.wait_for_all_acked(step) or self._closing.is_set():
                return
