"""The example controller, against the running node and the shipped model."""

import sys
from pathlib import Path

import numpy as np
import pytest

from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.skeleton.recording import Frame

CONTROLLER = Path(__file__).parents[2] / "examples" / "handover_controller.py"


class Scene:
    def __init__(self, robot, node, zone):
        from geometry_msgs.msg import PointStamped
        from std_msgs.msg import String

        self._robot, self._node, self._stamp = robot, node, 0.0
        self._commands = robot.listen(String, "command")
        self.targets = robot.listen(PointStamped, "target")
        arguments = ["--ros-args", "-r", f"__ns:={robot.namespace}", "-p", f"zone_centre:={zone}"]
        robot.run([sys.executable, CONTROLLER, *arguments])
        robot.wait_until(lambda: robot.node.count_subscribers("events") == 2)
        self._pose = None

    def play(self, poses):
        for pose in poses:
            self._stamp, self._pose = self._stamp + 1 / 30, pose
            self._node.play([Frame(self._stamp, {} if pose is None else {"1": pose})])

    def hold_until(self, command):
        self._robot.wait_until(lambda: self.last == command, lambda: self.play([self._pose]))

    @property
    def commands(self):
        return [message.data for message in self._commands]

    @property
    def last(self):
        return self.commands[-1] if self.commands else None


@pytest.fixture
def reach():
    """The poses up to the end of a reach, and where the wrist then is."""
    clip = perform_in_turn(["reach out"], heading=0)
    poses = clip.tracks[0].between(0, clip.labels[0].end).joints
    return poses, poses[-1, 8].astype(float)


def start(robot, anticipation, tmp_path, zone, pose):
    (tmp_path / "actions.yaml").write_text("reach out: {threshold: 0.5}\nfall:\n")
    scene = Scene(robot, anticipation(actions=tmp_path / "actions.yaml"), zone.tolist())
    scene.play([pose])
    scene.hold_until("ready")
    return scene


def test_it_hands_over_then_aborts_when_the_person_vanishes(robot, anticipation, tmp_path, reach):
    poses, wrist = reach
    scene = start(robot, anticipation, tmp_path, wrist, poses[0])
    scene.play(poses)
    robot.wait_until(lambda: scene.last == "handover" and scene.targets)
    point = scene.targets[-1].point
    assert np.linalg.norm(np.array([point.x, point.y, point.z]) - wrist) < 0.3
    scene.play([None])
    scene.hold_until("abort")
    robot.wait_until(lambda: scene.last == "stop")  # nothing more is sent


def test_it_ignores_a_reach_elsewhere_and_stops_for_a_fall(robot, anticipation, tmp_path, reach):
    poses, wrist = reach
    scene = start(robot, anticipation, tmp_path, wrist + 3, poses[0])
    scene.play([*poses, *[None] * 20])
    assert "handover" not in scene.commands
    stops = scene.commands.count("stop")
    fall = perform_in_turn(["fall"])
    scene.play(fall.tracks[0].between(0, fall.labels[0].end).joints)
    assert scene.commands.count("stop") > stops
