"""The action list over ROS: the services that change it, and the latched topic that shows it."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.msg import ActionList
from ros2_skaa.ros.client import LATCHED
from ros2_skaa.ros.node import SkaaNode
from ros2_skaa.ros.results import actions_message
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.srv import SetActions, TeachAction, TeachCounterExample
from ros2_skaa.stream.action_list import check_names
from ros2_skaa.stream.actions_file import add_examples
from ros2_skaa.stream.anticipator import Anticipator
from ros2_skaa.stream.results import Event

Change = Callable[[], tuple[str, list[str]]]  # changes the list; returns a report and warnings
_MAX_WAITING_CHANGES = 16
_LEAD = 3.0  # seconds before an event's start that count as what led to it
_CLOSE_PATIENCE = 3.0  # seconds: enough to save an example, though not for a download


class ActionServices:
    """Changes run one at a time on a thread of their own, so that frames do not wait for them."""

    def __init__(self, node: SkaaNode, anticipator: Anticipator, actions_file: str) -> None:
        self._node = node
        self._anticipator = anticipator
        self._actions_file = actions_file or None
        self._triggers: dict[str, tuple[Event, Track]] = {}  # each action's latest event
        self._changes: SimpleQueue[tuple[Change, Future] | None] = SimpleQueue()
        self._publisher = node.create_publisher(ActionList, "actions", LATCHED)
        self._publish()
        # A request that waits in the node's default group would hold up all its other callbacks.
        group = ReentrantCallbackGroup()
        for kind, name, callback in [
            (SetActions, "set_actions", self._on_set),
            (TeachAction, "teach_action", self._on_teach),
            (TeachCounterExample, "teach_counter_example", self._on_counter_example),
        ]:
            node.create_service(kind, name, callback, callback_group=group)
        self._worker = Thread(target=self._work, daemon=True)
        self._worker.start()

    def close(self) -> None:
        self._changes.put(None)
        self._worker.join(_CLOSE_PATIENCE)

    def set_threshold(self, threshold: float | None) -> None:
        def change() -> tuple[str, list[str]]:
            self._anticipator.threshold = threshold
            return "", []

        self._submit(change)

    def remember(self, events: Iterable[Event]) -> None:
        """Keep the motion behind each event: the person is gone before anyone can disown it."""
        for event in events:
            start, _ = self._triggers.get(event.action, (event, None))
            start = event if event.kind == "started" else start
            if start.id == event.id and event.reason in ("", "finished", "contradicted"):
                with suppress(InputError):  # the person is out of view, or it lasted too long
                    seconds = event.stamp - start.stamp + _LEAD
                    track = self._anticipator.recent(event.person, seconds)
                    self._triggers[event.action] = start, track
                    listed = {action.name for action in self._anticipator.actions}
                    self._triggers = {n: t for n, t in self._triggers.items() if n in listed}

    async def _on_set(self, request: SetActions.Request, response: Any) -> Any:
        def change() -> tuple[str, list[str]]:
            check_names([entry.name for entry in request.actions])  # a dict would hide a repeat
            return "", self._anticipator.set_actions(
                {entry.name: list(entry.descriptions) for entry in request.actions},
                {entry.name: entry.threshold for entry in request.actions if entry.threshold},
            )

        return await self._answer(lambda: change, response)

    async def _on_teach(self, request: TeachAction.Request, response: Any) -> Any:
        def prepare() -> Change:
            # Taken at once: the person moves on while an earlier change is being made.
            track = self._anticipator.recent(request.person or None, request.seconds)
            return partial(self._teach, request.name, track, counter=False)

        return await self._answer(prepare, response)

    async def _on_counter_example(self, request: TeachCounterExample.Request, response: Any) -> Any:
        def prepare() -> Change:
            if request.seconds:
                track = self._anticipator.recent(request.person or None, request.seconds)
            else:
                track = self._trigger_of(request.name, request.person)
            return partial(self._teach, request.name, track, counter=True)

        return await self._answer(prepare, response)

    def _trigger_of(self, name: str, person: str) -> Track:
        triggers = self._triggers
        if name not in triggers:
            others = ", ".join(map(repr, triggers.copy())) or "none"
            raise InputError(f"{name!r} has had no event (these have: {others}): give `seconds`")
        event, track = triggers[name]
        if person not in ("", event.person):
            raise InputError(f"the latest event of {name!r} was person {event.person}'s")
        return track

    def _teach(self, name: str, track: Track, counter: bool) -> tuple[str, list[str]]:
        examples = [(track.stamps, track.joints)]
        report = add_examples(
            self._anticipator, self._actions_file, name, examples, counter=counter
        )
        unsaved = f"{name!r} is not saved, because the node has no `actions` file"
        return str(report), [*report.warnings, *([] if self._actions_file else [unsaved])]

    async def _answer(self, prepare: Callable[[], Change], response: Any) -> Any:
        log = self._node.get_logger()
        try:
            response.success, response.message, response.warnings = await self._submit(prepare())
        except InputError as error:
            response.message = str(error)
        response.actions_version = self._anticipator.actions_version
        if not response.success:
            log.warning(f"the action list is unchanged: {response.message}")
        for warning in response.warnings:
            log.warning(warning)
        return response

    def _submit(self, change: Change) -> Any:
        """Returns a future of its success, its report or the cause of failure, and warnings."""
        if self._changes.qsize() >= _MAX_WAITING_CHANGES:
            raise InputError(f"{_MAX_WAITING_CHANGES} changes are already waiting: try again later")
        future: Future = Future(executor=self._node.executor)
        self._changes.put((change, future))
        return future

    def _work(self) -> None:
        for change, future in iter(self._changes.get, None):
            try:
                outcome = True, *change()
                self._publish()
            except InputError as error:
                outcome = False, str(error), []
            except Exception as error:  # The caller is still owed an answer.
                outcome = False, repr(error), []
            if self._node.exit_status is None:
                future.set_result(outcome)
                if executor := self._node.executor:
                    executor.wake()

    def _publish(self) -> None:
        anticipator = self._anticipator
        header = messages.header_at(self._node.get_clock().now().nanoseconds * 1e-9, "")
        message = actions_message(
            header, anticipator.actions_version, anticipator.model_hash, anticipator.actions
        )
        self._publisher.publish(messages.encode(message))
