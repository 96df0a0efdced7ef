"""What each person is believed to be doing: the network's answers over time, and their state.

A person outlasts the tracker's sight of them if they are lost on the floor.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ros2_skaa.model.backends import ACTING, PROGRESS, REMAINING
from ros2_skaa.model.folder import FORECAST, ModelFolder
from ros2_skaa.model.manifest import Calibration
from ros2_skaa.stream.action_list import ActionList
from ros2_skaa.stream.decisions import Decider, Rules, Withheld
from ros2_skaa.stream.details import Details
from ros2_skaa.stream.forecast import Forecaster
from ros2_skaa.stream.results import IDLE, UNKNOWN, Event, Prediction, Reason, StepResult, Vector
from ros2_skaa.stream.sampling import LONGEST_GAP
from ros2_skaa.stream.state import DROP_LAGS, LYING_ON_THE_FLOOR, State, States, dropped_out
from ros2_skaa.stream.tracker import Sighting

UNSEEN_ON_THE_FLOOR = 120.0  # seconds for which someone lost on the floor is still reported

_HAND_LATELY = 0.5  # seconds
_FLICKER = 0.25  # seconds unseen after which a person may have dropped out of sight
_SETTLING = 1.0  # seconds that a posture takes to be sure, in a new track or a failing one
_SAME_PLACE = 1.5  # metres over the ground, between where someone was lost and where they rise
_INFERRED = 0.8  # the confidence of a fall or of lying that is inferred and not seen
# A noisy tracker lifts "unknown" past "idle" for a few frames, though the person is still.
_LEAD_TO_LEAVE_IDLE = 2.0
_HIGHEST_LOG_ODDS = 80.0  # float32 overflows soon after

# For a window: each action's odds against "unknown", their sum, and the network's state.
Answer = tuple[np.ndarray, float, list[float]]


def answers_of(log_odds: np.ndarray, state: np.ndarray) -> Iterator[Answer]:
    odds = np.exp(np.minimum(log_odds, _HIGHEST_LOG_ODDS), dtype=float)
    return zip(odds, odds.sum(axis=1).tolist(), state.tolist(), strict=True)


class Belief:
    """One person's probabilities, averaged over time."""

    def __init__(self) -> None:
        self.scores: np.ndarray | None = None
        # A person starts idle, so that one frame alone cannot start an event.
        self.unknown, self.idle = 0.0, 1.0
        self.state = [0.0, 0.0, 0.0]  # the network's latest
        self.is_idle = True

    def take(self, answer: Answer, weight: float, line: Calibration) -> None:
        """Idle does not depend on the list: the actions and unknown share what it leaves."""
        odds, total, self.state = answer
        acting = line.acting_bias + line.acting_scale * self.state[ACTING]
        active = 1 / (1 + math.exp(min(-acting, 30)))  # the floor keeps an idle person's ranking
        kept, unknown = 1 - weight, weight * active / (1 + total)
        self.scores = odds * unknown if self.scores is None else odds * unknown + self.scores * kept
        self.unknown = kept * self.unknown + unknown
        self.idle = kept * self.idle + weight * (1 - active)

    def prediction(self, scores: np.ndarray, actions: ActionList, position: Vector) -> Prediction:
        idle, unknown, listed = self.idle, self.unknown, scores.tolist()
        self.is_idle = idle * (_LEAD_TO_LEAVE_IDLE if self.is_idle else 1) > unknown
        label, confidence = (IDLE, idle) if self.is_idle else (UNKNOWN, unknown)
        origin, progress, remaining = None, 0.0, 0.0
        if listed and listed[best := scores.argmax()] >= max(idle, unknown):
            label, confidence, self.is_idle = actions.names[best], listed[best], False
            origin = actions.actions[best].origin
            progress = 0.5 + 0.5 * math.tanh(self.state[PROGRESS] / 2)
            remaining = math.expm1(min(max(self.state[REMAINING], 0.0), 5.0))
        named = dict(zip(actions.names, listed, strict=True))
        return Prediction(
            label, confidence, origin, named, idle, unknown, position, progress, remaining, None
        )

    def relist(self, old: ActionList, new: ActionList) -> None:
        """Actions that stay keep their probability."""
        if self.scores is not None:
            before = zip(old.listed.values(), self.scores.tolist(), strict=True)
            kept = {entry.action.name: p for entry, p in before if new.has_unchanged(entry)}
            self.scores = np.array([kept.get(name, 0.0) for name in new.names], float)
            self.unknown = max(1 - self.idle - sum(kept.values()), 0.0)


