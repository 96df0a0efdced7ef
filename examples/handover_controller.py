"""Meets the hand of whoever reaches into the robot's zone. An example, not a safety function.

    python3 examples/handover_controller.py --ros-args -r __ns:=/skaa

It publishes what the arm should do on `command`, and where to on `target`.
"""

import contextlib
import math

import numpy as np
import rclpy
from geometry_msgs.msg import Point, PointStamped
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from ros2_skaa.msg import ActionEvent, Forecast, OpenEvent
from std_msgs.msg import String
from std_srvs.srv import Trigger

from ros2_skaa.ros.client import LATCHED, PeopleClient


class HandoverController(Node):
    def __init__(self, **options: object) -> None:
        super().__init__("handover_controller", **options)
        # In the skeletons' frame, in metres.
        self._centre = self.declare_parameter("zone_centre", [0.0, 0.0, 1.0]).value
        self._radius = self.declare_parameter("zone_radius", 1.0).value
        self._doubt = self.declare_parameter("largest_forecast_radius", 0.3).value
        # Seconds without a message after which the anticipation node itself must be gone.
        silence = self.declare_parameter("silence", 1.0).value
        # Latched: an arm that connects late must still learn that it has to stop.
        self._commands = self.create_publisher(String, "command", LATCHED)
        self._targets = self.create_publisher(PointStamped, "target", 10)
        self._command = ""
        self._answered: int | None = None  # the event of the reach that the arm is meeting
        self._side = ""  # of the arm that reaches
        self._spent: list[OpenEvent] = []  # reaches that move the arm no more: only a new one does
        self.client = PeopleClient(self, self._on_change, self._on_event, silence)
        self.create_service(Trigger, "~/resume", self.client.resume)
        self._send("stop")

    def _on_change(self) -> None:
        client, reaches = self.client, self.client.doing("reach out")
        if not client.is_live or client.fallen or client.doing("signal stop"):
            self._answered, self._spent = None, [event for _, event in reaches]
            return self._send("stop")
        if self._command == "stop":
            self._send("ready")
        for person, event in reaches:
            is_ours = self._answered in (None, event.id) and event not in self._spent
            if is_ours and (point := self._meeting_point(person.forecast)):
                self._answered = event.id
                self._send("handover")
                self._targets.publish(PointStamped(header=client.header, point=point))

    def _on_event(self, event: ActionEvent) -> None:
        if event.kind != event.STARTED and event.id == self._answered:
            # `people` may show it open for a moment yet.
            self._answered, self._spent = None, [e for _, e in self.client.doing("reach out")]
            self._send("abort" if event.kind == event.CANCELLED else "finish")

    def _meeting_point(self, forecast: Forecast) -> Point | None:
        """Where the reach will end or, once it has, where that wrist is about to be."""
        if side := forecast.reach.side:
            radii = getattr(forecast, f"{side}_wrist_radii")
            point = forecast.reach.end
            radius = np.interp(forecast.reach.seconds_left, forecast.horizons, radii)
            self._side = side
        elif self._answered and (path := getattr(forecast, f"{self._side}_wrist")):
            point, radius = path[0], getattr(forecast, f"{self._side}_wrist_radii")[0]
        else:
            return None
        is_in_zone = math.dist((point.x, point.y, point.z), self._centre) < self._radius
        return point if is_in_zone and radius <= self._doubt else None

    def _send(self, command: str) -> None:
        if command != self._command:
            self._command = command
            self._commands.publish(String(data=command))


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(HandoverController())
