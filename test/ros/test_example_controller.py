"""The example controller, against a running node that always sees the one action on its list."""

import sys

import numpy as np
import pytest
from repository import REPOSITORY

from ros2_skaa.skeleton.recording import Frame

CONTROLLER = REPOSITORY / "examples" / "handover_controller.py"
LEFT_WRIST, RIGHT_WRIST = 5, 8


class Scene:
    def __init__(self, robot, node, pose, zone, silence):
        from geometry_msgs.msg import PointStamped
        from rclpy.qos import DurabilityPolicy, QoSProfile
        from std_msgs.msg import String

        self._robot, self.node, self._pose, self._stamp = robot, node, pose, 0.0
        latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._commands = robot.listen(String, "command", latched)
        self.targets = robot.listen(PointStamped, "target")
        parameters = ["-p", f"zone_centre:={zone.tolist()}", "-p", f"silence:={silence}"]
        namespace = ["-r", f"__ns:={robot.namespace}"]
        robot.run([sys.executable, CONTROLLER, "--ros-args", *namespace, *parameters])
        self.does()
        self.hold_until(lambda: "ready" in self.commands)

    def does(self, *names):
        from ros2_skaa.msg import ActionDefinition
        from ros2_skaa.srv import SetActions

        actions = [ActionDefinition(name=name) for name in names]
        assert self._robot.call(SetActions, "set_actions", actions=actions).success

    def hold_until(self, condition, in_view=True):
        def play():
            self._stamp += 1 / 30
            self.node.play([Frame(self._stamp, {"1": self._pose} if in_view else {})])

        self._robot.wait_until(condition, play)

    @property
    def commands(self):
        """From the first "ready" on: a late subscriber may miss the "stop" before it."""
        said = [message.data for message in self._commands]
        return said[said.index("ready") :] if "ready" in said else []


@pytest.fixture
def pose(frames):
    return frames[0].people["7"].astype(float)


@pytest.fixture
def start(robot, anticipation, eager, pose):
    return lambda zone, silence=60.0: Scene(robot, anticipation(**eager), pose, zone, silence)


def test_it_hands_over_aborts_when_the_person_vanishes_and_stops_on_stale_input(robot, start, pose):
    scene = start(zone=pose[0])
    scene.does("reach out")
    scene.hold_until(lambda: scene.targets)
    point = scene.targets[-1].point
    wrists = pose[[LEFT_WRIST, RIGHT_WRIST]]
    assert np.linalg.norm(wrists - [point.x, point.y, point.z], axis=1).min() < 0.01
    scene.hold_until(lambda: "abort" in scene.commands, in_view=False)
    scene.node.process.interrupt()
    robot.wait_until(lambda: scene.commands == ["ready", "handover", "abort", "stop"])


def test_it_ignores_a_reach_elsewhere_and_stops_for_a_fall(start, pose):
    scene = start(zone=pose[0] + 3)
    scene.does("reach out")
    scene.hold_until(lambda: scene.node.events)
    enough = len(scene.node.live) + 10
    scene.hold_until(lambda: len(scene.node.live) > enough)
    scene.does("fall")
    scene.hold_until(lambda: "stop" in scene.commands)
    assert scene.commands == ["ready", "stop"]


def test_it_stops_when_the_node_falls_silent(robot, start, pose):
    scene = start(zone=pose[0], silence=0.5)
    robot.wait_until(lambda: scene.commands[-1] == "stop")
    assert scene.node.outputs[-1].input_state == "live"
