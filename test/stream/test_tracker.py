"""A tracker's faults are not actions, and what it does give is kept."""

import copy
import pickle
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
from scripted import RELEASED, by_posture, scripted
from streams import act, events_of, play, started, story

from ros2_skaa import Anticipator
from ros2_skaa.model.devices import open_backend
from ros2_skaa.model.folder import FORECAST, read_model
from ros2_skaa.skeleton.convert import with_hands
from ros2_skaa.skeleton.layouts import BODY15, RIGHT_HAND
from ros2_skaa.skeleton.recording import Scene
from ros2_skaa.stream import forecast

RAISE, LYING = "raise a hand", "lying on the floor"
SWAPPED = list(BODY15.mirrored)
ARMS_SWAPPED, LEGS_SWAPPED = SWAPPED[:9] + list(range(9, 15)), list(range(9)) + SWAPPED[9:]


def seen_by_the_network(stamps, joints, scene=None):
    """The last window, from its newest pelvis."""
    anticipator, model = scripted([RAISE])
    play(anticipator, stamps, joints, scene)
    return model.windows[0] - model.windows[0, -1, 0]


@pytest.mark.parametrize("order", [SWAPPED, ARMS_SWAPPED, LEGS_SWAPPED])
@pytest.mark.parametrize("first", [[], [0], [0, 1]], ids=["later", "first frame", "first two"])
def test_flickering_sides_are_repaired(order, first):
    track = act(RAISE, rate=15)
    frames = [*first, 9, 14, 15, 20, 22, 23, 30, len(track.stamps) - 1]
    flickering = track.joints.copy()
    flickering[frames] = flickering[frames][:, order]
    windows = (seen_by_the_network(track.stamps, joints) for joints in (flickering, track.joints))
    np.testing.assert_allclose(*windows, atol=1e-5)


def test_sides_that_stay_swapped_are_believed():
    track = act(4.0, rate=15)
    joints = track.joints.copy()
    joints[:30] = joints[:30, SWAPPED]
    windows = (seen_by_the_network(track.stamps, each) for each in (joints, track.joints))
    np.testing.assert_allclose(*windows, atol=1e-5)


@pytest.mark.parametrize("action", ["turn around", "run", "fall", "jump"])
@pytest.mark.parametrize("rate", [7, 30])
def test_quick_real_motion_is_left_as_it_is(action, rate):
    (anticipator, _), track = scripted([]), act(action, rate=rate).between(0, 9)
    play(anticipator, track.stamps, track.joints)
    np.testing.assert_allclose(anticipator.recent("1", 10).joints, track.joints, atol=1e-5)


@pytest.mark.parametrize("rate", [7, 15, 60])
def test_an_id_that_jumps_to_someone_lying_is_no_fall(rate):
    anticipator, _ = scripted(["fall", LYING], by_posture)
    standing, lying = act(1.0).joints[0], act("fall", 3.0).joints[-1]
    lying = lying + np.append(standing[0, :2] - lying[0, :2] + [0, 2], 0)
    joints = [standing] * 2 * rate + [lying] * 2 * rate
    assert story(play(anticipator, np.arange(4 * rate) / rate, joints)) == [(LYING, "started")]


@pytest.mark.parametrize(("frames", "reasons"), [(1, []), (30, ["lost", ""])])
def test_a_jump_closes_events_unless_it_is_one_frames_glitch(frames, reasons):
    anticipator, model = scripted({"signal stop": 0.7})
    model.says({"signal stop": 0.99})
    joints = np.tile(act(1.0).joints[0], (60, 1, 1))
    joints[30 : 30 + frames, :, 1] += 2
    events = events_of(play(anticipator, np.arange(60) / 30, joints))
    assert [event.reason for event in events[1:]] == reasons


def test_our_cameras_leap_in_distance_is_not_a_jump():
    anticipator, model = scripted({"signal stop": 0.7})
    model.says({"signal stop": 0.99})
    joints = np.tile(act(1.0).joints[0] + [5, 0, -1], (60, 1, 1))
    joints[30:] += 0.25 * joints[0, 0]
    results = play(anticipator, np.arange(60) / 30, joints, Scene(from_pixels=True))
    assert story(results) == [("signal stop", "started")]


