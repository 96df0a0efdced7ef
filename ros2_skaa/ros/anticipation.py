"""The anticipation node: skeletons in; predictions, events and markers out."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from pydantic import Field
from rclpy.duration import Duration
from rclpy.qos import QoSProfile, ReliabilityPolicy
from visualization_msgs.msg import MarkerArray

from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.msg import ActionEvent, PredictionArray, SkeletonArray
from ros2_skaa.ros import markers
from ros2_skaa.ros.action_services import ActionServices
from ros2_skaa.ros.health import ERROR, WARN, Health
from ros2_skaa.ros.node import SkaaNode
from ros2_skaa.ros.parameters import CHANGEABLE, Parameters, declare
from ros2_skaa.ros.results import LIVE, STALE, event_message, predictions_message
from ros2_skaa.ros.watchdog import Watchdog
from ros2_skaa.skeleton.recording import MOST_PEOPLE
from ros2_skaa.stream.actions_file import load_actions
from ros2_skaa.stream.anticipator import Anticipator
from ros2_skaa.stream.results import Event, Prediction, StepResult

_PROBLEM_SECONDS = 3.0  # how long a fault of one frame stays on /diagnostics


class AnticipationParameters(Parameters):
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
        description="The probability that starts an event: lower is earlier, higher is surer. "
        "0: the model's own.",
        json_schema_extra=CHANGEABLE,
    )
    stale_timeout: float = Field(
        0.5, ge=0.05, le=60.0, description="Seconds without a usable frame until input is stale."
    )
    reliable_input: bool = Field(
        False, description="Have lost frames sent again. A best-effort source cannot connect then."
    )
    queue_size: int = Field(
        30, ge=1, le=10_000, description="How many frames may wait. Beyond it, the oldest is lost."
    )


class AnticipationNode(SkaaNode):
    def __init__(self) -> None:
        super().__init__("anticipation")
        settings = declare(self, AnticipationParameters, self._on_settings)
        self._anticipator = self._load(settings)
        self._header = messages.header_at(0.0, "")  # of the last frame used
        self._input_state = STALE
        self._counts = {"frames used": 0, "frames dropped": 0, "frames refused": 0, "people": 0}

        self._predictions = self.create_publisher(
            PredictionArray, "predictions", settings.queue_size
        )
        # Deep enough for everyone's action to be closed and another started, in one frame.
        self._events = self.create_publisher(ActionEvent, "events", 2 * MOST_PEOPLE)
        self._markers = self.create_publisher(MarkerArray, "markers", 1)
        self._action_services = ActionServices(self, self._anticipator, settings.actions)
        self._health = Health(self, self._figures)
        self._watchdog = Watchdog(self, settings.stale_timeout, self._on_silence)
        qos = QoSProfile(depth=settings.queue_size)
        if not settings.reliable_input:
            qos.reliability = ReliabilityPolicy.BEST_EFFORT  # connects to either kind of source
        self._skeletons = self.create_subscription(
            SkeletonArray, "skeletons", self._on_skeletons, qos, raw=True
        )
        self.get_logger().info(
            f"{len(self._anticipator.actions)} actions, on {self._anticipator.device}; "
            f"listening on {self._skeletons.topic_name}"
        )

    def close(self) -> None:
        self._go_stale()
        self._events.wait_for_all_acked(Duration(seconds=1))
        self._predictions.wait_for_all_acked(Duration(seconds=1))

    def _load(self, settings: AnticipationParameters) -> Anticipator:
        anticipator = Anticipator.load(
            settings.model or None, settings.device, settings.sampling or None
        )
        self._model_threshold = anticipator.threshold
        if settings.threshold:
            anticipator.threshold = settings.threshold
        for warning in load_actions(anticipator, settings.actions) if settings.actions else ():
            self.get_logger().warning(warning)
        return anticipator

    def _on_settings(self, settings: AnticipationParameters) -> None:
        self._action_services.set_threshold(settings.threshold or self._model_threshold)

    def _on_skeletons(self, data: bytes) -> None:
        try:
            message = messages.decode(data, messages.SKELETON_ARRAY)
            frame = messages.message_to_frame(message)
            # The anticipator forgets its last stamp once stale, but a frozen source stays frozen.
            is_frozen = self._counts["frames used"] and message.header.stamp == self._header.stamp
            result = None if is_frozen else self._anticipator.step(frame.stamp, frame.people)
            if result is None or result.dropped:
                text = "dropped a frame whose stamp is late or repeated"
                self._lose_frame("frames dropped", WARN, text)
            else:
                self._publish_step(message.header, frame.people, result)
        except InputError as error:
            self._lose_frame("frames refused", ERROR, f"refused a frame: {error}")
        except Exception as error:  # Staying up lets the watchdog tell the controllers.
            self._lose_frame("frames refused", ERROR, f"failed on a frame: {error!r}")

    def _publish_step(
        self, header: Any, people: Mapping[str, np.ndarray], result: StepResult
    ) -> None:
        previous, self._header, self._input_state = self._header, header, LIVE
        # When a recording starts again, what was open is closed at the old stamp.
        self._publish_events(previous, (e for e in result.events if e.stamp != result.stamp))
        self._publish_events(header, (e for e in result.events if e.stamp == result.stamp))
        self._publish_people(result.actions_version, people, result.predictions)
        self._counts["frames used"] += 1
        self._watchdog.feed()
        self._health.clear("input")
        if result.warnings:
            self._health.report("doubts", WARN, result.warnings[0], _PROBLEM_SECONDS)

    def _lose_frame(self, count: str, level: bytes, text: str) -> None:
        self._counts[count] += 1
        self._health.report(count, level, text, _PROBLEM_SECONDS)

    def _on_silence(self) -> None:
        self._go_stale()
        topic = self._skeletons.topic_name
        cause = "" if self.count_publishers(topic) else ": nothing publishes on it"
        self._health.report("input", ERROR, f"stale: no usable skeletons on {topic}{cause}")

    def _go_stale(self) -> None:
        self._input_state = STALE
        self._publish_events(self._header, self._anticipator.reset("stale"))
        self._publish_people(self._anticipator.actions_version, {}, {})

    def _publish_events(self, header: Any, events: Iterable[Event]) -> None:
        for event in events:
            self._events.publish(messages.encode(event_message(header, event)))

    def _publish_people(
        self, version: int, people: Mapping[str, np.ndarray], predictions: Mapping[str, Prediction]
    ) -> None:
        message = predictions_message(self._header, self._input_state, version, predictions)
        self._predictions.publish(messages.encode(message))
        self._counts["people"] = len(predictions)
        if self._markers.get_subscription_count():
            self._markers.publish(markers.draw(self._header, people, predictions))

    def _figures(self) -> dict[str, object]:
        return {
            "input": self._input_state,
            **self._counts,
            "actions version": self._anticipator.actions_version,
            "model": self._anticipator.model_hash,
            "device": self._anticipator.device,
        }
