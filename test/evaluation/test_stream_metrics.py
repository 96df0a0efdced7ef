import numpy as np
import pytest

from ros2_skaa import Anticipator
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.evaluation.replay import Trace, replay
from ros2_skaa.evaluation.stream_metrics import (
    accuracy_at,
    calibration_error,
    score_events,
    timer_f1,
)
from ros2_skaa.skeleton.recording import Label
from ros2_skaa.stream.results import Action, Event, Prediction

ACTIONS = tuple(Action(name, (), "trained", 0.5) for name in "ab")


def test_only_the_first_event_in_a_label_is_a_hit_and_a_miss_costs_the_whole_action():
    labels = [Label(1, 3, "a"), Label(10, 14, "a"), Label(20, 23, "b"), Label(30, 31, "unlisted")]
    fired = [(0.6, "a"), (0.8, "a"), (2, "a"), (11, "b"), (12, "a"), (23.1, "b")]
    events = [Event(0, t, "1", action, "started", "", 1, (0, 0, 0)) for t, action in fired]
    figures = score_events([Trace(ACTIONS, np.empty(0), [], events, labels, 120)]).figures()
    assert figures == pytest.approx(
        {
            "recall": 2 / 3,
            "precision": 2 / 6,
            "f1": 4 / 9,
            "false_triggers_per_minute": 2,
            "time_to_hit": (0 + 2 + 3) / 3,
            "median_hit_ratio": 0.25,
        }
    )


def test_a_window_opens_early_but_not_inside_the_one_before():
    labels = [Label(3.5, 5.5, "a"), Label(5, 7, "a"), Label(12, 14, "a")]
    events = [Event(0, t, "1", "a", "started", "", 1, (0, 0, 0)) for t in (2.1, 5.4, 10.4, 10.6)]
    score = score_events([Trace(ACTIONS, np.empty(0), [], events, labels, 60)], allowance=1.5)
    assert [event.stamp for _, event in score.hits] == [2.1, 10.6]
    assert score.misses == [labels[1]]
    assert score.figures()["time_to_hit"] == pytest.approx(2 / 3)


def test_a_timer_scores_well_only_on_regular_repeats():
    def f1(ends):
        labels = [Label(end - 1, end, "a") for end in ends]
        return timer_f1([Trace(ACTIONS, np.array([0.0, 13.0]), [], [], labels, 13)])

    assert f1([3.5, 6.5, 9.5, 12.5]) == 1
    assert f1([1.5, 2.9, 12.9]) < 0.7


def test_accuracy_takes_the_last_frame_up_to_the_ratio():
    said = [
        Prediction("idle", 0.9, None, {"a": a, "b": 0.1 - a}, 0.9, 0, (0, 0, 0), 0, 0, None)
        for a in (0.01, 0.09)
    ]
    trace = Trace(ACTIONS, np.array([1.0, 5.0]), said, [], [Label(0, 10, "a")], 10)
    assert [accuracy_at([trace], ratio) for ratio in (0.05, 0.49, 0.5)] == [0, 0, 100]


def test_calibration_error_weighs_bins_by_their_frames():
    confidence, right = np.array([0.9, 0.9, 0.9, 0.5]), np.array([1.0, 1, 1, 0])
    assert calibration_error(confidence, right) == pytest.approx(0.75 * 0.1 + 0.25 * 0.5)


def test_events_at_another_threshold_are_those_that_stepping_gives():
    clip, anticipator = perform_in_turn(["wave", 2.0, "sit down"]), Anticipator.load()
    usual = replay(anticipator, clip.tracks[0], clip.labels)
    anticipator.threshold = 0.4
    stepped = replay(anticipator, clip.tracks[0], clip.labels)
    redone, expected, first = (
        [(e.stamp, e.action, e.kind) for e in trace.events]
        for trace in (usual.at_threshold(0.4), stepped, usual)
    )
    assert redone == expected != first
