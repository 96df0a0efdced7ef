"""What one person is believed to be doing: the network's answers, averaged over time."""

import math
from collections.abc import Iterator

import numpy as np

from ros2_skaa.model.manifest import Manifest
from ros2_skaa.stream.action_list import ActionList
from ros2_skaa.stream.decisions import Decider
from ros2_skaa.stream.results import IDLE, UNKNOWN, Event, Hand, Prediction, Reason, Vector
from ros2_skaa.stream.scoring import total_of, unknown_and_idle

# A noisy tracker lifts "unknown" past "idle" for a few frames, though the person is still.
_LEAD_TO_LEAVE_IDLE = 2.0


class Belief:
    def __init__(
        self, person: str, manifest: Manifest, in_groups: bool, event_ids: Iterator[int]
    ) -> None:
        self.decider = Decider(person, event_ids)
        self._calibration, self._smoothing = manifest.calibration, manifest.decision.smoothing
        self._in_groups = in_groups
        self._latest: Prediction | None = None
        # A person starts idle, so that one frame alone cannot start an event.
        self._scores: np.ndarray | None = None
        self._unknown, self._idle = 0.0, 1.0
        self._timing = (0.0, 0.0)

    def take_answer(self, odds: np.ndarray, state: list[float], elapsed: float) -> None:
        acting, progress_logit, log_remaining = state
        if self._in_groups:
            weight = 1.0 if self._scores is None else 0.5
        elif self._smoothing == 0:
            weight = 1.0
        else:
            weight = -math.expm1(-max(elapsed, 1e-3) / self._smoothing)
        unknown, idle = unknown_and_idle(total_of(odds), acting, self._calibration)
        kept, gain = 1 - weight, weight * unknown
        scores = odds * gain
        if self._scores is not None:
            scores += self._scores * kept
        self._scores = scores
        self._unknown, self._idle = kept * self._unknown + gain, kept * self._idle + weight * idle
        remaining = math.expm1(min(max(log_remaining, 0.0), 5.0))
        self._timing = (0.5 + 0.5 * math.tanh(progress_logit / 2), remaining)

    def predict(
        self, actions: ActionList, position: Vector, hand: Hand | None
    ) -> Prediction | None:
        if self._scores is None:
            return None
        scores, idle, unknown = self._scores.tolist(), self._idle, self._unknown
        was_idle = self._latest is None or self._latest.label == IDLE
        is_idle = idle * (_LEAD_TO_LEAVE_IDLE if was_idle else 1) > unknown
        label, confidence = (IDLE, idle) if is_idle else (UNKNOWN, unknown)
        origin, timing = None, (0.0, 0.0)
        if scores and scores[best := self._scores.argmax()] >= max(idle, unknown):
            label, confidence = actions.names[best], scores[best]
            origin, timing = actions.actions[best].origin, self._timing
        named = dict(zip(actions.names, scores, strict=True))
        self._latest = Prediction(
            label, confidence, origin, named, idle, unknown, position, *timing, hand
        )
        return self._latest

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
        return [] if self.decider.survives(new) else self.close(stamp, "list changed")

    def close(self, stamp: float, reason: Reason) -> list[Event]:
        return self.decider.close(stamp, self._latest, reason)
