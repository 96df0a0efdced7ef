"""rosbag2, as a folder or a lone MCAP or SQLite file."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Final

from rosbags.interfaces import Connection
from rosbags.rosbag2 import Reader, StoragePlugin, Writer

from ros2_skaa.atomic import replacing
from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.formats.bags.salvage import salvage, was_left_open
from ros2_skaa.formats.files import naming
from ros2_skaa.formats.messages import NANOSECONDS, SCENE, SKELETON_ARRAY
from ros2_skaa.skeleton.recording import Frame, Scene, with_elapsed

TOPIC = "/skaa/skeletons"
STORAGE_OF_SUFFIX = {".db3": "sqlite3", ".mcap": "mcap"}
_ACTION_EVENT = "ros2_skaa/msg/ActionEvent"
# Version 9 stores QoS as a list, where Humble's parser needs a string. Later releases read both.
_BAG_VERSION: Final = 8


def is_bag(path: Path) -> bool:
    """A bag's storage file, or a folder that holds one or a bag's metadata."""
    if path.is_dir():
        return any(file.name == "metadata.yaml" or _is_storage(file) for file in path.glob("*"))
    return _is_storage(path)


def _is_storage(path: Path) -> bool:
    return Path(path.name.removesuffix(".zstd")).suffix in STORAGE_OF_SUFFIX


@contextmanager
def open_bag(path: Path) -> Iterator[Reader]:
    """Open a bag, or what is left of it. Whatever fails in the block is a fault of the file."""
    # Damaged files surface as errors of SQLite, zstd, lz4, struct and more.
    with naming(path, Exception):
        if path.suffix == ".db3" or any(path.glob("*.db3")):
            _check_sqlite_path(path)
        with ExitStack() as stack:
            yield _open(path, stack)


def _open(path: Path, stack: ExitStack) -> Reader:
    fault = "it is cut off, or not a database"
    if not any(map(was_left_open, path.glob("*.db3") if path.is_dir() else [path])):
        try:
            return stack.enter_context(Reader(path))
        except Exception as error:
            fault = str(error)
            # These are no damage: a part has been moved away, or the bag is of a kind not read.
            if re.search("files are missing|not supported", fault):
                raise
    if (remains := salvage(path)) is None:
        raise InputError(f"not a bag, or cut off before its first message: {fault}")
    return stack.enter_context(Reader(remains))


def choose_topic(reader: Reader, typename: str, topic: str | None) -> list[Connection]:
    """The connections of `topic`, or of the bag's only topic of that type."""
    candidates = [entry for entry in reader.connections if entry.msgtype == typename]
    names = sorted({entry.topic for entry in candidates})
    if not names:
        others = ", ".join(sorted(reader.topics)) or "none"
        raise InputError(f"no topic has the type {typename}; its topics: {others}")
    if not topic and len(names) > 1:
        raise InputError(f"choose a topic: {', '.join(names)}")
    chosen = (topic or names[0]).lstrip("/")
    if connections := [entry for entry in candidates if entry.topic.lstrip("/") == chosen]:
        return connections
    raise InputError(f"no {typename} on {topic}; choose from {', '.join(names)}")


def read_frames(path: Path, topic: str | None = None) -> Iterator[Frame]:
    """Read lazily, with our own definitions, because Humble's bags embed none."""
    with open_bag(path) as reader:
        connections = choose_topic(reader, SKELETON_ARRAY, topic)
        beside = (f"{connections[0].topic}/scene", SCENE)
        connections += [
            entry for entry in reader.connections if (entry.topic, entry.msgtype) == beside
        ]
        number, scene = 0, None
        for connection, _, data in reader.messages(connections):
            try:
                message = messages.decode(data, connection.msgtype)
                if connection.msgtype == SCENE:
                    scene = scene if message.silence else messages.message_to_scene(message)
                    continue
                frame = messages.message_to_frame(message)
            except InputError as error:
                raise InputError(f"message {number + 1}: {error}") from error
            number += 1
            if scene is None and frame.scene.from_pixels:
                scene = frame.scene  # also for the frames with nobody, which cannot show it
            yield replace(frame, scene=scene) if scene else frame
        if not number:
            raise InputError(f"holds no frames on {connections[0].topic}")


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


def write_frames(path: Path, frames: Iterable[Frame], storage: str = "sqlite3") -> None:
    """Write lazily: a lone file if `path` ends in .mcap or .db3, otherwise a folder."""
    is_lone_file = path.suffix in STORAGE_OF_SUFFIX
    plugin = StoragePlugin[STORAGE_OF_SUFFIX.get(path.suffix, storage).upper()]
    with naming(path, sqlite3.Error):
        if plugin is StoragePlugin.SQLITE3:
            _check_sqlite_path(path.resolve())
        with replacing(path) as draft:
            folder = draft.with_name("bag") if is_lone_file else draft
            with Writer(folder, version=_BAG_VERSION, storage_plugin=plugin) as writer:
                _write_messages(writer, frames)
            if is_lone_file:
                (folder / f"bag{path.suffix}").rename(draft)


def _write_messages(writer: Writer, frames: Iterable[Frame]) -> None:
    types = messages.typestore()
    skeletons, scenes = writer.add_connection(TOPIC, SKELETON_ARRAY, typestore=types), None
    start = time = -1
    for elapsed, frame in with_elapsed(frames):
        message = messages.frame_to_message(frame)
        # Confidences in the unnamed frame would pass for our camera's, unless a scene says no.
        if not scenes and (frame.scene != Scene() or (frame.confidences and not frame.frame_id)):
            scenes = writer.add_connection(f"{TOPIC}/scene", SCENE, typestore=types)
        sent = [(scenes, messages.scene_to_message(frame.scene, message.header))] if scenes else []
        if start < 0:
            start = round(frame.stamp * NANOSECONDS)
        for connection, content in [*sent, (skeletons, message)]:
            # Readers sort by this time, so it must rise even where the stamps do not.
            time = max(time + 1, start + round(elapsed * NANOSECONDS))
            writer.write(connection, time, messages.encode(content))


def _check_sqlite_path(path: Path) -> None:
    # The library puts the path in a URI unquoted, so it would open or create another file.
    if set(str(path)) & set("?#%"):
        raise InputError("the path of an SQLite bag cannot contain ?, # or %: rename it")
