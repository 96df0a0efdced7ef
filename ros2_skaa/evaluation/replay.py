"""Plays labelled tracks through an `Anticipator`, and keeps what it said."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ros2_skaa.model.manifest import Calibration
from ros2_skaa.skeleton.recording import Label, Scene, Track
from ros2_skaa.stream.action_list import ActionList, Listed
from ros2_skaa.stream.anticipator import Anticipator
from ros2_skaa.stream.batches import in_batches
from ros2_skaa.stream.decisions import Decider
from ros2_skaa.stream.results import Action, Event, Prediction
from ros2_skaa.stream.sampling import LONGEST_GAP

_PERSON = "1"


@dataclass(frozen=True)
class Trace:
    """One person's predictions, at the stamps that had one, beside the truth."""

    actions: tuple[Action, ...]
    stamps: np.ndarray
    predictions: list[Prediction]
    events: list[Event]
    labels: Sequence[Label]
    seconds: float  # the track's length

    def prediction_at(self, time: float) -> Prediction | None:
        """That of the last frame up to `time`."""
        index = int(self.stamps.searchsorted(time + 1e-6)) - 1
        return self.predictions[index] if index >= 0 else None

    def best_action_at(self, time: float) -> str | None:
        """The best-scoring listed action, even if idle or unknown is likelier."""
        scores = said.scores if (said := self.prediction_at(time)) else {}
        return max(scores, key=scores.__getitem__, default=None)

    def at_threshold(self, threshold: float) -> "Trace":
        """The same trace with the events of another threshold, which changes no prediction."""
        nothing = np.zeros((1, 1), np.float32)
        listed = [Listed(replace(action, threshold=threshold), nothing) for action in self.actions]
        actions = ActionList(listed, 0, Calibration(), nothing[0])
        ids = itertools.count(1)
        decider, events = Decider(_PERSON, ids), []
        previous, latest = -np.inf, None
        for stamp, prediction in zip(self.stamps.tolist(), self.predictions, strict=True):
            if stamp - previous > LONGEST_GAP:
                events += decider.close(stamp, latest, "stale")
                decider = Decider(_PERSON, ids)
            events += decider.update(stamp, prediction, actions)
            previous, latest = stamp, prediction
        return replace(self, events=events + decider.close(previous, latest, "lost"))


def replay(
    anticipator: Anticipator, track: Track, labels: Sequence[Label], scene: Scene | None = None
) -> Trace:
    anticipator.reset()
    stamps, predictions, events = [], [], []
    for batch in in_batches(track.frames(_PERSON)):
        for result in anticipator.steps((frame.stamp, frame.people, scene) for frame in batch):
            events += result.events
            if _PERSON in result.predictions:
                stamps.append(result.stamp)
                predictions.append(result.predictions[_PERSON])
    events += anticipator.reset()
    seconds = float(np.ptp(track.stamps)) if len(track.stamps) else 0.0
    return Trace(anticipator.actions, np.array(stamps), predictions, events, labels, seconds)


def replay_trimmed(anticipator: Anticipator, track: Track, label: Label) -> Trace:
    """As the papers do: the stream starts with the action."""
    return replay(anticipator, track.between(label.start, label.end), [label])
