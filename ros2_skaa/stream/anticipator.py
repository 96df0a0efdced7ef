"""The one path from skeletons to predictions, shared by the node, the command and evaluation."""

import itertools
import math
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.model.backends import Backend, Device, open_backend
from ros2_skaa.model.folder import SHIPPED, ModelFolder, read_model
from ros2_skaa.model.manifest import SamplingKind
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.stream.catalogue import Catalogue, Examples
from ros2_skaa.stream.person import TEACHABLE_SECONDS, Person
from ros2_skaa.stream.poses import checked_pose
from ros2_skaa.stream.results import Action, Event, Reason, StepResult
from ros2_skaa.stream.sampling import LONGEST_GAP, Sampler
from ros2_skaa.stream.scoring import odds_of
from ros2_skaa.stream.whereabouts import HAND_LAGS

MOST_PEOPLE = 1000  # in one frame
_RESTART = 1.0  # seconds; a stamp further back than this is a recording that began again
_SHORTEST_STEP = 5e-4  # seconds; a stamp closer to the last one counts as repeated


class Anticipator:
    """Says what each person is starting to do.

    `set_actions`, `teach` and `recent` may be called from another thread while `step` runs.
    """

    def __init__(
        self, model: ModelFolder, backend: Backend, sampling: SamplingKind | None = None
    ) -> None:
        self._manifest = manifest = model.manifest
        if sampling not in (None, "per_frame", "paper", "sliding"):
            raise InputError(f"sampling must be per_frame, paper or sliding, not {sampling!r}")
        chosen = manifest.sampling.model_copy(update={"kind": sampling or manifest.sampling.kind})
        self.model_hash = model.hash
        self.device = backend.device
        self.default_actions = tuple(manifest.default_actions)
        self._backend = backend
        self._sampler = Sampler(chosen, HAND_LAGS)
        self._catalogue = Catalogue(model, backend, chosen)
        self.set_actions({name: [] for name in self.default_actions})
        self._actions = self._catalogue.current  # the list that the people's state refers to
        self._people: dict[str, Person] = {}
        self._stamp = -math.inf
        self._event_ids = itertools.count(1)
        self._stepping = threading.Lock()

    @classmethod
    def load(
        cls,
        path: str | Path | None = None,
        device: Device = "auto",
        sampling: SamplingKind | None = None,
    ) -> "Anticipator":
        """Load a model folder, by default the shipped one, with its default actions."""
        model = read_model(SHIPPED if path is None else Path(path).expanduser())
        return cls(model, open_backend(model, device), sampling)

    @property
    def actions(self) -> tuple[Action, ...]:
        return self._catalogue.current.actions

    @property
    def actions_version(self) -> int:
        return self._catalogue.current.version

    @property
    def threshold(self) -> float:
        """The probability that starts an event: lower is earlier, higher is surer."""
        return self._catalogue.threshold

    @threshold.setter
    def threshold(self, value: float) -> None:
        self._catalogue.set_threshold(value)

    def set_actions(
        self,
        actions: Mapping[str, Sequence[str]],
        thresholds: Mapping[str, float] | None = None,
        examples: Mapping[str, Examples] | None = None,
    ) -> list[str]:
        """Replace the list, and return warnings about it. If it is refused, the old one stays.

        An action without descriptions is known by its name. Taught actions that are named keep
        their examples, and `examples` teaches more in the same change.
        """
        return self._catalogue.set_actions(actions, thresholds or {}, examples or {})

    def teach(self, name: str, examples: Examples) -> list[str]:
        """Add or redefine an action by ([T] stamps, [T, 15, 3] joints) pairs; returns warnings."""
        return self._catalogue.teach(name, examples)

    def step(self, stamp: float, people: Mapping[str, np.ndarray]) -> StepResult:
        """Take one frame: seconds, and each person's [15, 3] joints, NaN where missing.

        A frame that is refused with `InputError` changes nothing.
        """
        stamp = float(stamp)
        if not math.isfinite(stamp):
            raise InputError(f"a frame's stamp is {stamp}")
        if len(people) > MOST_PEOPLE:
            raise InputError(f"{len(people)} people in a frame are over the limit of {MOST_PEOPLE}")
        poses = {name: checked_pose(joints, f"person {name}") for name, joints in people.items()}
        with self._stepping:
            if -_RESTART <= stamp - self._stamp < _SHORTEST_STEP:
                return StepResult(stamp, self._actions.version, dropped=True)
            result = self._advance_to(stamp)
            self._predict(result, {name: pose for name, pose in poses.items() if pose is not None})
            return result

    def reset(self, reason: Reason = "lost") -> list[Event]:
        """Forget every person and keep the actions. Returns the events that this closes."""
        with self._stepping:
            events = self._forget(list(self._people), self._stamp, reason)
            self._stamp = -math.inf
            return events

    def recent(self, person: str | None, seconds: float) -> Track:
        """A person's last seconds, to teach from. None means the only person in view."""
        if not 0 < seconds <= TEACHABLE_SECONDS:
            raise InputError(f"seconds must be over 0 and at most {TEACHABLE_SECONDS:.0f}")
        with self._stepping:
            in_view = ", ".join(map(str, self._people)) or "nobody"
            if person is None and len(self._people) == 1:
                (person,) = self._people
            if person is None or person not in self._people:
                raise InputError(f"name a person who is in view (in view: {in_view})")
            return self._people[person].history.last(seconds)

    def _advance_to(self, stamp: float) -> StepResult:
        """Close what the time that has passed, or a new list, has made void."""
        actions = self._catalogue.current
        result = StepResult(stamp, actions.version)
        if stamp < self._stamp:
            result.events += self._forget(list(self._people), self._stamp, "lost")
        elif stamp - self._stamp > LONGEST_GAP and self._people:
            result.events += self._forget(list(self._people), stamp, "stale")
            result.warnings.append(f"frames came over {LONGEST_GAP} s apart: people start afresh")
        gone = [n for n, person in self._people.items() if stamp - person.last_seen > LONGEST_GAP]
        if gone:
            result.events += self._forget(gone, stamp, "lost")
        if actions is not self._actions:
            for person in self._people.values():
                result.events += person.change_list(stamp, self._actions, actions)
        self._stamp, self._actions = stamp, actions
        return result

    def _predict(self, result: StepResult, poses: dict[str, np.ndarray]) -> None:
        stamp, actions = result.stamp, self._actions
        due, windows = [], []
        for name, pose in poses.items():
            if name not in self._people:
                self._people[name] = Person(name, stamp, self._sampler, self._event_ids)
            person = self._people[name]
            if person.up_axis.is_suspicious(stamp, pose):
                result.warnings.append(
                    f"person {name} has only been seen lying along y: "
                    "if they are upright, the input is y up, and must be z up"
                )
            window = person.observe(stamp, pose)
            if window is not None:
                due.append(person)
                windows.append(window)
        if due:
            log_odds, outputs = actions.log_odds(self._backend, np.array(windows, np.float32))
            odds, states = odds_of(log_odds), outputs.state.tolist()
            for row, person in enumerate(due):
                person.take_scores(odds[row], states[row], self._manifest)
        for name in poses:
            person = self._people[name]
            prediction = person.predict(actions)
            if prediction is not None:
                result.predictions[name] = prediction
                result.events += person.decider.update(stamp, prediction, actions)

    def _forget(self, names: list[str], stamp: float, reason: Reason) -> list[Event]:
        people = [self._people.pop(name) for name in names]
        return [e for person in people for e in person.decider.close(stamp, person.latest, reason)]
