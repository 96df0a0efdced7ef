"""The anticipation node: skeletons in; predictions, events and everyone's state out."""

import math
import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from geometry_msgs.msg import PointStamped, PoseArray
from pydantic import Field
from rclpy.duration import Duration
from visualization_msgs.msg import MarkerArray

from ros2_skaa.errors import InputError
from ros2_skaa.formats.messages import encode, header_at
from ros2_skaa.msg import ActionEvent, PersonArray, PredictionArray
from ros2_skaa.msg import Scene as SceneMessage
from ros2_skaa.ros import markers, results
from ros2_skaa.ros.action_services import ActionServices
from ros2_skaa.ros.client import LATCHED
from ros2_skaa.ros.health import ERROR, PROBLEM_SECONDS, WARN, Health, Watchdog
from ros2_skaa.ros.node import ManagedNode, Worker
from ros2_skaa.ros.parameters import CHANGEABLE, ManagedParameters, declare
from ros2_skaa.ros.receiving import Receiver, Taken
from ros2_skaa.ros.transforms import LiveTransforms
from ros2_skaa.skeleton.recording import MOST_PEOPLE, Frame, Scene
from ros2_skaa.stream.actions_file import load_actions
from ros2_skaa.stream.anticipator import Anticipator
from ros2_skaa.stream.results import Event, Prediction, StepResult

_INACTIVE = "the anticipation node is not active"
_STARTING_SECONDS = 15.0  # for which a source may be silent at first without an error in the log


class AnticipationParameters(ManagedParameters):
    model: str = Field("", description="A model folder. Empty: the shipped model.")
    actions: str = Field("", description="An actions file. Empty: the model's default list.")
    device: Literal["auto", "cpu", "cuda"] = Field("auto", description="Where the model runs.")
    sampling: Literal["", "per_frame", "paper", "sliding"] = Field(
        "", description="How the past is sampled. Empty: as the model was trained."
    )
    threshold: float = Field(
        0.0,
        ge=0.0,
        le=0.999,
        description="The probability that starts an event, for every action that the list gives "
        "none: lower is earlier, higher is surer. 0: the model sets each action's.",
        json_schema_extra=CHANGEABLE,
    )
    robot_frame: str = Field(
        "", description="The frame whose origin counts as the robot. Empty: the camera."
    )
    stale_timeout: float = Field(
        0.5, ge=0.05, le=60.0, description="Seconds without a usable frame until input is stale."
    )
    reliable_input: bool = Field(
        False, description="Have lost frames sent again, if the source offers that."
    )
    queue_size: int = Field(
        30, ge=1, le=10_000, description="How many frames may wait. Beyond it, the oldest is lost."
    )


