"""Skeletons and labels as RViz markers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.stream.results import Prediction

_GREY = ColorRGBA(r=0.75, g=0.75, b=0.75, a=1.0)
_ORANGE = ColorRGBA(r=1.0, g=0.55, b=0.0, a=1.0)
_LIFETIME = Duration(sec=1)
_BONES = np.array(BODY15.bones)
_BONE_WIDTH, _TEXT_HEIGHT, _TEXT_ABOVE_PELVIS = 0.03, 0.15, 1.0  # metres


def draw(
    source: Any, people: Mapping[str, np.ndarray], predictions: Mapping[str, Prediction]
) -> MarkerArray:
    """Replace all markers by these people's, in the stamp and frame of the header `source`."""
    stamp = Time(sec=source.stamp.sec, nanosec=source.stamp.nanosec)
    header = Header(stamp=stamp, frame_id=source.frame_id)
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    for index, (person, prediction) in enumerate(predictions.items()):
        colour = _ORANGE if prediction.origin else _GREY
        shared = {"header": header, "id": index, "color": colour, "lifetime": _LIFETIME}

        bones = Marker(ns="skeletons", type=Marker.LINE_LIST, **shared)
        ends = people[person][_BONES]
        visible = ends[np.isfinite(ends).all(axis=(1, 2))]
        bones.points = [_point(joint) for joint in visible.reshape(-1, 3).tolist()]
        bones.scale.x = _BONE_WIDTH

        label = Marker(ns="labels", type=Marker.TEXT_VIEW_FACING, **shared)
        label.text = f"{person}: {prediction.label} {prediction.confidence:.0%}"
        label.pose.position = _point(prediction.position)
        label.pose.position.z += _TEXT_ABOVE_PELVIS
        label.scale.z = _TEXT_HEIGHT
        markers += [bones, label]
    return MarkerArray(markers=markers)


def _point(xyz: Sequence[float]) -> Point:
    return Point(x=xyz[0], y=xyz[1], z=xyz[2])
