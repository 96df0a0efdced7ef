"""Telling what a recording holds, without the `camera` extra."""

import re
from enum import Enum, auto
from pathlib import Path

from ros2_skaa.formats.bags.bag import STORAGE_OF_SUFFIX, open_bag
from ros2_skaa.formats.messages import SKELETON_ARRAY

_VIDEO_SUFFIX = re.compile(
    r"\.(3gp|avi|flv|gif|h264|m4v|mkv|mov|mp4|mpe?g|m?ts|ogv|webm|wmv)", re.I
)
_IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")


class Kind(Enum):
    SKELETONS = auto()
    VIDEO = auto()
    REALSENSE = auto()
    CAMERA_BAG = auto()


def kind_of(path: Path, topic: str | None = None) -> Kind:
    """A bag with both skeletons and images gives its skeletons, unless `topic` names images."""
    if _VIDEO_SUFFIX.fullmatch(path.suffix):
        return Kind.VIDEO
    if path.suffix.lower() == ".bag" and path.is_file():  # as older RealSense SDKs record
        return Kind.REALSENSE
    if not (path.is_dir() or path.suffix in STORAGE_OF_SUFFIX):
        return Kind.SKELETONS
    with open_bag(path) as reader:
        types = {name.lstrip("/"): entry.msgtype for name, entry in reader.topics.items()}
    if path.is_file() and {"file_version", "device_0/info"} <= types.keys():
        return Kind.REALSENSE
    held = {types[topic.lstrip("/")]} if topic and topic.lstrip("/") in types else {*types.values()}
    has_only_images = SKELETON_ARRAY not in held and not held.isdisjoint(_IMAGE_TYPES)
    return Kind.CAMERA_BAG if has_only_images else Kind.SKELETONS