@dataclass(slots=True)
class Person:
    decider: Decider
    belief: Belief | None  # None once the track is lost
    sighting: Sighting  # the last with this person
    row: int  # theirs in it
    first_seen: float
    first_position: Vector
    state: State = field(default_factory=State)
    latest: Prediction | None = None
    down_at: float = -math.inf  # when they were last seen to fall or lie on the floor
    drop_is_judged: bool = False
    is_back: bool = False  # in sight again where they lay: they lie until their posture is sure

    @property
    def is_down(self) -> bool:
        is_lately_down = self.sighting.stamp - self.down_at < _SETTLING
        return is_lately_down and self.state.posture != "standing"

    def close(
        self, stamp: float, reason: Reason, names: Sequence[str] | None = None
    ) -> list[Event]:
        return self.decider.close(stamp, self.latest, reason, names) if self.latest else []


class People:
    def __init__(self, model: ModelFolder, actions: ActionList, in_groups: bool) -> None:
        """`in_groups` is for the published sampler, whose answers count as much as all before."""
        self.actions, self.rules = actions, Rules(actions.listed.values())
        self._calibration = model.manifest.calibration
        self._smoothing = None if in_groups else max(model.manifest.decision.smoothing, 1e-9)
        self._forecaster = Forecaster(model.files[FORECAST]) if FORECAST in model.files else None
        self._details: Details | None = None
        self._people: dict[str, Person] = {}
        self._states = States()
        self._event_ids = itertools.count(1)

    def begin_batch(self) -> None:
        """The frames from here to the next call work out their costly fields together."""
        self._details = None

    def update(
        self,
        result: StepResult,
        seen: Sighting,
        answers: Sequence[Answer | None],
        withheld: Withheld,
    ) -> None:
        """Add a frame's predictions and events to `result`."""
        stamp, events, rules = seen.stamp, result.events, self.rules
        people = [
            self._meet(name, seen, row, answers[row], events) for row, name in enumerate(seen.names)
        ]
        states = self._states.update(stamp, seen.names, seen.poses, seen.scene)
        for row in seen.centred:
            states[row] = _without_travel(states[row])
        details = self._details
        if details is None or details.is_read or details.robot != seen.scene.robot:
            details = self._details = Details(self._forecaster, seen.scene.robot)
        first_row = details.add(seen.past, seen.ages, [state.floor for state in states])
        for row, person in enumerate(people):
            belief, decider, state = person.belief, person.decider, states[row]
            if belief is None or belief.scores is None:
                continue
            said = belief.prediction(belief.scores, self.actions, seen.positions[row])
            said.posture, said.locomotion = state.posture, state.locomotion
            said.speed, said.height = state.speed, state.height
            said.hand_seen = seen.handless[row] <= _HAND_LATELY
            said.defer(details, first_row + row)
            result.predictions[seen.names[row]] = person.latest = said
            events += decider.update(stamp, said, rules, withheld)
            if person.is_back and seen.ages[row] < _SETTLING and not state.on_floor:
                state = State("lying", actions={LYING_ON_THE_FLOOR: _INFERRED})
            if state.on_floor or rules.fall in decider.open:
                person.down_at = stamp
            person.state = state
            if (state.actions or decider.open) and withheld != "everything":
                events += decider.update_states(stamp, said, rules, state.actions)
            said.open_events = tuple(decider.open.values())
        if len(self._people) > len(people):
            for name in [name for name, each in self._people.items() if each.sighting is not seen]:
                self._miss(name, result, people)

    def relist(self, stamp: float, new: ActionList) -> list[Event]:
        """Actions that stay keep their open events."""
        old, was_state = self.actions, self.rules.states
        self.actions, self.rules = new, Rules(new.listed.values())
        changed = [
            name
            for name, entry in old.listed.items()
            if not new.has_unchanged(entry) or was_state.get(name) != self.rules.states.get(name)
        ]
        events = []
        for person in self._people.values():
            if person.belief:
                person.belief.relist(old, new)
            events += person.close(stamp, "list changed", changed)
        return events

    def interrupt(self, stamp: float, reason: Reason, keep_fallen: bool) -> list[Event]:
        """Close every event. Those who are kept are reported again once frames go on."""
        people = self._people.items()
        events = [event for _, person in people for event in person.close(stamp, reason)]
        self._people = {name: person for name, person in people if keep_fallen and person.is_down}
        for name, person in people:
            person.belief, person.drop_is_judged = None, True
            self._states.forget(name)
        if not keep_fallen:
            self._states.reset()
        return events

    def _meet(
        self, name: str, seen: Sighting, row: int, answer: Answer | None, events: list[Event]
    ) -> Person:
        """The person whom a row of the frame shows, with its answer taken."""
        person, elapsed = self._people.get(name), seen.elapsed[row]
        if person is None or person.belief is None or not seen.ages[row]:
            person = self._people[name] = self._begin(name, seen, row, events)
        person.sighting, person.row, person.drop_is_judged = seen, row, False
        if answer and (belief := person.belief):
            if self._smoothing is None:
                weight = 1.0 if belief.scores is None else 0.5
            else:
                weight = -math.expm1(-max(elapsed, 1e-3) / self._smoothing)
            belief.take(answer, weight, self._calibration)
        return person

    def _begin(self, name: str, seen: Sighting, row: int, events: list[Event]) -> Person:
        stamp, position = seen.stamp, seen.positions[row]
        new = Person(Decider(name, self._event_ids), Belief(), seen, row, stamp, position)
        if old := self._people.get(name):
            self._states.forget(name)
            has_jumped = stamp - old.sighting.stamp <= LONGEST_GAP
            if old.is_down and not has_jumped and _is_where(new, old):
                events += self._lose_track(old, stamp)
                new.decider, new.latest = old.decider, old.latest
                new.is_back = bool(old.decider.open)
            else:
                events += old.close(stamp, "lost")
        return new

    def _miss(self, name: str, result: StepResult, in_view: Sequence[Person]) -> None:
        """Deal with someone who is not in the frame."""
        person, stamp, events = self._people[name], result.stamp, result.events
        unseen_for, fall = stamp - person.sighting.stamp, self.rules.fall
        if unseen_for >= _FLICKER and not person.drop_is_judged:
            person.drop_is_judged = True
            if person.latest and not person.state.on_floor and _has_dropped_out(person):
                person.down_at, person.state = person.sighting.stamp, State("lying")
                if fall is not None and fall not in person.decider.open:
                    events += person.decider.start(stamp, person.latest, fall, _INFERRED)
        is_lost = unseen_for > LONGEST_GAP or person.belief is None
        if is_lost and person.belief:
            self._states.forget(name)
        if not (person.is_down and person.latest) or unseen_for > UNSEEN_ON_THE_FLOOR:
            if is_lost:
                events += self._people.pop(name).close(stamp, "lost")
            return
        said = person.latest = self._unseen(person.latest)
        if is_lost:
            events += self._lose_track(person, stamp)
            if reason := _found_again(person, in_view):
                events += self._people.pop(name).close(stamp, reason)
                return
            lying = {LYING_ON_THE_FLOOR: _INFERRED}
            events += person.decider.update_states(stamp, said, self.rules, lying)
        said.open_events = tuple(person.decider.open.values())
        result.predictions[name] = said

    def _lose_track(self, person: Person, stamp: float) -> list[Event]:
        """Of someone on the floor: their fall is over, and only lying there goes on."""
        person.belief, states = None, self.rules.states
        others = [name for name in person.decider.open if states.get(name) != LYING_ON_THE_FLOOR]
        fall = [name for name in others if name == self.rules.fall]
        return person.close(stamp, "finished", fall) + person.close(stamp, "lost", others)

    def _unseen(self, last: Prediction) -> Prediction:
        listed = (name for name, state in self.rules.states.items() if state == LYING_ON_THE_FLOOR)
        label = next(listed, UNKNOWN)
        scores = {name: float(name == label) for name in self.actions.names}
        origin = self.actions.listed[label].action.origin if label in scores else None
        unknown = float(label == UNKNOWN)
        said = Prediction(label, 1.0, origin, scores, 0.0, unknown, last.position, 0.0, 0.0, None)
        return replace(said, posture="lying", seen=False)


