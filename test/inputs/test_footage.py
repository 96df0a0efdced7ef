"""Camera bags and other files of pixels, read offline."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from camera_drivers import (
    COLOUR,
    DEPTH,
    INFO,
    OPTICAL,
    compressed,
    driver_messages,
    image,
    transform,
    write_bag,
)
from scipy.spatial.transform import Rotation

from ros2_skaa import Anticipator
from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.inputs.reading import read_input
from ros2_skaa.inputs.settings import CameraSettings
from ros2_skaa.skeleton.recording import Frame, tracks_of

OPTICAL_AXES = Rotation.from_quat([-0.5, 0.5, -0.5, 0.5])


def joints_in(path, topic=None, **settings):
    frames = read_input(path, topic, CameraSettings(**settings))
    return np.array([joints for frame in frames for joints in frame.people.values()])


def test_every_encoding_of_a_scene_gives_the_same_joints(rgbd, tmp_path):
    def as_floats(capture):
        metres = np.where(capture.depth, capture.depth / 1000, np.nan).astype("f4")
        return driver_messages(capture) | {
            COLOUR: image(capture.colour[..., ::-1], "bgr8", capture.stamp, padding=5),
            DEPTH: image(metres, "32FC1", capture.stamp, padding=8),
            "/camera/camera/infra1/image_rect_raw": image(capture.colour[..., 0], "mono8"),
            "/camera/camera/depth/image_rect_raw": image(capture.depth, "16UC1", 1, "depth_frame"),
        }

    def as_pngs(capture):
        colour, depth = (
            cv2.imencode(".png", pixels)[1].tobytes()
            for pixels in (capture.colour[..., ::-1], capture.depth)
        )
        return {
            INFO: driver_messages(capture)[INFO],
            f"{COLOUR}/compressed": compressed(colour, "rgb8; png compressed bgr8", capture.stamp),
            f"{DEPTH}/compressedDepth": compressed(
                bytes(12) + depth, "16UC1; compressedDepth", capture.stamp
            ),
        }

    def as_all_topics(capture):
        grey = cv2.imencode(".jpg", (capture.depth // 40).astype("u1"))[1].tobytes()
        return as_pngs(capture) | {
            COLOUR: image(capture.colour, "rgb8", capture.stamp),
            f"{COLOUR}/compressedDepth": compressed(b"", "", capture.stamp),
            DEPTH: image(capture.depth, "mono16", capture.stamp),
            f"{DEPTH}/compressed": compressed(grey, "16UC1; jpeg compressed", capture.stamp),
            "/camera/camera/color/ir/image_raw": image(capture.depth // 2, "mono16", capture.stamp),
        }

    plain, *others = (
        joints_in(write_bag(tmp_path / encode.__name__, map(encode, rgbd[:2])))
        for encode in (driver_messages, as_floats, as_pngs, as_all_topics)
    )
    assert plain.shape == (4, 57, 3)
    for joints in others:
        np.testing.assert_allclose(joints, plain, atol=0.001)


def test_an_uncalibrated_camera_takes_the_field_of_view(rgbd, tmp_path):
    instant = driver_messages(rgbd[0])
    calibrated = joints_in(write_bag(tmp_path / "calibrated", [instant]), max_people=1)
    instant[INFO].k.fill(0)
    instant[INFO].width = instant[INFO].height = 0
    guessed = joints_in(write_bag(tmp_path / "zeros", [instant]), max_people=1, field_of_view=55)
    np.testing.assert_allclose(guessed[:, :3], calibrated[:, :3], atol=0.06)


def turned(capture, stamp, rotation):
    """What the camera would see if it turned on the spot, by `rotation` in its body axes."""
    (fx, fy), (cx, cy) = capture.intrinsics.focal, capture.intrinsics.centre
    k = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
    to_new = (OPTICAL_AXES.inv() * rotation.inv() * OPTICAL_AXES).as_matrix() @ np.linalg.inv(k)
    rows, columns = np.indices(capture.depth.shape)
    depth = capture.depth * (to_new[2, 0] * columns + to_new[2, 1] * rows + to_new[2, 2])
    colour, depth = (
        cv2.warpPerspective(pixels, k @ to_new, (640, 480), flags=flags)
        for pixels, flags in (
            (capture.colour, cv2.INTER_LINEAR),
            (depth.astype("u2"), cv2.INTER_NEAREST),
        )
    )
    return replace(capture, stamp=stamp, colour=colour, depth=depth)


@pytest.fixture(scope="module")
def panning_bag(rgbd, tmp_path_factory):
    """Two still people; the camera swings at 60 degrees a second. The last image has no pose."""
    instants = [{"/tf_static": transform(0, "head", OPTICAL, (0, 0, 0), OPTICAL_AXES)}]
    for number in range(26):
        swing = 2 * (abs((number + 3) % 12 - 6) - 3)
        stamp, rotation = (
            50 + number / 30,
            Rotation.from_euler("zy", [swing, swing / 3], degrees=True),
        )
        instants.append(driver_messages(turned(rgbd[-1], stamp, rotation)))
        if number < 25:
            instants.append({"/tf": transform(stamp, "odom", "head", (10, 0, 1), rotation)})
    return write_bag(tmp_path_factory.mktemp("bags") / "panning", instants)


def test_still_people_stay_still_in_the_fixed_frame(panning_bag, caplog):
    frames = list(read_input(panning_bag, None, CameraSettings(fixed_frame="odom", max_people=2)))
    assert len(frames) == 25 and "frames dropped: 1; no transform" in caplog.text
    assert {frame.frame_id for frame in frames} == {"odom"}
    tracks = tracks_of(frames)
    assert len(tracks) == 2
    for track in tracks.values():
        necks = track.joints[:, 1]
        assert 12 < necks[0, 0] < 12.8
        assert np.ptp(necks, axis=0).max() < 0.05  # without the transforms, 0.5 m
    anticipator = Anticipator.load(device="cpu")
    assert all(anticipator.step(f.stamp, f.people).predictions for f in frames)


def test_an_unknown_fixed_frame_is_named(panning_bag):
    with pytest.raises(InputError, match=r"no transform from .* to map"):
        joints_in(panning_bag, fixed_frame="map")


def test_a_mount_puts_people_in_the_robots_frame(rgbd, tmp_path):
    bag = write_bag(tmp_path / "bag", [driver_messages(rgbd[0])])
    necks = joints_in(bag, mount="0, 0, 1, 0, 0, 90")[:, 1]
    assert ((necks[:, 1] > 2) & (necks[:, 2] > 0.8)).all() and len(necks) == 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m: setattr(m[DEPTH].header, "frame_id", "depth_frame"), "not aligned"),
        (lambda m: setattr(m[DEPTH].header.stamp, "sec", 5), "of the same time"),
        (lambda m: setattr(m[COLOUR], "encoding", "bayer_rggb8"), "bayer_rggb8"),
        (lambda m: setattr(m[INFO], "width", 1280), "info is for 1280x480"),
        (lambda m: m[INFO].k.fill(np.nan), "not calibrated"),
        (lambda m: m.pop(INFO), "no camera info"),
        (
            lambda m: m.update({"/other": m[COLOUR]}),
            f"choose a colour topic from: {COLOUR}, /other",
        ),
    ],
)
def test_a_bag_that_cannot_be_used_is_refused_with_the_cause(rgbd, tmp_path, change, cause):
    change(instant := driver_messages(rgbd[0]))
    with pytest.raises(InputError, match=cause):
        joints_in(write_bag(tmp_path / "bag", [instant]))


def test_stored_skeletons_are_preferred_unless_a_colour_topic_is_named(rgbd, tmp_path):
    stored = messages.frame_to_message(Frame(1, {"a": np.ones((15, 3))}))
    instant = {"/skaa/skeletons": stored, COLOUR: driver_messages(rgbd[0])[COLOUR]}
    bag = write_bag(tmp_path / "bag", [instant])
    assert (len(joints_in(bag)), len(joints_in(bag, COLOUR))) == (1, 2)


@pytest.mark.parametrize("name", ["broken.MP4", "broken.bag"])
def test_a_broken_file_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(b"not what its name says")
    with pytest.raises(InputError, match=name):
        joints_in(tmp_path / name)
