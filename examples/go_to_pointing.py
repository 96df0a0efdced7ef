"""Sends Nav2 to the place on the floor that someone points at. An example.

    python3 examples/go_to_pointing.py

Launch with `fixed_frame:=map` or `odom`, so that the goal stays put as the robot moves.
"""

import contextlib
import math

import rclpy
from geometry_msgs.msg import Quaternion
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.time import Time
from ros2_skaa.msg import Pointing

from ros2_skaa.ros.client import PeopleClient

STEADY_SECONDS, STEADY_ANGLE = 0.5, math.radians(3)  # a ray settles well after its event starts
WIDEST = math.radians(10)  # the uncertainty up to which a ray is followed


class GoToPointing(Node):
    def __init__(self, **options: object) -> None:
        super().__init__("go_to_pointing", **options)
        self._navigator = ActionClient(self, NavigateToPose, "navigate_to_pose")
        # By event: since when the ray has kept to which direction, or None once it is obeyed.
        self._aims: dict[int, tuple[float, tuple[float, ...]] | None] = {}
        namespace = self.declare_parameter("skaa_namespace", "/skaa").value
        self.client = PeopleClient(self, self._on_change, namespace=namespace)

    def _on_change(self) -> None:
        client, pointers = self.client, self.client.doing("point")
        self._aims = {e.id: self._aims[e.id] for _, e in pointers if e.id in self._aims}
        now = Time.from_msg(client.header.stamp).nanoseconds * 1e-9
        for person, event in pointers if client.is_live else ():
            ray = person.pointing
            direction = ray.direction.x, ray.direction.y, ray.direction.z
            if aim := self._aims.setdefault(event.id, (now, direction)):
                is_clear = math.isfinite(ray.target.x) and ray.uncertainty <= WIDEST
                if not (is_clear and math.dist(direction, aim[1]) < STEADY_ANGLE):
                    self._aims[event.id] = now, direction
                elif now - aim[0] >= STEADY_SECONDS and self._navigator.server_is_ready():
                    self._aims[event.id] = None
                    self._go_to(ray)

    def _go_to(self, ray: Pointing) -> None:
        goal, yaw = NavigateToPose.Goal(), math.atan2(ray.direction.y, ray.direction.x)
        goal.pose.header, goal.pose.pose.position = self.client.header, ray.target
        goal.pose.pose.orientation = Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2))
        self._navigator.send_goal_async(goal)


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(GoToPointing())
