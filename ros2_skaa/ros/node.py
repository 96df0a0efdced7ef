"""What the package's nodes have in common: their namespace, and how they start and stop."""

from collections.abc import Callable
from contextlib import ExitStack
from threading import Event, Thread
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNodeMixin, LifecycleState, TransitionCallbackReturn
from rclpy.node import Node
from rclpy.timer import Timer

from ros2_skaa.errors import without_password

DEFAULT_NAMESPACE = "skaa"
_CLOCK_PERIOD = 0.05  # seconds
_CLOSE_PATIENCE = 3.0  # seconds; a stalled driver or a download may not return in time


class Unattended(CallbackGroup):
    """For a subscription that its owner takes from, so that no message wakes the executor."""

    def can_execute(self, entity: Any) -> bool:
        return False

    def beginning_execution(self, entity: Any) -> bool:
        return False

    def ending_execution(self, entity: Any) -> None:
        pass


class SkaaNode(Node):
    """`main` makes one with no arguments, starts it, and spins it until a signal or `finish`.

    An `InputError` before it spins becomes one line in the log and exit status 1.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name, namespace=DEFAULT_NAMESPACE)
        self.exit_status: int | None = None
        self._work = ExitStack()

    def begin(self, work: ExitStack) -> None:
        """Start whatever takes processor time, and put on `work` how to stop it."""

    def start(self) -> None:
        self.begin(self._work)

    def stop(self) -> None:
        """Called while messages can still be published."""
        self._work.close()

    def finish(self, status: int = 0) -> None:
        """End the process. Any thread may call it."""
        if self.exit_status is None:
            self.exit_status = status

    def create_subscription(
        self, msg_type: type, topic: str, callback: Any, *others: Any, **options: Any
    ) -> Any:
        """Only samples /clock, which at a simulator's 1 kHz would starve the frames' thread."""
        if topic != "/clock":
            return super().create_subscription(msg_type, topic, callback, *others, **options)
        options["callback_group"] = Unattended()
        ticks = super().create_subscription(msg_type, topic, callback, *others, **options)

        def sample() -> None:
            if ticks in self.subscriptions and (
                taken := ticks.handle.take_message(msg_type, False)
            ):
                callback(taken[0])

        self.create_steady_timer(_CLOCK_PERIOD, sample)
        return ticks

    def create_steady_timer(self, period: float, callback: Callable[[], None]) -> Timer:
        """A timer that also runs while simulated time stands still."""
        return self.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


class ManagedNode(LifecycleNodeMixin, SkaaNode):
    """A lifecycle node, which works only while it is active."""

    activates_itself = True

    def __init__(self, name: str) -> None:
        SkaaNode.__init__(self, name)
        LifecycleNodeMixin.__init__(self)
        self._failure: Exception | None = None

    def rest(self) -> None:
        """Tell those who listen that the node is not active."""

    def start(self) -> None:
        if not self.activates_itself:
            return self.rest()
        self.trigger_configure()
        self.trigger_activate()
        if self._failure:
            raise self._failure

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        try:
            self.begin(self._work)
        except Exception as error:  # rclpy would drop it without a word
            self.stop()
            self._failure = error
            if self.executor:
                self.get_logger().error(without_password(f"cannot activate: {error}"))
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.stop()
        self.rest()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_deactivate


class Worker(Thread):
    """A thread that runs for the length of a `with` block, and ends when `closing` is set."""

    def __init__(
        self, work: Callable[[Event], None], patience: float | None = _CLOSE_PATIENCE
    ) -> None:
        self.closing, self._patience = Event(), patience
        super().__init__(target=work, args=[self.closing], daemon=True)

    def __enter__(self) -> None:
        self.start()

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self.join(self._patience)
