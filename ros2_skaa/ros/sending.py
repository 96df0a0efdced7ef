"""What the sources of skeletons share: their topics, and the threads that feed those.

A live source sends only its newest frame, so lag never builds up. A recording sends every one.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from threading import Condition, Event
from typing import Any

from pydantic import Field
from rclpy.duration import Duration

from ros2_skaa.errors import InputError, MissingTransform, without_password
from ros2_skaa.formats import messages
from ros2_skaa.msg import Scene as SceneMessage
from ros2_skaa.msg import SkeletonArray
from ros2_skaa.ros.health import ERROR, POLL_PERIOD, PROBLEM_SECONDS, WARN, Health, Watchdog
from ros2_skaa.ros.node import SkaaNode, Worker
from ros2_skaa.ros.parameters import Parameters
from ros2_skaa.skeleton.recording import Frame, Scene, with_elapsed

SILENCE = 0.75  # seconds
# How many frames a subscriber may fall behind and still lose none.
LIVE_QUEUE, RECORDING_QUEUE = 10, 1000
_PATIENCE = 10.0  # seconds of waiting for subscribers: to appear, and to take the last frames

Job = Callable[[], Frame | None]


class Sender:
    """Publishes each frame on `skeletons`, and just before it, its scene."""

    def __init__(self, node: SkaaNode, health: Health, depth: int) -> None:
        self._health = health
        self.hands = False  # send `body15_hands` even with nobody in view
        scene_topic = f"{node.resolve_topic_name('skeletons')}/scene"
        # First, so that whoever has discovered the skeletons knows that scenes come with them.
        self.scenes = node.create_publisher(SceneMessage, scene_topic, depth + 1)
        self.skeletons = node.create_publisher(SkeletonArray, "skeletons", depth)
        self.counts = {"frames used": 0, "frames skipped": 0, "frames refused": 0}

    def send(self, frame: Frame, stamp: Any = None) -> None:
        """Pass a source's `stamp` message to keep it to the nanosecond."""
        message = messages.frame_to_message(frame, hands=self.hands)
        if stamp is not None:
            message.header.stamp.sec, message.header.stamp.nanosec = stamp.sec, stamp.nanosec
        self.scenes.publish(messages.encode(messages.scene_to_message(frame.scene, message.header)))
        self.skeletons.publish(messages.encode(message))
        self.counts["frames used"] += 1
        if frame.scene.blind:
            self._health.report("blind", ERROR, frame.scene.blind)
        else:
            self._health.clear("blind")

    def explain(self, silence: str) -> None:
        """Say why no skeletons come, for the anticipation node to pass on."""
        header, text = messages.header_at(0.0, ""), without_password(silence)
        self.scenes.publish(messages.encode(messages.scene_to_message(Scene(), header, text)))

    def refuse(self, error: Exception) -> None:
        self.counts["frames refused"] += 1
        if isinstance(error, MissingTransform):
            subject, text = "transform", f"dropped a frame: {error}"
        elif isinstance(error, InputError):
            subject, text = "frame", f"refused a frame: {error}"
        else:
            subject, text = "failure", f"failed on a frame: {error!r}"
        self.explain(text)
        self._health.report(subject, ERROR, text, PROBLEM_SECONDS)


class Live:
    """Runs the newest job that was submitted, and sends its frame."""

    def __init__(self, node: SkaaNode, health: Health, sender: Sender) -> None:
        self._health, self._sender = health, sender
        self._watchdog = Watchdog(node.get_clock(), SILENCE)
        self._changed = Condition()
        self._waiting: tuple[Job, Any] | None = None

    def submit(self, job: Job, stamp: Any = None) -> None:
        self._watchdog.feed()
        self._health.clear("input")
        with self._changed:
            self._sender.counts["frames skipped"] += self._waiting is not None
            self._waiting = job, stamp
            self._changed.notify()

    def run(self, explain_silence: Callable[[], str], closing: Event) -> None:
        while not closing.is_set():
            with self._changed:
                self._changed.wait_for(lambda: self._waiting, POLL_PERIOD)
                waiting, self._waiting = self._waiting, None
            if waiting:
                job, stamp = waiting
                try:
                    if (frame := job()) and not closing.is_set():
                        self._sender.send(frame, stamp)
                except Exception as error:  # The next frame may well be fine.
                    self._sender.refuse(error)
            elif self._watchdog.barks():
                self._health.report("input", ERROR, silence := explain_silence())
                self._sender.explain(self._health.text_of("camera") or silence)


class PlayingParameters(Parameters):
    speed: float = Field(1.0, ge=0.01, le=100.0, description="How many times real time.")
    loop: bool = Field(False, description="Start again at the end, instead of exiting.")
    subscribers: int = Field(
        1, ge=0, le=100, description="How many subscribers to wait for before the first frame."
    )


class Playing(Worker):
    """Sends what `read` yields, none before it is due, then ends the node."""

    def __init__(
        self,
        node: SkaaNode,
        health: Health,
        sender: Sender,
        settings: PlayingParameters,
        read: Callable[[Event], Iterator[Frame]],
    ) -> None:
        super().__init__(self._play)
        self._node, self._health, self._sender = node, health, sender
        self._settings, self._read = settings, read

    def _play(self, closing: Event) -> None:
        status = 1
        try:
            frames = self._laps()
            # An unreadable file is reported now, not once somebody has subscribed.
            if first := next(frames, None):
                self._wait_for_subscribers()
                self._send(chain([first], frames))
            elif not closing.is_set():
                raise InputError("the recording holds no usable frames")
            status = 0
        except InputError as error:
            self._node.get_logger().fatal(without_password(str(error)))
            self._end_with(str(error))
        finally:
            if not closing.is_set():
                self._node.finish(status)

    def _laps(self) -> Iterator[Frame]:
        while True:
            count = 0
            for frame in self._read(self.closing):
                count += 1
                yield frame
            if count <= 1 or not self._settings.loop:
                return

    def _wait_for_subscribers(self) -> None:
        waited, publisher = 0.0, self._sender.skeletons
        while publisher.get_subscription_count() < self._settings.subscribers:
            if self.closing.wait(POLL_PERIOD):
                return
            if (waited := waited + POLL_PERIOD) > _PATIENCE:
                text = f"waiting for a subscriber on {publisher.topic_name}"
                self._health.report("subscribers", WARN, text)
        self._health.clear("subscribers")

    def _send(self, frames: Iterator[Frame]) -> None:
        for frame in _paced(frames, self._settings.speed, self.closing.wait):
            if self.closing.is_set():
                break
            self._sender.send(frame)
        if not self.closing.is_set():
            self._end_with(SceneMessage.SILENCE_ENDED)
            self._node.get_logger().info(f"played {self._sender.counts['frames used']} frames")

    def _end_with(self, silence: str) -> None:
        """Fast DDS may take 3 s to send a lost frame again, and cannot once the node has gone."""
        self._sender.explain(silence)
        step, publishers = (
            Duration(seconds=POLL_PERIOD),
            [self._sender.skeletons, self._sender.scenes],
        )
        for _ in range(round(_PATIENCE / POLL_PERIOD)):
            if self.closing.is_set() or all(p.wait_for_all_acked(step) for p in publishers):
                return


def _paced(
    frames: Iterable[Frame], speed: float, wait: Callable[[float], object]
) -> Iterator[Frame]:
    """Yield every frame, none before it is due."""
    start = None
    for elapsed, frame in with_elapsed(frames):
        start = start or time.monotonic()
        wait(max(start + elapsed / speed - time.monotonic(), 0.0))
        yield frame
