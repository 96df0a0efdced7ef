"""The client class and the example controllers, on scripted `people`."""

import math

import pytest

DOWN = {7: "lying on the floor"}


def point(x, y, z):
    from geometry_msgs.msg import Point

    return Point(x=float(x), y=float(y), z=float(z))


def reaching(end, radius=0.1):
    from ros2_skaa.msg import Forecast, Reach

    reach = Reach(side="left", end=point(*end), seconds_left=0.4)
    return Forecast(horizons=[0.2, 0.5, 1.0], left_wrist_radii=[0.01, radius, 9.0], reach=reach)


class Handover:
    def __init__(self, robot, example, **parameters):
        from geometry_msgs.msg import PointStamped
        from rclpy.qos import DurabilityPolicy, QoSProfile
        from std_msgs.msg import String

        latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._robot, self._commands = robot, robot.listen(String, "command", latched)
        self.targets = robot.listen(PointStamped, "target")
        self.client = example("handover_controller", **parameters).client

    def has_said(self, commands):
        self._robot.wait_until(lambda: len(self._commands) >= len(commands.split()))
        return [message.data for message in self._commands] == commands.split()


def test_a_hand_is_met_at_the_forecast_if_that_is_sure_and_in_the_zone(robot, scripted, example):
    from ros2_skaa.msg import Forecast

    script, arm = scripted(), Handover(robot, example)
    for forecast in reaching((3, 0, 1)), reaching((0.4, 0, 1), radius=0.5), reaching((0.5, 0, 1)):
        script.show(script.person(doing={1: "reach out"}, forecast=forecast), to=arm.client)
    # The hand has arrived. The other one, though nearer, is not offered.
    still = Forecast(horizons=[0.2], left_wrist=[point(0.6, 0, 1)], right_wrist=[point(0, 0, 1)])
    still.left_wrist_radii = still.right_wrist_radii = [0.05]
    script.show(script.person(doing={1: "reach out"}, forecast=still), to=arm.client)
    script.tell(id=1, kind="ended")
    assert arm.has_said("stop ready handover finish")
    robot.wait_until(lambda: len(arm.targets) > 1)
    assert [target.point for target in arm.targets] == [point(0.5, 0, 1), point(0.6, 0, 1)]
    assert arm.targets[0].header.frame_id == "odom"

    script.show(script.person(doing={2: "reach out"}, forecast=forecast), to=arm.client)
    script.tell(id=2, kind="cancelled")
    assert arm.has_said("stop ready handover finish handover abort")


def test_after_a_stop_only_a_new_reach_moves_the_arm(robot, scripted, example):
    script, arm = scripted(), Handover(robot, example)
    reacher = script.person(doing={1: "reach out"}, forecast=reaching((0.5, 0, 1)))
    script.show(reacher, script.person("2", {2: "signal stop"}), to=arm.client)
    script.show(reacher, to=arm.client)
    script.show(cause="the picture is black", to=arm.client)
    assert arm.has_said("stop ready stop") and not arm.targets


def test_someone_who_fell_stops_the_arm_until_known_to_be_up(robot, scripted, example):
    from std_srvs.srv import Trigger

    script = scripted()
    script.show(script.person(doing=DOWN, posture="lying"))  # before the controller starts
    arm = Handover(robot, example)
    robot.wait_until(lambda: arm.client.is_live)
    assert not robot.call(Trigger, "handover_controller/resume").success
    script.tell(id=7, person="1", action=DOWN[7], kind="cancelled", reason="lost")
    script.show(to=arm.client)
    script.show(script.person("2"), script.person(posture="unknown"), to=arm.client)
    assert arm.client.fallen == {"1"} and arm.has_said("stop")
    script.show(script.person(), to=arm.client)
    assert arm.has_said("stop ready")

    script.show(script.person(doing=DOWN, seen=False), to=arm.client)
    script.show(script.person("3"), to=arm.client)
    script.tell(id=7, person="1", action=DOWN[7], kind="ended", reason="finished")
    robot.wait_until(lambda: not arm.client.fallen)

    script.show(script.person(doing={8: "fall"}), to=arm.client)
    script.show(to=arm.client)
    assert robot.call(Trigger, "handover_controller/resume").success
    script.show(to=arm.client)
    assert arm.has_said("stop ready stop ready")


def test_a_silent_node_stops_the_arm(robot, scripted, example):
    script, arm = scripted(), Handover(robot, example, silence=0.3)
    script.show(script.person(), to=arm.client)
    assert arm.has_said("stop ready stop")
    assert "silent" in arm.client.cause and not arm.client.people


@pytest.mark.parametrize("action", ["signal stop", "fall"])
def test_the_gate_holds_from_its_start_until_the_event_closes(robot, scripted, example, action):
    from geometry_msgs.msg import Twist

    script, sent = scripted(), robot.listen(Twist, "cmd_vel")
    wanted, forward = robot.node.create_publisher(Twist, "cmd_vel_in", 1), Twist()
    forward.linear.x = 1.0
    script.show(script.person(doing={1: action}))  # as if the gate had been restarted
    client = example("stop_gate").client
    robot.wait_until(lambda: client.is_live and len(sent) > 3, lambda: wanted.publish(forward))
    assert forward not in sent
    script.show(script.person(doing={2: "wave"}), to=client)
    robot.wait_until(lambda: sent[-1] == forward, lambda: wanted.publish(forward))
    script.show(cause="the picture is black", to=client)
    robot.wait_until(lambda: sent[-3:] == [Twist()] * 3, lambda: wanted.publish(forward))


def test_a_steady_point_at_the_floor_gives_one_goal(scripted, example):
    from geometry_msgs.msg import Vector3
    from ros2_skaa.msg import Pointing

    def show(target, uncertainty=0.1, action="point", x=0.0):
        down = Vector3(x=x, y=0.8, z=-0.6)
        ray = Pointing(side="left", direction=down, uncertainty=uncertainty, target=point(*target))
        script.show(script.person(doing={1: action}, pointing=ray), to=client)

    script, client = scripted(), example("go_to_pointing").client
    for _ in range(2):
        show((1, 0, 0), action="wave")
    show((2, 0, 0), x=0.2)
    show((2, 0, 0), x=0.1)  # the arm is still on its way
    for _ in range(2):
        show((3, 0, 0), uncertainty=0.5)
    show([math.nan] * 3)
    show((4, 2, 0))
    show((5, 0, 0))
    (goal,) = example.goals
    assert (goal.pose.header.frame_id, goal.pose.pose.position) == ("odom", point(4, 2, 0))
    turn = goal.pose.pose.orientation
    assert [turn.z, turn.w] == pytest.approx([0.5**0.5] * 2)
