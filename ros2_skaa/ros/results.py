"""The `Anticipator`'s results as messages, to be encoded by `formats.messages`."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ros2_skaa.formats.messages import build
from ros2_skaa.stream.results import Action, Event, Hand, Prediction, Vector

LIVE, STALE = "live", "stale"
_NOWHERE = (math.nan, math.nan, math.nan)


def predictions_message(
    header: Any, input_state: str, actions_version: int, predictions: Mapping[str, Prediction]
) -> Any:
    return build(
        "ros2_skaa/msg/PredictionArray",
        header=header,
        input_state=input_state,
        actions_version=actions_version,
        people=[_prediction(person, prediction) for person, prediction in predictions.items()],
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
        position=_xyz("Point", event.position),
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


def _prediction(person: str, prediction: Prediction) -> Any:
    return build(
        "ros2_skaa/msg/Prediction",
        id=person,
        position=_xyz("Point", prediction.position),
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


def _hand(hand: Hand | None) -> Any:
    return build(
        "ros2_skaa/msg/Hand",
        side=hand.side if hand else "",
        position=_xyz("Point", hand.position if hand else _NOWHERE),
        velocity=_xyz("Vector3", hand.velocity if hand else _NOWHERE),
    )


def _xyz(kind: str, vector: Vector) -> Any:
    return build(f"geometry_msgs/msg/{kind}", x=vector[0], y=vector[1], z=vector[2])
