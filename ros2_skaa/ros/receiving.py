"""Taking skeletons off their topic, each with its scene, and saying why none come."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from threading import Event
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.qos import QoSProfile, ReliabilityPolicy

from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.msg import Scene as SceneMessage
from ros2_skaa.msg import SkeletonArray
from ros2_skaa.ros.health import POLL_PERIOD
from ros2_skaa.ros.matching import BEST_EFFORT, CHECK_PERIOD, RELIABLE, best_offered
from ros2_skaa.ros.node import SkaaNode, Unattended
from ros2_skaa.skeleton.recording import Frame, Scene

# Seconds to wait for a frame's scene. Fast DDS may take 3 s to send a lost message again.
_SCENE_PATIENCE, _LOSSLESS_SCENE_PATIENCE = 0.02, 3.5
_TRUSTED = 2  # a scene is waited for only if this many frames in a row have had theirs
_RIVALRY_SECONDS = 2.0  # two frames out of turn within this time show a second publisher
_JUMP = 0.3  # metres that no pelvis moves from one frame to the next

Taken = tuple[bytes, dict[str, Any]]  # a message, and what the middleware knows of it


class _Queue:
    """A subscription that its owner takes from. An executor would cost more than the model does."""

    def __init__(
        self, node: SkaaNode, kind: type, topic: str, depth: int, reliability: ReliabilityPolicy
    ) -> None:
        qos = QoSProfile(depth=depth, reliability=reliability)
        self.reliability, self._node, self._kind = reliability, node, kind
        self._subscription = node.create_subscription(
            kind, topic, lambda _: None, qos, callback_group=Unattended(), raw=True
        )
        self._handle = self._subscription.handle
        context: Any = node.context.handle
        self._wait_set = rclpy_implementation.WaitSet(1, 0, 0, 0, 0, 0, context)

    def take(self, patience: float = 0.0) -> Taken | None:
        if patience > 0:
            self._wait_set.clear_entities()
            self._wait_set.add_subscription(self._handle)
            self._wait_set.wait(round(patience * 1e9))
        return self._handle.take_message(self._kind, True)

    def close(self) -> None:
        self._wait_set.destroy_when_not_in_use()
        self._node.destroy_subscription(self._subscription)


class Receiver:
    """For one thread at a time."""

    def __init__(self, node: SkaaNode, queue_size: int, is_lossless: bool) -> None:
        self._node, self._queue_size, self._is_lossless = node, queue_size, is_lossless
        self.topic = node.resolve_topic_name("skeletons")
        self._publishers = _Publishers(node, self.topic)
        # First, so that a source which has discovered the other loses no scene.
        self._scenes = _Scenes(node, f"{self.topic}/scene", queue_size, is_lossless)
        self._skeletons = self._subscribe(self._wanted_reliability())

    def close(self) -> None:
        self._skeletons.close()
        self._scenes.close()

    def arrivals(self, closing: Event) -> Iterator[Taken | None]:
        """Each message, and None after each `POLL_PERIOD` without one."""
        matched_at = time.monotonic()
        while not closing.is_set():
            yield (taken := self._skeletons.take(POLL_PERIOD))
            if not taken and time.monotonic() > matched_at + CHECK_PERIOD:
                matched_at = time.monotonic()
                if (wanted := self._wanted_reliability()) != self._skeletons.reliability:
                    self._skeletons.close()
                    self._skeletons = self._subscribe(wanted)
        # A recording's player may have ended while its last frames wait here.
        for _ in range(self._queue_size if self._is_lossless else 0):
            if not (taken := self._skeletons.take()):
                return
            yield taken

    def lost_before(self, taken: Taken) -> int:
        """How many frames never arrived. Ask once for each message, before `read`."""
        return self._publishers.count_in(taken[1].get("publication_sequence_number"))

    def read(self, taken: Taken) -> tuple[Any, Frame]:
        """A message's header and frame. Raises `InputError` if it cannot be used."""
        message = messages.decode(taken[0], messages.SKELETON_ARRAY)
        frame = messages.message_to_frame(message)
        self._publishers.check(frame)
        scene = self._scenes.of(message.header)
        return message.header, replace(frame, scene=scene) if scene else frame

    def sources_excuse(self) -> str:
        """Why the source says that it sends nothing, if it does."""
        return self._scenes.excuse()

    def look_for_source(self) -> str:
        """What the network shows to be wrong with the topic, if anything."""
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        if others := {found.topic_type for found in publishers} - {messages.SKELETON_ARRAY}:
            return f"it carries {', '.join(sorted(others))}, not {messages.SKELETON_ARRAY}"
        if publishers:
            return ""
        elsewhere = [
            name
            for name, types in self._node.get_topic_names_and_types()
            if messages.SKELETON_ARRAY in types and self._node.count_publishers(name)
        ]
        hint = f", but there are skeletons on {', '.join(elsewhere[:3])}" if elsewhere else ""
        return f"nothing publishes on it{hint}"

    def _wanted_reliability(self) -> ReliabilityPolicy:
        return best_offered(self._node, self.topic, RELIABLE) if self._is_lossless else BEST_EFFORT

    def _subscribe(self, reliability: ReliabilityPolicy) -> _Queue:
        return _Queue(self._node, SkeletonArray, "skeletons", self._queue_size, reliability)


