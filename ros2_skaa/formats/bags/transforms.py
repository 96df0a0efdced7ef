"""A bag's `/tf` and `/tf_static`, looked up at any time."""

from array import array
from collections import defaultdict

import numpy as np
from rosbags.rosbag2 import Reader
from scipy.spatial.transform import Rotation, Slerp

from ros2_skaa.errors import InputError, MissingTransform
from ros2_skaa.formats import messages

_TF_MESSAGE = "tf2_msgs/msg/TFMessage"


class BagTransforms:
    def __init__(self, reader: Reader) -> None:
        connections = [entry for entry in reader.connections if entry.msgtype == _TF_MESSAGE]
        if not connections:
            raise InputError("has no /tf or /tf_static, which a fixed frame needs")
        self._parents: dict[str, str] = {}
        self._static: set[str] = set()
        # By child frame, eight numbers a sample: time, position and quaternion xyzw.
        samples: dict[str, array] = defaultdict(lambda: array("d"))
        for connection, _, data in reader.messages(connections):
            for link in messages.decode(data, _TF_MESSAGE).transforms:
                child = link.child_frame_id.lstrip("/")
                self._parents[child] = link.header.frame_id.lstrip("/")
                if connection.topic.endswith("tf_static"):
                    self._static.add(child)
                    samples.pop(child, None)
                shift, turn = link.transform.translation, link.transform.rotation
                pose = shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w
                samples[child].extend((messages.stamp_of(link.header), *pose))
        self._links = {}
        for child, values in samples.items():
            rows = np.reshape(values, (-1, 8))
            stamps, order = np.unique(rows[:, 0], return_index=True)
            self._links[child] = stamps, rows[order, 1:]

    def lookup(self, target: str, source: str, stamp: float) -> np.ndarray:
        """[4, 4] that takes points from `source` to `target`. It never extrapolates."""
        chains = [self._ancestors(frame.lstrip("/")) for frame in (target, source)]
        try:
            if (common := next((f for f in chains[0] if f in chains[1]), None)) is None:
                raise ValueError("the bag does not join them")
            to_common = [np.eye(4), np.eye(4)]
            for side, chain in enumerate(chains):
                for child in chain[: chain.index(common)]:
                    to_common[side] = self._to_parent(child, stamp) @ to_common[side]
        except ValueError as error:
            raise MissingTransform(f"no transform from {source} to {target}: {error}") from error
        return np.linalg.inv(to_common[0]) @ to_common[1]

    def _ancestors(self, frame: str) -> list[str]:
        chain = [frame]
        while (parent := self._parents.get(chain[-1])) and parent not in chain:
            chain.append(parent)
        return chain

    def _to_parent(self, child: str, stamp: float) -> np.ndarray:
        stamps, poses = self._links[child]
        if child not in self._static and not stamps[0] <= stamp <= stamps[-1]:
            raise ValueError("none was recorded then")
        if len(stamps) == 1:
            position, turn = poses[0, :3], Rotation.from_quat(poses[0, 3:])
        else:
            after = max(int(stamps.searchsorted(stamp)), 1)
            times, pair = stamps[after - 1 : after + 1], poses[after - 1 : after + 1]
            position = np.array([np.interp(stamp, times, axis) for axis in pair[:, :3].T])
            turn = Slerp(times, Rotation.from_quat(pair[:, 3:]))(stamp)
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = turn.as_matrix(), position
        return matrix
