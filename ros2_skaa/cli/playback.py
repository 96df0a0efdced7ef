"""What the commands that step through a recording share."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ros2_skaa.cli.faults import with_remedy
from ros2_skaa.errors import InputError
from ros2_skaa.formats.transcript import Transcript
from ros2_skaa.model.backends import Device
from ros2_skaa.skeleton.recording import Frame
from ros2_skaa.stream.actions_file import load_actions
from ros2_skaa.stream.anticipator import Anticipator
from ros2_skaa.stream.batches import in_batches
from ros2_skaa.stream.doubts import Fault
from ros2_skaa.stream.results import Prediction, StepResult

_STEP_KEYS = [field.name for field in fields(StepResult)]
_PREDICTION_KEYS = [
    *("label", "confidence", "origin", "scores", "idle", "unknown", "position", "progress"),
    *("seconds_remaining", "hand", "posture", "locomotion", "open_actions", "seen", "speed"),
    *("height", "heading", "facing_robot", "pointing", "forecast"),
]


def load_anticipator(
    model: Path | None, actions: Path | None, device: Device, threshold: float | None = None
) -> Anticipator:
    anticipator = Anticipator.load(model, device)
    if threshold is not None:
        anticipator.threshold = threshold
    for warning in load_actions(anticipator, actions) if actions else ():
        _warn(warning)
    return anticipator


def step_through(
    anticipator: Anticipator, frames: Iterable[Frame], name: str
) -> Iterator[StepResult]:
    """Yield each frame's result. The last one also closes the events that are still open."""
    warn_once = lru_cache(maxsize=1000)(_warn)
    held, has_predicted, dropped, refused = None, False, 0, 0
    outages: dict[str, _Outage] = {}
    for frame, result in _outcomes(anticipator, frames):
        if isinstance(result, InputError):
            fault = f"{name}: at {frame.stamp:.3f} s: {result}"
            # A tracker's glitch is skipped, as the node skips it; wrong units show from the start.
            if not has_predicted:
                raise InputError(fault) from result
            if not refused:
                _warn(fault)
            refused += 1
            continue
        has_predicted |= bool(result.predictions)
        dropped += result.dropped
        for warning in result.warnings:
            warn_once(f"{name}: {warning}" + " (see --up)" * warning.endswith("z up"))
        for cause in result.faults:
            # A camera may see again, and frames may come quickly again; wrong axes stay wrong.
            if isinstance(cause, Fault) and cause.kind != "time":
                raise InputError(f"{name}: at {frame.stamp:.3f} s: {with_remedy(cause)}")
            outages.setdefault(cause, _Outage(frame.stamp)).add(frame.stamp)
        if held is not None:
            yield held
        held = result
    if held is not None:
        held.events += anticipator.reset("stale")
        yield held
    if refused:
        _warn(f"{name}: frames refused: {refused}")
    if dropped:
        _warn(f"{name}: frames dropped for a late or repeated stamp: {dropped}")
    spans = [f"{name}: {outage}: {cause}" for cause, outage in outages.items()]
    if spans and not has_predicted:
        raise InputError(spans[0])
    for span in spans:
        _warn(span)
    if not has_predicted:
        _warn(f"{name}: no body could be made out in any frame")


@dataclass
class _Outage:
    """The frames that gave no answer for one cause."""

    first: float
    last: float = 0.0
    frames: int = 0

    def add(self, stamp: float) -> None:
        self.last, self.frames = stamp, self.frames + 1

    def __str__(self) -> str:
        return f"in {self.frames} frames from {self.first:.2f} to {self.last:.2f} s"


def _outcomes(
    anticipator: Anticipator, frames: Iterable[Frame]
) -> Iterator[tuple[Frame, StepResult | InputError]]:
    for batch in in_batches(frames):
        try:
            yield from zip(
                batch, anticipator.steps((f.stamp, f.people, f.scene) for f in batch), strict=True
            )
        except InputError:
            for frame in batch:
                try:
                    yield frame, anticipator.step(frame.stamp, frame.people, frame.scene)
                except InputError as error:
                    yield frame, error


def show(results: Iterable[StepResult], as_json: bool) -> None:
    if as_json:
        to_json = TypeAdapter(dict[str, Any]).dump_json
        sys.stdout.buffer.writelines(to_json(_as_dict(result)) + b"\n" for result in results)
        sys.stdout.buffer.flush()
        return
    transcript = Transcript()
    for result in results:
        if not result.dropped:
            transcript.show_predictions(result.stamp, result.predictions)
        for event in result.events:
            transcript.show_event(event.stamp, event)
        if not result.dropped:
            transcript.show_people(result.stamp, result.predictions)


def _as_dict(result: StepResult) -> dict[str, Any]:
    def described(prediction: Prediction) -> dict[str, Any]:
        return {key: getattr(prediction, key) for key in _PREDICTION_KEYS}

    people = {person: described(prediction) for person, prediction in result.predictions.items()}
    texts = list(map(str, result.faults))
    return {key: getattr(result, key) for key in _STEP_KEYS} | {
        "predictions": people,
        "faults": texts,
    }


def _warn(text: str) -> None:
    print(f"skaa: warning: {text}", file=sys.stderr)
