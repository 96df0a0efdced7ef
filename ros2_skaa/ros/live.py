"""What the nodes for live cameras and trackers share: the newest input, on a thread of its own."""

from collections.abc import Callable
from threading import Condition, Thread
from typing import Any

from ros2_skaa.errors import InputError, MissingTransform
from ros2_skaa.formats import messages
from ros2_skaa.msg import SkeletonArray
from ros2_skaa.ros.health import ERROR, PROBLEM_SECONDS, Health
from ros2_skaa.ros.node import SkaaNode
from ros2_skaa.ros.watchdog import Watchdog
from ros2_skaa.skeleton.recording import Frame

SILENCE = 0.75  # seconds
_QUEUE_SIZE = 10

Job = Callable[[], Frame | None]


class Live(Thread):
    """Runs the newest job and publishes its frame on `skeletons`, so lag never builds up."""

    def __init__(self, node: SkaaNode, health: Health, explain_silence: Callable[[], str]) -> None:
        super().__init__(daemon=True)
        self._health = health
        self._publisher = node.create_publisher(SkeletonArray, "skeletons", _QUEUE_SIZE)
        self._watchdog = Watchdog(
            node, SILENCE, lambda: health.report("input", ERROR, explain_silence())
        )
        self._changed = Condition()
        self._waiting: tuple[Job, Any] | None = None
        self._is_closed = False
        self.counts = {"frames used": 0, "frames skipped": 0, "frames refused": 0}

    def submit(self, job: Job, stamp: Any = None) -> None:
        """Pass a source's `stamp` message to keep it to the nanosecond."""
        self._watchdog.feed()
        self._health.clear("input")
        with self._changed:
            self.counts["frames skipped"] += self._waiting is not None
            self._waiting = job, stamp
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self.join()

    def run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._is_closed)
                waiting, self._waiting = self._waiting, None
            if self._is_closed or not waiting:
                return
            try:
                self._publish(*waiting)
            except MissingTransform as error:
                self._refuse("transform", f"dropped a frame: {error}")
            except InputError as error:
                self._refuse("frame", f"refused a frame: {error}")
            except Exception as error:  # The next frame may well be fine.
                self._refuse("failure", f"failed on a frame: {error!r}")

    def _publish(self, job: Job, stamp: Any) -> None:
        if frame := job():
            message = messages.frame_to_message(frame)
            if stamp is not None:
                message.header.stamp.sec, message.header.stamp.nanosec = stamp.sec, stamp.nanosec
            self._publisher.publish(messages.encode(message))
            self.counts["frames used"] += 1

    def _refuse(self, subject: str, text: str) -> None:
        self.counts["frames refused"] += 1
        self._health.report(subject, ERROR, text, PROBLEM_SECONDS)
