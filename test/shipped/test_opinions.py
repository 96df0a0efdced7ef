"""What the shipped model makes of generated motion. Tests of logic use a scripted model."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from streams import act, play, started

from ros2_skaa import Anticipator
from ros2_skaa.data.generated.demo import demo_scene
from ros2_skaa.data.generated.lexicon import Entry
from ros2_skaa.data.generated.scenes import perform


@pytest.fixture
def anticipator():
    return Anticipator.load(device="cpu")


@pytest.mark.parametrize("noise", [0.01, 0.03])
@pytest.mark.parametrize("posture", [(1.0,), ("sit down", 3.0)], ids=["standing", "seated"])
@pytest.mark.parametrize("listed", [None, {"wave": []}], ids=["default list", "one action"])
def test_a_minute_of_one_pose_is_idle(anticipator, posture, noise, listed):
    if listed:
        anticipator.set_actions(listed)
    joints = act(*posture).joints[-1] + np.random.default_rng(0).normal(0, noise, (1800, 15, 3))
    results = play(anticipator, np.arange(1800) / 30, joints)
    assert {result.predictions["1"].label for result in results} == {"idle"}
    assert not any(result.events for result in results)


def test_three_actions_give_three_events_and_the_label_clears(anticipator):
    anticipator.set_actions({"wave": [], "sit down": []})
    track = act(2.0, "wave", 2.0, "sit down", 3.0, "wave", 3.0)
    results = play(anticipator, track.stamps, track.joints)
    events = [(event.action, event.kind) for result in results for event in result.events]
    assert events == [(a, k) for a in ("wave", "sit down", "wave") for k in ("started", "ended")]
    labels = [result.predictions["1"].label for result in results]
    for index, result in enumerate(results):
        if any(event.kind == "ended" for event in result.events):
            assert "idle" in labels[index : index + 45]


@pytest.mark.parametrize("listed", [["wave"], ["wave", "sit down", "fall"], []])
def test_a_motion_that_is_not_listed_is_unknown(anticipator, listed):
    anticipator.set_actions({name: [] for name in listed})
    track = act("kick", 2.0, "jump")
    results = play(anticipator, track.stamps, track.joints)
    assert {result.predictions["1"].label for result in results} == {"idle", "unknown"}
    assert not any(result.events for result in results)


@pytest.mark.parametrize("action", ["wave", "sit down", "pick up from the floor"])
def test_rate_jitter_and_drops_change_nothing_much(anticipator, action):
    track, rng, times = act(2.0, action, 2.0, rate=240), np.random.default_rng(0), []
    starts = []
    for rate in (7, 15, 30, 60):
        slots = np.arange(1, int(track.stamps[-1] * rate) - 1)
        slots = slots[(slots % 5) != 3]
        frames = np.rint((slots + rng.uniform(-0.2, 0.2, len(slots))) * 240 / rate).astype(int)
        anticipator.reset()
        results = play(anticipator, track.stamps[frames], track.joints[frames])
        (event,) = started(results)
        assert event.action == action
        times.append(next(r.stamp for r in results if r.predictions["1"].label == action))
        starts.append(event.stamp)
    # At 7 Hz, one dropped frame alone leaves a hole of 0.3 s.
    assert np.ptp(times) < 0.5 and np.ptp(starts) < 0.5


@pytest.mark.parametrize(
    "change",
    [
        lambda joints: joints + np.array([2.0, -2.0, 0.5]),
        lambda joints: joints + np.array([4e5, 5e6, 0.0]),
        lambda joints: joints @ Rotation.from_euler("z", 135, degrees=True).as_matrix(),
        lambda joints: joints * 0.6,
        lambda joints: joints @ Rotation.from_euler("y", 20, degrees=True).as_matrix(),
        lambda joints: joints @ Rotation.from_euler("y", -20, degrees=True).as_matrix(),
    ],
    ids=["moved", "on a map", "turned", "child", "pitched up", "pitched down"],
)
def test_place_heading_size_and_pitch_keep_the_action(anticipator, change):
    track = act("wave", 2.0, "sit down")
    events = started(play(anticipator, track.stamps, change(track.joints)))
    assert [event.action for event in events] == ["wave", "sit down"]


def test_a_fall_is_the_first_event_of_a_fall(anticipator):
    track = act("fall", 2.0)
    assert started(play(anticipator, track.stamps, track.joints))[0].action == "fall"


@pytest.mark.parametrize("seed", range(4))
def test_a_quick_deep_squat_is_no_fall(anticipator, seed):
    script = "@B front; (crouch 58, bend -35 !; crouch 0, bend 0 !)x2"
    track = perform(Entry(("squat",), (script,)), np.random.default_rng(seed)).track
    events = started(play(anticipator, track.stamps, track.joints))
    assert np.ptp(track.joints[:, 0, 2]) > 0.4 and "fall" not in [event.action for event in events]


def test_the_demo_starts_each_action_that_its_people_do(anticipator):
    frames, labels = demo_scene()
    events = started(anticipator.steps((frame.stamp, frame.people) for frame in frames))
    assert {(label.person, label.action) for label in labels} <= {
        (event.person, event.action) for event in events
    }


def fires_on_each_try(anticipator, script):
    entry = Entry(("pose",), (f"{script}; hold 2",), side="right")
    for seed in range(3):
        anticipator.reset()
        track = perform(entry, np.random.default_rng(seed)).track
        yield bool(started(play(anticipator, track.stamps, track.joints)))


@pytest.mark.parametrize(
    ("script", "fires"),
    [("L side, R hip", True), ("R side, L hip", False), ("L side", False), ("R hip", False)],
)
def test_two_descriptions_must_both_hold_each_on_its_side(anticipator, script, fires):
    words = ["the left arm is straight out to the side", "the right hand is on the hip"]
    anticipator.set_actions({"teapot": words})
    assert list(fires_on_each_try(anticipator, script)) == 3 * [fires]


def test_words_for_both_sides_do_not_compete_with_their_mirror_image(anticipator):
    anticipator.set_actions({"surrender": ["left hand and right hand on the head"]})
    assert list(fires_on_each_try(anticipator, "L crown, R crown")) == 3 * [True]


def test_progress_rises_and_the_time_left_falls(anticipator):
    track = act("sit down")
    said = [r.predictions["1"] for r in play(anticipator, track.stamps, track.joints)]
    during = [prediction for prediction in said if prediction.label == "sit down"]
    assert during[0].progress < 0.6 < during[-1].progress
    assert during[0].seconds_remaining > during[-1].seconds_remaining + 0.3
