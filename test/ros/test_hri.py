"""ROS4HRI output, against stand-ins with the fields and constants of hri_msgs and tf2_msgs."""

import sys
from collections import defaultdict
from dataclasses import make_dataclass
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.skeleton.recording import Frame


def definition(name, fields, constants=""):
    numbered = {constant: number for number, constant in enumerate(constants.split())}
    return make_dataclass(name, fields.split(), namespace=numbered)


HRI = SimpleNamespace(
    IdsList=definition("IdsList", "header ids"),
    BodyPosture=definition(
        "BodyPosture", "header posture", "OTHER STANDING SITTING CROUCHING LAYING"
    ),
    Gesture=definition(
        "Gesture",
        "header gesture",
        "OTHER HANDS_ON_FACE ARMS_CROSSED LEFT_HAND_RAISED RIGHT_HAND_RAISED "
        "BOTH_HANDS_RAISED WAVING",
    ),
)
TF = SimpleNamespace(TFMessage=definition("TFMessage", "transforms"))


@pytest.fixture
def bridge(robot, monkeypatch):
    from rclpy.validate_full_topic_name import validate_full_topic_name

    from ros2_skaa.ros.hri import HriNode

    class Recorded(HriNode):
        sent = defaultdict(list)  # noqa: RUF012

        def create_publisher(self, kind, topic, *others, **options):
            if not topic.startswith(("/humans", "/tf")):
                return super().create_publisher(kind, topic, *others, **options)
            validate_full_topic_name(topic)
            return SimpleNamespace(publish=self.sent[topic].append, topic=topic)

        def destroy_publisher(self, publisher):
            if isinstance(publisher, SimpleNamespace):
                return self.sent.pop(publisher.topic)
            return super().destroy_publisher(publisher)

    monkeypatch.setitem(sys.modules, "hri_msgs.msg", HRI)
    monkeypatch.setitem(sys.modules, "tf2_msgs.msg", TF)
    monkeypatch.setattr("ros2_skaa.ros.node.DEFAULT_NAMESPACE", f"{robot.namespace}/front")
    return robot.host(Recorded())


def test_bodies_have_ids_postures_gestures_and_frames(robot, scripted, bridge, frames):
    from ros2_skaa.msg import SkeletonArray

    def show(*people):
        script.show(*people, to=bridge._client)

    script, sent = scripted(bridge.get_namespace()), bridge.sent
    show(script.person("7", {1: "walk", 2: "wave"}), script.person("a b/é", posture="lying"))
    waver, odd = sent["/humans/bodies/tracked"][-1].ids
    assert waver.endswith("_front_7")
    assert sent[f"/humans/bodies/{waver}/gesture"][-1].gesture == 6
    assert [sent[f"/humans/bodies/{name}/posture"][-1].posture for name in (waver, odd)] == [1, 4]

    turn = Rotation.from_euler("z", 180, degrees=True)
    pose = turn.apply(frames[0].people["7"]) + np.array([3, 1, 0])
    pose[5, 2], pose[14] = 2.0, np.nan  # the left wrist is raised, and the right ankle is missing
    skeletons = robot.node.create_publisher(SkeletonArray, "front/skeletons", 1)
    data = messages.encode(messages.frame_to_message(Frame(5.0, {"7": pose}, frame_id="odom")))
    robot.wait_until(lambda: sent["/tf"], lambda: skeletons.publish(data))
    links = {link.child_frame_id: link for link in sent["/tf"][0].transforms}
    root, wrist = links[f"body_{waver}"], links[f"l_wrist_{waver}"]
    assert (root.header.frame_id, wrist.header.frame_id) == ("odom", f"body_{waver}")
    assert len(links) == 13 and f"r_ankle_{waver}" not in links
    q, at, offset = root.transform.rotation, root.transform.translation, wrist.transform.translation
    body = Rotation.from_quat([q.x, q.y, q.z, q.w])
    assert body.apply([1, 0, 0])[0] < -0.95 and body.apply([0, 0, 1])[2] > 0.95
    found = body.apply([offset.x, offset.y, offset.z]) + np.array([at.x, at.y, at.z])
    assert found == pytest.approx(pose[5], abs=1e-5)

    show(script.person("7", {3: "raise a hand"}))
    assert sent[f"/humans/bodies/{waver}/gesture"][-1].gesture == 3
    assert not any(odd in topic for topic in sent)


@given(st.tuples(*[st.sampled_from([0, 90, 180]) | st.floats(-180, 180)] * 3))
def test_any_axes_give_their_quaternion(workspace, angles):
    from ros2_skaa.ros.hri import _quaternion_of

    axes = Rotation.from_euler("xyz", angles, degrees=True).as_matrix()
    q = _quaternion_of(axes)
    assert Rotation.from_quat([q.x, q.y, q.z, q.w]).as_matrix() == pytest.approx(axes, abs=1e-9)


def test_without_the_packages_the_node_names_them(workspace, monkeypatch):
    from ros2_skaa.ros.hri import HriNode

    monkeypatch.setitem(sys.modules, "hri_msgs.msg", None)
    with pytest.raises(InputError, match="needs the ROS packages hri_msgs and tf2_msgs"):
        HriNode()
