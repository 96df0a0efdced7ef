"""The node that plays a recording as `skeletons`, with its recorded stamps."""

from collections.abc import Iterator
from itertools import chain
from threading import Event, Thread

from pydantic import Field
from rclpy.duration import Duration

from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.formats.pacing import paced
from ros2_skaa.formats.recordings import read_recording
from ros2_skaa.msg import SkeletonArray
from ros2_skaa.ros.health import WARN, Health
from ros2_skaa.ros.node import SkaaNode
from ros2_skaa.ros.parameters import Parameters, declare
from ros2_skaa.skeleton.recording import Frame

_QUEUE_SIZE = 100
_POLL_PERIOD = 0.05
_PATIENCE = 10.0  # seconds of waiting for subscribers before that is reported


class PlayerParameters(Parameters):
    input: str = Field("", description="The recording to play.")
    topic: str = Field("", description="The topic to read, if a bag has several with skeletons.")
    speed: float = Field(1.0, ge=0.01, le=100.0, description="How many times real time.")
    loop: bool = Field(False, description="Start again at the end, instead of exiting.")
    subscribers: int = Field(
        1, ge=0, le=100, description="How many subscribers to wait for before the first frame."
    )


class PlayerNode(SkaaNode):
    def __init__(self) -> None:
        super().__init__("player")
        self._settings = declare(self, PlayerParameters)
        if not self._settings.input:
            raise InputError("there is nothing to play: give a recording as `input`")
        frames = self._read()
        # An unreadable file is reported now, not once somebody has subscribed.
        frames = chain([next(frames)], frames)
        self._frames_played = 0
        self._publisher = self.create_publisher(SkeletonArray, "skeletons", _QUEUE_SIZE)
        self._health = Health(self, lambda: {"frames": self._frames_played})
        self._closing = Event()
        self._thread = Thread(target=self._run, args=(frames,))
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _read(self) -> Iterator[Frame]:
        while True:
            count = 0
            for frame in read_recording(self._settings.input, self._settings.topic):
                count += 1
                yield frame
            if count == 0:
                raise InputError(f"{self._settings.input}: holds no frames")
            if count == 1 or not self._settings.loop:
                return

    def _run(self, frames: Iterator[Frame]) -> None:
        try:
            self._wait_for_subscribers()
            self._play(frames)
            self.finish()
        except InputError as error:
            self.get_logger().fatal(str(error))
        finally:
            self.finish(1)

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
            self._frames_played += 1
        self._publisher.wait_for_all_acked(Duration(seconds=2))
        self.get_logger().info(f"played {self._frames_played} frames of {self._settings.input}")
