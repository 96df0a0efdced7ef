"""Input in the wrong axes, sides, joint order or time is named, and right input never is."""

import numpy as np
import pytest
from scripted import by_posture, scripted
from streams import act, events_of, play, started

from ros2_skaa.data.sets.catalogue import load_set
from ros2_skaa.skeleton.convert import to_body15
from ros2_skaa.skeleton.layouts import BODY15, COCO17
from ros2_skaa.skeleton.recording import Frame, Scene, Track
from ros2_skaa.stream.doubts import judge

RAISE, LYING = "raise a hand", "lying on the floor"
LAP = act("walk", "sit down", 2.0, "stand up", "push", RAISE, rate=15)
FALL = act("fall", 3.0, rate=15)
FROM_PIXELS = Scene(from_pixels=True)


def human36m_as_coco(joints):
    return to_body15(joints[:, [0, 12, 13, 14, 9, 10, 11, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8]], COCO17)


SPOILT = {
    "y up": (lambda joints: joints[..., [1, 2, 0]], "up", "y"),
    "y down": (lambda joints: joints[..., [1, 2, 0]] * [-1, -1, 1], "up", "-y"),
    "x up": (lambda joints: joints[..., [2, 0, 1]], "up", "x"),
    "z down": (lambda joints: joints * [1, -1, -1], "up", "-z"),
    "swapped": (lambda joints: joints[:, BODY15.mirrored], "sides", ""),
    "left-handed": (lambda joints: joints * [1, -1, 1], "sides", ""),
    "order": (human36m_as_coco, "order", ""),
}


def new_anticipator():
    return scripted([RAISE, "fall", LYING], by_posture)[0]


def judged(stamps, joints):
    return [(fault.kind, fault.axis) for fault in judge(Track(stamps, joints).frames())]


@pytest.mark.parametrize("how", SPOILT)
def test_a_fault_is_named_ahead_and_in_the_stream_and_then_nothing_is_given(how):
    spoil, kind, axis = SPOILT[how]
    joints = spoil(LAP.joints)
    assert judged(LAP.stamps, joints) == [(kind, axis)]
    anticipator = new_anticipator()
    results = play(anticipator, LAP.stamps, joints)
    first = next(index for index, result in enumerate(results) if result.faults)
    assert results[first].faults == judge(Track(LAP.stamps, joints).frames())
    assert all(result.faults and not result.predictions for result in results[first:])
    assert not events_of(results[first + 1 :]) and not anticipator.reset()
    # Until they are seen to walk, someone along x or y may be lying, and the alarm wins.
    assert {event.action for event in started(results)} <= (
        {LYING} if axis[-1:] in ("x", "y") else set()
    )


@pytest.mark.parametrize("how", SPOILT)
def test_our_own_cameras_skeletons_are_never_in_doubt(how):
    joints = SPOILT[how][0](LAP.joints)
    results = play(new_anticipator(), LAP.stamps, joints, FROM_PIXELS)
    assert not any(result.faults or result.warnings for result in results)
    frames = zip(LAP.stamps, joints, strict=True)
    assert not judge(Frame(stamp, {"1": pose}, scene=FROM_PIXELS) for stamp, pose in frames)


@pytest.mark.parametrize("how", ["y up", "z down", "order"])
def test_a_fault_clears_when_the_input_is_put_right(how):
    anticipator = new_anticipator()
    assert play(anticipator, LAP.stamps, SPOILT[how][0](LAP.joints))[-1].faults
    results = play(anticipator, LAP.stamps + 100, LAP.joints)
    assert not results[-1].faults
    assert RAISE in [event.action for event in started(results)]


def test_right_input_draws_no_doubt():
    for track in (LAP, FALL):
        assert not judged(track.stamps, track.joints)
        results = play(new_anticipator(), track.stamps, track.joints)
        assert not any(result.faults or result.warnings for result in results)


def lying_along_y(motion):
    stamps, pose = np.arange(60) / 15, act(1.0).joints[0][:, [1, 2, 0]]
    joints = np.tile(pose - pose[0], (60, 1, 1))
    if motion == "rolls":
        turns = (joints[..., 0] + 1j * joints[..., 2]) * np.exp(-3j * stamps)[:, None]
        joints[..., 0], joints[..., 2] = turns.real, turns.imag
    if motion == "kicks":
        joints[:, [11, 14], 2] += 0.3 * np.sin(6 * stamps)[:, None] * [1, -1]
    if motion in ("rolls", "is carried"):
        joints[..., 0] += 0.7 * stamps[:, None]
    return stamps, joints + np.array([2, 0, 0.1])


@pytest.mark.parametrize("motion", ["is still", "rolls", "kicks", "is carried"])
def test_someone_lying_is_never_refused_but_the_suspicion_is_named(motion):
    results = play(new_anticipator(), *lying_along_y(motion))
    assert not judged(*lying_along_y(motion)) and not any(result.faults for result in results)
    assert results[-1].predictions["1"].open_actions == [LYING]
    assert "y up" in results[-1].warnings[0]


def test_someone_upright_clears_the_suspicion_of_someone_lying():
    anticipator, standing = new_anticipator(), act(1.0).joints[0]
    frames = zip(*lying_along_y("is still"), strict=True)
    assert not any(anticipator.step(t, {"1": pose, "2": standing}).warnings for t, pose in frames)


@pytest.mark.parametrize(
    ("scale", "named"),
    [
        (15, "frame numbers"),
        (1e3, "milliseconds"),
        (1e6, "microseconds"),
        (1e9, "nanoseconds"),
        (0, "hardly advance"),
        (1 / 3600, "hardly advance"),
    ],
)
def test_stamps_that_cannot_be_seconds_are_named(scale, named):
    stamps = LAP.stamps * scale
    (fault,) = judge(Track(stamps, LAP.joints).frames())
    assert fault.kind == "time" and named in fault
    results = play(new_anticipator(), stamps, LAP.joints)
    assert results[-1].faults == [fault] and not events_of(results)


def test_a_few_gaps_are_no_fault():
    stamps = LAP.stamps + 2 * (np.arange(len(LAP.stamps)) // 20)
    assert not judged(stamps, LAP.joints)
    glimpses = [Frame(second, {str(second): LAP.joints[0]}) for second in range(-9, 0)]
    assert not judge([*glimpses, *LAP.frames()])


def test_real_walking_shows_the_axis_and_real_falls_are_not_refused(shared_data):
    for track in [clip.tracks[0] for clip in load_set("utkinect", shared_data)][::4]:
        assert not judged(track.stamps, track.joints)
        assert judged(track.stamps, track.joints[..., [1, 2, 0]]) == [("up", "y")]
    clips = load_set("smartfall", shared_data)
    lying = [
        clip.tracks[0].between(label.end, np.inf)
        for clip in clips
        for label in clip.labels
        if label.action == "fall"
    ]
    assert len(lying) > 200
    assert not any(judged(track.stamps[::3], track.joints[::3]) for track in lying[::4])
