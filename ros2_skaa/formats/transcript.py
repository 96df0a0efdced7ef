"""Predictions and events as lines for a person to read, in a terminal."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol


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
    """Prints each change of a person's label or state, and each event."""

    def __init__(self) -> None:
        self._labels: dict[str, str] = {}
        self._states: dict[str, tuple[Any, ...]] = {}

    def show_predictions(self, stamp: float, predictions: Mapping[str, PredictionLike]) -> None:
        for person, prediction in predictions.items():
            if prediction.label != self._labels.get(person):
                origin = f", {prediction.origin}" if prediction.origin else ""
                _show(stamp, person, f"{prediction.label} ({prediction.confidence:.0%}{origin})")
        self._labels = {person: prediction.label for person, prediction in predictions.items()}

    def show_event(self, stamp: float, event: EventLike) -> None:
        detail = event.reason or f"{event.confidence:.0%}"
        _show(stamp, event.person, f"{event.kind.upper()} {event.action} ({detail})")

    def show_people(self, stamp: float, predictions: Mapping[str, Any]) -> None:
        """All that is known of each `stream.results.Prediction` whose state has changed."""
        states: dict[str, tuple[Any, ...]] = {
            person: (now.posture, now.locomotion, now.seen, now.open_actions)
            for person, now in predictions.items()
        }
        for person, state in states.items():
            if state != self._states.get(person, ("unknown", "unknown", True, [])):
                _show(stamp, person, "  " + ", ".join(_facts(predictions[person])))
        self._states = states


def _facts(now: Any) -> Iterator[str]:
    yield f"posture {now.posture}, locomotion {now.locomotion}"
    if not now.seen:
        yield "not seen"
    if now.open_actions:
        yield f"open_actions {' + '.join(now.open_actions)}"
    if now.speed is not None:
        yield f"speed {now.speed:.1f} m/s"
    if now.height is not None:
        yield f"height {now.height:.1f} m"
    if now.heading is not None:
        yield f"heading {math.degrees(now.heading):.0f} deg"
    if now.facing_robot is not None:
        yield f"facing_robot {now.facing_robot:.0%}"
    if ray := now.pointing:
        aim = f"at {_numbers(ray.target)}" if ray.target else f"along {_numbers(ray.direction)}"
        yield f"pointing {aim} with the {ray.side} arm"
    if reach := now.forecast and now.forecast.reach:
        yield f"{reach.side} reach to {_numbers(reach.end)} in {reach.seconds_left:.1f} s"


def _numbers(vector: Sequence[float]) -> str:
    return f"({', '.join(f'{part:.2f}' for part in vector)})"


def _show(stamp: float, person: str, text: str) -> None:
    # Ids and names come from files and the network: they must not steer the terminal.
    line = f"{stamp:8.2f} s  person {person}  {text}"
    line = "".join(letter if letter.isprintable() else "?" for letter in line)
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "replace").decode(encoding), flush=True)
