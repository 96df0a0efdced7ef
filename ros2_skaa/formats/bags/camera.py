"""Finding a camera's topics in a bag."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from rosbags.rosbag2 import Reader

from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.formats.messages import images

_INFRARED = re.compile(r"[/_](ir|infra\w*|thermal)([/_]|$)")  # it has depth's encodings


@dataclass(frozen=True)
class CameraTopics:
    colour: str
    depth: str | None
    info: str | None


def choose_topics(reader: Reader, colour: str | None) -> CameraTopics:
    """`colour`, or the bag's only colour topic; and the depth and camera info in its frame."""
    types = (images.IMAGE, images.COMPRESSED_IMAGE, images.CAMERA_INFO)
    firsts = {
        name: next(read_messages(reader, [name]))[1]
        for name, topic in sorted(reader.topics.items())
        if topic.msgtype in types and topic.msgcount
    }
    infos = [name for name in firsts if reader.topics[name].msgtype == images.CAMERA_INFO]
    streams = [name for name in firsts if name not in infos]
    depths = [n for n in streams if images.is_depth(firsts[n]) and not _INFRARED.search(n)]
    pictures = [name for name in streams if name not in depths]
    if colour:
        candidates = [name for name in pictures if name.lstrip("/") == colour.lstrip("/")]
    else:
        # `ros2 bag record -a` also takes each stream's compressed copies, in topics beneath it.
        originals = [name for name in pictures if name.rpartition("/")[0] not in streams]
        candidates = [name for name in originals if images.is_colour(firsts[name])] or originals
    if len(candidates) != 1:
        raise InputError(f"choose a colour topic from: {', '.join(pictures) or 'there is none'}")
    chosen = candidates[0]

    def nearest(names: list[str]) -> str | None:
        """In the colour image's frame if possible, and with the most of its name."""
        frame_id, parts = firsts[chosen].header.frame_id, {*chosen.split("/")}
        return max(
            names,
            key=lambda n: (firsts[n].header.frame_id == frame_id, len(parts & {*n.split("/")})),
            default=None,
        )

    topics = CameraTopics(chosen, nearest(_with_values(depths, firsts) or depths), nearest(infos))
    if topics.depth and not topics.info:
        raise InputError(f"has depth but no camera info for {chosen}")
    return topics


def _with_values(depths: list[str], firsts: dict[str, Any]) -> list[str]:
    """Not the JPEG copies, in which distances are lost."""
    readable = []
    for name in depths:
        with suppress(InputError):
            images.read_depth(firsts[name])
            readable.append(name)
    return readable


def read_messages(reader: Reader, topics: list[str]) -> Iterator[tuple[str, Any]]:
    connections = [entry for entry in reader.connections if entry.topic in topics]
    for connection, _, data in reader.messages(connections):
        yield connection.topic, messages.decode(data, connection.msgtype)
