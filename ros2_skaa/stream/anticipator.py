"""The one path from skeletons to predictions, shared by the node, the command and evaluation."""

import itertools
import math
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.model.backends import Backend, Device, open_backend
from ros2_skaa.model.folder import SHIPPED, ModelFolder, read_model
from ros2_skaa.model.manifest import SamplingKind
from ros2_skaa.skeleton.convert import stacked
from ros2_skaa.skeleton.recording import MOST_PEOPLE, RESTART, Scene, Track
from ros2_skaa.stream.action_list import ActionList
from ros2_skaa.stream.belief import Belief
from ros2_skaa.stream.catalogue import Catalogue, Examples
from ros2_skaa.stream.moment import Answers, Moment
from ros2_skaa.stream.person import TEACHABLE_SECONDS, Person
from ros2_skaa.stream.poses import checked_pose
from ros2_skaa.stream.results import Action, Event, Reason, StepResult
from ros2_skaa.stream.sampling import LONGEST_GAP, Sampler
from ros2_skaa.stream.scoring import odds_of
from ros2_skaa.stream.whereabouts import HAND_LAGS

_SHORTEST_STEP = 5e-4  # seconds; a stamp closer to the last one counts as repeated

People = Mapping[str, np.ndarray]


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

    def step(self, stamp: float, people: People, scene: Scene | None = None) -> StepResult:
        """Take one frame: seconds, and each person's [15 or 57, 3] joints, NaN where missing.

        A frame that is refused with `InputError` changes nothing.
        """
        return self.steps([(stamp, people, scene)])[0]

    def steps(
        self, frames: Iterable[tuple[float, People] | tuple[float, People, Scene | None]]
    ) -> list[StepResult]:
        """`step` on each frame in turn, but quicker: the network runs once for them all.

        Memory grows with the frames, so give a few dozen. If one is refused, none is taken.
        """
        checked = list(itertools.starmap(_checked, frames))
        with self._stepping:
            old, actions = self._actions, self._catalogue.current
            moments = [self._observe(stamp, poses, actions) for stamp, poses in checked]
            answers = self._answers(moments, actions)
            return [moment.conclude(answers, old, actions) for moment in moments]

    def reset(self, reason: Reason = "lost") -> list[Event]:
        """Forget every person and keep the actions. Returns the events that this closes."""
        with self._stepping:
            people, self._people = self._people.values(), {}
            stamp, self._stamp = self._stamp, -math.inf
            return [event for person in people for event in person.belief.close(stamp, reason)]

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

    def _observe(self, stamp: float, poses: People, actions: ActionList) -> Moment:
        if -RESTART <= stamp - self._stamp < _SHORTEST_STEP:
            return Moment(StepResult(stamp, self._actions.version, dropped=True))
        moment = self._advance_to(stamp, actions)
        for name, pose in poses.items():
            if name not in self._people:
                belief = Belief(name, self._manifest, self._sampler.in_groups, self._event_ids)
                self._people[name] = Person(stamp, self._sampler, belief)
            person = self._people[name]
            if person.up_axis.is_suspicious(stamp, pose):
                moment.result.warnings.append(
                    f"person {name} has only been seen lying along y: "
                    "if they are upright, the input is y up, and must be z up"
                )
            moment.sightings[name] = person.observe(stamp, pose)
        return moment

    def _advance_to(self, stamp: float, actions: ActionList) -> Moment:
        """Find what the time that has passed, or a new list, has made void."""
        moment = Moment(StepResult(stamp, actions.version))
        if stamp < self._stamp:
            self._forget(moment, list(self._people), self._stamp, "lost")
        elif stamp - self._stamp > LONGEST_GAP and self._people:
            self._forget(moment, list(self._people), stamp, "stale")
            warning = f"frames came over {LONGEST_GAP} s apart: people start afresh"
            moment.result.warnings.append(warning)
        gone = [n for n, person in self._people.items() if stamp - person.last_seen > LONGEST_GAP]
        if gone:
            self._forget(moment, gone, stamp, "lost")
        if actions is not self._actions:
            moment.relisted = [person.belief for person in self._people.values()]
        self._stamp, self._actions = stamp, actions
        return moment

    def _forget(self, moment: Moment, names: list[str], stamp: float, reason: Reason) -> None:
        moment.forgotten += [(self._people.pop(name).belief, stamp, reason) for name in names]

    def _answers(self, moments: list[Moment], actions: ActionList) -> Answers:
        sightings = [seen for moment in moments for seen in moment.sightings.values()]
        windows = [seen.window for seen in sightings if seen.window is not None]
        if not windows:
            return iter(())
        log_odds, outputs = actions.log_odds(self._backend, stacked(windows))
        return zip(odds_of(log_odds), outputs.state.tolist(), strict=True)


def _checked(stamp: float, people: People, scene: Scene | None = None) -> tuple[float, People]:
    stamp = float(stamp)
    if not math.isfinite(stamp):
        raise InputError(f"a frame's stamp is {stamp}")
    if len(people) > MOST_PEOPLE:
        raise InputError(f"{len(people)} people in a frame are over the limit of {MOST_PEOPLE}")
    return stamp, {
        name: pose
        for name, joints in people.items()
        if (pose := checked_pose(joints, f"person {name}")) is not None
    }
