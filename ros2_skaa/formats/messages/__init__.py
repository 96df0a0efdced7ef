"""The package's messages as bytes, built from the .msg files with no ROS installed.

Bags store these bytes and the nodes send them as they are, which is also faster than filling in
rclpy's message classes.
"""

import math
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.convert import lost_as_missing, to_stream, with_hands
from ros2_skaa.skeleton.layouts import BODY15, BODY15_HANDS, Layout, layout_in_3d
from ros2_skaa.skeleton.recording import Frame, Scene

SKELETON_ARRAY = "ros2_skaa/msg/SkeletonArray"
SCENE = "ros2_skaa/msg/Scene"
# RViz shows nothing in a frame without a name.
UNNAMED_FRAME = "skaa"
NANOSECONDS = 10**9
_SKELETON = "ros2_skaa/msg/Skeleton"
_NOTHING_KNOWN, _FROM_PIXELS = Scene(), Scene(from_pixels=True)


@cache
def typestore() -> Typestore:
    """ROS's common types and ours."""
    installed = Path(__file__).parents[1] / "definitions"  # setup.py and CMake copy msg/ there
    folder = installed if installed.is_dir() else Path(__file__).parents[3] / "msg"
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


def frame_to_message(frame: Frame, header: Any = None, hands: bool = False) -> Any:
    """Make a `SkeletonArray`. Pass a source's `header` to keep its stamp to the nanosecond.

    Its layout is `body15_hands` if anyone has hands, or `hands` is set.
    """
    hands = hands or any(len(pose) == len(BODY15_HANDS.joints) for pose in frame.people.values())
    layout, people = BODY15_HANDS if hands else BODY15, []
    for person, joints in frame.people.items():
        confidences = np.array(frame.confidences.get(person, ()), np.float32)
        if hands and 0 < len(confidences) < len(layout.joints):
            confidences = np.pad(confidences, (0, len(layout.joints) - len(confidences)))
        flat = np.ravel(with_hands(joints) if hands else joints).astype(np.float32)
        people.append(build(_SKELETON, id=person, joints=flat, confidences=confidences))
    header = header or header_at(frame.stamp, frame.frame_id or UNNAMED_FRAME)
    return build(SKELETON_ARRAY, header=header, layout=layout.name, people=people)


def message_to_frame(message: Any) -> Frame:
    """Read a `SkeletonArray` in any 3D layout as `body15`, or `body15_hands` if it has fingers.

    An empty layout means `body15`. A joint at 0,0,0, or with a confidence of 0, is missing.
    """
    layout = layout_in_3d(message.layout or BODY15.name)
    people, confidences = {}, {}
    for skeleton in message.people:
        if skeleton.id in people:
            raise InputError(f"two people have the id {skeleton.id!r}")
        joints, certainty = _rows(skeleton, "joints", layout, 3), None
        if len(skeleton.confidences):
            column = _rows(skeleton, "confidences", layout, 1)
            certainty, confidences[skeleton.id] = column[:, 0], to_stream(column, layout)[:, 0]
        people[skeleton.id] = to_stream(lost_as_missing(joints, layout, certainty), layout)
    frame_id = message.header.frame_id
    # Files converted to bags are in the unnamed frame too, but have no confidences.
    scene = _FROM_PIXELS if frame_id == UNNAMED_FRAME and confidences else _NOTHING_KNOWN
    return Frame(stamp_of(message.header), people, confidences, frame_id, scene)


def scene_to_message(scene: Scene, header: Any, silence: str = "") -> Any:
    x, y, z = scene.robot or (math.nan, math.nan, math.nan)
    return build(
        SCENE,
        header=header,
        floor=math.nan if scene.floor is None else scene.floor,
        robot=build("geometry_msgs/msg/Point", x=x, y=y, z=z),
        from_pixels=scene.from_pixels,
        blind=scene.blind,
        silence=silence,
    )


def message_to_scene(message: Any) -> Scene:
    robot = message.robot.x, message.robot.y, message.robot.z
    return Scene.of(message.floor, robot, bool(message.from_pixels), message.blind)


def _rows(skeleton: Any, field: str, layout: Layout, width: int) -> np.ndarray:
    values, count = getattr(skeleton, field), len(layout.joints)
    if len(values) == 0:
        return np.full((count, width), np.nan, np.float32)
    if len(values) != count * width:
        raise InputError(
            f"person {skeleton.id!r} has {len(values)} values in {field}, "
            f"but the {count} joints of layout {layout.name} need {count * width}"
        )
    return np.array(values, np.float32).reshape(count, width)
