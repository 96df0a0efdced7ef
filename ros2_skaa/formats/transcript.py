"""Predictions and events as lines for a person to read, in a terminal."""

from collections.abc import Mapping
from typing import Protocol


class PredictionLike(Protocol):
    """`stream.results.Prediction`, or its message."""

    @property
    def label(self) -> str: ...
    @property
    def confidence(self) -> float: ...
    @property
    def origin(self) -> str | None: ...


class EventLike(Protocol):
    """`stream.results.Event`, or its message."""

    @property
    def person(self) -> str: ...
    @property
    def action(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def reason(self) -> str: ...
    @property
    def confidence(self) -> float: ...


class Transcript:
    """Prints each change of a person's label, and each event."""

    def __init__(self) -> None:
        self._labels: dict[str, str] = {}

    def show_predictions(self, stamp: float, predictions: Mapping[str, PredictionLike]) -> None:
        for person, prediction in predictions.items():
            if prediction.label != self._labels.get(person):
                origin = f", {prediction.origin}" if prediction.origin else ""
                _show(stamp, person, f"{prediction.label} ({prediction.confidence:.0%}{origin})")
        self._labels = {person: prediction.label for person, prediction in predictions.items()}

    def show_event(self, stamp: float, event: EventLike) -> None:
        detail = event.reason or f"{event.confidence:.0%}"
        _show(stamp, event.person, f"{event.kind.upper()} {event.action} ({detail})")


def _show(stamp: float, person: str, text: str) -> None:
    # Ids and names come from files and the network: they must not steer the terminal.
    line = f"{stamp:8.2f} s  person {person}  {text}"
    print("".join(letter if letter.isprintable() else "?" for letter in line), flush=True)
