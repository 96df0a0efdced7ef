"""Hands: with a scripted hand model in the drawn world, then with the real one on real signals."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from ros2_skaa.camera.overlay import draw_overlay
from ros2_skaa.camera.pipeline import SkeletonCamera
from ros2_skaa.camera.pose import Hand
from ros2_skaa.camera.sources.video import read_video
from ros2_skaa.camera.weights import DETECTOR, LANDMARKS, weights_folder
from ros2_skaa.inputs.footage import new_camera
from ros2_skaa.inputs.settings import CameraSettings
from ros2_skaa.skeleton.layouts import BODY15, LEFT_HAND, RIGHT_HAND

WRIST = BODY15.index("right_wrist")
# Fingers up, with the tips 3 cm nearer the camera than the rest.
SHAPE = np.array([[0, -0.09 * (joint > 0), -0.03 * (joint in (8, 12))] for joint in range(21)])


class ScriptedHands:
    def __init__(self, score=0.9, rightness=1.0):
        self.score, self.rightness, self.looks = score, rightness, 0

    def estimate(self, image, region):
        self.looks += 1
        pixels = SHAPE[:, :2] * region.side / 0.23 + (region.x, region.y + 0.3 * region.side)
        return Hand(pixels, SHAPE, self.score, self.rightness)


def seen(world, hands, x=2.0, y=0.0, raised=True):
    body = world.person(x, y)
    body[[BODY15.index("left_wrist"), WRIST]] = (x, y - 0.25, 0.9), (x, y + 0.25, 0.9)
    if raised:
        body[WRIST, 2] = 1.5
    frame = SkeletonCamera(world, hand_model=hands).see(world.capture(0, [body]), world.placement)
    return frame.people["1"], frame.confidences["1"]


def test_a_hand_is_rooted_at_the_wrist_and_turned_to_its_line_of_sight(world):
    joints, confidences = seen(world, ScriptedHands(), y=0.7)
    hand, sight = joints[RIGHT_HAND], joints[WRIST] - (0, 0, 1.2)
    np.testing.assert_allclose(hand[0], joints[WRIST])
    np.testing.assert_allclose(hand[8] - hand[5], -0.03 * sight / np.linalg.norm(sight), atol=0.002)
    assert hand[5, 2] - hand[0, 2] == pytest.approx(0.09, abs=0.005)
    assert np.isnan(joints[LEFT_HAND]).all()
    assert (confidences[RIGHT_HAND] == 0.9).all() and not confidences[LEFT_HAND].any()


def test_a_hand_taken_for_the_other_is_turned_over(world):
    hand = seen(world, ScriptedHands(rightness=0.0))[0][RIGHT_HAND]
    assert hand[8, 0] - hand[5, 0] == pytest.approx(0.03, abs=0.002)


@pytest.mark.parametrize(
    ("score", "scene", "looks"), [(0.1, {}, 1), (0.9, {"raised": False}, 0), (0.9, {"x": 4}, 0)]
)
def test_a_blurred_hanging_or_tiny_hand_is_missing(world, score, scene, looks):
    joints, _ = seen(world, hands := ScriptedHands(score), **scene)
    assert np.isnan(joints[15:]).all() and np.isfinite(joints[:15]).sum() > 30
    assert hands.looks == looks


@pytest.fixture(scope="module")
def last_images(shared_data):
    def read(clip):
        (path,) = (shared_data / "signals").glob(f"{clip}.mp4")
        return list(islice(read_video(path, 65), 42, 50))

    return read


@pytest.mark.parametrize(
    ("clip", "side", "facing"),
    [("p2_stop_*_4m", "left", -1), ("p2_stop_*_6m", "right", -1), ("p1_come_*_1m", "left", 1)],
)
def test_a_stop_shows_its_palm_and_a_beckon_its_back(last_images, clip, side, facing):
    camera = new_camera(CameraSettings(max_people=1))
    joints = np.array([j for image in last_images(clip) for j in camera.see(image).people.values()])
    hand = joints[:, RIGHT_HAND if side == "right" else LEFT_HAND]
    palms = np.cross(hand[:, 5] - hand[:, 0], hand[:, 17] - hand[:, 0])
    palms *= (1 if side == "right" else -1) / np.linalg.norm(palms, axis=1, keepdims=True)
    assert np.isfinite(palms[:, 0]).mean() > 0.8 and facing * np.nanmedian(palms[:, 0]) > 0.4
    assert 0.06 < np.nanmedian(np.linalg.norm(hand[:, 9] - hand[:, 0], axis=1)) < 0.12


def test_mirror_undoes_a_selfie_and_draws_on_the_picture_as_it_is(last_images):
    (capture, *_), settings = last_images("p2_stop_*_1m"), CameraSettings(max_people=1)
    plain, selfie = new_camera(settings).see(capture), capture.mirrored()
    camera = new_camera(settings.model_copy(update={"mirror": True}))
    frame = camera.see(selfie)
    np.testing.assert_array_equal(frame.people["1"], plain.people["1"])
    np.testing.assert_allclose(frame.pixels["1"][:, 0], 1 - plain.pixels["1"][:, 0])
    x, y = camera.poses["1"][LEFT_HAND][12].astype(int)
    assert draw_overlay(selfie.colour, frame, camera.poses)[y, x, 1] > selfie.colour[y, x, 1] + 30


def test_body_only_by_choice_or_for_want_of_the_model(rgbd, tmp_path, caplog):
    for name in (DETECTOR, LANDMARKS):
        (tmp_path / name).symlink_to(weights_folder() / name)
    capture = replace(rgbd[0], depth=None)
    for settings, warnings in (({"hands": False}, 0), ({"pose_model": str(tmp_path)}, 1)):
        camera = new_camera(CameraSettings(max_people=1, **settings))
        assert camera.see(capture).people["1"].shape == (15, 3) and not camera.has_hands
        assert caplog.text.count("body-only") == warnings
