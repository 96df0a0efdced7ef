"""The `people` topic, what a source's scene adds to it, and the node's lifecycle."""

import math
from dataclasses import replace

import numpy as np
import pytest

from ros2_skaa import Anticipator
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.formats import messages
from ros2_skaa.skeleton.recording import Frame, Scene
from ros2_skaa.stream.actions_file import load_actions
from ros2_skaa.stream.results import Event, Forecast, Pointing, Prediction, Reach

ERROR = b"\x02"


def xyz(point):
    return point.x, point.y, point.z


def known(number):
    return None if math.isnan(number) else number


@pytest.fixture
def source(robot):
    """Call it with the node and frames to send each with its scene, as a camera node does."""
    from ros2_skaa.msg import Scene as SceneMessage

    scenes = robot.node.create_publisher(SceneMessage, "skeletons/scene", 2000)

    def play(node, frames, scene_is_late=False):
        robot.wait_until(scenes.get_subscription_count)
        for frame in frames:
            header = messages.frame_to_message(frame).header
            if scene_is_late:
                node.send(frame)
            scenes.publish(messages.encode(messages.scene_to_message(frame.scene, header)))
            if not scene_is_late:
                node.send(frame)
        robot.wait_until(lambda: node.people and node.people[-1].header.stamp == stamp_of(frame))

    def stamp_of(frame):
        from builtin_interfaces.msg import Time

        stamp = messages.header_at(frame.stamp, "").stamp
        return Time(sec=stamp.sec, nanosec=stamp.nanosec)

    return play


def test_every_field_reaches_a_typed_subscriber(workspace):
    from rclpy.serialization import deserialize_message
    from ros2_skaa.msg import PersonArray

    from ros2_skaa.ros import markers, results

    bare = Prediction("idle", 1, None, {}, 1, 0, (1, 2, 3), 0, 0, None)
    path = [(1, 0, 0), (2, 0, 0), (3, 0, 0)]
    full = Prediction(
        *("idle", 1, None, {}, 1, 0, (1, 2, 3), 0, 0, None, "lying", "still"),
        open_events=(Event(9, 4.5, "b", "fall", "started", "", 0.9, (0, 0, 0)),),
        seen=False,
        speed=0.5,
        height=0.25,
        heading=0.0,
        facing_robot=0.75,
        pointing=Pointing("left", (1, 2, 1.5), (0, 1, 0), 0.125, (1, 5, 0)),
        forecast=Forecast(
            (0.25, 0.5, 1), None, path, None, None, [1, 2, 3], None, Reach("right", (4, 5, 6), 0.5)
        ),
    )
    header = messages.header_at(5, "odom")
    data = messages.encode(results.people_message(header, "", {"a": bare, "b": full}))
    a, b = deserialize_message(data, PersonArray).people
    assert np.isnan([a.speed, a.height, a.heading, a.facing_robot, a.pointing.target.x]).all()
    assert (a.pointing.side, a.forecast.reach.side, a.forecast.pelvis) == ("", "", [])
    assert (b.id, b.seen, b.posture, b.locomotion) == ("b", False, "lying", "still")
    assert (b.speed, b.height, b.heading, b.facing_robot) == (0.5, 0.25, 0, 0.75)
    (event,) = b.open_events
    assert (event.id, event.start.nanosec, b.open_actions) == (9, 500_000_000, ["fall"])
    ray, ahead = b.pointing, b.forecast
    assert [*map(xyz, (ray.origin, ray.direction, ray.target))] == [
        (1, 2, 1.5),
        (0, 1, 0),
        (1, 5, 0),
    ]
    assert ([*map(xyz, ahead.right_wrist)], [*ahead.right_wrist_radii]) == (path, [1, 2, 3])
    assert (ahead.left_wrist, xyz(ahead.reach.end), ahead.reach.seconds_left) == (
        [],
        (4, 5, 6),
        0.5,
    )

    _, label, line, target, reach = markers.draw(header, {}, {"b": full}).markers
    assert label.text.endswith("lying, fall, not seen")
    assert xyz(line.points[1]) == xyz(target.pose.position) == (1, 5, 0)
    assert xyz(reach.pose.position) == (4, 5, 6)


