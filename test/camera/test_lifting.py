from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ros2_skaa.camera.capture import Intrinsics
from ros2_skaa.camera.pipeline import SkeletonCamera
from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.layouts import BODY15

WRIST = BODY15.index("left_wrist")


def see(world, capture):
    return SkeletonCamera(world).see(capture, world.placement)


def patch(world, capture, joint, value, radius=8):
    (pose,) = world.poses
    x, y = pose.pixels[joint].astype(int)
    capture.depth[y - radius : y + radius, x - radius : x + radius] = value


@pytest.mark.parametrize(("with_depth", "tolerance"), [(True, 0.06), (False, 0.001)])
@pytest.mark.parametrize("pitch", [0, 25])
def test_joints_come_out_where_they_are(world, with_depth, tolerance, pitch):
    world.aim(pitch, height=1.2 + pitch / 25)
    truth = world.person(y=0.8, heading=30)
    frame = see(world, world.capture(0, [truth], with_depth))
    assert frame.frame_id == "world"
    np.testing.assert_allclose(frame.people["1"], truth, atol=tolerance)


def test_depth_gives_a_child_its_own_size(world):
    child = (world.person() - (3, 0, 0)) * 0.6 + (2.6, 0, 0)
    capture = world.capture(0, [child])
    world.poses = [replace(pose, shape=pose.shape / 0.6) for pose in world.poses]
    np.testing.assert_allclose(see(world, capture).people["1"], child, atol=0.08)


@pytest.mark.parametrize("reading", [0, np.nan, np.inf, 5.0, 1.0])
def test_a_hole_or_a_wall_under_a_wrist_leaves_it_on_the_body(world, reading):
    truth = world.person()
    capture = world.capture(0, [truth])
    patch(world, capture, WRIST, reading)
    frame = see(world, capture)
    np.testing.assert_allclose(frame.people["1"], truth, atol=0.06)
    assert frame.confidences["1"][WRIST] < frame.confidences["1"][0]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.integers(0, 14), st.floats(0, 10), max_size=3))
def test_no_depth_at_a_few_joints_throws_any_across_the_room(world, readings):
    truth = world.person()
    capture = world.capture(0, [truth])
    for joint, reading in readings.items():
        patch(world, capture, joint, reading, radius=5)
    assert np.linalg.norm(see(world, capture).people["1"] - truth, axis=1).max() < 0.7


def test_a_person_with_no_depth_at_all_is_left_out(world):
    capture = world.capture(0, [world.person()])
    capture.depth[:] = 0
    assert see(world, capture).people == {}


def test_joints_outside_the_image_are_missing(world):
    frame = see(world, world.capture(0, [world.person(x=1.8)]))
    missing = np.isnan(frame.people["1"]).any(axis=1)
    assert [BODY15.joints[i] for i in np.flatnonzero(missing)] == ["left_ankle", "right_ankle"]
    assert np.array_equal(frame.confidences["1"] == 0, missing)


def test_depth_may_be_scaled_but_not_of_another_shape(world):
    truth = world.person()
    capture = world.capture(0, [truth])
    halved = replace(capture, depth=capture.depth[::2, ::2])
    np.testing.assert_allclose(see(world, halved).people["1"], truth, atol=0.06)
    with pytest.raises(InputError, match="not aligned"):
        replace(capture, depth=capture.depth[:180])


def test_lens_distortion_is_undone():
    lens = Intrinsics((500, 500), (320, 240), (0.1, 0, 0, 0, 0))
    pixel = np.array([[320 + 500 * 0.5 * (1 + 0.1 * 0.25), 240]])
    np.testing.assert_allclose(lens.rays(pixel), [[0.5, 0, 1]], atol=1e-5)
