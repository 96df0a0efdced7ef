"""The example controllers behind the real nodes and the shipped model, under default settings."""

from dataclasses import replace

import numpy as np
import pytest
from scripted import WRISTS

from ros2_skaa import Anticipator
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.data.sets.catalogue import load_set
from ros2_skaa.formats.messages import stamp_of
from ros2_skaa.inputs.reading import read_input
from ros2_skaa.skeleton.layouts import BODY15, BODY15_HANDS

STOP, FALL = "signals/p1_stop_2_4m.mp4", "videos/gmdcsa_s1_fall_14.mp4"
FINGERTIPS = [BODY15_HANDS.index(f"{side}_index_tip") for side in ("left", "right")]
HANDOVER = "s01s07_07_002"


@pytest.mark.parametrize(
    ("video", "cause"), [(STOP, "signal stop"), (FALL, "lying on the floor")], ids=["stop", "fall"]
)
def test_a_video_holds_a_gate_that_starts_afterwards(
    robot, anticipation, example, shared_data, video, cause
):
    from geometry_msgs.msg import Twist

    node = anticipation()
    camera = robot.start("camera", source="video", input=shared_data / video, speed=100)
    frames = list(read_input(shared_data / video))
    steps = Anticipator.load().steps([(f.stamp, f.people, f.scene) for f in frames])
    robot.wait_until(lambda: len(node.live) == len(frames) and camera.popen.poll() is not None)
    assert camera.wait() == 0 and "Traceback" not in camera.output
    expected = [(e.action, e.kind, pytest.approx(e.stamp)) for s in steps for e in s.events]
    robot.wait_until(lambda: len(node.events) >= len(expected))
    assert [(e.action, e.kind, stamp_of(e.header)) for e in node.events] == expected

    sent, wanted = (
        robot.listen(Twist, "cmd_vel"),
        robot.node.create_publisher(Twist, "cmd_vel_in", 1),
    )
    forward = Twist()
    forward.linear.x = 1.0
    client = example("stop_gate").client
    robot.wait_until(lambda: client.is_live and len(sent) > 5, lambda: wanted.publish(forward))
    assert client.doing(cause) and forward not in sent


def test_a_point_at_the_floor_sends_the_robot_there(robot, anticipation, example):
    """Generated, because no recording has a known target."""
    (track,) = perform_in_turn([1.0, "point at the floor"], seed=4, heading=90, hands=True).tracks
    node, client = anticipation(), example("go_to_pointing").client
    robot.wait_until(lambda: "skeletons" in client.cause)
    for frame in track.frames():
        node.play([replace(frame, frame_id="map")])
    robot.wait_until(lambda: example.goals)
    (goal,) = example.goals
    at, pose = goal.pose.pose.position, track.joints[round(30 * stamp_of(goal.pose.header))]
    head, fingertip = pose[BODY15.index("head")], max(pose[FINGERTIPS], key=lambda tip: tip[1])
    on_the_floor = head + (fingertip - head) * head[2] / (head[2] - fingertip[2])
    assert goal.pose.header.frame_id == "map"
    assert [at.x, at.y, at.z] == pytest.approx(on_the_floor.tolist(), abs=0.4)


def test_the_arm_is_sent_to_where_a_real_hand_arrives(robot, anticipation, example, shared_data):
    from geometry_msgs.msg import PointStamped

    (clip,) = [clip for clip in load_set("sbu", shared_data) if clip.name == HANDOVER]
    track, giver = clip.tracks[1], clip.tracks[0].joints[:, 0].mean(axis=0)
    wrists = track.joints[:, WRISTS]
    arrival, side = divmod(np.nanargmin(np.linalg.norm(wrists - giver, axis=-1)), 2)
    wrist = wrists[arrival, side]
    node, targets = anticipation(), robot.listen(PointStamped, "target")
    client = example("handover_controller", zone_centre=wrist.tolist(), zone_radius=0.6).client
    robot.wait_until(lambda: "skeletons" in client.cause)
    for frame in track.frames():
        node.play([frame])
    robot.wait_until(lambda: targets)
    first = targets[0]
    assert stamp_of(first.header) < track.stamps[arrival] - 0.2
    assert np.linalg.norm(wrist - (first.point.x, first.point.y, first.point.z)) < 0.3
