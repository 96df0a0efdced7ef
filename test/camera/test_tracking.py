"""Ids over time: in the drawn world, then with the real model on people cut out and moved."""

import cv2
import numpy as np
import pytest

from ros2_skaa import Anticipator
from ros2_skaa.camera.capture import Capture
from ros2_skaa.camera.pipeline import SkeletonCamera


@pytest.mark.parametrize("with_depth", [True, False])
def test_a_still_person_stays_still_while_the_camera_turns(world, with_depth):
    truth, anticipator = world.person(x=3.5), Anticipator.load()
    for stamp in np.arange(0, 2, 1 / 15):
        swing = 60 * (abs((stamp + 0.2) % 0.8 - 0.4) - 0.2)  # 60 degrees a second, to and fro
        world.aim(pitch=swing * 0.7 + 4, yaw=swing)
        frame = world.camera.see(world.capture(stamp, [truth], with_depth), world.placement)
        assert list(frame.people) == ["1"]
        np.testing.assert_allclose(frame.people["1"], truth, atol=0.06)
        assert not anticipator.step(frame.stamp, frame.people).events


@pytest.mark.parametrize(("absence", "expected"), [(0.6, "1"), (2.0, "2")])
def test_an_id_outlasts_a_short_absence_only(world, absence, expected):
    for stamp in np.arange(0, 1.25 + absence, 0.1):
        people = [] if 1 < stamp < 1 + absence else [world.person(y=0.5 * stamp - 1)]
        frame = world.camera.see(world.capture(stamp, people, with_depth=False))
        assert len(frame.people) == len(people)
    assert list(frame.people) == [expected]


def test_a_newcomer_is_found_within_five_frames(world):
    for number in range(26):
        people = [world.person(y=1), world.person(y=-1)][: 1 + (number > 20)]
        frame = world.camera.see(world.capture(number / 30, people, with_depth=False))
    assert list(frame.people) == ["1", "2"]


def test_a_late_image_is_dropped_and_a_loop_starts_afresh(world):
    def see(stamp, y):
        return world.camera.see(world.capture(stamp, [world.person(y=y)], with_depth=False))

    first = see(0, y=1)
    assert list(see(5, y=-1).people) == ["2"]
    assert see(5, y=-1) is None and see(4.9, y=-1) is None
    np.testing.assert_array_equal(see(0, y=1).people["1"], first.people["1"])


@pytest.fixture(scope="module")
def stage(rgbd):
    """Draws the standing man, in a shirt of any colour, at any places, the first at the back."""
    capture = rgbd[-1]
    window = np.s_[30:480, 385:520]
    mask = (capture.depth[window] < 2480) & (capture.colour[window].mean(axis=-1) < 150)
    shirt = np.zeros_like(mask)
    shirt[90:240] = True

    def draw(stamp, people):
        image = np.full((480, 960, 3), 170, np.uint8)
        for x, colour, scale in people:
            cutout = cv2.add(capture.colour[window], (shirt[..., None] * colour).astype(np.uint8))
            cutout, inside = (
                cv2.resize(layer, None, fx=scale, fy=scale) for layer in (cutout, mask.astype("u1"))
            )
            height, width = inside.shape
            area = image[240 - height // 2 :, int(x - width / 2) :][:height, :width]
            area[inside > 0] = cutout[inside > 0]
        return Capture(stamp, image, capture.intrinsics)

    return draw


def places(camera):
    return {name: pose[0, 0] for name, pose in camera.poses.items()}


def test_four_people_are_all_found(pose_model, stage):
    camera, xs = SkeletonCamera(pose_model), [150, 370, 590, 810]
    for number in range(8):
        camera.see(stage(number / 30, [(x, (40, 20, 0), 0.9) for x in xs]))
    assert sorted(places(camera).values()) == pytest.approx(xs, abs=25)
    assert sorted(places(camera)) == ["1", "2", "3", "4"]


@pytest.mark.parametrize("back_shirt", [(90, 0, 0), (0, 0, 0)], ids=["unlike", "alike"])
def test_ids_survive_a_crossing(pose_model, stage, back_shirt):
    camera, seen = SkeletonCamera(pose_model), []
    for number, x in enumerate(np.linspace(250, 710, 36)):
        camera.see(stage(number / 15, [(x, back_shirt, 0.8), (960 - x, (0, 0, 0), 1.0)]))
        seen.append(places(camera))
    back, front = sorted(seen[4], key=seen[4].get)
    assert seen[-1] == pytest.approx({back: 710, front: 250}, abs=25)
    assert {name for frame in seen for name in frame} == {back, front}
