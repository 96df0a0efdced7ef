"""The camera and tracker nodes, as installed."""

import importlib.util
import shutil
import socket
import time
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from camera_drivers import COLOUR, DEPTH, INFO, OPTICAL, driver_messages, transform
from scipy.spatial.transform import Rotation

from ros2_skaa.camera.weights import weights_folder
from ros2_skaa.formats import messages
from ros2_skaa.formats.messages.images import read_colour
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import tracks_of

HAS_TF2 = importlib.util.find_spec("tf2_ros") is not None


class Source:
    """A running node, with what it publishes."""

    def __init__(self, robot, executable="camera", **parameters):
        from diagnostic_msgs.msg import DiagnosticArray
        from ros2_skaa.msg import SkeletonArray

        self._robot, self._name = robot, f"{robot.namespace}/{executable}"
        self._diagnostics = robot.listen(DiagnosticArray, "/diagnostics")
        self.received = robot.listen(SkeletonArray, "skeletons")
        self.process = robot.start(executable, **parameters)

    @property
    def frames(self):
        return [messages.message_to_frame(message) for message in self.received]

    def status(self):
        ours = [s for report in self._diagnostics for s in report.status if s.name == self._name]
        return ours[-1] if ours else None

    def wait_for_status(self, text, meanwhile=lambda: None):
        self._robot.wait_until(lambda: self.status() and text in self.status().message, meanwhile)

    def stops_cleanly(self):
        return self.process.interrupt() == 0 and "Traceback" not in self.process.output


class Driver:
    """Publishes one picture again and again, as realsense-ros would, in the test's namespace."""

    def __init__(self, robot, capture):
        from sensor_msgs.msg import CameraInfo, Image

        self._capture, self._stamps, self._sent = capture, (n / 32 for n in count(3200)), 0.0
        self._publishers = {
            topic: robot.node.create_publisher(kind, topic.removeprefix("/camera/camera/"), 50)
            for topic, kind in {INFO: CameraInfo, COLOUR: Image, DEPTH: Image}.items()
        }

    def send(self, topics=(INFO, COLOUR, DEPTH), period=0.1, **changes):
        if time.monotonic() - self._sent >= period:
            self._sent, self.stamp = time.monotonic(), next(self._stamps)
            made = driver_messages(replace(self._capture, stamp=self.stamp))
            vars(made[COLOUR]).update(changes)
            for topic in topics:
                self._publishers[topic].publish(messages.encode(made[topic]))


def test_a_realsense_recording_gives_both_people(robot, realsense_recording, rgbd):
    camera = Source(robot, source="realsense", input=realsense_recording)
    robot.wait_until(lambda: len(camera.received) == len(rgbd))
    assert camera.process.wait() == 0
    assert [frame.stamp for frame in camera.frames] == pytest.approx([c.stamp for c in rgbd])
    assert {message.layout for message in camera.received} == {"body15_hands"}
    tracks = tracks_of(camera.frames)
    assert [len(track.stamps) for track in tracks.values()] == [len(rgbd)] * 2
    ranges = {"neck": (0.4, 0.6), "shoulder": (0.11, 0.22), "elbow": (0.18, 0.35)}
    ranges |= {"wrist": (0.16, 0.32), "knee": (0.26, 0.5)}
    for track in tracks.values():
        assert np.ptp(track.joints[:, 0], axis=0).max() < 0.2  # neither swaps with the other
        for parent, child in BODY15.bones:
            if limits := ranges.get(BODY15.joints[child].rpartition("_")[2]):
                lengths = np.linalg.norm(track.joints[:, parent] - track.joints[:, child], axis=1)
                assert limits[0] < np.nanmedian(lengths) < limits[1] and np.nanstd(lengths) < 0.05


