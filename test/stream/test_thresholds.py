"""A threshold for each action, and a bias for each new one, from a model's background."""

import numpy as np
import pytest
from backgrounds import model, with_background
from hypothesis import given
from hypothesis import strategies as st
from streams import act

from ros2_skaa.model.backends import OnnxBackend
from ros2_skaa.model.folder import BACKGROUND
from ros2_skaa.stream.background import Background, readings_of
from ros2_skaa.stream.thresholds import RULES, biases_from, thresholds_from


def thresholds(anticipator):
    return {action.name: action.threshold for action in anticipator.actions}


def test_stored_readings_give_the_networks_logits_for_any_words():
    backend, words = OnnxBackend(model()), model().vocabulary
    windows = act("wave").joints[:96].reshape(4, 24, 15, 3)
    readings = readings_of(backend, [windows[:1], windows[1:]], words["kick"])
    stored = Background(readings, np.array([0]), np.array([0]), [("wave",)]).to_bytes()
    vectors = np.stack([words["wave"], words["clap"] + words["fall"]])
    logits = Background.from_bytes(stored).readings.logits(vectors)
    np.testing.assert_allclose(logits, backend(windows, vectors).logits, atol=0.15)


@given(st.integers(0, 1000), st.sampled_from(list(RULES)))
def test_a_threshold_within_its_bounds_meets_its_budget_and_no_more(seed, origin):
    rule, minutes = RULES[origin], 100.0
    peaks = np.random.default_rng(seed).uniform(0, (rule.lowest + rule.highest) / 2, (3000, 1))
    (threshold,) = thresholds_from(peaks, [origin], minutes)
    assert (peaks > threshold + 0.001).sum() <= rule.false_per_minute * minutes
    assert (peaks > threshold - 0.001).sum() > rule.false_per_minute * minutes - 1


def test_loud_words_are_lowered_and_faint_ones_raised_only_so_far():
    levels = np.tile([2.0, -1.0, -50.0], (100, 1))
    loud, faint, absent = biases_from(levels, "described", 10)
    assert loud < 0 < faint < absent < 10
    assert levels[0, 0] + loud == pytest.approx(levels[0, 1] + faint)


def test_an_actions_own_motion_does_not_raise_its_threshold(rule_for_released):
    anticipator = with_background()
    background = Background.from_bytes(model().files[BACKGROUND])
    anticipator.set_actions({"sit down": []})
    is_own = background.named(["sit down"])
    own_peaks = background.peaks(anticipator.catalogue.current.scores_on, 1, ~is_own)
    assert (own_peaks > thresholds(anticipator)["sit down"] + 0.02).sum() >= 6


def test_its_own_threshold_comes_first_then_the_users_then_the_backgrounds(rule_for_released):
    anticipator = with_background()
    listed = {name: [] for name in anticipator.default_actions}
    automatic = thresholds(anticipator)
    assert len(set(automatic.values())) > 3
    anticipator.set_actions(listed, {"wave": 0.97})
    assert thresholds(anticipator) == automatic | {"wave": 0.97}
    anticipator.threshold = 0.2
    assert thresholds(anticipator) == dict.fromkeys(listed, 0.2) | {"wave": 0.97}
    anticipator.threshold = None
    assert thresholds(anticipator) == automatic | {"wave": 0.97}


@pytest.mark.parametrize(
    "listed", [{"Thumbs_Up": []}, {"thumbs up": ["a forearm is raised"]}, {"ok": ["Thumbs up."]}]
)
def test_a_hand_sign_needs_a_hand_however_it_is_listed(listed):
    anticipator = with_background()
    anticipator.set_actions(listed | {"wave": []})
    assert [e.needs_hand for e in anticipator.catalogue.current.listed.values()] == [True, False]


def test_conditions_count_as_the_weakest_and_other_words_for_one_thing_as_their_mean():
    conditions = ["the left hand is on the head", "the right arm is straight out to the side"]
    anticipator = with_background()
    anticipator.set_actions({"both": conditions, "duck": ["duck", "crouch", "the knees bend"]})
    actions = anticipator.catalogue.current
    both, duck = actions.listed.values()
    assert (len(both.vectors), len(duck.vectors)) == (3, 1)
    readings = Background.from_bytes(model().files[BACKGROUND]).readings
    scale = model().manifest.calibration.action_scale
    weakest = scale * readings.logits(both.vectors[1:]).min(axis=1) + both.bias
    assert (actions.log_odds_on(readings)[:, 0] <= weakest + 1e-3).all()


def test_descriptions_of_two_limbs_are_conditions_however_alike_they_sound():
    anticipator = with_background()
    sides, limbs = ["raise the left arm", "raise the right arm"], ["lift an arm", "lift a leg"]
    anticipator.set_actions({"a": sides, "b": limbs, "c": ["raise one arm", "lift an arm"]})
    assert [len(e.vectors) for e in anticipator.catalogue.current.listed.values()] == [3, 3, 1]


def test_words_for_one_side_lose_on_the_other_unless_they_name_both():
    anticipator, track = with_background(), act("left arm out to the side")
    words = {
        "own": "the left arm is out",
        "other": "the right arm is out",
        "both": "go left or right",
    }
    anticipator.set_actions({name: [text] for name, text in words.items()})
    actions, windows = anticipator.catalogue.current, track.joints[None, -72:-48]
    log_odds, outputs = actions.log_odds(OnnxBackend(model()), windows)
    biases = [entry.bias for entry in actions.listed.values()]
    lost = model().manifest.calibration.action_scale * outputs.logits[0] + biases - log_odds[0]
    assert lost[1] > 5 and lost[[0, 2]] == pytest.approx(0, abs=1e-4)


def test_words_that_hold_a_trained_name_are_not_raised():
    anticipator, faint = with_background(), "the person is very small"
    anticipator.set_actions({"known": ["knock", faint], "new": ["knocking twice", faint]})
    known, new = anticipator.catalogue.current.listed.values()
    assert known.bias == 0 < new.bias


def test_a_kinds_share_counts_only_its_own_stretches_and_idle_has_none():
    background = Background(None, np.arange(5), np.array([0, 1, 1, 2, 1]), [(), ("a",), ("b",)])
    flags = np.array([[1, 1, 0, 0, 1], [1, 0, 0, 1, 0]], bool).T
    np.testing.assert_allclose(background.shares(flags), [[0, 0], [2 / 3, 0], [0, 1]])
