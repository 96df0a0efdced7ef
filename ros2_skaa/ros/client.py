"""For controllers: who is doing what now, and whether that can be trusted. It loads no model."""

import time
from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from ros2_skaa.msg import ActionEvent, OpenEvent, Person, PersonArray

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
DOWN = frozenset({"fall", "lying on the floor"})
_UPRIGHT = (Person.POSTURE_STANDING, Person.POSTURE_SITTING, Person.POSTURE_CROUCHING)
_CHECKS_PER_TIMEOUT = 4


class PeopleClient:
    """Follows an anticipation node from the callbacks of `node`.

    `on_change` is called after each frame, and when the anticipation node has said nothing for
    `timeout` seconds. `on_event` gets each event. `namespace` is the anticipation node's, if it
    is not that of `node`.
    """

    def __init__(
        self,
        node: Node,
        on_change: Callable[[], None] = lambda: None,
        on_event: Callable[[ActionEvent], None] = lambda event: None,
        timeout: float = 1.0,
        namespace: str = "",
    ) -> None:
        self.header = Header()
        self.people: dict[str, Person] = {}
        # Whoever was last seen falling or on the floor, though they may be out of sight by now.
        self.fallen: set[str] = set()
        self._on_change, self._on_event, self._timeout = on_change, on_event, timeout
        self._cause = "nothing has come from the anticipation node yet"
        self._heard_at: float | None = None
        prefix = f"{namespace.rstrip('/')}/" if namespace else ""
        node.create_subscription(PersonArray, f"{prefix}people", self._receive, LATCHED)
        node.create_subscription(ActionEvent, f"{prefix}events", self._receive_event, 100)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        node.create_timer(timeout / _CHECKS_PER_TIMEOUT, self._check_silence, clock=steady)

    @property
    def cause(self) -> str:
        """Why `people` cannot be trusted. Empty if it can."""
        return "the anticipation node has fallen silent" if self._is_overdue() else self._cause

    @property
    def is_live(self) -> bool:
        return not self.cause

    def doing(self, *actions: str) -> list[tuple[Person, OpenEvent]]:
        """Each open event of these actions, with its person, the oldest first."""
        found = [
            (person, event)
            for person in self.people.values()
            for event in person.open_events
            if event.action in actions
        ]
        return sorted(found, key=lambda pair: pair[1].id)

    def resume(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        """A service callback, for an operator who sees that whoever fell out of sight is safe."""
        self.fallen.intersection_update(person.id for person, _ in self.doing(*DOWN))
        response.success = not self.fallen
        response.message = ", ".join(f"person {name} is still down" for name in self.fallen)
        return response

    def _receive(self, message: PersonArray) -> None:
        self.header, self._cause, self._heard_at = message.header, message.cause, time.monotonic()
        self.people = {person.id: person for person in message.people}
        for person in message.people:
            if not DOWN.isdisjoint(person.open_actions):
                self.fallen.add(person.id)
            elif person.seen and person.posture in _UPRIGHT:
                self.fallen.discard(person.id)
        self._on_change()

    def _receive_event(self, event: ActionEvent) -> None:
        # Someone who rises after the tracker has lost them does so under a new id.
        if event.action == "lying on the floor" and event.kind == event.ENDED:
            self.fallen.discard(event.person)
        self._on_event(event)

    def _is_overdue(self) -> bool:
        return self._heard_at is not None and time.monotonic() > self._heard_at + self._timeout

    def _check_silence(self) -> None:
        if self._is_overdue():
            self._cause, self._heard_at, self.people = self.cause, None, {}
            self._on_change()
