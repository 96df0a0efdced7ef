"""The node that prints predictions and events as they come."""

from ros2_skaa.formats.messages import stamp_of
from ros2_skaa.formats.transcript import Transcript
from ros2_skaa.msg import ActionEvent, PredictionArray
from ros2_skaa.ros.node import SkaaNode

_QUEUE_SIZE = 100


class MonitorNode(SkaaNode):
    def __init__(self) -> None:
        super().__init__("monitor")
        self._transcript = Transcript()
        self.create_subscription(PredictionArray, "predictions", self._on_predictions, _QUEUE_SIZE)
        self.create_subscription(ActionEvent, "events", self._on_event, _QUEUE_SIZE)

    def _on_predictions(self, message: PredictionArray) -> None:
        predictions = {prediction.id: prediction for prediction in message.people}
        self._transcript.show_predictions(stamp_of(message.header), predictions)

    def _on_event(self, event: ActionEvent) -> None:
        self._transcript.show_event(stamp_of(event.header), event)
