"""Sends Nav2 to the place on the floor that someone points at. An example.

    python3 examples/go_to_pointing.py

Launch with `fixed_frame:=map` or `odom`, so that the goal stays put as the robot moves.
"""

import contextlib
import math

import rclpy
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.time import Time

from ros2_skaa.ros.client import PeopleClient

SETTLING = 0.5  # seconds from the event's start, in which the arm is still on its way
WIDEST = math.radians(10)  # the uncertainty up to which a ray is followed


class GoToPointing(Node):
    def __init__(self, **options: object) -> None:
        super().__init__("go_to_pointing", **options)
        self._navigator = ActionClient(self, NavigateToPose, "navigate_to_pose")
        self._obeyed: list[object] = []  # one goal for each event
        namespace = self.declare_parameter("skaa_namespace", "/skaa").value
        self.client = PeopleClient(self, self._on_change, namespace=namespace)

    def _on_change(self) -> None:
        client, pointers = self.client, self.client.doing("point")
        self._obeyed = [event for _, event in pointers if event in self._obeyed]
        if not (client.is_live and self._navigator.server_is_ready()):
            return
        now = Time.from_msg(client.header.stamp)
        for person, event in pointers:
            ray, held = person.pointing, now - Time.from_msg(event.start)
            is_clear = math.isfinite(ray.target.x) and ray.uncertainty <= WIDEST
            if is_clear and held.nanoseconds * 1e-9 >= SETTLING and event not in self._obeyed:
                self._obeyed.append(event)
                goal = NavigateToPose.Goal()
                goal.pose.header, goal.pose.pose.position = client.header, ray.target
                yaw = math.atan2(ray.direction.y, ray.direction.x)
                goal.pose.pose.orientation.z = math.sin(yaw / 2)
                goal.pose.pose.orientation.w = math.cos(yaw / 2)
                self._navigator.send_goal_async(goal)


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(GoToPointing())
