"""A bag's `/tf` and `/tf_static`, looked up at any time."""

from array import array
from collections import defaultdict

import numpy as np
from pytransform3d.transform_manager import (
    NumpyTimeseriesTransform,
    StaticTransform,
    TemporalTransformManager,
)
from pytransform3d.transformations import transform_from_pq
from rosbags.rosbag2 import Reader

from ros2_skaa.errors import InputError, MissingTransform
from ros2_skaa.formats import messages

_TF_MESSAGE = "tf2_msgs/msg/TFMessage"


class BagTransforms:
    def __init__(self, reader: Reader) -> None:
        connections = [entry for entry in reader.connections if entry.msgtype == _TF_MESSAGE]
        if not connections:
            raise InputError("has no /tf or /tf_static, which a fixed frame needs")
        self._tree = TemporalTransformManager()
        # Eight numbers a sample: time, position and quaternion wxyz.
        moving: dict[tuple[str, str], array] = defaultdict(lambda: array("d"))
        for connection, _, data in reader.messages(connections):
            for link in messages.decode(data, _TF_MESSAGE).transforms:
                frames = link.child_frame_id.lstrip("/"), link.header.frame_id.lstrip("/")
                shift, turn = link.transform.translation, link.transform.rotation
                pose = shift.x, shift.y, shift.z, turn.w, turn.x, turn.y, turn.z
                if connection.topic.endswith("tf_static"):
                    self._tree.add_transform(*frames, StaticTransform(transform_from_pq(pose)))
                else:
                    moving[frames].extend((messages.stamp_of(link.header), *pose))
        for frames, values in moving.items():
            rows = np.reshape(values, (-1, 8))
            stamps, order = np.unique(rows[:, 0], return_index=True)
            self._tree.add_transform(*frames, NumpyTimeseriesTransform(stamps, rows[order, 1:]))

    def lookup(self, target: str, source: str, stamp: float) -> np.ndarray:
        """[4, 4] that takes points from `source` to `target`. It never extrapolates."""
        try:
            return self._tree.get_transform_at_time(source.lstrip("/"), target.lstrip("/"), stamp)
        except (KeyError, ValueError) as error:
            cause = error.args[0] if isinstance(error, KeyError) else "none was recorded then"
            raise MissingTransform(f"no transform from {source} to {target}: {cause}") from error
