"""Accuracy at a ratio, events and calibration, from traces."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ros2_skaa.evaluation.replay import Trace
from ros2_skaa.skeleton.recording import Label
from ros2_skaa.stream.results import IDLE, UNKNOWN, Event

EARLY_ALLOWANCE = 0.3  # seconds before the labelled start from which an event is a hit
CALIBRATION_BINS = 15


def listed_labels(trace: Trace) -> list[Label]:
    names = {action.name for action in trace.actions}
    return [label for label in trace.labels if label.action in names]


def accuracy_at(traces: Iterable[Trace], ratio: float) -> float:
    """Top-1 among the listed actions, in percent, after `ratio` of each labelled action."""
    right = [
        trace.best_action_at(label.start + ratio * (label.end - label.start)) == label.action
        for trace in traces
        for label in listed_labels(trace)
    ]
    return 100 * float(np.mean(right))


@dataclass
class EventScore:
    hits: list[tuple[Label, Event]] = field(default_factory=list)
    misses: list[Label] = field(default_factory=list)
    false_triggers: list[Event] = field(default_factory=list)
    seconds: float = 0.0

    def figures(self) -> dict[str, float]:
        hits, misses, false = len(self.hits), len(self.misses), len(self.false_triggers)
        delays = [max(event.stamp - label.start, 0) for label, event in self.hits]
        ratios = [
            d / (label.end - label.start) for d, (label, _) in zip(delays, self.hits, strict=True)
        ]
        delays += [label.end - label.start for label in self.misses]
        return {
            "recall": hits / max(hits + misses, 1),
            "precision": hits / max(hits + false, 1),
            "f1": 2 * hits / max(2 * hits + misses + false, 1),
            "false_triggers_per_minute": 60 * false / max(self.seconds, 1e-9),
            "time_to_hit": float(np.mean(delays)) if delays else float("nan"),
            "median_hit_ratio": float(np.median(ratios)) if ratios else float("nan"),
        }


def score_events(
    traces: Iterable[Trace], allowance: float = EARLY_ALLOWANCE, ignored: Sequence[str] = ()
) -> EventScore:
    """The first `started` event of an action in its label's window is a hit; any other is false."""
    score = EventScore()
    for trace in traces:
        labels = [label for label in listed_labels(trace) if label.action not in ignored]
        waiting = list(_hit_windows(labels, allowance))
        for event in trace.events:
            if event.kind != "started" or event.action in ignored:
                continue
            for opens, label in waiting:
                if label.action == event.action and opens <= event.stamp <= label.end:
                    waiting.remove((opens, label))
                    score.hits.append((label, event))
                    break
            else:
                score.false_triggers.append(event)
        score.misses += [label for _, label in waiting]
        score.seconds += trace.seconds
    return score


def _hit_windows(labels: Iterable[Label], allowance: float) -> Iterator[tuple[float, Label]]:
    """When each opens: `allowance` early, but not before the action's last window has closed."""
    closed: dict[str, float] = {}
    for label in sorted(labels, key=lambda label: label.start):
        yield max(label.start - allowance, closed.get(label.action, -np.inf)), label
        closed[label.action] = label.end


def timer_f1(traces: Sequence[Trace], allowance: float = EARLY_ALLOWANCE) -> float:
    """The F1 of firing on a timer, at its best period, told only each trace's first action.

    Where a stream repeats one action, this is what knowing the action but not its time is worth.
    """

    def ticking(trace: Trace, period: float) -> Trace:
        action = trace.labels[0].action
        stamps = np.arange(trace.stamps[0] + period, trace.stamps[-1], period).tolist()
        events = [Event(0, stamp, "", action, "started", "", 1, (0, 0, 0)) for stamp in stamps]
        return replace(trace, events=events)

    return max(
        score_events([ticking(trace, period) for trace in traces], allowance).figures()["f1"]
        for period in np.arange(1, 8, 0.25).tolist()
    )


def confidences(traces: Iterable[Trace]) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For action frames and idle frames: the label's confidence, and whether it was right.

    Outside the labels both idle and unknown are right, as nothing says which of the two it was.
    """
    frames: dict[str, list[tuple[float, bool]]] = {"action": [], "idle": []}
    for trace in traces:
        truth = np.full(len(trace.stamps), None)
        for label in listed_labels(trace):
            truth[(trace.stamps >= label.start) & (trace.stamps <= label.end)] = label.action
        for action, said in zip(truth, trace.predictions, strict=True):
            is_silent = said.label in (IDLE, UNKNOWN)
            confidence = said.idle + said.unknown if is_silent else said.confidence
            is_right = is_silent if action is None else said.label == action
            frames["idle" if action is None else "action"].append((confidence, is_right))
    return {
        kind: (np.array([c for c, _ in pairs]), np.array([r for _, r in pairs], float))
        for kind, pairs in frames.items()
    }


def reliability(confidence: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, ...]:
    """The mean confidence, the accuracy and the count of each bin that has frames."""
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    counts = np.bincount(bins)
    used = counts > 0
    means = (np.bincount(bins, values)[used] / counts[used] for values in (confidence, right))
    return *means, counts[used]


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    if not len(confidence):
        return float("nan")
    said, was, counts = reliability(confidence, right)
    return float(np.average(np.abs(said - was), weights=counts))
