from pathlib import Path

import numpy as np
import pytest

from ros2_skaa.evaluation.replay import Trace
from ros2_skaa.evaluation.takes import Take
from ros2_skaa.evaluation.verdict import NOTHING, judge
from ros2_skaa.evaluation.verdict_text import describe
from ros2_skaa.skeleton.recording import Label
from ros2_skaa.stream.results import Action, Prediction

ODD = "<b>$x^$\x1b"
LABELS = (Label(110, 112, "wave"), Label(120, 122, ODD), Label(130, 132, "wave"))
# The first label is found, the second is taken for a wave, and the third is too faint.
BURSTS = [(110.5, "wave", 0.92), (120.5, "wave", 0.82), (130.5, "wave", 0.62), (150, ODD, 0.72)]


def verdict(budget, labels=LABELS, allowance=0.3):
    stamps, predictions = 100 + np.arange(601) / 10, []
    for stamp in stamps:
        scores = {"wave": 0.0, ODD: 0.0} | {n: p for at, n, p in BURSTS if at <= stamp < at + 1}
        idle = 1 - sum(scores.values())
        label, confidence = max([*scores.items(), ("idle", idle)], key=lambda pair: pair[1])
        predictions.append(
            Prediction(label, confidence, None, scores, idle, 0, (0, 0, 0), 1, 0, None)
        )
    actions = tuple(Action(name, (), "trained", 0.7) for name in ("wave", ODD))
    trace = Trace(actions, stamps, predictions, [], labels, 60.0).at_threshold(0.7)
    return judge([Take(Path("a.mcap"), "7", None, labels, 100.0)], [trace], 0.7, budget, allowance)


@pytest.mark.parametrize(("allowance", "hits"), [(0.3, 0), (1.5, 1)])
def test_the_allowance_holds_for_every_figure(allowance, hits):
    found = verdict(1, (Label(111.5, 113, "wave"),), allowance)
    assert found.counts["wave"]["hits"] == found.events["recall"] == hits
    assert found.curve[0.9]["recall"] == hits


def test_mistakes_are_counted_placed_and_ranked():
    found = verdict(1)
    assert found.events["f1"] == pytest.approx(1 / 3)
    assert found.events["false_triggers_per_minute"] == 2
    assert {(labelled, said) for labelled, said, _ in found.confusion} == {
        ("wave", "wave"),
        (ODD, "wave"),
        ("wave", NOTHING),
        (NOTHING, ODD),
    }
    assert [(m.elapsed, m.labelled, m.probability) for m in found.false_triggers] == [
        (20.5, ODD, 0.82),
        (50, NOTHING, 0.72),
    ]
    assert [(m.stamp, m.probability) for m in found.misses] == [(120, 0), (130, 0.62)]


@pytest.mark.parametrize(("budget", "threshold"), [(0, 0.9), (1, 0.9), (2, 0.6)])
def test_the_suggestion_is_the_earliest_within_the_budget_and_then_the_surest(budget, threshold):
    assert verdict(budget).suggested_threshold == threshold


def test_names_stay_text_in_the_report():
    text = describe({"model": verdict(1)}, 1)
    assert r"a.mcap at 0:50.00 (stamp 150.00), person 7: \<b>$x^$? (72%) outside any label" in text
    assert "\x1b" not in text
