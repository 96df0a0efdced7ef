"""What `Anticipator` returns."""

from dataclasses import dataclass, field
from typing import Literal

IDLE = "idle"
UNKNOWN = "unknown"

Vector = tuple[float, float, float]
Origin = Literal["trained", "taught", "described"]
EventKind = Literal["started", "ended", "cancelled"]
Reason = Literal["", "finished", "contradicted", "lost", "stale", "list changed"]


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

    side: Literal["left", "right"]
    position: Vector  # metres, in the skeleton's frame
    velocity: Vector  # metres a second


@dataclass(slots=True)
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
