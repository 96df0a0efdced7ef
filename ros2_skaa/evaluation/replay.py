"""Plays labelled tracks through an `Anticipator`, and keeps what it said."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ros2_skaa.skeleton.recording import Label, Scene, Track
from ros2_skaa.stream.action_list import Listed
from ros2_skaa.stream.anticipator import Anticipator, in_batches
from ros2_skaa.stream.decisions import Decider, Rules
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
    listed: Sequence[Listed] = ()  # `actions` with the conditions on their events

    def prediction_at(self, time: float) -> Prediction | None:
        """That of the last frame up to `time`."""
        index = int(self.stamps.searchsorted(time + 1e-6)) - 1
        return self.predictions[index] if index >= 0 else None

    def best_action_at(self, time: float) -> str | None:
        """The best-scoring listed action, even if idle or unknown is likelier."""
        scores = said.scores if (said := self.prediction_at(time)) else {}
        return max(scores, key=scores.__getitem__, default=None)

    def at_threshold(self, threshold: float) -> "Trace":
        """The same trace with the events of another threshold, which changes no prediction.

        Events that come from the person's state have no threshold, and stay as they are.
        """
        listed = self.listed or [Listed(action, np.ones((1, 1))) for action in self.actions]
        rules = Rules(replace(e, action=replace(e.action, threshold=threshold)) for e in listed)
        events = [event for event in self.events if event.action in rules.states]
        ids = itertools.count(max((event.id for event in events), default=0) + 1)
        decider, previous = Decider(_PERSON, ids), -np.inf
        for index, stamp in enumerate(self.stamps.tolist()):
            if index and stamp - previous > LONGEST_GAP:
                events += decider.close(stamp, self.predictions[index - 1], "stale")
                decider = Decider(_PERSON, ids)
            events += decider.update(stamp, self.predictions[index], rules)
            previous = stamp
        if self.predictions:
            events += decider.close(previous, self.predictions[-1], "lost")
        return replace(self, events=sorted(events, key=lambda event: event.stamp))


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
    listed = list(anticipator.catalogue.current.listed.values())
    return Trace(
        anticipator.actions, np.array(stamps), predictions, events, labels, seconds, listed
    )


def replay_trimmed(anticipator: Anticipator, track: Track, label: Label) -> Trace:
    """As the papers do: the stream starts with the action."""
    return replay(anticipator, track.between(label.start, label.end), [label])
