"""Skeletons, labels, pointing rays and the ends of reaches as RViz markers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from ros2_skaa.skeleton.layouts import BODY15, stream_layout
from ros2_skaa.stream.results import Prediction

_GREY = ColorRGBA(r=0.75, g=0.75, b=0.75, a=1.0)
_ORANGE = ColorRGBA(r=1.0, g=0.55, b=0.0, a=1.0)
_BLUE = ColorRGBA(r=0.2, g=0.7, b=1.0, a=1.0)
_LIFETIME = Duration(sec=1)
# Metres.
_BONE_WIDTH, _FINGER_WIDTH, _RAY_WIDTH, _BALL_SIZE = 0.03, 0.008, 0.015, 0.12
_TEXT_HEIGHT, _SPACE_WIDTH, _TEXT_ABOVE_PELVIS = 0.15, 0.05, 1.0
_RAY_LENGTH = 3.0  # of one that does not meet the floor


def draw(
    source: Any, people: Mapping[str, np.ndarray], predictions: Mapping[str, Prediction]
) -> MarkerArray:
    """Replace all markers by these people's, in the stamp and frame of the header `source`."""
    stamp = Time(sec=source.stamp.sec, nanosec=source.stamp.nanosec)
    header = Header(stamp=stamp, frame_id=source.frame_id)
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    for index, (person, prediction) in enumerate(predictions.items()):
        colour = _ORANGE if prediction.origin or prediction.open_events else _GREY
        bones = _bones(people[person], colour) if person in people else ()
        for marker in (*bones, _label(person, prediction, colour), *_intentions(prediction)):
            marker.header, marker.id, marker.lifetime = header, index, _LIFETIME
            markers.append(marker)
    return MarkerArray(markers=markers)


def _bones(pose: np.ndarray, colour: ColorRGBA) -> Iterator[Marker]:
    ends = pose[np.array(stream_layout(len(pose)).bones)]
    body, hands = np.split(ends, [len(BODY15.bones)])
    for name, part, width in ("skeletons", body, _BONE_WIDTH), ("hands", hands, _FINGER_WIDTH):
        if points := part[np.isfinite(part).all(axis=(1, 2))].reshape(-1, 3).tolist():
            yield _lines(name, points, width, colour)


def _label(person: str, prediction: Prediction, colour: ColorRGBA) -> Marker:
    label = Marker(ns="labels", type=Marker.TEXT_VIEW_FACING, color=colour)
    state = [
        prediction.posture,
        *prediction.open_actions,
        *(() if prediction.seen else ["not seen"]),
    ]
    label.text = f"{person}: {prediction.label} {prediction.confidence:.0%}\n"
    label.text += ", ".join(word for word in state if word != "unknown")
    label.pose.position = _point(prediction.position)
    label.pose.position.z += _TEXT_ABOVE_PELVIS
    label.scale.x, label.scale.z = _SPACE_WIDTH, _TEXT_HEIGHT
    return label


def _intentions(prediction: Prediction) -> Iterator[Marker]:
    if ray := prediction.pointing:
        end = ray.target or (np.array(ray.direction) * _RAY_LENGTH + ray.origin).tolist()
        yield _lines("pointing", [ray.origin, end], _RAY_WIDTH, _BLUE)
        if ray.target:
            yield _ball("pointing targets", ray.target)
    if prediction.forecast and prediction.forecast.reach:
        yield _ball("reaches", prediction.forecast.reach.end)


def _lines(name: str, ends: Sequence[Sequence[float]], width: float, colour: ColorRGBA) -> Marker:
    points = [_point(end) for end in ends]
    return Marker(
        ns=name, type=Marker.LINE_LIST, points=points, scale=Vector3(x=width), color=colour
    )


def _ball(name: str, centre: Sequence[float]) -> Marker:
    size = Vector3(x=_BALL_SIZE, y=_BALL_SIZE, z=_BALL_SIZE)
    ball = Marker(ns=name, type=Marker.SPHERE, scale=size, color=_BLUE)
    ball.pose.position = _point(centre)
    return ball


def _point(xyz: Sequence[float]) -> Point:
    return Point(x=float(xyz[0]), y=float(xyz[1]), z=float(xyz[2]))
