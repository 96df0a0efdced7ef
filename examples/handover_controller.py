"""Offers an object to whoever reaches into the robot's zone. An example, not a safety function.

    python3 examples/handover_controller.py --ros-args -r __ns:=/skaa

It publishes what the arm should do on `command`, and where to on `target`.
"""

import contextlib
import math
import time

import rclpy
from geometry_msgs.msg import PointStamped
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from ros2_skaa.msg import ActionEvent, PredictionArray
from std_msgs.msg import String

REACHING = "reach out"
EMERGENCIES = ("fall", "lying on the floor")
# An arm that connects late must still learn that it has to stop.
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class HandoverController(Node):
    def __init__(self) -> None:
        super().__init__("handover_controller")
        # In the skeletons' frame, in metres.
        self._centre = self.declare_parameter("zone_centre", [0.0, 0.0, 1.0]).value
        self._radius = self.declare_parameter("zone_radius", 1.0).value
        # Seconds without predictions after which the node itself must be gone.
        self._silence = self.declare_parameter("silence", 1.0).value
        self._commands = self.create_publisher(String, "command", LATCHED)
        self._targets = self.create_publisher(PointStamped, "target", 10)
        self._reach: ActionEvent | None = None  # the one being answered
        self._reaches: dict[int, ActionEvent] = {}
        self._emergencies: set[int] = set()
        self._last_live = -math.inf
        self._command = ""
        self.create_subscription(ActionEvent, "events", self._on_event, 100)
        self.create_subscription(PredictionArray, "predictions", self._on_predictions, 10)
        self.create_timer(self._silence / 4, self._may_move)
        self._send("stop")  # until the node is heard from

    def _on_event(self, event: ActionEvent) -> None:
        if event.kind == event.STARTED:
            if event.action in EMERGENCIES:
                self._emergencies.add(event.id)
            elif event.action == REACHING:
                self._reaches[event.id] = event
        else:
            self._emergencies.discard(event.id)
            self._reaches.pop(event.id, None)
            if self._reach is not None and self._reach.id == event.id:
                self._reach = None
                self._send("abort" if event.kind == event.CANCELLED else "finish")
        self._may_move()

    def _on_predictions(self, message: PredictionArray) -> None:
        self._last_live = time.monotonic() if message.input_state == message.LIVE else -math.inf
        if not self._may_move():
            return
        wrists = {person.id: person.hand.position for person in message.people if person.hand.side}
        for reach in [self._reach] if self._reach else self._reaches.values():
            wrist = wrists.get(reach.person)
            if wrist and math.dist((wrist.x, wrist.y, wrist.z), self._centre) < self._radius:
                self._reach = reach
                self._send("handover")
                self._targets.publish(PointStamped(header=message.header, point=wrist))
                return

    def _may_move(self) -> bool:
        if self._emergencies or time.monotonic() - self._last_live > self._silence:
            self._reach = None
            self._reaches.clear()  # after a stop, only a new reach moves the arm
            self._send("stop")
            return False
        if self._command == "stop":
            self._send("ready")
        return True

    def _send(self, command: str) -> None:
        if command != self._command:
            self._command = command
            self._commands.publish(String(data=command))


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(HandoverController())
