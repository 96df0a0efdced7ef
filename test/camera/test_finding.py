"""Who is found, who is not, and when the camera says that it cannot see."""

from dataclasses import replace
from itertools import chain, islice, repeat

import numpy as np
import pytest

from ros2_skaa.camera.capture import Capture, Intrinsics
from ros2_skaa.camera.pipeline import SkeletonCamera
from ros2_skaa.camera.placement import Locator
from ros2_skaa.camera.sources.video import read_video
from ros2_skaa.camera.threads import ahead

NOISE = np.random.default_rng(0).normal(size=(240, 320, 3))
SHADE = np.linspace(0.5, 1, 320)[:, None] * (200, 60, 40)  # a finger over the lens


def play(camera, images, rate=10):
    for number, image in enumerate(images):
        image = np.ascontiguousarray(image.clip(0, 255), np.uint8)
        yield camera.see(Capture(number / rate, image, Intrinsics.guessed(image, 65)))


def pictures(path, count):
    return [capture.colour for capture in islice(read_video(path, 65), count)]


@pytest.mark.parametrize(
    ("image", "cause"),
    [(0 * NOISE, "black"), (5 + 4 * NOISE, "black"), (SHADE + 3 * NOISE, "blank")],
)
def test_a_black_or_covered_picture_is_blind(world, image, cause):
    (frame,) = play(world.camera, [image])
    assert cause in frame.scene.blind and not frame.people


@pytest.mark.parametrize("brightness", [1, 0.15])
def test_a_picture_that_repeats_is_live_even_if_dim(pose_model, rgbd, brightness):
    image = rgbd[-1].colour * brightness
    people = list(play(SkeletonCamera(pose_model), [image] * 8))
    assert len(people[-1].people) == 2 and not any(frame.scene.blind for frame in people)
    empty = list(play(SkeletonCamera(pose_model), [image[:, 540:]] * 2))
    assert not any(frame.people or frame.scene.blind for frame in empty)


def test_the_scene_has_the_floor_only_from_depth_or_a_mount(world):
    def scene(with_depth, placement=None):
        capture = world.capture(0, [world.person()], with_depth)
        return SkeletonCamera(world).see(capture, placement).scene

    world.aim(pitch=15, height=1.3)
    assert scene(True).floor == pytest.approx(-1.3, abs=0.03) and scene(False).floor is None
    assert scene(False).robot == (0, 0, 0) and scene(False).from_pixels
    mounted = scene(False, Locator(mount=[0.2, 0, 1.3, 0, 15, 0]).locate("camera", 0))
    assert (mounted.floor, mounted.robot) == (0, (0.2, 0, 1.3))


def test_furniture_is_nobody(pose_model, shared_data):
    (path,) = (shared_data / "signals").glob("p1_stop_*_6m.mp4")
    corner = [image[:, 269::-1] for image in pictures(path, 20)]
    assert not any(frame.people for frame in play(SkeletonCamera(pose_model), corner, rate=5))


def test_a_row_of_seated_people_is_not_one_who_lies(pose_model, shared_data):
    images = pictures(shared_data / "videos" / "intel_classroom.gif", 14)
    frames = list(play(SkeletonCamera(pose_model), [image[:, ::-1] for image in images], rate=16))
    trunks = np.array([j[1] - j[0] for frame in frames for j in frame.people.values()])
    assert len(frames[-1].people) >= 3 and (trunks[:, 2] > np.abs(trunks[:, 1])).all()


class Counting:
    def __init__(self, model):
        self.model, self.runs = model, 0

    def detect(self, image, view):
        self.runs += 1
        return self.model.detect(image, view)

    def estimate(self, image, region):
        self.runs += 1
        return self.model.estimate(image, region)


@pytest.mark.parametrize("people", [0, 1])
def test_an_unchanging_room_seldom_runs_a_network(world, people):
    capture, model = world.capture(0, [world.person()] * people, with_depth=False), Counting(world)
    camera = SkeletonCamera(model)
    for number in range(450):
        model.runs *= number > 150
        assert len(camera.see(replace(capture, stamp=number / 30)).people) == people
    assert 0 < model.runs < 35


class Haunted:
    """Goes on giving one pose, wherever it looks, though its detector finds nobody any more."""

    def __init__(self, pose):
        self.pose, self.detections = pose, [[(pose.region, 1.0)]]
        self.scores = chain([1.0, 1.0], repeat(0.9))

    def detect(self, image, view):
        return self.detections.pop() if self.detections else []

    def estimate(self, image, region):
        return replace(self.pose, score=next(self.scores))


def test_a_pose_that_stays_behind_is_dropped(world):
    capture = world.capture(0, [world.person(y=1)], with_depth=False)
    frames = list(play(SkeletonCamera(Haunted(world.poses[0])), [capture.colour] * 30))
    assert frames[0].people and not frames[-1].people


def test_someone_lying_still_outlasts_the_pose_model_losing_them(world):
    capture = world.capture(0, [world.person(toppled=90, heading=90)], with_depth=False)
    counts = []
    for frame in play(world.camera, [capture.colour] * 35):
        world.poses = []
        counts.append(len(frame.people))
    assert all(counts[:20]) and not counts[-1]


def test_threads_change_no_result(pose_model, rgbd):
    captures = rgbd[:6]
    one_by_one = list(map(SkeletonCamera(pose_model).see, captures))
    together = SkeletonCamera(pose_model).see_all((capture, None) for capture in captures)
    np.testing.assert_equal([f.people for f in together], [f.people for f in one_by_one])


def test_reading_ahead_keeps_the_order_and_the_error():
    def items():
        yield from range(20)
        raise ValueError("the end")

    taken = []
    with pytest.raises(ValueError, match="the end"):
        taken.extend(ahead(items()))
    assert taken == list(range(20))
