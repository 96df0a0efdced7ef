"""What the commands that step through a recording share."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ros2_skaa.cli.faults import with_remedy
from ros2_skaa.errors import InputError
from ros2_skaa.formats.transcript import Transcript
from ros2_skaa.model.devices import Device
from ros2_skaa.skeleton.recording import Frame
from ros2_skaa.stream.actions_file import load_actions
from ros2_skaa.stream.anticipator import Anticipator, in_batches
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
    account, held, failure = _Account(name), None, None
    try:
        for frame, result in _outcomes(anticipator, frames):
            if isinstance(result, InputError):
                account.refuse(frame.stamp, result)
                continue
            account.add(result)
            if held is not None:
                yield held
            held = result
    except InputError as error:
        failure = error
    if held is not None:
        held.events += anticipator.reset("stale")
        yield held
    if failure:
        raise failure
    account.close()


class _Account:
    """What went wrong in a recording: told once each, or raised if no answer can be right."""

    def __init__(self, name: str) -> None:
        self._name, self._warn = name, lru_cache(maxsize=1000)(_warn)
        self._has_predicted, self._dropped, self._refused = False, 0, 0
        self._outages: dict[str, tuple[float, float, int]] = {}  # cause -> first, last, frames

    def refuse(self, stamp: float, error: InputError) -> None:
        fault = f"{self._name}: at {stamp:.3f} s: {error}"
        # A tracker's glitch is skipped, as the node skips it; wrong units show from the start.
        if not self._has_predicted:
            raise InputError(fault) from error
        if not self._refused:
            _warn(fault)
        self._refused += 1

    def add(self, result: StepResult) -> None:
        self._has_predicted |= bool(result.predictions)
        self._dropped += result.dropped
        for warning in result.warnings:
            self._warn(f"{self._name}: {warning}" + " (see --up)" * warning.endswith("z up"))
        for cause in result.faults:
            # A camera may see again, and frames may come quickly again; wrong axes stay wrong.
            if isinstance(cause, Fault) and cause.kind != "time":
                raise InputError(f"{self._name}: at {result.stamp:.3f} s: {with_remedy(cause)}")
            first, _, count = self._outages.get(cause, (result.stamp, 0.0, 0))
            self._outages[cause] = first, result.stamp, count + 1

    def close(self) -> None:
        if self._refused:
            _warn(f"{self._name}: frames refused: {self._refused}")
        if self._dropped:
            _warn(f"{self._name}: frames dropped for a late or repeated stamp: {self._dropped}")
        for cause, (first, last, count) in self._outages.items():
            outage = f"{self._name}: in {count} frames from {first:.2f} to {last:.2f} s: {cause}"
            if not self._has_predicted:
                raise InputError(outage)
            _warn(outage)
        if not self._has_predicted:
            _warn(f"{self._name}: no body could be made out in any frame")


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
