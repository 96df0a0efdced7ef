"""Turns one person's predictions into events."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ros2_skaa.stream.action_list import ActionList, Listed
from ros2_skaa.stream.results import IDLE, Event, EventKind, Prediction, Reason

_RELEASE = 0.3  # of the threshold: an action goes on while its probability stays above this share
_DONE = 0.5  # the progress from which an action that stops has ended, and was not cancelled
_REFRACTORY = 0.5  # seconds after an action closes in which the same one cannot start


@dataclass
class _Open:
    started: Event
    entry: Listed
    furthest: float = 0.0


class Decider:
    """At most one action is open for a person, and it is closed exactly once."""

    def __init__(self, person: str, event_ids: Iterator[int]) -> None:
        self._person = person
        self._event_ids = event_ids
        self._open: _Open | None = None
        self._last_closed: Event | None = None

    def update(self, stamp: float, prediction: Prediction, actions: ActionList) -> list[Event]:
        leader = actions.listed.get(prediction.label)
        if leader is not None and prediction.confidence < leader.action.threshold:
            leader = None
        events = []
        if self._open is not None:
            action = actions.listed[self._open.started.action].action
            if prediction.label == action.name:
                self._open.furthest = max(self._open.furthest, prediction.progress)
            is_done = self._open.furthest >= _DONE
            is_replaced = leader is not None and prediction.label != action.name
            has_faded = prediction.scores[action.name] < _RELEASE * action.threshold
            # Between quick repeats the probability has no time to fade.
            rests = is_done and prediction.label == IDLE
            if not (is_replaced or has_faded or rests):
                return []
            events = self.close(stamp, prediction, "finished" if is_done else "contradicted")
        if leader is not None and not self._just_closed(prediction.label, stamp):
            started = Event(
                next(self._event_ids),
                stamp,
                self._person,
                prediction.label,
                "started",
                "",
                prediction.confidence,
                prediction.position,
            )
            self._open = _Open(started, leader, prediction.progress)
            events.append(started)
        return events

    @property
    def open_events(self) -> tuple[Event, ...]:
        return () if self._open is None else (self._open.started,)

    def survives(self, actions: ActionList) -> bool:
        """Whether the open action, if any, means the same on a new list."""
        return self._open is None or actions.has_unchanged(self._open.entry)

    def close(self, stamp: float, latest: Prediction | None, reason: Reason) -> list[Event]:
        if self._open is None or latest is None:
            return []
        started, self._open = self._open.started, None
        kind: EventKind = "ended" if reason == "finished" else "cancelled"
        self._last_closed = replace(
            started,
            stamp=stamp,
            kind=kind,
            reason=reason,
            confidence=latest.scores[started.action],
            position=latest.position,
        )
        return [self._last_closed]

    def _just_closed(self, action: str, stamp: float) -> bool:
        last = self._last_closed
        return last is not None and last.action == action and stamp - last.stamp < _REFRACTORY