def test_with_no_realsense_the_node_says_so_and_stays_up(robot):
    camera = Source(robot, input="999")
    camera.wait_for_status("no RealSense")
    robot.wait_until(lambda: "no RealSense" in camera.process.output)
    assert camera.status().level == camera.status().ERROR
    assert camera.stops_cleanly()


def test_a_cameras_password_is_shown_nowhere(robot):
    from rcl_interfaces.msg import ParameterEvent
    from rcl_interfaces.srv import GetParameters
    from ros2_skaa.msg import Scene

    declared = robot.listen(ParameterEvent, "/parameter_events")
    scenes = robot.listen(Scene, "skeletons/scene")
    with socket.socket() as closed:  # bound and not listening, so a connection is refused
        closed.bind(("127.0.0.1", 0))
        url = f"rtsp://admin:hunter2@127.0.0.1:{closed.getsockname()[1]}/live"
        camera, player = Source(robot, source="webcam", input=url), robot.start("player", input=url)
        camera.wait_for_status("127.0.0.1")
        robot.wait_until(lambda: any("127.0.0.1" in scene.silence for scene in scenes))
    shown = robot.call(GetParameters, "camera/get_parameters", names=["input"]).values[0]
    assert shown.string_value == url.replace("hunter2", "***")
    assert player.wait() == 1 and camera.stops_cleanly()
    said = camera.process.output, player.output, camera.status(), scenes, declared
    assert "hunter2" not in str(said)


def test_a_missing_webcam_and_model_are_picked_up_when_they_appear(robot, shared_data, tmp_path):
    device, model = tmp_path / "video0", tmp_path / "model"
    camera = Source(robot, source="webcam", input=device, pose_model=model)
    camera.wait_for_status("cannot open webcam")
    camera.wait_for_status("lacks pose_detection.tflite")
    shutil.copytree(weights_folder(), model)
    robot.wait_until(lambda: "lacks" not in camera.status().message)
    # OpenCV opens a file as it does a device.
    device.symlink_to(shared_data / "videos" / "gmdcsa_s2_adl_23.mp4")
    robot.wait_until(lambda: any(message.people for message in camera.received))
    assert camera.frames[-1].stamp == pytest.approx(time.time(), abs=30)
    assert camera.stops_cleanly()


def test_image_topics_through_faults_and_a_flood(robot, rgbd):
    from sensor_msgs.msg import Image

    driver, overlays = Driver(robot, rgbd[0]), robot.listen(Image, "overlay", 1)
    camera = Source(robot, source="images", input=robot.namespace, hands=False)
    camera.wait_for_status(f"{robot.namespace}/color/image_raw")
    camera.wait_for_status("align_depth.enable", lambda: driver.send([INFO, COLOUR]))
    camera.wait_for_status("'64FC4'", lambda: driver.send(encoding="64FC4"))

    robot.wait_until(lambda: overlays and camera.received, driver.send)
    assert len(camera.frames[-1].people) == 2 and camera.frames[-1].frame_id == "skaa"
    assert camera.received[-1].layout == "body15"
    assert 0.002 < (read_colour(overlays[-1]) != rgbd[0].colour).mean() < 0.1

    before = driver.stamp
    for _ in range(40):
        driver.send(period=0)
    # Fast DDS may lose the end of such a burst, so the camera goes on.
    last = driver.stamp
    robot.wait_until(lambda: camera.frames[-1].stamp >= last, driver.send)
    assert sum(before < frame.stamp <= last for frame in camera.frames) < 40
    camera.wait_for_status("no messages on")

    colour = f"{robot.namespace}/color/image_raw"
    assert robot.change_state("camera", "deactivate")
    robot.wait_until(lambda: not robot.node.count_subscribers(colour))
    camera.wait_for_status("not active")
    assert robot.change_state("camera", "activate")
    robot.wait_until(
        lambda: camera.frames[-1].stamp > last + 1 and camera.frames[-1].people, driver.send
    )
    assert camera.stops_cleanly()


