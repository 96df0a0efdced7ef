"""The action list over ROS: the services that change it, and the latched topic that shows it."""

from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future

from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.msg import ActionList
from ros2_skaa.ros.node import SkaaNode
from ros2_skaa.ros.results import actions_message
from ros2_skaa.srv import SetActions, TeachAction
from ros2_skaa.stream.action_list import check_names
from ros2_skaa.stream.actions_file import teach_and_save
from ros2_skaa.stream.anticipator import Anticipator

Change = Callable[[], list[str]]  # changes the list and returns warnings
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_MAX_WAITING_CHANGES = 16


class ActionServices:
    """Changes run one at a time on a thread of their own, because new text takes seconds."""

    def __init__(self, node: SkaaNode, anticipator: Anticipator, actions_file: str) -> None:
        self._node = node
        self._anticipator = anticipator
        self._actions_file = actions_file
        self._changes: SimpleQueue[tuple[Change, Future]] = SimpleQueue()
        self._publisher = node.create_publisher(ActionList, "actions", _LATCHED)
        self._publish()
        # A request that waits in the node's default group would hold up the frames.
        group = ReentrantCallbackGroup()
        node.create_service(SetActions, "set_actions", self._on_set, callback_group=group)
        node.create_service(TeachAction, "teach_action", self._on_teach, callback_group=group)
        # A daemon, so that Ctrl-C does not wait for a download.
        Thread(target=self._work, daemon=True).start()

    def set_threshold(self, threshold: float) -> None:
        def change() -> list[str]:
            self._anticipator.threshold = threshold
            return []

        self._submit(change)

    async def _on_set(self, request: SetActions.Request, response: Any) -> Any:
        def change() -> list[str]:
            check_names([entry.name for entry in request.actions])  # a dict would hide a repeat
            return self._anticipator.set_actions(
                {entry.name: list(entry.descriptions) for entry in request.actions},
                {entry.name: entry.threshold for entry in request.actions if entry.threshold},
            )

        return await self._answer(lambda: change, response)

    async def _on_teach(self, request: TeachAction.Request, response: Any) -> Any:
        def prepare() -> Change:
            # Taken at once: the person moves on while an earlier change is being made.
            track = self._anticipator.recent(request.person or None, request.seconds)
            return lambda: self._teach(request.name, [(track.stamps, track.joints)])

        return await self._answer(prepare, response)

    def _teach(self, name: str, examples: list[tuple[Any, Any]]) -> list[str]:
        if self._actions_file:
            return teach_and_save(self._anticipator, self._actions_file, name, examples)
        unsaved = f"{name!r} is not saved, because the node has no `actions` file"
        return [*self._anticipator.teach(name, examples), unsaved]

    async def _answer(self, prepare: Callable[[], Change], response: Any) -> Any:
        log = self._node.get_logger()
        try:
            response.message, response.warnings = await self._submit(prepare())
        except InputError as error:
            response.message = str(error)
        response.success = not response.message
        response.actions_version = self._anticipator.actions_version
        if not response.success:
            log.warning(f"the action list is unchanged: {response.message}")
        for warning in response.warnings:
            log.warning(warning)
        return response

    def _submit(self, change: Change) -> Any:
        """Returns a future of the cause of failure, or "", and the warnings."""
        if self._changes.qsize() >= _MAX_WAITING_CHANGES:
            raise InputError(f"{_MAX_WAITING_CHANGES} changes are already waiting: try again later")
        future: Future = Future(executor=self._node.executor)
        self._changes.put((change, future))
        return future

    def _work(self) -> None:
        while True:
            change, future = self._changes.get()
            try:
                warnings = change()
                self._publish()
                future.set_result(("", warnings))
            except InputError as error:
                future.set_result((str(error), []))
            except Exception as error:  # The caller is still owed an answer.
                future.set_result((repr(error), []))
            if executor := self._node.executor:
                executor.wake()

    def _publish(self) -> None:
        anticipator = self._anticipator
        header = messages.header_at(self._node.get_clock().now().nanoseconds * 1e-9, "")
        message = actions_message(
            header, anticipator.actions_version, anticipator.model_hash, anticipator.actions
        )
        self._publisher.publish(messages.encode(message))
