"""Everything that `skaa evaluate` finds out about one model on labelled recordings."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ros2_skaa.evaluation import stream_metrics as metrics
from ros2_skaa.evaluation.replay import Trace
from ros2_skaa.evaluation.takes import Take
from ros2_skaa.skeleton.recording import Label

NOTHING = "(nothing)"
RATIOS = (0.1, 0.3, 0.5, 0.7, 0.9, 1.0)
THRESHOLDS = (*(step / 20 for step in range(4, 20)), 0.98, 0.99)

Figures = dict[str, float]


@dataclass(frozen=True)
class Mistake:
    recording: str
    person: str
    stamp: float
    elapsed: float  # since the recording began, as `skaa view` counts
    labelled: str  # or NOTHING
    said: str  # NOTHING for a miss
    probability: float  # the most that the wrongly said action had, or that the missed one had


@dataclass(frozen=True)
class Verdict:
    actions: list[str]
    threshold: float | None  # None where each action has its own
    events: Figures
    counts: dict[str, dict[str, int]]  # action -> its hits, misses and false triggers
    accuracy: dict[float, float]  # by ratio, in percent
    confusion: list[tuple[str, str, int]]  # labelled, said, count
    false_triggers: list[Mistake]  # the surest first
    misses: list[Mistake]  # the least likely first
    calibration_error: dict[str, float]  # of action frames and of idle frames
    reliability: dict[str, list[list[float]]]  # by bin: confidence, accuracy, frames
    curve: dict[float, Figures]  # by threshold
    suggested_threshold: float | None


def judge(
    takes: Sequence[Take],
    traces: Sequence[Trace],
    threshold: float | None,
    budget: float,
    allowance: float = metrics.EARLY_ALLOWANCE,
) -> Verdict:
    """`budget` is in false triggers a minute, and `allowance` in seconds before a label."""
    actions = [action.name for action in traces[0].actions]
    counts = {name: {"hits": 0, "misses": 0, "false triggers": 0} for name in actions}
    confusion: Counter[tuple[str, str]] = Counter()
    false_triggers, misses = [], []
    for take, trace in zip(takes, traces, strict=True):
        score = metrics.score_events([trace], allowance)
        starts = [label.start for label in take.labels]
        ends = {event.id: event.stamp for event in trace.events}
        answered = set()
        for label, _ in score.hits:
            counts[label.action]["hits"] += 1
            confusion[label.action, label.action] += 1
        for event in score.false_triggers:
            during = _label_at(take.labels, starts, event.stamp, allowance)
            labelled = during.action if during else NOTHING
            peak = _peak(trace, event.action, event.stamp, ends[event.id])
            false_triggers.append(_mistake(take, event.stamp, labelled, event.action, peak))
            counts[event.action]["false triggers"] += 1
            # A second event in one label is no confusion with another action.
            confusion[NOTHING if labelled == event.action else labelled, event.action] += 1
            answered.add(during)
        for label in score.misses:
            peak = _peak(trace, label.action, label.start, label.end)
            misses.append(_mistake(take, label.start, label.action, NOTHING, peak))
            counts[label.action]["misses"] += 1
            confusion[label.action, NOTHING] += label not in answered
    frames = metrics.confidences(traces)
    curve = trade_off(traces, allowance)
    return Verdict(
        actions,
        threshold,
        metrics.score_events(traces, allowance).figures(),
        counts,
        {ratio: metrics.accuracy_at(traces, ratio) for ratio in RATIOS},
        [(*pair, count) for pair, count in confusion.most_common() if count],
        sorted(false_triggers, key=lambda mistake: -mistake.probability),
        sorted(misses, key=lambda mistake: mistake.probability),
        {kind: metrics.calibration_error(*values) for kind, values in frames.items()},
        {
            kind: [column.tolist() for column in metrics.reliability(*values)]
            for kind, values in frames.items()
            if len(values[0])
        },
        curve,
        earliest_within(curve, budget),
    )


def figures_at(
    traces: Sequence[Trace], threshold: float, allowance: float = metrics.EARLY_ALLOWANCE
) -> Figures:
    """The event figures that this threshold would give, set for every action."""
    return metrics.score_events(
        (trace.at_threshold(threshold) for trace in traces), allowance
    ).figures()


def trade_off(
    traces: Sequence[Trace], allowance: float = metrics.EARLY_ALLOWANCE
) -> dict[float, Figures]:
    return {threshold: figures_at(traces, threshold, allowance) for threshold in THRESHOLDS}


def earliest_within(curve: dict[float, Figures], budget: float) -> float | None:
    """None if only silence meets the budget."""
    allowed = [
        threshold
        for threshold, figures in curve.items()
        if figures["false_triggers_per_minute"] <= budget and figures["recall"] > 0
    ]
    return min(allowed, key=lambda level: (curve[level]["time_to_hit"], -level), default=None)


def _label_at(
    labels: Sequence[Label], starts: list[float], stamp: float, allowance: float
) -> Label | None:
    begun = bisect_right(starts, stamp + allowance)
    return next((label for label in labels[max(begun - 2, 0) : begun] if stamp <= label.end), None)


def _peak(trace: Trace, action: str, start: float, end: float) -> float:
    first, last = np.searchsorted(trace.stamps, [start, end + 1e-6])
    return max((said.scores[action] for said in trace.predictions[first:last]), default=0.0)


def _mistake(take: Take, stamp: float, labelled: str, said: str, probability: float) -> Mistake:
    elapsed = max(stamp - take.began, 0.0)
    return Mistake(str(take.recording), take.person, stamp, elapsed, labelled, said, probability)