@pytest.mark.skipif(not HAS_TF2, reason="no tf2_ros")
def test_a_fixed_frame_drops_images_until_it_has_their_transforms(robot, rgbd):
    from tf2_msgs.msg import TFMessage

    driver, tf = Driver(robot, rgbd[0]), robot.node.create_publisher(TFMessage, "/tf", 100)
    camera = Source(robot, source="images", input=robot.namespace, fixed_frame="odom")
    camera.wait_for_status(f"no transform from {OPTICAL} to odom", driver.send)
    assert not camera.received

    def drive():
        driver.send()
        level = Rotation.from_quat([-0.5, 0.5, -0.5, 0.5])
        tf.publish(messages.encode(transform(driver.stamp, "odom", OPTICAL, (10, 0, 1), level)))

    robot.wait_until(lambda: camera.received, drive)
    assert camera.frames[0].frame_id == "odom"
    assert [12 < joints[1, 0] < 12.8 for joints in camera.frames[0].people.values()] == [True] * 2


@pytest.mark.parametrize(
    ("executable", "parameters", "cause"),
    [
        ("camera", {"source": "video", "input": "/no/clip.mp4"}, "/no/clip.mp4: No such file"),
        ("camera", {"mount": [0.0, 45.0, 0.0]}, "x, y, z, roll, pitch and yaw"),
        pytest.param(
            "tracker",
            {"source": "azure_kinect", "fixed_frame": "odom"},
            "needs the ROS package tf2_ros_py",
            marks=pytest.mark.skipif(HAS_TF2, reason="tf2_ros is installed"),
        ),
    ],
)
def test_a_bad_setting_stops_the_node_with_one_line(robot, executable, parameters, cause):
    node = robot.start(executable, **parameters)
    assert node.wait() == 1
    assert cause in node.output.splitlines()[-1] and "Traceback" not in node.output


def test_an_azure_kinect_that_looks_down_gives_upright_people(robot, frames):
    from rclpy.qos import qos_profile_sensor_data
    from ros2_skaa.msg import Scene
    from visualization_msgs.msg import Marker, MarkerArray

    standing = frames[0].people["7"] - frames[0].people["7"][0] + (2.5, 0, -1.5)
    looking_down = Rotation.from_euler("y", 40, degrees=True)
    optical = (looking_down * Rotation.from_quat([-0.5, 0.5, -0.5, 0.5])).inv().apply(standing)
    bodies = MarkerArray()
    for joint, point in zip(
        [0, 3, 26, 5, 6, 7, 12, 13, 14, 18, 19, 20, 22, 23, 24], optical, strict=True
    ):
        bodies.markers.append(marker := Marker(id=300 + joint))
        marker.header.stamp.sec, marker.header.stamp.nanosec = 1_800_000_000, 123_456_789
        marker.pose.position.x, marker.pose.position.y, marker.pose.position.z = point.tolist()
    publisher = robot.node.create_publisher(MarkerArray, "bodies", qos_profile_sensor_data)
    tracker = Source(robot, "tracker", source="azure_kinect", input="bodies")
    tracker.wait_for_status(f"no messages on {robot.namespace}/bodies")

    scenes = robot.listen(Scene, "skeletons/scene")
    robot.wait_until(lambda: tracker.received, lambda: publisher.publish(bodies))
    assert tracker.received[0].header.stamp == bodies.markers[0].header.stamp
    joints = tracker.frames[0].people["3"][:15]
    np.testing.assert_allclose(joints - joints[0], standing - standing[0], atol=0.1)
    robot.wait_until(
        lambda: not tracker.received[-1].people, lambda: publisher.publish(MarkerArray())
    )
    assert 0 < tracker.frames[-1].stamp - tracker.frames[0].stamp < 60
    scene = messages.message_to_scene(next(scene for scene in scenes if not scene.silence))
    assert (scene.robot, scene.from_pixels) == ((0, 0, 0), False)
    assert tracker.stops_cleanly()
