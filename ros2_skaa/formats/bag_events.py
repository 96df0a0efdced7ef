"""The events that a node published while a bag was recorded."""

from pathlib import Path
from typing import Any

from ros2_skaa.formats import messages
from ros2_skaa.formats.bag import is_bag, open_bag

_ACTION_EVENT = "ros2_skaa/msg/ActionEvent"


def read_events(path: Path, skeleton_topic: str | None = None) -> list[Any]:
    """The bag's `ActionEvent` messages; none if `path` is no bag.

    Where several nodes ran, those of the node in the namespace of `skeleton_topic`.
    """
    if not is_bag(path):
        return []
    with open_bag(path) as reader:
        found = [entry for entry in reader.connections if entry.msgtype == _ACTION_EVENT]
        beside = [e for e in found if _namespace(e.topic) == _namespace(skeleton_topic or "")]
        if not found:
            return []
        stored = reader.messages(beside or found)
        return [messages.decode(data, _ACTION_EVENT) for _, _, data in stored]


def _namespace(topic: str) -> str:
    return topic.lstrip("/").rpartition("/")[0]
