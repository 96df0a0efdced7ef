import itertools

import numpy as np

from ros2_skaa.model.manifest import Calibration
from ros2_skaa.stream.action_list import ActionList, Listed
from ros2_skaa.stream.decisions import Decider
from ros2_skaa.stream.results import IDLE, Action, Prediction

VECTOR = np.ones((1, 1), np.float32)
ACTIONS = ActionList(
    [Listed(Action("wave", (), "trained", 0.7), VECTOR)], 1, Calibration(), VECTOR[0]
)


def kinds_of_events(*frames):
    """Each frame is the probability of a wave and its progress; the rest is idle."""
    decider, events = Decider("1", itertools.count()), []
    for stamp, (wave, progress) in enumerate(frames):
        said = Prediction(
            label="wave" if wave > 0.5 else IDLE,
            confidence=max(wave, 1 - wave),
            origin=None,
            scores={"wave": wave},
            idle=1 - wave,
            unknown=0.0,
            position=(0.0, 0.0, 0.0),
            progress=progress,
            seconds_remaining=0.0,
            hand=None,
        )
        events += decider.update(stamp, said, ACTIONS)
    return [event.kind for event in events]


def test_a_short_rest_parts_two_repeats():
    frames = [(0.9, 0.2), (0.9, 0.9), (0.4, 0), (0.9, 0.2)]
    assert kinds_of_events(*frames) == ["started", "ended", "started"]


def test_a_hesitation_early_in_an_action_closes_nothing():
    assert kinds_of_events((0.9, 0.2), (0.4, 0), (0.9, 0.3)) == ["started"]


def test_an_action_given_up_early_is_cancelled():
    assert kinds_of_events((0.9, 0.2), (0.1, 0)) == ["started", "cancelled"]