def _without_travel(state: State) -> State:
    """A hip-centred pose cannot tell whether its body goes anywhere, or a bed from the floor."""
    lies = state.on_floor or state.posture == "lying"
    chance = state.actions.get(LYING_ON_THE_FLOOR, _INFERRED)
    return State(state.posture, actions={LYING_ON_THE_FLOOR: chance} if lies else {})


def _has_dropped_out(person: Person) -> bool:
    seen, row = person.sighting, person.row
    poses = seen.past.of(row).at(np.array(DROP_LAGS))[0]
    return dropped_out(poses, seen.ages[row], person.state.floor)


def _is_where(new: Person, lost: Person) -> bool:
    return math.dist(new.first_position[:2], lost.sighting.positions[lost.row][:2]) < _SAME_PLACE


def _found_again(lost: Person, in_view: Sequence[Person]) -> Reason:
    """Why to let go of someone lost on the floor, if a track that began there has taken over.

    One that began elsewhere, or before, is somebody who has come to help.
    """
    for other in in_view:
        if other.first_seen > lost.sighting.stamp - LONGEST_GAP and _is_where(other, lost):
            if other.state.on_floor:
                return "lost"
            has_settled = other.sighting.stamp - other.first_seen >= _SETTLING
            if has_settled and other.state.posture in ("standing", "sitting"):
                return "finished"
    return ""
