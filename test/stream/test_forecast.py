import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ros2_skaa.data.generated import scenes
from ros2_skaa.data.generated.lexicon import Entry
from ros2_skaa.data.reaches import reaches_in
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.stream.forecast import LAGS, Forecaster
from ros2_skaa.stream.sampling import interpolate
from ros2_skaa.training import forecast as training

RIGHT_WRIST = BODY15.index("right_wrist")


@pytest.fixture(scope="module")
def forecaster(tmp_path_factory):
    """Briefly trained, on generated motion alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "_GENERATED_TRACKS", 600)
        patch.setattr(training, "_BATCH", 384)
        shares = {training.GENERATED: 1}
        return Forecaster(training.train_forecast(tmp_path_factory.mktemp("data"), 0, 400, shares))


def perform(script, seed):
    return scenes.perform(Entry((), (script,), side="right"), np.random.default_rng(seed))


def poses_at(track, times):
    return interpolate(track.stamps, track.joints.astype(float), np.c_[times] - LAGS)


def one(forecaster, poses, age=3.0):
    return forecaster(poses, np.array([age]))[0]


def test_a_reach_is_found_and_a_swinging_arm_is_none():
    for seed in range(10):
        done = perform("@stand, B hang; R reach; hold 1", seed)
        (reach,) = reaches_in(done.track)
        assert reach.side == 1
        assert (
            done.start < done.track.stamps[reach.first] < done.track.stamps[reach.last] < done.end
        )
        assert not list(reaches_in(perform("@B hang; walk x6", seed).track))


def test_halfway_through_a_reach_its_end_is_foreseen(forecaster):
    errors, distances = [], []
    for seed in range(30):
        track = perform("@stand, B hang; R reach/front/diag; hold 1", seed).track
        (reach,) = reaches_in(track)
        poses = poses_at(track, [track.stamps[[reach.first, reach.last]].mean()])
        assert one(forecaster, poses_at(track, [0.9])).reach is None
        if announced := one(forecaster, poses).reach:
            assert announced.side == "right"
            assert 0 < announced.seconds_left < 1
            end = track.joints[reach.last, RIGHT_WRIST]
            errors.append(np.linalg.norm(announced.end - end))
            distances.append(np.linalg.norm(poses[0, 0, RIGHT_WRIST] - end))
    assert len(errors) > 15
    assert np.mean(errors) < 0.8 * np.mean(distances)


def test_the_radius_holds_the_truth_nine_times_in_ten(forecaster):
    rng, inside = np.random.default_rng(5), []
    for _ in range(100):
        track = scenes.improvise(rng).track
        times = np.arange(0.5, track.stamps[-1] - 0.5, 0.3)
        truth = interpolate(track.stamps, track.joints, times + 0.5)[:, RIGHT_WRIST]
        for forecast, place in zip(forecaster(poses_at(track, times), times), truth, strict=True):
            miss = np.linalg.norm(forecast.right_wrist[1] - place)
            inside.append(miss < forecast.right_wrist_radii[1])
    assert 0.83 < np.mean(inside) < 0.97


@given(angle=st.floats(-np.pi, np.pi), shift=st.floats(-500, 500))
def test_it_moves_and_turns_with_the_person(forecaster, angle, shift):
    done = perform("R reach; hold 1", 0)
    poses = poses_at(done.track, [done.start + 0.4])
    cos, sin = np.cos(angle), np.sin(angle)
    turn = np.array([(cos, sin, 0), (-sin, cos, 0), (0, 0, 1)])
    here, there = forecaster(np.concatenate([poses, poses @ turn + shift]), np.array([3.0, 3.0]))
    np.testing.assert_allclose(there.right_wrist, here.right_wrist @ turn + shift, atol=1e-3)
    np.testing.assert_allclose(there.pelvis_radii, here.pelvis_radii, atol=1e-3)


def test_what_is_not_seen_is_not_forecast(forecaster):
    done = perform("R reach; hold 1", 0)
    poses = poses_at(done.track, [done.start + 0.4])
    assert one(forecaster, poses, age=0.1) is None
    poses[:, :, RIGHT_WRIST] = poses[:, :, BODY15.index("pelvis")] = np.nan
    forecast = one(forecaster, poses)
    assert forecast.right_wrist is forecast.right_wrist_radii is forecast.pelvis is None
    assert forecast.reach is None
    assert np.isfinite([*forecast.left_wrist, forecast.left_wrist_radii]).all()
    poses[:, :, BODY15.index("left_shoulder")] = np.nan
    assert one(forecaster, poses) is None
