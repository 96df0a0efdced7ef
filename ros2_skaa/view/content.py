"""What the page shows of a recording, packed so that an hour of one person takes 16 MB."""

import base64
import hashlib
import heapq
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Frame
from ros2_skaa.stream.results import Event, Prediction, StepResult

_BEST_ACTIONS = 3  # whose scores are kept for each frame
_MISSING = -32768  # the one int16 that is no offset in millimetres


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
        self.first_stamp, self.last_stamp = np.inf, -np.inf
        self._people: dict[str, _Person] = defaultdict(_Person)

    def watch(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        for frame in frames:
            self.first_stamp, self.last_stamp = min(self.first_stamp, frame.stamp), frame.stamp
            for name, joints in frame.people.items():
                self._people[name].add_pose(frame.stamp, joints)
            yield frame

    def add(self, result: StepResult) -> None:
        self.events += result.events
        for name, prediction in result.predictions.items():
            self._people[name].add_prediction(result.stamp, prediction)

    def fingerprint(self) -> str:
        """The same for a recording under any name and model, so that unsaved labels find it."""
        digest = hashlib.sha256()
        for name, person in self._people.items():
            for part in (name.encode(), person.pose_stamps, person.poses):
                digest.update(part)
        return digest.hexdigest()

    def packed_people(self) -> list[dict[str, Any]]:
        return [{"id": name, **person.packed()} for name, person in self._people.items()]


class _Person:
    def __init__(self) -> None:
        self.pose_stamps, self.poses = array("d"), bytearray()
        self._score_stamps, self._best, self._scores = array("d"), array("H"), array("f")

    def add_pose(self, stamp: float, joints: np.ndarray) -> None:
        self.pose_stamps.append(stamp)
        self.poses += np.asarray(joints, np.float32).tobytes()

    def add_prediction(self, stamp: float, prediction: Prediction) -> None:
        scores = list(prediction.scores.values())
        best = heapq.nlargest(_BEST_ACTIONS, range(len(scores)), scores.__getitem__)
        self._score_stamps.append(stamp)
        self._best.extend(best)
        self._scores.extend([prediction.idle, prediction.unknown, *(scores[i] for i in best)])

    def packed(self) -> dict[str, str]:
        joints = np.frombuffer(self.poses, np.float32).reshape(-1, len(BODY15.joints), 3)
        seen = (np.abs(joints) < 1e8).all(axis=2, keepdims=True)
        joints = np.where(seen, joints, 0)
        centres = joints.sum(axis=1) / np.maximum(seen.sum(axis=1, dtype=np.float32), 1)
        offsets = np.clip(np.round(1000 * (joints - centres[:, None])), _MISSING + 1, -_MISSING - 1)
        return {
            "poseStamps": _encoded(self.pose_stamps, "<f8"),
            "centres": _encoded(centres, "<f4"),
            "offsets": _encoded(np.where(seen, offsets, _MISSING), "<i2"),
            "scoreStamps": _encoded(self._score_stamps, "<f8"),
            "best": _encoded(self._best, "<u2"),
            "scores": _encoded(np.round(255 * np.array(self._scores)), "u1"),
        }


def _encoded(values: Any, dtype: str) -> str:
    return base64.b64encode(np.asarray(values, dtype).tobytes()).decode()