def test_zeros_are_missing_joints_as_is_a_pelvis_worked_out_from_one():
    track = act(2.0)
    missing = track.joints + np.float32([2, 0, 0])
    zeros = missing.copy()
    missing[20:, [0, 9, 10, 11]], zeros[20:, 9:12] = np.nan, 0
    zeros[20:, 0] = zeros[20:, 12] / 2
    first, second = (play(scripted()[0], track.stamps, joints) for joints in (zeros, missing))
    assert first == second


def test_a_hip_centred_body_still_falls_and_the_limits_are_named():
    anticipator, _ = scripted([RAISE, "fall", LYING, "walk"], by_posture)
    track = act(RAISE, "walk", 1.0, "fall", 2.0)
    results = play(anticipator, track.stamps, track.joints - track.joints[:, :1])
    assert sorted(event.action for event in started(results)) == ["fall", LYING, RAISE]
    assert not any(result.faults for result in results)
    assert "hip-centred" in results[-1].warnings[0] and "walk" in results[-1].warnings[0]
    said = results[-1].predictions["1"]
    assert (said.position, said.speed, said.locomotion) == ((0, 0, 0), None, "unknown")
    wrist = track.joints[-1, BODY15.index(f"{said.hand.side}_wrist")] - track.joints[-1, 0]
    assert said.hand.position == pytest.approx(wrist, abs=1e-5)


@pytest.mark.parametrize("hidden", [[11, 14], [0, *range(9, 15)]], ids=["ankles", "legs"])
def test_a_hip_centred_body_does_not_leap_when_its_feet_come_into_view(hidden):
    (anticipator, model), track = scripted([RAISE]), act(3.0)
    joints = track.joints - track.joints[:, :1]
    joints[:30, hidden] = np.nan
    assert "hip-centred" in play(anticipator, track.stamps, joints)[-1].warnings[0]
    assert np.ptp(model.windows[0, :, 1, 2]) < 0.05


def test_hands_reach_the_network_only_while_someone_has_one():
    (anticipator, model), body = scripted([RAISE]), act(1.0).joints[0]
    handed = with_hands(body)
    anticipator.step(0.0, {"1": handed, "2": body})
    assert model.windows.shape[2] == 15
    handed[RIGHT_HAND] = body[8] + 0.05
    anticipator.step(0.1, {"1": handed, "2": body})
    newest = model.windows[:, -1]
    np.testing.assert_allclose(newest[0] - newest[0, 0], handed - handed[0], atol=1e-5)
    assert np.isnan(newest[1, 15:]).all()
    np.testing.assert_allclose(anticipator.recent("1", 1).joints[-1], handed, atol=1e-5)
    assert anticipator.recent("2", 1).joints.shape == (2, 15, 3)
    play(anticipator, np.arange(2, 30) / 10, [body] * 28)
    assert model.windows.shape[2] == 15


def test_fields_that_are_read_late_or_copied_are_those_of_their_own_frame():
    track = act("point", 12.0)
    at_once = [
        copy.copy(anticipator.step(frame.stamp, frame.people).predictions["1"])
        for anticipator in [scripted()[0]]
        for frame in track.frames()
    ]
    late = [r.predictions["1"] for r in play(scripted()[0], track.stamps, track.joints)]
    assert any(said.pointing for said in at_once)
    assert late == at_once
    assert pickle.loads(pickle.dumps(late[-1])) == late[-1]
    assert len(pickle.dumps(late[-1])) < 3000


def test_a_model_with_no_forecast_gives_none():
    track = act(1.0)
    said = play(Anticipator.load(RELEASED), track.stamps, track.joints)[-1].predictions["1"]
    assert said.forecast is None and said.hand is not None


def test_a_models_forecast_is_each_persons_own():
    weights = {"0.weight": np.zeros((forecast.INPUTS, forecast.OUTPUTS), np.float32)}
    weights["0.bias"] = np.zeros(forecast.OUTPUTS, np.float32)  # which says that nothing moves
    model = read_model(RELEASED)
    model = replace(model, files=model.files | {FORECAST: safetensors.numpy.save(weights)})
    track = act("walk").between(1, 2)
    frames = [(f.stamp, {"1": f.people["1"], "2": f.people["1"] + 2}) for f in track.frames()]
    for result in Anticipator(model, open_backend(model, "cpu")).steps(frames)[10:]:
        for said in result.predictions.values():
            np.testing.assert_allclose(said.forecast.pelvis, [said.position] * 3, atol=1e-5)
