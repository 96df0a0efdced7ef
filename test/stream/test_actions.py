"""Changing the list by words and by examples."""

import numpy as np
import pytest

from ros2_skaa.errors import InputError


def test_an_action_described_in_mid_stream_is_scored_from_then_on(anticipator, act, play, started):
    anticipator.set_actions({"sit down": []})
    track = act(2.0, "y pose")
    before = play(anticipator, track.stamps[:30], track.joints[:30])
    described = {"sit down": [], "surrender": ["Both arms go up high over the head."]}
    assert anticipator.set_actions(described) == []
    after = play(anticipator, track.stamps[30:], track.joints[30:])
    assert list(before[-1].predictions["1"].scores) == ["sit down"]
    assert list(after[0].predictions["1"].scores) == ["sit down", "surrender"]
    assert after[0].actions_version == before[-1].actions_version + 1
    assert [event.action for event in started(after)] == ["surrender"]
    assert [action.origin for action in anticipator.actions] == ["trained", "described"]


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ({"": []}, "empty"),
        ({"wave": ["  "]}, "empty"),
        ({"Wave": [], "wave ": []}, "duplicate"),
        ({"wave": ["arm " * 1000]}, "too long"),
        ({"Idle": []}, "always reported"),
        ({"unknown": []}, "always reported"),
        ({"wave": [3]}, "must be text"),
        (["wave"], "must map"),
        ({f"action {n}": [] for n in range(1001)}, "limit of 1000"),
    ],
)
def test_a_bad_list_is_refused_and_the_old_one_stays(anticipator, actions, cause):
    before = anticipator.actions, anticipator.actions_version
    with pytest.raises(InputError, match=cause):
        anticipator.set_actions(actions)
    assert (anticipator.actions, anticipator.actions_version) == before


def test_twins_and_text_that_is_not_about_the_body_are_pointed_out(anticipator):
    assert anticipator.set_actions({name: [] for name in anticipator.default_actions}) == []
    (twins,) = anticipator.set_actions({"clap": [], "applaud": [], "fall": []})
    assert "'clap' and 'applaud'" in twins
    (vague,) = anticipator.set_actions({"odd": ["the quarterly invoice is overdue"]})
    assert "nothing that the model knows about the body" in vague


@pytest.mark.parametrize(
    "text", ["winken", "sich hinsetzen", "stürzen", "levantar la mano", "両手を頭の上に上げる"]
)
def test_what_is_not_english_is_refused_but_may_name_a_described_action(anticipator, text):
    for listed in ({text: []}, {"wave": [text]}):
        with pytest.raises(InputError, match="not English"):
            anticipator.set_actions(listed)
    assert anticipator.set_actions({text: ["wave"]}) == []


def test_english_in_any_form_is_taken(anticipator):
    texts = ["StandUp", "hopping", "she shrugs", "put on headphone", "genuflects", "wave 2"]
    warnings = anticipator.set_actions({text: [] for text in texts})
    assert not [warning for warning in warnings if "not English" in warning]


@pytest.mark.parametrize("stays", [True, False])
def test_a_new_list_cancels_only_the_actions_that_it_drops(anticipator, act, stays):
    frames = act("wave", 2.0).frames()
    (opened,) = next(e for f in frames if (e := anticipator.step(f.stamp, f.people).events))
    anticipator.set_actions({"sit down": [], **({"wave": []} if stays else {})})
    (closed,) = [event for f in frames for event in anticipator.step(f.stamp, f.people).events]
    assert closed.id == opened.id
    assert (closed.kind, closed.reason) == (
        ("ended", "finished") if stays else ("cancelled", "list changed")
    )


def test_an_actions_own_threshold_overrides_the_setting(anticipator, act, play, started):
    track, stamps = act("sit down"), []
    anticipator.threshold = 0.85
    for thresholds in ({}, {"sit down": 0.2}):
        anticipator.set_actions({"sit down": []}, thresholds)
        anticipator.reset()
        stamps += [event.stamp for event in started(play(anticipator, track.stamps, track.joints))]
    late, early = stamps
    assert early < late
    with pytest.raises(InputError, match="between 0 and 1"):
        anticipator.threshold = 70


def test_a_taught_action_fires_beside_described_ones(anticipator, act, play, started):
    shown = [act("hands on hips", seed=seed) for seed in (1, 2, 3)]
    anticipator.teach("halt", [(track.stamps, track.joints) for track in shown])
    anticipator.set_actions({"sit down": [], "halt": []})
    track = act("kick", 2.0, "hands on hips", 2.0, "sit down", seed=4)
    results = play(anticipator, track.stamps, track.joints)
    assert [event.action for event in started(results)] == ["halt", "sit down"]
    assert "taught" in {result.predictions["1"].origin for result in results}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda t, x: [], "needs 1 to"),
        (lambda t, x: [(t[:2], x[:2])], "under 0.2 s"),
        (lambda t, x: [(t, x * np.nan)], "under 0.2 s"),
        (lambda t, x: [(t[1:], x)], "one finite stamp"),
        (lambda t, x: [(t, x * 1000)], "millimetres"),
        (lambda t, x: [(t * 100, x)], "over the limit"),
        (lambda t, x: [(t + 2 * (t > 1), x)], "loses the person"),
    ],
)
def test_bad_examples_are_refused(anticipator, act, spoil, cause):
    track, before = act("wave"), anticipator.actions
    with pytest.raises(InputError, match=cause):
        anticipator.teach("halt", spoil(track.stamps, track.joints))
    assert anticipator.actions == before


def test_a_prediction_locates_the_person_and_the_moving_hand(anticipator, act, play):
    track = act(2.0)
    track.joints[:, 5] += np.outer(track.stamps, [0.2, 0, 0.1])
    said = play(anticipator, track.stamps, track.joints)[-1].predictions["1"]
    assert said.position == pytest.approx(track.joints[-1, 0])
    assert said.hand.side == "left"
    assert said.hand.position == pytest.approx(track.joints[-1, 5])
    assert said.hand.velocity == pytest.approx((0.2, 0, 0.1), abs=0.05)
