"""What the page shows of a recording, packed so that an hour of one body takes 17 MB."""

import base64
import hashlib
import heapq
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ros2_skaa.skeleton.layouts import BODY, LEFT_HAND, RIGHT_HAND
from ros2_skaa.skeleton.recording import Frame
from ros2_skaa.stream.results import Event, Prediction, StepResult

_BEST_ACTIONS = 3  # whose scores are kept for each frame
_MISSING = -32768  # the one int16 that is no coordinate
_PICTURE = 10_000  # units across a picture, and down it


@dataclass
class Span:
    """A `started` event and the one that closes it."""

    start: float
    end: float
    person: str
    action: str
    outcome: str


def spans_of(events: Iterable[Event], last_stamp: float) -> list[Span]:
    """A bag may begin or end in the middle of an action, and so hold half of a pair."""
    spans, unclosed = [], {}
    for event in events:
        key = (event.id, event.person, event.action)
        if event.kind == "started":
            unclosed[key] = Span(event.stamp, last_stamp, event.person, event.action, "open")
            spans.append(unclosed[key])
        elif span := unclosed.pop(key, None):
            span.end, span.outcome = event.stamp, f"{event.kind} ({event.reason})"
    return spans


class Content:
    """Pass the frames through `watch` on their way to the anticipator, and its results to `add`."""

    def __init__(self, actions: Sequence[str]) -> None:
        self.actions = list(actions)
        self.events: list[Event] = []
        self.stamps = array("d")
        self._people: dict[str, _Figure] = defaultdict(_Figure)

    def watch(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        for frame in frames:
            self.stamps.append(frame.stamp)
            for name, joints in frame.people.items():
                self._people[name].add_pose(frame.stamp, joints, frame.pixels.get(name))
            yield frame

    def add(self, result: StepResult) -> None:
        self.events += result.events
        for name, prediction in result.predictions.items():
            self._people[name].add_prediction(result.stamp, prediction)

    @property
    def span(self) -> tuple[float, float]:
        return self.stamps[0], self.stamps[-1]

    def fingerprint(self) -> str:
        """The same for a recording under any name and model, so that unsaved labels find it."""
        digest = hashlib.sha256()
        for name, person in self._people.items():
            for part in (name.encode(), person.body.stamps, person.body.joints):
                digest.update(part)
        return digest.hexdigest()

    def packed(self) -> dict[str, Any]:
        people = [{"id": name, **person.packed()} for name, person in self._people.items()]
        return {"stamps": _encoded(self.stamps, "<f8"), "people": people}


class _Figure:
    def __init__(self) -> None:
        self.body, self._hands = _Part(BODY), [_Part(LEFT_HAND), _Part(RIGHT_HAND)]
        self._score_stamps, self._best, self._scores = array("d"), array("H"), array("f")

    def add_pose(self, stamp: float, joints: np.ndarray, pixels: np.ndarray | None) -> None:
        self.body.add(stamp, joints, pixels)
        for hand in self._hands:
            if np.isfinite(joints[hand.rows]).any():
                hand.add(stamp, joints, pixels)

    def add_prediction(self, stamp: float, prediction: Prediction) -> None:
        scores = list(prediction.scores.values())
        best = heapq.nlargest(_BEST_ACTIONS, range(len(scores)), scores.__getitem__)
        self._score_stamps.append(stamp)
        self._best.extend(best)
        self._scores.extend([prediction.idle, prediction.unknown, *(scores[i] for i in best)])

    def packed(self) -> dict[str, Any]:
        return {
            "parts": [part.packed() for part in (self.body, *self._hands)],
            "scoreStamps": _encoded(self._score_stamps, "<f8"),
            "best": _encoded(self._best, "<u2"),
            "scores": _encoded(np.round(255 * np.array(self._scores)), "u1"),
        }


class _Part:
    """A body or a hand, in the frames that have it."""

    def __init__(self, rows: slice) -> None:
        self.rows = rows
        self.stamps, self.joints, self._pixels = array("d"), bytearray(), bytearray()

    def add(self, stamp: float, joints: np.ndarray, pixels: np.ndarray | None) -> None:
        self.stamps.append(stamp)
        self.joints += np.asarray(joints[self.rows], np.float32).tobytes()
        if pixels is not None:
            self._pixels += np.asarray(pixels[self.rows], np.float32).tobytes()

    def packed(self) -> dict[str, Any]:
        count = self.rows.stop - self.rows.start
        joints = np.frombuffer(self.joints, np.float32).reshape(-1, count, 3)
        seen = np.abs(joints).max(axis=2, keepdims=True) < 1e8
        centres = np.where(seen, joints, 0).sum(axis=1)
        centres /= np.maximum(seen.sum(axis=1, dtype=np.float32), 1)
        pixels = np.frombuffer(self._pixels, np.float32).reshape(-1, count, 2)
        return {
            "count": count,
            "stamps": _encoded(self.stamps, "<f8"),
            "centres": _encoded(centres, "<f4"),
            "millimetres": _shorts(np.where(seen, 1000 * (joints - centres[:, None]), np.nan)),
            "pixels": _shorts(np.where(seen[: len(pixels)], _PICTURE * pixels, np.nan)),
        }


def _shorts(values: np.ndarray) -> str:
    rounded = values.round().clip(_MISSING + 1, -_MISSING - 1)
    return _encoded(np.nan_to_num(rounded, nan=_MISSING), "<i2")


def _encoded(values: Any, dtype: str) -> str:
    return base64.b64encode(np.asarray(values, dtype).tobytes()).decode()
