"""The real pose model on real videos and RealSense frames."""

import time
from dataclasses import replace
from functools import cache
from itertools import islice
from threading import Event

import numpy as np
import pyrealsense2 as rs
import pytest

from ros2_skaa import Anticipator
from ros2_skaa.camera.overlay import draw_overlay
from ros2_skaa.camera.pipeline import SkeletonCamera
from ros2_skaa.camera.sources.realsense import read_realsense, watch_realsense
from ros2_skaa.camera.sources.video import read_video
from ros2_skaa.errors import InputError
from ros2_skaa.inputs.reading import read_input
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import tracks_of

FALLS = ["gmdcsa_s1_fall_14", "gmdcsa_s3_fall_19", "gmdcsa_s3_fall_20", "gmdcsa_s4_fall_01"]
PEOPLE = dict.fromkeys([*FALLS, "gmdcsa_s1_adl_16", "gmdcsa_s2_adl_23", "gmdcsa_s3_adl_19"], 1) | {
    "intel_one-by-one-person-detection": 1,
    "intel_face-demographics-walking": 2,
    "intel_classroom": 3,  # of four
}
at = BODY15.index


@pytest.fixture(scope="module")
def video(shared_data):
    @cache
    def frames(name):
        (path,) = (shared_data / "videos").glob(f"{name}.*")
        return list(islice(read_input(path), None if name in FALLS else 90))

    return frames


@pytest.mark.parametrize("name", PEOPLE)
def test_each_video_runs_from_pixels_to_predictions(video, name):
    frames, anticipator = video(name), Anticipator.load(device="cpu")
    results = [anticipator.step(frame.stamp, frame.people) for frame in frames]
    assert frames[0].stamp == 0 and not any(result.dropped for result in results)
    assert len(results[-1].predictions) >= PEOPLE[name]
    assert len(tracks_of(frames)) == max(len(frame.people) for frame in frames)


@pytest.mark.parametrize("name", FALLS)
def test_a_fall_is_followed_to_the_floor(video, name):
    frames = video(name)
    (track,) = tracks_of(frames).values()
    assert np.diff([*track.stamps, frames[-1].stamp]).max() < 0.5
    heights = track.joints[..., 2]
    feet = np.nanmin(heights[0])
    assert heights[0, at("neck")] > feet + 0.8
    assert np.nanmedian(heights[-10:, at("neck")]) < feet + 0.4


def test_a_slow_run_gives_every_frame_and_the_same_joints(video, shared_data):
    slow = read_input(shared_data / "videos" / f"{FALLS[0]}.mp4")
    for earlier, frame in zip(video(FALLS[0])[:12], slow, strict=False):
        assert frame.stamp == earlier.stamp and frame.people
        np.testing.assert_equal(frame.people, earlier.people)
        time.sleep(0.1)


def test_an_empty_room_has_nobody_in_it(video):
    assert not any(frame.people for frame in video("intel_one-by-one-person-detection")[:55])


def test_someone_who_walks_out_leaves_no_ghost(pose_model, shared_data):
    path = shared_data / "videos" / "intel_one-by-one-person-detection.mp4"
    camera, captures = SkeletonCamera(pose_model), islice(read_video(path, 65), 845, 880)
    counts = [len(camera.see(capture).people) for capture in captures]
    assert counts[15] == 1 and not any(counts[23:])


@pytest.mark.parametrize("with_depth", [True, False])
def test_left_right_and_up(pose_model, rgbd, with_depth):
    """Both men face the camera and raise their right hands, which the picture has on its left."""
    camera = SkeletonCamera(pose_model)
    for capture in rgbd[:5]:
        frame = camera.see(capture if with_depth else replace(capture, depth=None))
    standing, seated = sorted(frame.people.values(), key=lambda joints: joints[0, 1])
    for joints in (standing, seated):
        assert 1.8 < joints[at("pelvis"), 0] < 3
        assert joints[at("right_shoulder"), 1] > joints[at("left_shoulder"), 1] + 0.15
        assert joints[at("right_wrist"), 2] > joints[at("neck"), 2] > joints[at("left_wrist"), 2]
        assert joints[at("neck"), 2] > joints[at("pelvis"), 2] + 0.35
    assert standing[at("head"), 2] > seated[at("head"), 2] + 0.25

    overlay = draw_overlay(capture.colour, frame, camera.poses)
    for pose in camera.poses.values():
        x, y = pose[at("right_wrist")].astype(int)
        assert overlay[y, x, 0] > 200 > capture.colour[y, x, 0]


def test_a_realsense_recording_gives_every_pair_on_every_run(realsense_recording, rgbd):
    for _ in range(2):
        for played, recorded in zip(read_realsense(realsense_recording), rgbd, strict=True):
            assert played.stamp == pytest.approx(recorded.stamp)
            assert np.array_equal(played.colour, recorded.colour)
            error = played.depth * played.depth_unit - recorded.depth / 1000
            assert np.mean(np.abs(error) < 0.001) > 0.8  # alignment leaves some holes


def test_a_live_realsense_is_found_by_serial_and_its_stall_is_noticed(realsense_recording):
    """To the SDK, a loaded recording is a connected camera, which stalls at its end."""
    context, stop = rs.context(), Event()
    for _ in range(2):  # the second time is the recovery
        device = context.load_device(str(realsense_recording))
        with pytest.raises(InputError, match=r"serial number 9; found .*012345"):
            next(watch_realsense("9", stop, context))
        captures = watch_realsense("12345", stop, context)
        assert next(captures).depth_at(np.array([460, 230])) == pytest.approx(2.2, abs=0.15)
        with pytest.raises(InputError, match="stopped sending"):
            list(islice(captures, 100))
        context.unload_device(device.file_name())
        with pytest.raises(InputError, match="RealSense"):
            next(watch_realsense("12345", stop, context))