class _Scenes:
    """A frame gets the scene that has its stamp or, failing that, the latest in its frame."""

    def __init__(self, node: SkaaNode, topic: str, depth: int, is_lossless: bool) -> None:
        self._node, self._topic, self._depth = node, topic, depth + 2
        self._queue = _Queue(node, SceneMessage, topic, self._depth, RELIABLE)
        self._patience = _LOSSLESS_SCENE_PATIENCE if is_lossless else _SCENE_PATIENCE
        self._unclaimed: dict[float, Any] = {}
        self._latest: Any = None
        self._silence = ""
        self._paired_in_a_row = _TRUSTED
        self.close = self._queue.close

    def of(self, header: Any) -> Scene | None:
        stamp, self._silence = messages.stamp_of(header), ""
        while stamp not in self._unclaimed and self._take():
            pass
        is_late = stamp not in self._unclaimed and self._paired_in_a_row >= _TRUSTED
        if is_late and self._node.count_publishers(self._topic):
            deadline = time.monotonic() + self._patience
            while stamp not in self._unclaimed and (left := deadline - time.monotonic()) > 0:
                self._take(left)
        paired = self._unclaimed.pop(stamp, None)
        self._paired_in_a_row = self._paired_in_a_row + 1 if paired else 0
        found = paired or self._latest
        if found and found.header.frame_id == header.frame_id:
            return messages.message_to_scene(found)
        return None

    def excuse(self) -> str:
        while self._take():
            pass
        if not self._node.count_publishers(self._topic):
            self._latest, self._paired_in_a_row = None, _TRUSTED  # for the next source
        return self._silence

    def _take(self, patience: float = 0.0) -> bool:
        if not (taken := self._queue.take(patience)):
            return False
        message = messages.decode(taken[0], messages.SCENE)
        self._silence = message.silence
        if not message.silence:
            self._unclaimed[messages.stamp_of(message.header)] = self._latest = message
            if len(self._unclaimed) > self._depth:
                del self._unclaimed[next(iter(self._unclaimed))]
        return True


class _Publishers:
    """Each publisher numbers its messages: a gap is a loss, and a step back is another publisher.

    Humble and Cyclone DDS do not pass the numbers on. There, a loss cannot be counted, and another
    publisher shows as a stamp that does not advance or a person who jumps.
    """

    def __init__(self, node: SkaaNode, topic: str) -> None:
        self._node, self._topic = node, topic
        self._number: int | None = None
        self._is_out_of_turn = False
        self._previous = Frame(-math.inf, {})
        self._clashed_at = self._refused_until = -math.inf
        self._shared = ""

    def count_in(self, number: int | None) -> int:
        previous, self._number = self._number, number
        step = 1 if number is None or previous is None else number - previous
        self._is_out_of_turn = step < 1
        return step - 1 if step > 1 and not self._are_several() else 0

    def check(self, frame: Frame) -> None:
        """Refuses frames for as long as two publishers take turns with one id."""
        previous, self._previous, now = self._previous, frame, time.monotonic()
        if self._is_out_of_turn or self._number is None:
            shared = [name for name in frame.people if name in previous.people]
            is_suspect = self._is_out_of_turn or any(_jumps(n, previous, frame) for n in shared)
            if shared and is_suspect and self._are_several():
                if now < self._clashed_at + _RIVALRY_SECONDS:
                    self._refused_until, self._shared = now + _RIVALRY_SECONDS, shared[0]
                self._clashed_at = now
        if now < self._refused_until:
            raise InputError(
                f"two publishers on {self._topic} both use the person id {self._shared!r}: "
                "give each source a namespace of its own"
            )

    def _are_several(self) -> bool:
        return self._node.count_publishers(self._topic) > 1


def _jumps(name: str, before: Frame, after: Frame) -> bool:
    moved = math.dist(before.people[name][0], after.people[name][0])
    return after.stamp <= before.stamp or moved > _JUMP
