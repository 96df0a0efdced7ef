import numpy as np
import pytest
from scripted import scripted
from streams import act, events_of, play, started, story

from ros2_skaa.skeleton.convert import with_hands

STANDING = act(1.0).joints[0]
RATE = 30


def hear(thresholds, *script, pose=STANDING):
    """The script has (seconds, probabilities) or (seconds, probabilities, progress)."""
    (anticipator, model), results = scripted(thresholds), []
    for seconds, *opinion in script:
        model.says(*opinion)
        stamps = (len(results) + np.arange(round(seconds * RATE))) / RATE
        results += play(anticipator, stamps, [pose] * len(stamps))
    return results


def test_an_action_need_not_be_the_top_label_to_reach_its_threshold():
    results = hear({"point": 0.2, "wave": 0.9}, (1, {"point": 0.3, "wave": 0.6}))
    assert results[-1].predictions["1"].label == "wave"
    assert results[-1].predictions["1"].open_actions == ["point"]


def test_of_several_past_their_thresholds_the_furthest_in_log_odds_starts():
    anticipator, model = scripted({"wave": 0.5, "point": 0.2})
    model.says({"wave": 0.58, "point": 0.4})
    results = play(anticipator, [0, 0.45], [STANDING] * 2)
    assert results[-1].predictions["1"].scores["wave"] > 0.5
    assert story(results) == [("point", "started")]


@pytest.mark.parametrize(("rival", "wins"), [(0.42, False), (0.75, True)])
def test_an_open_action_is_replaced_only_by_one_that_clearly_beats_it(rival, wins):
    later = {"wave": rival, "point": 0.24}
    results = hear({"wave": 0.3, "point": 0.2}, (1.5, {"point": 0.9}), (1, later))
    replacement = [("point", "finished"), ("wave", "started")] * wins
    assert story(results) == [("point", "started"), *replacement]


@pytest.mark.parametrize("threshold", [0.2, 0.5, 0.95])
@pytest.mark.parametrize("progress", [0.1, 0.99])
def test_a_held_signal_stays_open_through_a_passing_idle_and_ends_promptly(threshold, progress):
    held, dip = ({"signal stop": p} for p in (0.99, 0.42))
    script = (3, held, progress), (0.4, dip, progress), (2.6, held, progress), (1, {})
    results = hear({"signal stop": threshold}, *script)
    assert results[round(3.35 * RATE)].predictions["1"].label == "idle"
    assert story(results) == [("signal stop", "started"), ("signal stop", "finished")]
    opened, closed = events_of(results)
    assert opened.stamp < 0.5  # it was already held when they were first seen
    assert 6 <= closed.stamp < 6.35


def test_one_frame_alone_starts_nothing():
    assert not started(hear({"wave": 0.2}, (1 / RATE, {"wave": 1.0})))


def test_a_short_rest_parts_two_repeats():
    wave = (0.6, {"wave": 0.95})
    results = hear({"wave": 0.7}, wave, (0.5, {}), wave)
    assert story(results) == [("wave", "started"), ("wave", "finished"), ("wave", "started")]


@pytest.mark.parametrize(("rest", "starts"), [({}, 2), ({"clap": 0.3}, 1)])
def test_being_idle_parts_repeats_before_the_score_has_faded_but_a_rival_does_not(rest, starts):
    wave, between = (0.8, {"wave": 0.95}), (0.8, {"wave": 0.28} | rest)
    assert len(started(hear({"wave": 0.6, "clap": 0.9}, wave, between, wave))) == starts


def test_an_action_given_up_early_is_cancelled():
    results = hear({"wave": 0.7}, (0.5, {"wave": 0.95}, 0.2), (0.5, {}, 0.2))
    assert [event.kind for event in events_of(results)] == ["started", "cancelled"]


@pytest.mark.parametrize("state", ["walk", "run", "lying on the floor"])
def test_the_network_starts_no_event_of_a_state(state):
    assert not started(hear({state: 0.5}, (1, {state: 0.99})))


def test_an_action_that_needs_a_hand_starts_only_with_one():
    with_a_hand = with_hands(STANDING)
    sure = {"thumbs up": 0.7}, (1, {"thumbs up": 0.99})
    assert not started(hear(*sure)) and not started(hear(*sure, pose=with_a_hand))
    with_a_hand[36:] = STANDING[8] + 0.05
    assert story(hear(*sure, pose=with_a_hand)) == [("thumbs up", "started")]


def test_a_hand_seen_long_ago_does_not_count():
    (anticipator, model), with_a_hand = scripted({"thumbs up": 0.7}), with_hands(STANDING)
    with_a_hand[36:] = STANDING[8] + 0.05
    play(anticipator, np.arange(30) / RATE, [with_a_hand] * 10 + [STANDING] * 20)
    model.says({"thumbs up": 0.99})
    assert not started(play(anticipator, 1 + np.arange(30) / RATE, [STANDING] * 30))