@pytest.mark.parametrize("scene_is_late", [False, True])
def test_people_are_what_python_gives_for_the_same_scenes(
    robot, anticipation, source, eager, scene_is_late
):
    from geometry_msgs.msg import PoseArray
    from visualization_msgs.msg import MarkerArray

    (track,) = perform_in_turn([0.5, "point"], hands=True).tracks
    frames = [
        replace(frame, scene=Scene(-0.3 + n / 1000, (2.0, n / 20, 1.0), from_pixels=True))
        for n, frame in enumerate(track.frames())
    ][:60]
    poses, drawings = robot.listen(PoseArray, "poses"), robot.listen(MarkerArray, "markers")
    node = anticipation(**eager)
    source(node, frames, scene_is_late)

    anticipator = Anticipator.load(eager["model"])
    load_actions(anticipator, eager["actions"])
    steps = anticipator.steps([(f.stamp, f.people, f.scene) for f in frames])
    expected = {round(step.stamp, 6): step.predictions["1"] for step in steps}
    answers = [message for message in node.people if message.people]
    for message in answers:
        (person,), wanted = message.people, expected[round(messages.stamp_of(message.header), 6)]
        assert (person.posture, person.open_actions) == (wanted.posture, wanted.open_actions)
        for field in ("speed", "height", "heading", "facing_robot"):
            assert known(getattr(person, field)) == pytest.approx(getattr(wanted, field), abs=1e-5)
    assert person.height > 1 and person.open_actions == ["wave"]

    robot.wait_until(lambda: poses and drawings and poses[-1].header == message.header)
    (pose,) = poses[-1].poses
    turn = 2 * math.atan2(pose.orientation.z, pose.orientation.w)
    assert (pose.position, turn) == (person.position, pytest.approx(person.heading, abs=1e-6))
    robot.wait_until(lambda: drawings[-1].markers[0].header == message.header)
    assert {marker.ns: len(marker.points) for marker in drawings[-1].markers}["hands"] == 2 * 42


def test_a_late_subscriber_learns_all_and_a_blind_camera_is_stale(
    robot, anticipation, source, eager, frames
):
    from ros2_skaa.msg import PersonArray

    from ros2_skaa.ros.client import LATCHED

    node = anticipation(**eager)
    source(node, frames[:30])
    late = robot.listen(PersonArray, "people", LATCHED)
    robot.wait_until(lambda: late and node.events)
    (event,), (started,) = late[0].people[0].open_events, node.events
    assert (late[0].input_state, late[0].cause) == ("live", "")
    assert (event.id, event.action, event.start) == (started.id, "wave", started.header.stamp)

    black = Scene(blind="the picture is black")
    source(node, [Frame(frame.stamp, {}, scene=black) for frame in frames[30:60]])
    assert (node.people[-1].input_state, node.people[-1].cause) == ("stale", black.blind)
    robot.wait_until(lambda: black.blind in node.status().message and len(node.events) == 2)
    assert node.status().level == ERROR and node.events[1].kind == "cancelled"
    assert all(message.people for message in node.live)

    source(node, frames[60:70])
    robot.wait_until(lambda: node.status().message == "OK")


def test_the_robot_is_the_named_frame_or_unknown(robot, anticipation, source, eager, frames):
    def facing(frame_id, part):
        # They face along x, toward the frame's origin, with the camera behind them.
        moved = [(f.stamp, {"7": f.people["7"] - np.array([3, 0, 0])}) for f in part]
        source(node, [Frame(*f, frame_id=frame_id, scene=Scene(robot=(-6, 0, 1))) for f in moved])
        return node.people[-1].people[0].facing_robot

    node = anticipation(**eager, robot_frame="base_link")
    assert facing("base_link", frames[:20]) > 0.9
    assert math.isnan(facing("unconnected", frames[20:40]))
    robot.wait_until(lambda: "robot_frame" in node.status().message)


def test_the_robot_is_found_by_transforms(robot, anticipation, source, eager, frames):
    tf2_ros = pytest.importorskip("tf2_ros")
    link = tf2_ros.TransformStamped(child_frame_id="base_link")
    link.header.frame_id, link.transform.translation.x = "odom", -3.0  # behind the person
    broadcaster = tf2_ros.StaticTransformBroadcaster(robot.node)
    broadcaster.sendTransform(link)
    node, upcoming = anticipation(**eager, robot_frame="base_link"), iter(frames * 100)
    robot.wait_until(
        lambda: node.people and any(p.facing_robot < 0.1 for p in node.people[-1].people),
        lambda: source(node, [replace(next(upcoming), frame_id="odom", scene=Scene(0, (3, 0, 1)))]),
    )
    assert node.process.interrupt() == 0 and "Traceback" not in node.process.output


def test_an_inactive_node_closes_its_events_and_takes_no_frames(robot, anticipation, eager, frames):
    def listens():
        return node.publisher.get_subscription_count()

    node = anticipation(**eager, autostart_node=False)
    assert "not active" in node.status().message and not listens()
    assert robot.change_state("anticipation", "configure")
    for lap in (1, 2):
        assert robot.change_state("anticipation", "activate")
        robot.wait_until(listens)
        node.play(frames[30 * lap :][:30])
        assert robot.change_state("anticipation", "deactivate")
        robot.wait_until(lambda: "not active" in node.people[-1].cause and not listens())
    robot.wait_until(lambda: len(node.events) == 4)
    closed = [(1, "started"), (1, "cancelled"), (2, "started"), (2, "cancelled")]
    assert [(event.id, event.kind) for event in node.events] == closed
    assert robot.change_state("anticipation", "shutdown")
    assert node.process.interrupt() == 0 and "Traceback" not in node.process.output
