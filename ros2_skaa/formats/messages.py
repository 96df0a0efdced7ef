"""The package's messages as bytes, built from the .msg files with no ROS installed.

Bags store these bytes and the nodes send them as they are, which is also faster than filling in
rclpy's message classes.
"""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.convert import to_body15
from ros2_skaa.skeleton.layouts import BODY15, Layout, layout_named
from ros2_skaa.skeleton.recording import Frame

SKELETON_ARRAY = "ros2_skaa/msg/SkeletonArray"
# RViz shows nothing in a frame without a name.
UNNAMED_FRAME = "skaa"
NANOSECONDS = 10**9
_NO_CONFIDENCES = np.empty(0, np.float32)


@cache
def typestore() -> Typestore:
    """ROS's common types and ours."""
    installed = Path(__file__).with_name("definitions")  # setup.py and CMake copy msg/ there
    folder = installed if installed.is_dir() else Path(__file__).parents[2] / "msg"
    types = {}
    for file in sorted(folder.glob("*.msg")):
        types.update(get_types_from_msg(file.read_text("utf-8"), f"ros2_skaa/msg/{file.stem}"))
    store = get_typestore(Stores.ROS2_HUMBLE)
    store.register(types)
    return store


def build(typename: str, /, **fields: Any) -> Any:
    """Make a message from all of its fields."""
    return typestore().types[typename](**fields)


def encode(message: Any) -> bytes:
    return bytes(typestore().serialize_cdr(message, message.__msgtype__))


def decode(data: bytes, typename: str) -> Any:
    try:
        return typestore().deserialize_cdr(data, typename)
    except SerdeError as error:
        raise InputError(f"a damaged message, or not this release's {typename}: {error}") from error


def header_at(stamp: float, frame_id: str) -> Any:
    if not 0 <= stamp < 2**31 - 1:
        raise InputError(f"the time {stamp} is not a ROS time: seconds, from 0 to 2^31")
    carry, nanosec = divmod(round(stamp % 1 * NANOSECONDS), NANOSECONDS)
    time = build("builtin_interfaces/msg/Time", sec=int(stamp) + carry, nanosec=nanosec)
    return build("std_msgs/msg/Header", stamp=time, frame_id=frame_id)


def stamp_of(header: Any) -> float:
    return (header.stamp.sec * NANOSECONDS + header.stamp.nanosec) / NANOSECONDS


def frame_to_message(frame: Frame, header: Any = None) -> Any:
    """Make a `SkeletonArray`. Pass a source's `header` to keep its stamp to the nanosecond."""
    people = [
        build(
            "ros2_skaa/msg/Skeleton",
            id=person,
            joints=np.ravel(joints).astype(np.float32),
            confidences=np.array(frame.confidences.get(person, _NO_CONFIDENCES), np.float32),
        )
        for person, joints in frame.people.items()
    ]
    header = header or header_at(frame.stamp, frame.frame_id or UNNAMED_FRAME)
    return build(SKELETON_ARRAY, header=header, layout=BODY15.name, people=people)


def message_to_frame(message: Any) -> Frame:
    """Read a `SkeletonArray` in any 3D layout as `body15`. An empty layout means `body15`."""
    layout = layout_named(message.layout or BODY15.name)
    if layout.dimensions != 3:
        raise InputError(f"layout {layout.name} is not 3D")
    people, confidences = {}, {}
    for skeleton in message.people:
        if skeleton.id in people:
            raise InputError(f"two people have the id {skeleton.id!r}")
        people[skeleton.id] = _read_joints(skeleton.id, "joints", skeleton.joints, layout, 3)
        if len(skeleton.confidences):
            values = _read_joints(skeleton.id, "confidences", skeleton.confidences, layout, 1)
            confidences[skeleton.id] = values[:, 0]
    return Frame(stamp_of(message.header), people, confidences, message.header.frame_id)


def _read_joints(person: str, field: str, values: Any, layout: Layout, width: int) -> np.ndarray:
    count = len(layout.joints)
    if len(values) == 0:
        return np.full((len(BODY15.joints), width), np.nan, np.float32)
    if len(values) != count * width:
        raise InputError(
            f"person {person!r} has {len(values)} values in {field}, "
            f"but the {count} joints of layout {layout.name} need {count * width}"
        )
    joints = np.array(values, np.float32).reshape(count, width)
    return joints if layout is BODY15 else to_body15(joints, layout)