class AnticipationNode(ManagedNode):
    """While it is active, one thread takes the frames and publishes all that comes of them."""

    _has_services = False  # rclpy also destroys a node that failed to start

    def __init__(self) -> None:
        super().__init__("anticipation")
        self._settings = settings = declare(self, AnticipationParameters, self._on_settings)
        self.activates_itself = settings.autostart_node
        self._anticipator = self._load(settings)
        self._header = header_at(0.0, "")  # of the last frame used
        self._cause = _INACTIVE  # why the input is stale; empty when it is live
        self._counts = dict.fromkeys(
            ["frames used", "frames dropped", "frames refused", "frames lost", "people"], 0
        )
        self._transforms: LiveTransforms | None = None

        self._predictions = self.create_publisher(
            PredictionArray, "predictions", settings.queue_size
        )
        # Deep enough for all of everyone's events to be closed and others started, in one frame.
        self._events = self.create_publisher(ActionEvent, "events", 4 * MOST_PEOPLE)
        self._people = self.create_publisher(PersonArray, self._unless_input("people"), LATCHED)
        self._poses = self.create_publisher(PoseArray, self._unless_input("poses"), 1)
        self._targets = self.create_publisher(PointStamped, "pointing_target", 10)
        self._markers = self.create_publisher(MarkerArray, "markers", 1)
        self._action_services = ActionServices(self, self._anticipator, settings.actions)
        self._has_services = True
        self._health = Health(self, self._figures)

    def begin(self, work: ExitStack) -> None:
        settings = self._settings
        self._health.clear_all()
        self._receiver = Receiver(self, settings.queue_size, settings.reliable_input)
        work.enter_context(closing(self._receiver))
        work.callback(self._sign_off)
        self._watchdog = Watchdog(self.get_clock(), settings.stale_timeout)
        self._excused_until = time.monotonic() + _STARTING_SECONDS
        self._cause = f"no skeletons yet on {self._receiver.topic}"
        self._publish_people({})
        work.enter_context(Worker(self._answer_frames, patience=None))
        self.get_logger().info(
            f"{len(self._anticipator.actions)} actions, on {self._anticipator.device}; "
            f"listening on {self._receiver.topic}"
        )

    def rest(self) -> None:
        self._publish_people({})
        self._health.clear_all()
        self._health.report("input", WARN, _INACTIVE, is_expected=True)

    def destroy_node(self) -> None:
        if self._has_services:
            self._action_services.close()
        super().destroy_node()

    def _unless_input(self, topic: str) -> str:
        """A source may well call its skeletons `people` or `poses`, and a topic has one type."""
        if self.resolve_topic_name(topic) != self.resolve_topic_name("skeletons"):
            return topic
        private = self.resolve_topic_name(f"~/{topic}")
        self.get_logger().warning(f"`{topic}` is the input, so that output is on {private}")
        return private

    def _sign_off(self) -> None:
        self._go_stale(_INACTIVE)
        for publisher in (self._events, self._predictions, self._people):
            publisher.wait_for_all_acked(Duration(seconds=1))
        if self._transforms:
            self._transforms.close()
            self._transforms = None

    def _load(self, settings: AnticipationParameters) -> Anticipator:
        anticipator = Anticipator.load(
            settings.model or None, settings.device, settings.sampling or None
        )
        if settings.threshold:
            anticipator.threshold = settings.threshold
        for warning in load_actions(anticipator, settings.actions) if settings.actions else ():
            self.get_logger().warning(warning)
        return anticipator

    def _on_settings(self, settings: AnticipationParameters) -> None:
        self._action_services.set_threshold(settings.threshold or None)

    def _answer_frames(self, closing: threading.Event) -> None:
        try:
            for taken in self._receiver.arrivals(closing):
                if taken:
                    self._try_to_answer(taken)
                if self._watchdog.barks():
                    self._on_silence()
        finally:
            if not closing.is_set():
                self.finish(1)  # without this thread, the node would look alive and say nothing

    def _try_to_answer(self, taken: Taken) -> None:
        try:
            self._answer(taken)
        except InputError as error:
            self._miss("frames refused", ERROR, f"refused a frame: {error}")
        except Exception as error:  # Staying up lets the watchdog tell the controllers.
            self._miss("frames refused", ERROR, f"failed on a frame: {error!r}")

    def _answer(self, taken: Taken) -> None:
        if lost := self._receiver.lost_before(taken):
            self._miss("frames lost", WARN, "frames were lost on the way, or from the queue", lost)
        header, frame = self._receiver.read(taken)
        scene = self._with_robot(frame) if self._settings.robot_frame else frame.scene
        result = self._anticipator.step(frame.stamp, frame.people, scene)
        if not result.dropped:
            return self._publish_step(header, frame, result)
        if result.faults:
            return self._miss("frames dropped", ERROR, "; ".join(result.faults))
        self._miss("frames dropped", WARN, "dropped a frame whose stamp is late or repeated")

    def _with_robot(self, frame: Frame) -> Scene:
        robot_frame, position = self._settings.robot_frame, [0.0, 0.0, 0.0]
        try:
            if robot_frame != frame.frame_id:
                self._transforms = self._transforms or LiveTransforms(self)
                pose = self._transforms.newest(frame.frame_id, robot_frame, frame.stamp)
                position = pose[:3, 3].tolist()
        except InputError as error:
            # Not the camera's instead: a signal meant for another would then move this robot.
            position = [math.nan] * 3
            self._health.report("robot", ERROR, f"robot_frame: {error}", PROBLEM_SECONDS)
        return replace(frame.scene, robot=(position[0], position[1], position[2]))

    def _publish_step(self, header: Any, frame: Frame, result: StepResult) -> None:
        previous, self._header = self._header, header
        self._cause = "; ".join(result.faults)
        if result.events:
            # When a recording starts again, what was open is closed at the old stamp.
            self._publish_events(previous, (e for e in result.events if e.stamp != result.stamp))
            self._publish_events(header, (e for e in result.events if e.stamp == result.stamp))
        self._publish_state(result.actions_version, frame.people, result.predictions)
        self._action_services.remember(result.events)
        self._counts["frames used"] += 1
        self._watchdog.feed()
        self._excused_until = -math.inf
        if self._cause:
            self._health.report("input", ERROR, f"stale: {self._cause}")
        else:
            self._health.clear("input")
        if result.warnings:
            self._health.report("doubts", WARN, result.warnings[0], PROBLEM_SECONDS)

    def _miss(self, count: str, level: bytes, text: str, frames: int = 1) -> None:
        self._counts[count] += frames
        self._health.report(count, level, text, PROBLEM_SECONDS)

    def _on_silence(self) -> None:
        excuse = self._receiver.sources_excuse()
        if excuse == SceneMessage.SILENCE_ENDED:
            self._go_stale(excuse)
            return self._health.report("input", WARN, f"stale: {excuse}", is_expected=True)
        missed = self._health.text_of("frames refused") or self._health.text_of("frames dropped")
        why = excuse or missed or self._receiver.look_for_source()
        self._go_stale(f"no usable skeletons on {self._receiver.topic}{why and ': '}{why}")
        is_starting = time.monotonic() < self._excused_until
        self._health.report("input", ERROR, f"stale: {self._cause}", is_expected=is_starting)

    def _go_stale(self, cause: str) -> None:
        self._cause = cause
        self._publish_events(self._header, self._anticipator.reset("stale", keep_fallen=True))
        self._publish_state(self._anticipator.actions_version, {}, {})

    def _publish_events(self, header: Any, events: Iterable[Event]) -> None:
        for event in events:
            self._events.publish(encode(results.event_message(header, event)))

    def _publish_state(
        self, version: int, people: Mapping[str, np.ndarray], predictions: Mapping[str, Prediction]
    ) -> None:
        """The most urgent first. What is not latched is built only for a subscriber."""
        header = self._header
        if self._predictions.get_subscription_count():
            message = results.predictions_message(header, self._cause, version, predictions)
            self._predictions.publish(encode(message))
        self._publish_people(predictions)
        if self._targets.get_subscription_count():
            for prediction in predictions.values():
                if prediction.pointing and (target := prediction.pointing.target):
                    self._targets.publish(encode(results.point_message(header, target)))
        # An empty array would say that nobody is there.
        if not self._cause and self._poses.get_subscription_count():
            self._poses.publish(encode(results.poses_message(header, predictions.values())))
        if self._markers.get_subscription_count():
            self._markers.publish(markers.draw(header, people, predictions))

    def _publish_people(self, predictions: Mapping[str, Prediction]) -> None:
        self._people.publish(encode(results.people_message(self._header, self._cause, predictions)))
        self._counts["people"] = len(predictions)

    def _figures(self) -> dict[str, object]:
        return {
            "input": results.STALE if self._cause else results.LIVE,
            **self._counts,
            "actions version": self._anticipator.actions_version,
            "model": self._anticipator.model_hash,
            "device": self._anticipator.device,
        }
