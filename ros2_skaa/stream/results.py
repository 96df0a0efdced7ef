"""What `Anticipator` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any, Literal

import numpy as np

IDLE = "idle"
UNKNOWN = "unknown"

Vector = tuple[float, float, float]
Origin = Literal["trained", "taught", "described"]
EventKind = Literal["started", "ended", "cancelled"]
Reason = Literal["", "finished", "contradicted", "lost", "stale", "list changed"]
Side = Literal["left", "right"]
Posture = Literal["standing", "sitting", "crouching", "lying", "unknown"]
Locomotion = Literal["still", "walking", "running", "unknown"]


def listed_rows(array: np.ndarray) -> Iterator[Any]:
    """`array.tolist()`, row by row. A crowd's lists all at once would set off the collector."""
    return map(np.ndarray.tolist, array)


@dataclass(frozen=True)
class Action:
    """An entry of the action list."""

    name: str
    descriptions: tuple[str, ...]
    origin: Origin
    threshold: float  # the probability at which it starts an event


@dataclass(slots=True)
class Hand:
    """The hand that has lately moved more."""

    side: Side
    position: Vector  # metres, in the skeleton's frame
    velocity: Vector  # metres a second


@dataclass(slots=True)
class Pointing:
    side: Side  # of the arm
    origin: Vector
    direction: Vector  # unit
    uncertainty: float  # radians
    target: Vector | None  # where the ray meets the floor


@dataclass(slots=True)
class Reach:
    side: Side
    end: Vector  # where the wrist will stop
    seconds_left: float


@dataclass(slots=True)
class Forecast:
    """A position for each horizon, and the radius around it that holds the truth 9 times in 10."""

    horizons: tuple[float, ...]  # seconds
    left_wrist: list[Vector] | None
    right_wrist: list[Vector] | None
    pelvis: list[Vector] | None
    left_wrist_radii: list[float] | None
    right_wrist_radii: list[float] | None
    pelvis_radii: list[float] | None
    reach: Reach | None


@dataclass
class Prediction:
    """One person, now. `scores`, `idle` and `unknown` together sum to 1."""

    # The likeliest of the listed actions, "idle" and "unknown".
    # "unknown" replaces "idle" only once it is twice as likely.
    label: str
    confidence: float  # the label's probability
    origin: Origin | None  # None for "idle" and "unknown"
    scores: dict[str, float]  # in the order of the action list
    idle: float
    unknown: float
    position: Vector  # the pelvis, or the middle of the joints seen when it is missing
    progress: float  # 0 to 1; 0 unless the label is an action
    seconds_remaining: float  # 0 unless the label is an action
    hand: Hand | None  # None when neither wrist is seen
    posture: Posture = "unknown"
    locomotion: Locomotion = "unknown"
    open_events: tuple["Event", ...] = ()  # the `started` event of each
    seen: bool = True  # false for someone on the floor whom the tracker has lost
    speed: float | None = None  # of the pelvis, metres a second over the ground
    height: float | None = None  # of the pelvis, metres above the floor
    heading: float | None = None  # radians about z: the way that the body faces
    facing_robot: float | None = None  # that the person, and any signal, is directed at the robot
    pointing: Pointing | None = None
    forecast: Forecast | None = None
    hand_seen: bool = False  # fingers have been seen in the last half second

    @property
    def open_actions(self) -> list[str]:
        return [event.action for event in self.open_events]

    def defer(self, details: Any, row: int) -> None:
        """Leave the costly fields until they are read, as `details.<field>[row]`."""
        del self.hand, self.heading, self.facing_robot, self.pointing, self.forecast
        self._details, self._row = details, row

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        """A copy or a pickle holds values, and not the poses that they come from."""
        return Prediction, tuple(getattr(self, each.name) for each in fields(self))


class _Deferred:
    """Answers for a field of a `Prediction` that has no value of its own."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, prediction: Prediction | None, owner: type) -> Any:
        return prediction and getattr(prediction._details, self._name)[prediction._row]


for _name in ("hand", "heading", "facing_robot", "pointing", "forecast"):
    setattr(Prediction, _name, _Deferred(_name))


@dataclass(frozen=True, slots=True)
class Event:
    """Each `started` is followed by exactly one `ended` or `cancelled` with the same id."""

    id: int
    stamp: float
    person: str
    action: str
    kind: EventKind
    reason: Reason  # empty for "started"
    confidence: float
    position: Vector


@dataclass(slots=True)
class StepResult:
    stamp: float
    actions_version: int  # of the list that the scores refer to
    predictions: dict[str, Prediction] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)
    dropped: bool = False  # the stamp was late or repeated, so the frame was not used
    warnings: list[str] = field(default_factory=list)  # doubts about the input, for a person
    faults: list[str] = field(default_factory=list)  # why the input can give no right event
