"""What goes wrong with real streams, each with its right result."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import RELEASED, by_posture, scripted
from streams import act, play, started

from ros2_skaa import Anticipator
from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.convert import with_hands
from ros2_skaa.skeleton.recording import Scene

RAISE = "raise a hand"


def new_anticipator():
    return scripted([RAISE, "fall"], by_posture)[0]


@pytest.fixture
def anticipator():
    return new_anticipator()


def test_only_the_person_who_falls_fires_and_as_if_alone():
    anticipator = Anticipator.load(RELEASED)
    tracks = {"1": act("fall", 2.0), "2": act(9.0, seed=1), "3": act(9.0, seed=2)}
    rng, stamps = np.random.default_rng(0), tracks["1"].stamps
    together = [
        anticipator.step(
            stamp, {name: tracks[name].joints[i] for name in rng.permutation([*tracks])}
        )
        for i, stamp in enumerate(stamps)
    ]
    assert {event.person for event in started(together)} == {"1"}
    assert "fall" in [event.action for event in started(together)]
    anticipator.reset()
    for crowd, alone in zip(together, play(anticipator, stamps, tracks["1"].joints), strict=True):
        assert crowd.predictions["1"].scores == pytest.approx(
            alone.predictions["1"].scores, abs=1e-4
        )


def until_started(anticipator, track):
    for index, frame in enumerate(track.frames()):
        if events := anticipator.step(frame.stamp, frame.people).events:
            return index, events[0]
    raise AssertionError("no event started")


@pytest.mark.parametrize("others_go_on", [False, True])
def test_a_gap_closes_events_and_nothing_crosses_it(anticipator, others_go_on):
    track = act(RAISE)
    _, opened = until_started(anticipator, track)
    empty_stamps = opened.stamp + np.arange(1, 60) / 30 if others_go_on else []
    results = [anticipator.step(stamp, {}) for stamp in empty_stamps]
    stamps = opened.stamp + 2 + track.stamps[:20]
    after = play(anticipator, stamps, track.joints[:20])
    (closed,) = [event for result in results + after for event in result.events]
    assert (closed.id, closed.kind) == (opened.id, "cancelled")
    assert closed.reason == ("lost" if others_go_on else "stale")
    fresh = play(new_anticipator(), stamps, track.joints[:20])
    for ours, theirs in zip(after, fresh, strict=True):
        said, expected = ours.predictions["1"], theirs.predictions["1"]
        assert (said.scores, said.hand) == (expected.scores, expected.hand)


def test_the_state_of_a_person_who_left_is_freed(anticipator):
    pose = act(1.0).joints[0]
    for index in range(100):
        anticipator.step(index * 0.3, {str(index): pose})
    with pytest.raises(InputError, match=r"in view: 98, 99\)"):
        anticipator.recent("0", 1.0)


@pytest.mark.parametrize("back", [0.0, 0.4])
def test_a_late_or_repeated_stamp_is_dropped(anticipator, back):
    track = act(RAISE)
    results = play(anticipator, track.stamps[:50], track.joints[:50])
    assert anticipator.step(track.stamps[49] - back, {"1": track.joints[0] + 1}).dropped
    results += play(anticipator, track.stamps[50:], track.joints[50:])
    assert results == play(new_anticipator(), track.stamps, track.joints)


def test_a_looping_recording_gives_the_same_events_on_each_lap(anticipator):
    track = act(RAISE, 5.0).between(0, 5)
    laps = [started(play(anticipator, track.stamps, track.joints)) for _ in range(3)]
    first, second, third = ([(e.stamp, e.action, e.confidence) for e in lap] for lap in laps)
    assert first
    assert first == second == third


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda pose: pose * 1000, "millimetres"),
        (lambda pose: pose * 100, "centimetres"),
        (lambda pose: pose[:13], r"15 joints.*\(13, 3\)"),
        (lambda pose: "pose", "not an array"),
    ],
)
def test_wrong_units_and_shapes_are_refused_by_name(anticipator, spoil, cause):
    pose = act(1.0).joints[0]
    with pytest.raises(InputError, match=cause):
        anticipator.step(0.0, {"1": pose, "2": spoil(pose)})
    assert list(anticipator.step(0.0, {"1": pose}).predictions) == ["1"]


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e30, 0.0])
@pytest.mark.parametrize("lost", [[5], [10, 11, 13, 14], [0, *range(9, 15)], range(15)])
def test_missing_joints_leave_scores_finite_and_recover(anticipator, lost, value):
    track = act(3.0, RAISE)
    track.joints[10:40, list(lost)] = value
    results = play(anticipator, track.stamps, track.joints)
    for prediction in (r.predictions["1"] for r in results if r.predictions):
        assert np.isfinite([*prediction.scores.values(), *prediction.position]).all()
    assert [event.action for event in started(results)] == [RAISE]


def test_a_person_with_no_joints_gets_no_prediction(anticipator):
    people = {"1": np.empty((0, 3)), "2": np.zeros((15, 3)), "3": np.full((15, 3), np.nan)}
    assert anticipator.step(0.0, people).predictions == {}


@given(st.integers(0, 10_000))
def test_any_stream_leaves_scores_summing_to_one_and_events_paired(seed):
    rng, anticipator = np.random.default_rng(seed), Anticipator.load(RELEASED)
    anticipator.threshold = 0.3
    joints = act("wave", "fall", 2.0).joints
    stamp, events = 0.0, []
    for index in range(30, len(joints), 2):
        stamp += rng.choice([0.07, 0, -0.3, -5, 0.7], p=[0.9, 0.03, 0.03, 0.02, 0.02])
        spoiled = np.where(rng.random((15, 1)) < rng.choice([0, 0.5]), np.nan, joints[index])
        if rng.random() < 0.03:
            names = rng.choice(
                ["wave", "fall", "lying on the floor"], rng.integers(4), replace=False
            )
            anticipator.set_actions({str(name): [] for name in names})
        poses = [spoiled, with_hands(spoiled), spoiled + 3]
        people = {name: poses[rng.choice(3, p=[0.6, 0.35, 0.05])] for name in "abc"}
        people = {name: pose for name, pose in people.items() if rng.random() < 0.8}
        scene = Scene(blind="the picture is black" if rng.random() < 0.02 else "")
        result = anticipator.step(stamp, people, scene)
        events += result.events
        still_open = {e.id for e in events if e.kind == "started"}
        still_open -= {e.id for e in events if e.kind != "started"}
        for name, said in result.predictions.items():
            theirs = {e.id for e in events if e.id in still_open and e.person == name}
            assert {event.id for event in said.open_events} == theirs
            assert sum(said.scores.values()) + said.idle + said.unknown == pytest.approx(1)
    events += anticipator.reset()
    for identity in Counter(event.id for event in events):
        opened, closed = (event for event in events if event.id == identity)
        assert (opened.kind, opened.person, opened.action) == (
            "started",
            closed.person,
            closed.action,
        )
        assert closed.kind in ("ended", "cancelled")


@pytest.mark.parametrize("action", [RAISE, "fall"])
def test_rate_jitter_and_drops_move_an_event_by_at_most_a_frame_or_two(anticipator, action):
    track, rng, starts = act(2.0, action, 2.0, rate=240), np.random.default_rng(0), []
    for rate in (7, 15, 30, 60):
        slots = np.arange(1, int(track.stamps[-1] * rate) - 1)
        slots = slots[(slots % 5) != 3]
        frames = np.rint((slots + rng.uniform(-0.2, 0.2, len(slots))) * 240 / rate).astype(int)
        anticipator.reset()
        (event,) = started(play(anticipator, track.stamps[frames], track.joints[frames]))
        assert event.action == action
        starts.append(event.stamp)
    assert np.ptp(starts) < 0.3


def test_a_blind_camera_closes_events_as_stale_and_says_why(anticipator):
    track = act(RAISE)
    index, opened = until_started(anticipator, track)
    result = anticipator.step(track.stamps[index + 1], {}, Scene(blind="the picture is black"))
    assert [(event.id, event.reason) for event in result.events] == [(opened.id, "stale")]
    assert result.faults == ["the picture is black"]
    after = play(anticipator, track.stamps[index + 2 :], track.joints[index + 2 :])
    assert not any(result.faults for result in after)
    assert [event.action for event in started(after)] == [RAISE]
