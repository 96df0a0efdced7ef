"""Everything that the stream remembers about one person."""

import math
from collections.abc import Iterator

import numpy as np

from ros2_skaa.model.manifest import Manifest
from ros2_skaa.stream.action_list import ActionList
from ros2_skaa.stream.decisions import Decider
from ros2_skaa.stream.history import History
from ros2_skaa.stream.poses import UpAxisWatch
from ros2_skaa.stream.results import IDLE, UNKNOWN, Event, Hand, Prediction, Vector
from ros2_skaa.stream.sampling import Sampler
from ros2_skaa.stream.scoring import total_of, unknown_and_idle
from ros2_skaa.stream.whereabouts import HAND_LAGS, active_hand, position_of

TEACHABLE_SECONDS = 10.0
_NEAR = 2.0  # metres that a person may be from the origin of their windows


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
        self._origin = self._position
        self._origin_of_joints = np.zeros((15, 3))  # subtracting a [3] takes three times as long
        # The averaged probabilities. A person starts idle, so one frame cannot start an event.
        self._scores: np.ndarray | None = None
        self._unknown, self._idle = 0.0, 1.0
        self._timing = (0.0, 0.0)

    def observe(self, stamp: float, pose: np.ndarray) -> np.ndarray | None:
        """Take a pose, and return the window to score, if one is due."""
        self.history.append(stamp, pose)
        poses = self.history.at(self._sampler.times(self._first_seen, self.last_seen, stamp))
        self._elapsed, self.last_seen = stamp - self.last_seen, stamp
        self._position = position_of(pose)
        self._hand = active_hand(poses, stamp - self._first_seen)
        if len(poses) == len(HAND_LAGS):
            return None
        # The network works in float32, which is too coarse far from the map's origin.
        if math.dist(self._position, self._origin) > _NEAR:
            self._origin = self._origin_of_joints[:] = self._position
        return poses[len(HAND_LAGS) :] - self._origin_of_joints

    def take_scores(self, odds: np.ndarray, state: list[float], manifest: Manifest) -> None:
        acting, progress_logit, log_remaining = state
        smoothing = manifest.decision.smoothing
        if self._sampler.in_groups:
            weight = 1.0 if self._scores is None else 0.5
        elif smoothing == 0:
            weight = 1.0
        else:
            weight = -math.expm1(-max(self._elapsed, 1e-3) / smoothing)
        unknown, idle = unknown_and_idle(total_of(odds), acting, manifest.calibration)
        kept, gain = 1 - weight, weight * unknown
        scores = odds * gain
        if self._scores is not None:
            scores += self._scores * kept
        self._scores = scores
        self._unknown, self._idle = kept * self._unknown + gain, kept * self._idle + weight * idle
        remaining = math.expm1(min(max(log_remaining, 0.0), 5.0))
        self._timing = (0.5 + 0.5 * math.tanh(progress_logit / 2), remaining)

    def predict(self, actions: ActionList) -> Prediction | None:
        if self._scores is None:
            return None
        scores = self._scores.tolist()
        label, confidence = (
            (IDLE, self._idle) if self._idle > self._unknown else (UNKNOWN, self._unknown)
        )
        origin, timing = None, (0.0, 0.0)
        if scores and scores[best := self._scores.argmax()] >= confidence:
            action = actions.actions[best]
            label, confidence, origin, timing = (
                action.name,
                scores[best],
                action.origin,
                self._timing,
            )
        self.latest = Prediction(
            label,
            confidence,
            origin,
            dict(zip(actions.names, scores, strict=True)),
            self._idle,
            self._unknown,
            self._position,
            *timing,
            self._hand,
        )
        return self.latest

    def change_list(self, stamp: float, old: ActionList, new: ActionList) -> list[Event]:
        """Actions that stay keep their probability and their open event."""
        if self._scores is not None:
            kept = {
                name: probability
                for name, probability in zip(old.names, self._scores.tolist(), strict=True)
                if new.has_unchanged(old.listed[name])
            }
            self._scores = np.array([kept.get(name, 0.0) for name in new.names], float)
            self._unknown = max(1 - self._idle - sum(kept.values()), 0.0)
        if self.decider.survives(new):
            return []
        return self.decider.close(stamp, self.latest, "list changed")
