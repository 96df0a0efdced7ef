import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ros2_skaa.skeleton.convert import mirror, with_hands
from ros2_skaa.skeleton.layouts import BODY15_HANDS
from ros2_skaa.stream.geometry import DIRECTED, LAGS, geometry_of

AT = BODY15_HANDS.index
HEAD, SHOULDER, ELBOW, WRIST = map(AT, ("head", "right_shoulder", "right_elbow", "right_wrist"))
TARGET = np.array([3.0, -1.0, 0.0])


def standing():
    """At the origin, facing along x."""
    half = [(0.18, 1.42), (0.2, 1.14), (0.2, 0.88), (0.1, 0.92), (0.1, 0.5), (0.1, 0.08)]
    left, right = ([(0, side * y, z) for y, z in half] for side in (1, -1))
    trunk = [(0, 0, 0.92), (0, 0, 1.42), (0, 0, 1.6)]
    return np.array(trunk + left[:3] + right[:3] + left[3:] + right[3:], float)


def unit(vector):
    return np.asarray(vector) / np.linalg.norm(vector)


def pointing_at(target, beyond_wrist=0.08):
    """With the spot `beyond_wrist` along the straight right arm on the line of sight."""
    pose = standing()
    spot = pose[HEAD] + 0.72 * unit(target - pose[HEAD])
    pose[WRIST] = spot - beyond_wrist * unit(spot - pose[SHOULDER])
    pose[ELBOW] = (pose[SHOULDER] + pose[WRIST]) / 2
    return pose


def with_fingers(pose, along, ring=0.07):
    pose = with_hands(pose)
    for joint, length in (("index_mcp", 0.09), ("index_tip", 0.17), ("ring_tip", ring)):
        pose[AT(f"right_{joint}")] = pose[WRIST] + length * unit(along)
    return pose


def geometry(poses, robot=None, floor=0.0, age=5.0):
    """Of one pose that is held, or of one for each lag."""
    poses = np.broadcast_to(poses, (len(LAGS), *np.shape(poses)[-2:]))
    return geometry_of(poses[None], [age], robot, [floor])[0]


def turned(pose, degrees, axis="z"):
    return pose @ Rotation.from_euler(axis, degrees, degrees=True).as_matrix().T


@pytest.mark.parametrize("degrees", [0, 40, 179, -100])
def test_heading_is_the_way_that_the_body_faces_with_or_without_hips(degrees):
    pose = turned(standing(), degrees)
    assert geometry(pose).heading == pytest.approx(math.radians(degrees))
    pose[[0, *range(9, 15)]] = np.nan
    assert geometry(pose).heading == pytest.approx(math.radians(degrees))


def test_someone_on_their_side_has_no_heading():
    assert geometry(turned(standing(), 90, "x")) == (None, None, None)


@pytest.mark.parametrize(("degrees", "faces"), [(0, True), (-20, True), (60, False), (180, False)])
def test_the_robot_is_at_the_origin_unless_it_is_given(degrees, faces):
    pose = turned(standing(), degrees)
    assert (geometry(pose - (4, 0, 1)).facing_robot >= DIRECTED) == faces
    assert (geometry(pose, robot=(4, 0, 1)).facing_robot >= DIRECTED) == faces


def test_a_sideways_point_by_someone_who_faces_the_robot_is_meant_for_it():
    found = geometry(pointing_at(np.array([0, -9, 0.0])), robot=(3, 0, 1))
    assert found.facing_robot > 0.9
    assert found.pointing.direction[1] < -0.95


def test_the_ray_goes_from_the_eyes_through_either_hand_to_the_floor():
    right, left = (
        geometry(at).pointing for at in (pointing_at(TARGET), mirror(pointing_at(TARGET)))
    )
    assert (right.side, left.side) == ("right", "left")
    assert right.origin == pytest.approx((0, 0, 1.6))
    assert right.direction == pytest.approx(unit(TARGET - right.origin))
    assert right.target == pytest.approx(TARGET)
    assert left.target == pytest.approx(TARGET * (1, -1, 1))


def test_a_seen_finger_sets_the_ray_even_if_it_flickers():
    body = pointing_at(TARGET, beyond_wrist=0.17)
    poses = np.array([with_fingers(body, body[WRIST] - body[SHOULDER])] * len(LAGS))
    poses[::2, 15:] = np.nan
    by_finger, by_wrist = geometry(poses).pointing, geometry(body).pointing
    assert by_finger.target == pytest.approx(TARGET)
    assert math.dist(by_wrist.target, TARGET) > 0.1
    assert by_finger.uncertainty < by_wrist.uncertainty


def test_a_bent_arm_points_only_with_a_lone_finger_and_then_along_the_forearm():
    pose = standing()
    pose[WRIST] = pose[ELBOW] + (0.26, 0, 0)
    assert geometry(pose).pointing is None
    assert geometry(with_fingers(pose, (1, 0, 0), ring=0.17)).pointing is None
    assert geometry(with_fingers(pose, (1, 0, 0))).pointing.direction == pytest.approx((1, 0, 0))


def test_a_finger_tells_a_steep_point_from_an_arm_that_hangs():
    pose, along = standing(), unit((0.55, 0, -0.83))
    pose[ELBOW], pose[WRIST] = pose[SHOULDER] + 0.28 * along, pose[SHOULDER] + 0.54 * along
    assert geometry(pose).pointing is None
    assert geometry(with_fingers(pose, along)).pointing.target[0] == pytest.approx(0.94, abs=0.01)


def test_there_is_no_target_without_a_floor_or_above_the_horizon():
    assert geometry(pointing_at(TARGET), floor=None).pointing.target is None
    assert geometry(pointing_at(np.array([3, 0, 2.0]))).pointing.target is None


def test_an_arm_that_hangs_swings_is_raised_or_signals_stop_does_not_point():
    out = pointing_at(TARGET)
    swinging = [out, (out + standing()) / 2, *[standing()] * (len(LAGS) - 2)]
    raised = pointing_at(np.array([0.3, -0.3, 4]))
    for poses in (standing(), swinging, raised, with_fingers(out, (0.2, 0, 1))):
        assert geometry(poses).pointing is None
    assert geometry(out, age=0.0).pointing is None


def test_the_ray_averages_noise_but_follows_a_new_aim():
    rng, pose = np.random.default_rng(0), pointing_at(TARGET)
    noisy = pose + rng.normal(0, 0.015, (100, len(LAGS), 15, 3))
    rays = [found.pointing for found in geometry_of(noisy, [5] * 100, None, [0] * 100)]
    raw = [unit(poses[0, WRIST] - poses[0, HEAD]) for poses in noisy]
    assert np.std([ray.direction for ray in rays], 0).sum() < 0.5 * np.std(raw, 0).sum()
    assert min(ray.uncertainty for ray in rays) > geometry(pose).pointing.uncertainty
    before = pointing_at(np.array([1.0, -3.0, 0.0]))
    moved = geometry([pose] * 3 + [before] * (len(LAGS) - 3)).pointing
    assert moved.target == pytest.approx(TARGET, abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_missing_joints_give_none_and_never_nan(seed):
    rng, body = np.random.default_rng(seed), pointing_at(TARGET)
    poses = np.tile(with_fingers(body, body[WRIST] - body[SHOULDER]), (200, len(LAGS), 1, 1))
    poses[rng.random(poses.shape[:3]) < 0.1 * (seed + 1)] = np.nan
    found = geometry_of(poses, [5] * 200, None, [0] * 200)
    assert any(each.pointing for each in found)
    assert "nan" not in repr(found)
