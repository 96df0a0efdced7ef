"""A frame that has been observed, and waits for the network's answers."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ros2_skaa.stream.action_list import ActionList
from ros2_skaa.stream.belief import Belief
from ros2_skaa.stream.person import Sighting
from ros2_skaa.stream.results import Reason, StepResult

Answers = Iterator[tuple[np.ndarray, list[float]]]  # each window's odds and state


@dataclass(slots=True)
class Moment:
    result: StepResult
    forgotten: list[tuple[Belief, float, Reason]] = field(default_factory=list)
    relisted: list[Belief] = field(default_factory=list)  # those that still refer to the old list
    sightings: dict[str, Sighting] = field(default_factory=dict)

    def conclude(self, answers: Answers, old: ActionList, actions: ActionList) -> StepResult:
        """Takes an answer for each of its windows. Earlier moments must have been concluded."""
        result = self.result
        for belief, stamp, reason in self.forgotten:
            result.events += belief.close(stamp, reason)
        for belief in self.relisted:
            result.events += belief.change_list(result.stamp, old, actions)
        for name, seen in self.sightings.items():
            if seen.window is not None:
                seen.belief.take_answer(*next(answers), seen.elapsed)
            if prediction := seen.belief.predict(actions, seen.position, seen.hand):
                result.predictions[name] = prediction
                result.events += seen.belief.decider.update(result.stamp, prediction, actions)
                prediction.open_events = seen.belief.decider.open_events
        return result
