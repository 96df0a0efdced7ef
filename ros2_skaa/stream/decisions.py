"""Turns one person's predictions into events."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from ros2_skaa.stream.action_list import Listed
from ros2_skaa.stream.background import logit
from ros2_skaa.stream.geometry import DIRECTED
from ros2_skaa.stream.results import Event, EventKind, Prediction, Reason
from ros2_skaa.stream.state import STATE_ACTIONS

FALL = "fall"

RELEASE = 0.3  # of its threshold: an action goes on while its probability stays above this share
AT_REST = 0.6  # the probability of idle that closes one below its threshold, as between repeats
CLEAR_LEAD = 1.0  # log-odds by which another must be further past its threshold, to replace it
DONE = 0.5  # the progress from which an action that stops has ended, and was not cancelled
HELD = 1.0  # seconds open after which it has ended, whatever its progress
REFRACTORY = 0.5  # seconds after an action closes in which the same one cannot start

Withheld = Literal["nothing", "gestures", "everything"]  # a fall is not a gesture


class Rules:
    """What an action list says about events."""

    def __init__(self, listed: Iterable[Listed]) -> None:
        self.listed = {entry.action.name: entry for entry in listed}
        # The names whose events come from a person's state, each with that state's own name.
        self.states = {
            name: state
            for name, entry in self.listed.items()
            for state in STATE_ACTIONS
            if entry.means(state) and len(entry.vectors)  # not if known by examples alone
        }
        self.thresholds = {
            name: entry.action.threshold
            for name, entry in self.listed.items()
            if name not in self.states
        }
        self.lowest_threshold = min(self.thresholds.values(), default=math.inf)
        self.fall = next((name for name in self.thresholds if self.listed[name].means(FALL)), None)

    def lead(self, name: str, probability: float) -> float:
        """How far an action is past its threshold, in log-odds."""
        return logit(probability) - logit(self.thresholds[name])

    def allow(self, name: str, prediction: Prediction) -> bool:
        entry = self.listed[name]
        if entry.needs_hand and not prediction.hand_seen:
            return False
        return not entry.facing_robot or (prediction.facing_robot or 0.0) >= DIRECTED


@dataclass(slots=True)
class _Open:
    started: Event
    furthest: float = 0.0  # of its progress


class Decider:
    """A person has at most one action open, beside those of their state. Each closes once."""

    def __init__(self, person: str, event_ids: Iterator[int]) -> None:
        self.open: dict[str, Event] = {}  # the `started` event of each
        self._person = person
        self._event_ids = event_ids
        self._action: _Open | None = None
        self._closed_at: dict[str, float] = {}

    def update(
        self, stamp: float, prediction: Prediction, rules: Rules, withheld: Withheld = "nothing"
    ) -> list[Event]:
        """Open and close the action that the network's probabilities decide."""
        leader = self._leader(stamp, prediction, rules, withheld)
        events = []
        if current := self._action:
            name, scores = current.started.action, prediction.scores
            if prediction.label == name:
                current.furthest = max(current.furthest, prediction.progress)
            needed = rules.thresholds[name] * (RELEASE if prediction.idle < AT_REST else 1)
            has_faded = scores[name] < needed
            is_beaten = leader is not None and (
                rules.lead(leader, scores[leader]) > rules.lead(name, scores[name]) + CLEAR_LEAD
            )
            if not (has_faded or is_beaten):
                return []
            is_done = current.furthest >= DONE or stamp - current.started.stamp >= HELD
            events = self.close(
                stamp, prediction, "finished" if is_done else "contradicted", [name]
            )
        if leader is not None:
            events += self.start(stamp, prediction, leader, prediction.scores[leader])
        return events

    def update_states(
        self, stamp: float, prediction: Prediction, rules: Rules, holding: Mapping[str, float]
    ) -> list[Event]:
        """Keep open those of the listed states that are in `holding`, with their confidence."""
        events = []
        for name, state in rules.states.items():
            if name in self.open and state not in holding:
                events += self.close(stamp, prediction, "finished", [name])
            elif name not in self.open and state in holding and rules.allow(name, prediction):
                events.append(self._begin(stamp, prediction, name, holding[state]))
        return events

    def start(
        self, stamp: float, prediction: Prediction, name: str, confidence: float
    ) -> list[Event]:
        """Open an action whatever its probability, in place of any other."""
        replaced = [self._action.started.action] if self._action else []
        events = self.close(stamp, prediction, "contradicted", replaced)
        progress = prediction.progress if prediction.label == name else 0.0
        self._action = _Open(self._begin(stamp, prediction, name, confidence), progress)
        return [*events, self._action.started]

    def close(
        self, stamp: float, latest: Prediction, reason: Reason, names: Iterable[str] | None = None
    ) -> list[Event]:
        """Those of `names` that are open; by default, all."""
        kind: EventKind = "ended" if reason == "finished" else "cancelled"
        events = []
        for name in list(self.open if names is None else names):
            if (started := self.open.pop(name, None)) is None:
                continue
            if self._action and self._action.started is started:
                self._action, self._closed_at[name] = None, stamp
            now = replace(started, confidence=latest.scores.get(name, 0), position=latest.position)
            events.append(replace(now, stamp=stamp, kind=kind, reason=reason))
        return events

    def _leader(
        self, stamp: float, prediction: Prediction, rules: Rules, withheld: Withheld
    ) -> str | None:
        """Of the actions that could start now, the one furthest past its threshold."""
        all_actions = 1 - prediction.idle - prediction.unknown
        if all_actions + 1e-6 < rules.lowest_threshold or withheld == "everything":
            return None
        scores = prediction.scores
        ready = [
            name
            for name, threshold in rules.thresholds.items()
            if scores[name] >= threshold
            and name not in self.open
            and stamp - self._closed_at.get(name, -math.inf) >= REFRACTORY
            and (withheld == "nothing" or name == rules.fall)
            and rules.allow(name, prediction)
        ]
        return max(ready, key=lambda name: rules.lead(name, scores[name])) if ready else None

    def _begin(self, stamp: float, prediction: Prediction, name: str, confidence: float) -> Event:
        identity, place = next(self._event_ids), prediction.position
        started = Event(identity, stamp, self._person, name, "started", "", confidence, place)
        self.open[name] = started
        return started
