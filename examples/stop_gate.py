"""Holds `cmd_vel` at zero for a stop signal or a fall. An example, not a safety function.

    python3 examples/stop_gate.py --ros-args -r cmd_vel_in:=cmd_vel_nav

It also holds while nobody can be seen, and from its own start until it knows that all is well.
"""

import contextlib

import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from std_srvs.srv import Trigger

from ros2_skaa.ros.client import PeopleClient


class StopGate(Node):
    def __init__(self, **options: object) -> None:
        super().__init__("stop_gate", **options)
        self._kind = TwistStamped if self.declare_parameter("stamped", False).value else Twist
        self._output = self.create_publisher(self._kind, "cmd_vel", 1)
        namespace = self.declare_parameter("skaa_namespace", "/skaa").value
        silence = self.declare_parameter("silence", 1.0).value
        self.client = PeopleClient(self, self._brake, timeout=silence, namespace=namespace)
        self.create_subscription(self._kind, "cmd_vel_in", self._pass_on, 1)
        self.create_service(Trigger, "~/resume", self.client.resume)
        self.create_timer(0.05, self._brake)

    def _must_hold(self) -> bool:
        client = self.client
        return not client.is_live or bool(client.fallen or client.doing("signal stop"))

    def _pass_on(self, velocity: Twist | TwistStamped) -> None:
        if not self._must_hold():
            self._output.publish(velocity)

    def _brake(self) -> None:
        if self._must_hold():
            zero = self._kind()
            if isinstance(zero, TwistStamped):
                zero.header.stamp = self.get_clock().now().to_msg()
            self._output.publish(zero)


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(StopGate())
