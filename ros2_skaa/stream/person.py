"""Everything that the stream remembers about one person."""

import math
from collections.abc import Iterator

import numpy as np

from ros2_skaa.stream.action_list import ActionList
from ros2_skaa.stream.decisions import Decider
from ros2_skaa.stream.history import History
from ros2_skaa.stream.poses import UpAxisWatch
from ros2_skaa.stream.results import Event, Hand, Prediction, Vector
from ros2_skaa.stream.sampling import Sampler
from ros2_skaa.stream.whereabouts import HAND_LAGS, active_hand, position_of

TEACHABLE_SECONDS = 10.0


class Person:
    def __init__(self, name: str, stamp: float, sampler: Sampler, event_ids: Iterator[int]) -> None:
        self.history = History(max(sampler.horizon, TEACHABLE_SECONDS))
        self.decider = Decider(name, event_ids)
        self.up_axis = UpAxisWatch()
        self.last_seen = stamp
        self.latest: Prediction | None = None
        self._sampler = sampler
        self._first_seen = stamp
        self._elapsed = 0.0
        self._position: Vector = (0.0, 0.0, 0.0)
        self._hand: Hand | None = None
        self._average: np.ndarray | None = None  # of the probabilities, as `ActionList.labels`
        self._timing = (0.0, 0.0)

    def observe(self, stamp: float, pose: np.ndarray) -> np.ndarray | None:
        """Take a pose, and return the window to score, if one is due."""
        self.history.append(stamp, pose)
        times = self._sampler.window_times(self._first_seen, self.last_seen, stamp)
        self._elapsed, self.last_seen = stamp - self.last_seen, stamp
        hand_times = stamp - HAND_LAGS
        poses = self.history.at(hand_times if times is None else np.append(hand_times, times))
        self._position = position_of(pose)
        self._hand = active_hand(poses[: len(HAND_LAGS)], stamp - self._first_seen)
        # The network works in float32, which is too coarse far from the map's origin.
        return None if times is None else poses[len(HAND_LAGS) :] - self._position

    def take_scores(self, scores: np.ndarray, state: list[float], smoothing: float) -> None:
        if self._sampler.in_groups:
            weight = 1.0 if self._average is None else 0.5
        elif smoothing == 0:
            weight = 1.0
        else:
            weight = -math.expm1(-max(self._elapsed, 1e-3) / smoothing)
        if self._average is None:
            # A person starts idle, so that one frame alone cannot start an event.
            self._average = np.zeros_like(scores)
            self._average[-1] = 1.0
        self._average += weight * (scores - self._average)
        _, progress_logit, log_remaining = state
        remaining = math.expm1(min(max(log_remaining, 0.0), 5.0))
        self._timing = (0.5 + 0.5 * math.tanh(progress_logit / 2), remaining)

    def predict(self, actions: ActionList) -> Prediction | None:
        if self._average is None:
            return None
        best = int(self._average.argmax())
        values = self._average.tolist()
        is_action = best < len(actions.names)
        progress, remaining = self._timing if is_action else (0.0, 0.0)
        self.latest = Prediction(
            label=actions.labels[best],
            confidence=values[best],
            origin=actions.actions[best].origin if is_action else None,
            scores=dict(zip(actions.names, values, strict=False)),
            idle=values[-1],
            unknown=values[-2],
            position=self._position,
            progress=progress,
            seconds_remaining=remaining,
            hand=self._hand,
        )
        return self.latest

    def change_list(self, stamp: float, old: ActionList, new: ActionList) -> list[Event]:
        """Actions that stay keep their probability and their open event."""
        if self._average is not None:
            kept = {
                name: probability
                for name, probability in zip(old.names, self._average, strict=False)
                if new.has_unchanged(old.listed[name])
            }
            idle = self._average[-1]
            unknown = max(1 - idle - sum(kept.values()), 0.0)
            self._average = np.array([*(kept.get(name, 0.0) for name in new.names), unknown, idle])
        if self.decider.survives(new):
            return []
        return self.decider.close(stamp, self.latest, "list changed")
