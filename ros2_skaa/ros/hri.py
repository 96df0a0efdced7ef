"""The node that gives `people` and `skeletons` to ROS4HRI (REP-155), as bodies."""

import re
from importlib import import_module
from typing import Any

import numpy as np
from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from rclpy.publisher import Publisher
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Header

from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.msg import Person, SkeletonArray
from ros2_skaa.ros.client import PeopleClient
from ros2_skaa.ros.node import SkaaNode
from ros2_skaa.skeleton.layouts import BODY15

_BODIES = "/humans/bodies"
_MOST_BODIES = 32  # each has topics of its own, which the whole network must discover
_LONGEST_ID = 40
_POSTURES = {
    Person.POSTURE_STANDING: "STANDING",
    Person.POSTURE_SITTING: "SITTING",
    Person.POSTURE_CROUCHING: "CROUCHING",
    Person.POSTURE_LYING: "LAYING",
}
_GESTURES = {
    "wave": "WAVING",
    "raise both hands": "BOTH_HANDS_RAISED",
    "cross arms": "ARMS_CROSSED",
}
_ONE_HAND_RAISED = "raise a hand"
# The REP's links, and the joints that they sit at.
_LINKS = {
    joint.replace("left_", "l_").replace("right_", "r_"): index
    for index, joint in enumerate(BODY15.joints)
    if joint not in ("pelvis", "neck")
}


class HriNode(SkaaNode):
    def __init__(self) -> None:
        super().__init__("hri")
        try:
            self._hri, self._tf = import_module("hri_msgs.msg"), import_module("tf2_msgs.msg")
        except ImportError as error:
            raise InputError(
                f"ROS4HRI output needs the ROS packages hri_msgs and tf2_msgs ({error})"
            ) from error
        self._tracked = self.create_publisher(self._hri.IdsList, f"{_BODIES}/tracked", 10)
        self._transforms = self.create_publisher(self._tf.TFMessage, "/tf", 100)
        self._bodies: dict[str, tuple[Publisher, Publisher]] = {}  # of posture and gesture
        self._poses: dict[str, np.ndarray] = {}
        self._skeletons: Any = None
        self._client = PeopleClient(self, self._on_people)

    def _on_people(self) -> None:
        header, hri = self._client.header, self._hri
        # Not before: a player would take this node for the subscriber that it waits for.
        if self._client.is_live and not self._skeletons:
            self._skeletons = self.create_subscription(
                SkeletonArray, "skeletons", self._on_skeletons, qos_profile_sensor_data
            )
        people = [p for p in self._client.people.values() if len(p.id) <= _LONGEST_ID]
        people = people[:_MOST_BODIES]
        self._follow([person.id for person in people])
        self._tracked.publish(hri.IdsList(header=header, ids=[self._id(p.id) for p in people]))
        for person in people:
            postures, gestures = self._bodies[person.id]
            posture = getattr(hri.BodyPosture, _POSTURES.get(person.posture, "OTHER"))
            postures.publish(hri.BodyPosture(header=header, posture=posture))
            gesture = getattr(hri.Gesture, self._gesture_of(person))
            gestures.publish(hri.Gesture(header=header, gesture=gesture))
        if unseen := [person for person in people if not person.seen]:
            self._send([self._root(header, p.id, _position_of(p), np.eye(3)) for p in unseen])

    def _follow(self, names: list[str]) -> None:
        for name in self._bodies.keys() - set(names):
            for publisher in self._bodies.pop(name):
                self.destroy_publisher(publisher)
        for name in set(names) - self._bodies.keys():
            topics = f"{_BODIES}/{self._id(name)}"
            self._bodies[name] = (
                self.create_publisher(self._hri.BodyPosture, f"{topics}/posture", 10),
                self.create_publisher(self._hri.Gesture, f"{topics}/gesture", 10),
            )

    def _gesture_of(self, person: Person) -> str:
        for action in person.open_actions:
            if action in _GESTURES:
                return _GESTURES[action]
            if action == _ONE_HAND_RAISED and person.id in self._poses:
                heights = np.nan_to_num(self._poses[person.id][:, 2], nan=-np.inf)
                is_left = heights[_LINKS["l_wrist"]] > heights[_LINKS["r_wrist"]]
                return "LEFT_HAND_RAISED" if is_left else "RIGHT_HAND_RAISED"
        return "OTHER"

    def _on_skeletons(self, message: SkeletonArray) -> None:
        try:
            self._poses = dict(messages.message_to_frame(message).people)
        except InputError:
            return  # the anticipation node names the cause
        frames = []
        for name in self._poses.keys() & self._bodies.keys():
            pose = self._poses[name]
            origin, axes = pose[0], _axes_of(pose)
            if not np.isfinite(origin).all():
                origin = _position_of(self._client.people[name])
            frames.append(root := self._root(message.header, name, origin, axes))
            inside = Header(stamp=message.header.stamp, frame_id=root.child_frame_id)
            frames += [
                _transform(inside, f"{link}_{self._id(name)}", (pose[joint] - origin) @ axes)
                for link, joint in _LINKS.items()
                if np.isfinite(pose[joint]).all()
            ]
        if frames:
            self._send(frames)

    def _root(
        self, header: Header, name: str, origin: np.ndarray, axes: np.ndarray
    ) -> TransformStamped:
        root = _transform(header, f"body_{self._id(name)}", origin)
        root.transform.rotation = _quaternion_of(axes)
        return root

    def _send(self, frames: list[TransformStamped]) -> None:
        self._transforms.publish(self._tf.TFMessage(transforms=frames))

    def _id(self, name: str) -> str:
        """Valid in a topic's name, and not that of another camera's person."""
        camera = "_".join(self.get_namespace().replace("_", " ").replace("/", " ").split())
        escaped = re.sub(r"[^A-Za-wy-z0-9]", lambda found: f"x{found[0].encode().hex()}", name)
        return f"{camera or 'body'}_{escaped}"


def _position_of(person: Person) -> np.ndarray:
    return np.array([person.position.x, person.position.y, person.position.z])


def _axes_of(pose: np.ndarray) -> np.ndarray:
    """Columns: out of the body, to its left, toward the head. The frame's own, where unknown."""

    def first_known(*pairs: tuple[str, str], otherwise: tuple[int, int, int]) -> np.ndarray:
        lines = [pose[BODY15.index(end)] - pose[BODY15.index(start)] for start, end in pairs]
        return next((line for line in lines if line @ line > 1e-6), np.array(otherwise, float))

    up = first_known(("pelvis", "neck"), ("neck", "head"), otherwise=(0, 0, 1))
    across = ("right_hip", "left_hip"), ("right_shoulder", "left_shoulder")
    forward = np.cross(first_known(*across, otherwise=(0, 1, 0)), up)
    if forward @ forward < 1e-12:
        return np.eye(3)
    axes = np.column_stack([forward, np.cross(up, forward), up])
    return axes / np.linalg.norm(axes, axis=0)


def _quaternion_of(axes: np.ndarray) -> Quaternion:
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = axes.tolist()
    # Each row is a multiple of the quaternion. The longest suffers least from rounding.
    multiples = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    )
    longest = multiples[multiples.diagonal().argmax()]
    x, y, z, w = (longest / np.linalg.norm(longest)).tolist()
    return Quaternion(x=x, y=y, z=z, w=w)


def _transform(header: Header, child: str, position: np.ndarray) -> TransformStamped:
    frame = TransformStamped(header=header, child_frame_id=child)
    x, y, z = position.tolist()
    frame.transform.translation = Vector3(x=x, y=y, z=z)
    return frame
