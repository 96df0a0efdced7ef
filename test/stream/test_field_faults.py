"""What goes wrong with real streams, each with its right result."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from ros2_skaa import Anticipator
from ros2_skaa.errors import InputError


@pytest.mark.parametrize("noise", [0.01, 0.03])
@pytest.mark.parametrize("posture", [(1.0,), ("sit down", 3.0)], ids=["standing", "seated"])
@pytest.mark.parametrize("listed", [None, {"wave": []}], ids=["default list", "one action"])
def test_a_minute_of_one_pose_is_idle(anticipator, act, play, posture, noise, listed):
    if listed:
        anticipator.set_actions(listed)
    joints = act(*posture).joints[-1] + np.random.default_rng(0).normal(0, noise, (1800, 15, 3))
    results = play(anticipator, np.arange(1800) / 30, joints)
    assert {result.predictions["1"].label for result in results} == {"idle"}
    assert not any(result.events for result in results)


def test_three_actions_give_three_events_and_the_label_clears(anticipator, act, play):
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
def test_a_motion_that_is_not_listed_is_unknown(anticipator, act, play, listed):
    anticipator.set_actions({name: [] for name in listed})
    track = act("kick", 2.0, "jump")
    results = play(anticipator, track.stamps, track.joints)
    assert {result.predictions["1"].label for result in results} == {"idle", "unknown"}
    assert not any(result.events for result in results)


def test_only_the_person_who_falls_fires_and_as_if_alone(anticipator, act, play, started):
    tracks = {"1": act("fall", 2.0), "2": act(9.0, seed=1), "3": act(9.0, seed=2)}
    rng, stamps = np.random.default_rng(0), tracks["1"].stamps
    together = [
        anticipator.step(
            stamp, {name: tracks[name].joints[i] for name in rng.permutation([*tracks])}
        )
        for i, stamp in enumerate(stamps)
    ]
    assert {event.person for event in started(together)} == {"1"}
    assert started(together)[0].action == "fall"
    anticipator.reset()
    for crowd, alone in zip(together, play(anticipator, stamps, tracks["1"].joints), strict=True):
        assert crowd.predictions["1"].scores == pytest.approx(
            alone.predictions["1"].scores, abs=1e-4
        )


@pytest.mark.parametrize("action", ["wave", "sit down", "pick up from the floor"])
def test_rate_jitter_and_drops_change_nothing_much(anticipator, act, play, started, action):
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
        if (action, rate) != ("wave", 7):  # that event comes late: see the model card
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
def test_place_heading_size_and_pitch_keep_the_action(anticipator, act, play, started, change):
    track = act("wave", 2.0, "sit down")
    events = started(play(anticipator, track.stamps, change(track.joints)))
    assert [event.action for event in events] == ["wave", "sit down"]


def until_started(anticipator, track):
    for index, frame in enumerate(track.frames()):
        if events := anticipator.step(frame.stamp, frame.people).events:
            return index, events[0]
    raise AssertionError("no event started")


@pytest.mark.parametrize("others_go_on", [False, True])
def test_a_gap_closes_events_and_nothing_crosses_it(anticipator, act, play, others_go_on):
    track = act("wave")
    _, opened = until_started(anticipator, track)
    empty_stamps = opened.stamp + np.arange(1, 60) / 30 if others_go_on else []
    results = [anticipator.step(stamp, {}) for stamp in empty_stamps]
    stamps = opened.stamp + 2 + track.stamps[:20]
    after = play(anticipator, stamps, track.joints[:20])
    (closed,) = [event for result in results + after for event in result.events]
    assert (closed.id, closed.kind) == (opened.id, "cancelled")
    assert closed.reason == ("lost" if others_go_on else "stale")
    fresh = play(Anticipator.load(), stamps, track.joints[:20])
    assert [r.predictions for r in after] == [r.predictions for r in fresh]


def test_the_state_of_a_person_who_left_is_freed(anticipator, act):
    pose = act(1.0).joints[0]
    for index in range(100):
        anticipator.step(index * 0.3, {str(index): pose})
    with pytest.raises(InputError, match=r"in view: 98, 99\)"):
        anticipator.recent("0", 1.0)


@pytest.mark.parametrize("back", [0.0, 0.4])
def test_a_late_or_repeated_stamp_is_dropped(anticipator, act, play, back):
    track = act("wave")
    results = play(anticipator, track.stamps[:50], track.joints[:50])
    assert anticipator.step(track.stamps[49] - back, {"1": track.joints[0] + 1}).dropped
    results += play(anticipator, track.stamps[50:], track.joints[50:])
    assert results == play(Anticipator.load(), track.stamps, track.joints)


def test_a_looping_recording_gives_the_same_events_on_each_lap(anticipator, act, play, started):
    track = act("wave", 5.0).between(0, 5)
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
def test_wrong_units_and_shapes_are_refused_by_name(anticipator, act, spoil, cause):
    pose = act(1.0).joints[0]
    with pytest.raises(InputError, match=cause):
        anticipator.step(0.0, {"1": pose, "2": spoil(pose)})
    assert list(anticipator.step(0.0, {"1": pose}).predictions) == ["1"]


def test_y_up_is_suspected_but_lying_down_is_not_refused(anticipator, act, play):
    track = act(3.0)
    results = play(anticipator, track.stamps, track.joints[..., [1, 2, 0]])
    assert "y up" in results[-1].warnings[0]
    assert results[-1].predictions
    anticipator.reset()
    fall = act("fall", 3.0)
    assert not any(result.warnings for result in play(anticipator, fall.stamps, fall.joints))


def test_someone_found_on_the_floor_is_reported_for_as_long_as_they_lie(anticipator, act, play):
    joints = act("fall", 3.0).joints[-1] + np.random.default_rng(0).normal(0, 0.01, (600, 15, 3))
    results = play(anticipator, np.arange(600) / 30, joints)
    assert [(e.action, e.kind) for r in results for e in r.events] == [
        ("lying on the floor", "started")
    ]


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e30])
@pytest.mark.parametrize("lost", [[5], [10, 11, 13, 14], [0, *range(9, 15)], range(15)])
def test_missing_joints_leave_scores_finite_and_recover(
    anticipator, act, play, started, lost, value
):
    track = act(3.0, "sit down")
    track.joints[10:40, list(lost)] = value
    results = play(anticipator, track.stamps, track.joints)
    for prediction in (r.predictions["1"] for r in results if r.predictions):
        assert np.isfinite([*prediction.scores.values(), *prediction.position]).all()
    assert [event.action for event in started(results)] == ["sit down"]


def test_a_person_with_no_joints_gets_no_prediction(anticipator):
    people = {"1": np.empty((0, 3)), "2": np.zeros((15, 3)), "3": np.full((15, 3), np.nan)}
    assert anticipator.step(0.0, people).predictions == {}


@given(st.integers(0, 10_000))
def test_any_stream_leaves_scores_summing_to_one_and_events_paired(act, seed):
    rng, anticipator = np.random.default_rng(seed), Anticipator.load()
    anticipator.threshold = 0.3
    joints = act("wave", "fall").joints
    stamp, events = 0.0, []
    for index in range(30, len(joints), 2):
        stamp += rng.choice([0.07, 0, -0.3, -5, 0.7], p=[0.9, 0.03, 0.03, 0.02, 0.02])
        spoiled = np.where(rng.random((15, 1)) < rng.choice([0, 0.5]), np.nan, joints[index])
        if rng.random() < 0.03:
            names = rng.choice(["wave", "fall", "clap"], rng.integers(4), replace=False)
            anticipator.set_actions({str(name): [] for name in names})
        result = anticipator.step(stamp, {name: spoiled for name in "abc" if rng.random() < 0.8})
        events += result.events
        for said in result.predictions.values():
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
