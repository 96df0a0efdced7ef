"""The `Anticipator`'s results as messages, to be encoded by `formats.messages`."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ros2_skaa.formats.messages import build, header_at
from ros2_skaa.stream.results import (
    Action,
    Event,
    Forecast,
    Hand,
    Pointing,
    Prediction,
    Reach,
    Vector,
)

LIVE, STALE = "live", "stale"
_NOWHERE = (math.nan, math.nan, math.nan)
_NO_FORECAST = Forecast((), None, None, None, None, None, None, None)


def predictions_message(
    header: Any, cause: str, actions_version: int, predictions: Mapping[str, Prediction]
) -> Any:
    """`cause` is why the input is stale, or empty."""
    return build(
        "ros2_skaa/msg/PredictionArray",
        header=header,
        input_state=STALE if cause else LIVE,
        actions_version=actions_version,
        people=[] if cause else [_prediction(*entry) for entry in predictions.items()],
    )


def people_message(header: Any, cause: str, predictions: Mapping[str, Prediction]) -> Any:
    return build(
        "ros2_skaa/msg/PersonArray",
        header=header,
        input_state=STALE if cause else LIVE,
        cause=cause,
        people=[_person(*entry) for entry in predictions.items()],
    )


def event_message(header: Any, event: Event) -> Any:
    return build(
        "ros2_skaa/msg/ActionEvent",
        header=header,
        id=event.id,
        person=event.person,
        action=event.action,
        kind=event.kind,
        reason=event.reason,
        confidence=event.confidence,
        position=_point(event.position),
    )


def actions_message(header: Any, version: int, model_hash: str, actions: Iterable[Action]) -> Any:
    entries = [
        build(
            "ros2_skaa/msg/ActionInfo",
            name=action.name,
            descriptions=list(action.descriptions),
            origin=action.origin,
            threshold=action.threshold,
        )
        for action in actions
    ]
    return build(
        "ros2_skaa/msg/ActionList",
        header=header,
        version=version,
        model_hash=model_hash,
        actions=entries,
    )


def poses_message(header: Any, predictions: Iterable[Prediction]) -> Any:
    poses = []
    for prediction in predictions:
        half = (prediction.heading or 0.0) / 2
        turn = build("geometry_msgs/msg/Quaternion", x=0, y=0, z=math.sin(half), w=math.cos(half))
        place = _point(prediction.position)
        poses.append(build("geometry_msgs/msg/Pose", position=place, orientation=turn))
    return build("geometry_msgs/msg/PoseArray", header=header, poses=poses)


def point_message(header: Any, point: Vector) -> Any:
    return build("geometry_msgs/msg/PointStamped", header=header, point=_point(point))


def _prediction(person: str, prediction: Prediction) -> Any:
    return build(
        "ros2_skaa/msg/Prediction",
        id=person,
        position=_point(prediction.position),
        label=prediction.label,
        confidence=prediction.confidence,
        origin=prediction.origin or "",
        scores=np.fromiter(prediction.scores.values(), np.float32),
        idle=prediction.idle,
        unknown=prediction.unknown,
        progress=prediction.progress,
        seconds_remaining=prediction.seconds_remaining,
        hand=_hand(prediction.hand),
    )


def _person(person: str, prediction: Prediction) -> Any:
    return build(
        "ros2_skaa/msg/Person",
        id=person,
        seen=prediction.seen,
        position=_point(prediction.position),
        posture=prediction.posture,
        locomotion=prediction.locomotion,
        open_events=[_open_event(event) for event in prediction.open_events],
        open_actions=prediction.open_actions,
        speed=_number(prediction.speed),
        height=_number(prediction.height),
        heading=_number(prediction.heading),
        facing_robot=_number(prediction.facing_robot),
        pointing=_pointing(prediction.pointing),
        forecast=_forecast(prediction.forecast or _NO_FORECAST),
    )


def _open_event(event: Event) -> Any:
    start = header_at(event.stamp, "").stamp
    return build("ros2_skaa/msg/OpenEvent", id=event.id, action=event.action, start=start)


def _hand(hand: Hand | None) -> Any:
    return build(
        "ros2_skaa/msg/Hand",
        side=hand.side if hand else "",
        position=_point(hand.position if hand else None),
        velocity=_point(hand.velocity if hand else None, "Vector3"),
    )


def _pointing(pointing: Pointing | None) -> Any:
    return build(
        "ros2_skaa/msg/Pointing",
        side=pointing.side if pointing else "",
        origin=_point(pointing.origin if pointing else None),
        direction=_point(pointing.direction if pointing else None, "Vector3"),
        uncertainty=pointing.uncertainty if pointing else math.nan,
        target=_point(pointing.target if pointing else None),
    )


def _forecast(forecast: Forecast) -> Any:
    parts: dict[str, Any] = {}
    for joint in ("left_wrist", "right_wrist", "pelvis"):
        parts[joint] = [_point(position) for position in getattr(forecast, joint) or ()]
        parts[f"{joint}_radii"] = _numbers(getattr(forecast, f"{joint}_radii"))
    return build(
        "ros2_skaa/msg/Forecast",
        horizons=_numbers(forecast.horizons),
        reach=_reach(forecast.reach),
        **parts,
    )


def _reach(reach: Reach | None) -> Any:
    return build(
        "ros2_skaa/msg/Reach",
        side=reach.side if reach else "",
        end=_point(reach.end if reach else None),
        seconds_left=reach.seconds_left if reach else math.nan,
    )


def _point(vector: Vector | None, kind: str = "Point") -> Any:
    x, y, z = vector or _NOWHERE
    return build(f"geometry_msgs/msg/{kind}", x=x, y=y, z=z)


def _number(value: float | None) -> float:
    return math.nan if value is None else value


def _numbers(values: Sequence[float] | None) -> np.ndarray:
    return np.array(values or (), np.float32)
