"""The one path from skeletons to predictions, shared by the node, the command and evaluation.

A frame is checked and repaired (tracker.py), stored and sampled (sampling.py), scored against the
list (action_list.py), added to what is believed of each person (people.py), and turned into events
(decisions.py).
"""

import math
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, starmap
from pathlib import Path

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.model.backends import Backend
from ros2_skaa.model.devices import Device, open_backend
from ros2_skaa.model.folder import SHIPPED, ModelFolder, read_model
from ros2_skaa.model.manifest import SamplingKind
from ros2_skaa.skeleton.recording import RESTART, Frame, Scene, Track
from ros2_skaa.stream.action_list import ActionList
from ros2_skaa.stream.catalogue import Catalogue
from ros2_skaa.stream.decisions import Withheld
from ros2_skaa.stream.doubts import Doubts
from ros2_skaa.stream.examples import Examples
from ros2_skaa.stream.people import Answer, People, answers_of
from ros2_skaa.stream.results import Action, Event, Reason, StepResult
from ros2_skaa.stream.sampling import LONGEST_GAP, SHORTEST_STEP, Sampler, joined
from ros2_skaa.stream.tracker import Sighting, Tracker, checked_people

TEACHABLE_SECONDS = 10.0
_POSES_IN_A_BATCH = 32  # more are no quicker, and fit the processor's cache less well
_NO_SCENE = Scene()
_AFRESH = f"frames came over {LONGEST_GAP} s apart: people start afresh"

Poses = Mapping[str, np.ndarray]


@dataclass(slots=True)
class _Observed:
    """What is known of a frame before the network has answered."""

    result: StepResult
    interruption: tuple[float, Reason, bool] | None = None  # for `People.interrupt`
    sighting: Sighting | None = None
    withheld: Withheld = "nothing"
    windows: np.ndarray | None = None
    due: list[int] | None = None  # the rows that have a window, unless all have


class Anticipator:
    """Says what each person is starting to do.

    `set_actions`, `teach` and `recent` may be called from another thread while `step` runs.
    """

    def __init__(
        self, model: ModelFolder, backend: Backend, sampling: SamplingKind | None = None
    ) -> None:
        manifest = model.manifest
        if sampling not in (None, "per_frame", "paper", "sliding"):
            raise InputError(f"sampling must be per_frame, paper or sliding, not {sampling!r}")
        chosen = manifest.sampling.model_copy(update={"kind": sampling or manifest.sampling.kind})
        self.model_hash = model.hash
        self.default_actions = tuple(manifest.default_actions)
        self.catalogue = Catalogue(model, backend, chosen)
        self.set_actions({name: [] for name in self.default_actions})
        self._backend = backend
        self._sampler = Sampler(chosen)
        self._hands_count_for = self._sampler.hands_horizon if manifest.layout != "body15" else -1
        self._people = People(model, self.catalogue.current, self._sampler.in_groups)
        self._stepping = threading.Lock()
        self._start_afresh()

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
    def device(self) -> str:
        return self._backend.device

    @property
    def actions(self) -> tuple[Action, ...]:
        return self.catalogue.current.actions

    @property
    def actions_version(self) -> int:
        return self.catalogue.current.version

    @property
    def threshold(self) -> float:
        """The probability that starts an event: lower is earlier, higher is surer.

        Until it is set, and after it is set to None, a model with a background gives each action
        its own: see `actions`.
        """
        return self.catalogue.threshold

    @threshold.setter
    def threshold(self, value: float | None) -> None:
        self.catalogue.set_threshold(value)

    def set_actions(
        self,
        actions: Mapping[str, Sequence[str]],
        thresholds: Mapping[str, float] | None = None,
        examples: Mapping[str, Examples] | None = None,
        facing_robot: Collection[str] | None = None,
    ) -> list[str]:
        """Replace the list, and return warnings about it. If it is refused, the old one stays.

        An action without descriptions is known by its name. Any that was ever taught has its
        examples, and `examples` teaches in the same change. Those in `facing_robot` start only
        when directed at the robot.
        """
        return self.catalogue.set_actions(actions, thresholds or {}, examples or {}, facing_robot)

    def teach(self, name: str, examples: Examples) -> list[str]:
        """Teach by exactly these ([T] stamps, [T, 15 or 57, 3] joints) pairs; returns warnings.

        `catalogue.show` adds to earlier examples, takes counter-examples, and reports.
        """
        return self.catalogue.show(name, examples, replace=True).warnings

    def step(self, stamp: float, people: Poses, scene: Scene | None = None) -> StepResult:
        """Take one frame: seconds, and each person's [15 or 57, 3] joints, NaN where missing.

        A frame that is refused with `InputError` changes nothing.
        """
        return self.steps([(stamp, people, scene)])[0]

    def steps(
        self, frames: Iterable[tuple[float, Poses] | tuple[float, Poses, Scene | None]]
    ) -> list[StepResult]:
        """`step` on each frame in turn, but quicker: the network runs once for them all.

        Memory grows with the frames, so give a few dozen. If one is refused, none is taken.
        """
        checked = list(starmap(_checked, frames))
        with self._stepping:
            actions = self.catalogue.current
            observed = list(starmap(self._observe, checked))
            answers = self._answers(observed, actions)
            self._people.begin_batch()
            return [self._conclude(frame, answers, actions) for frame in observed]

    def reset(self, reason: Reason = "lost", keep_fallen: bool = False) -> list[Event]:
        """Forget every person and keep the actions. Returns the events that this closes.

        With `keep_fallen`, for a pause in one stream, those on the floor are reported again after.
        """
        with self._stepping:
            events = self._people.interrupt(self._stamp, reason, keep_fallen)
            if keep_fallen:
                self._tracker = self._new_tracker()
            else:
                self._start_afresh()
            return events

    def recent(self, person: str | None, seconds: float) -> Track:
        """A person's last seconds, to teach from. None means the only person in view."""
        if not 0 < seconds <= TEACHABLE_SECONDS:
            raise InputError(f"seconds must be over 0 and at most {TEACHABLE_SECONDS:.0f}")
        with self._stepping:
            names = self._tracker.names
            if person is None and len(names) == 1:
                (person,) = names
            if person is None or person not in names:
                in_view = ", ".join(map(str, names)) or "nobody"
                raise InputError(f"name a person who is in view (in view: {in_view})")
            return self._tracker.recent(person, seconds)

    def _start_afresh(self) -> None:
        self._stamp, self._doubts, self._tracker = -math.inf, Doubts(), self._new_tracker()

    def _new_tracker(self) -> Tracker:
        return Tracker(max(self._sampler.horizon, TEACHABLE_SECONDS))

    def _observe(
        self, stamp: float, names: list[str], poses: np.ndarray, scene: Scene
    ) -> _Observed:
        result, step = StepResult(stamp, self._people.actions.version), stamp - self._stamp
        frame = _Observed(result)
        if step < -RESTART:
            frame.interruption = (self._stamp, "lost", False)
            self._start_afresh()
        elif step > LONGEST_GAP:
            frame.interruption = (stamp, "stale", True)
            if self._tracker.names:
                result.warnings.append(_AFRESH)
        doubts = self._doubts
        doubts.see_stamp(stamp, names)
        if -RESTART <= step < SHORTEST_STEP:
            result.dropped = True
        elif scene.blind:
            result.faults.append(scene.blind)
            frame.interruption = frame.interruption or (stamp, "stale", True)
            self._stamp, self._tracker = stamp, self._new_tracker()
        else:
            self._stamp = stamp
            frame.sighting = self._tracker.observe(stamp, names, poses, scene)
            doubts.see(frame.sighting)
            result.warnings += doubts.warnings
        if doubts.faults:
            result.faults += doubts.faults
            frame.interruption, frame.sighting = (self._stamp, "stale", False), None
        elif names and frame.sighting:
            frame.withheld = doubts.withheld
            frame.windows, frame.due = self._windows(frame.sighting)
        return frame

    def _windows(self, seen: Sighting) -> tuple[np.ndarray | None, list[int] | None]:
        sampler = self._sampler
        hands = min(seen.handless) <= self._hands_count_for
        if not sampler.in_groups:
            return seen.past.windows(sampler.lags, hands), None
        due = {
            row: seen.past.of(row).windows(lags, hands)
            for row, age in enumerate(seen.ages)
            if (lags := sampler.lags_in_groups(age - seen.elapsed[row], age)) is not None
        }
        return np.concatenate(list(due.values())) if due else None, list(due)

    def _answers(self, observed: list[_Observed], actions: ActionList) -> Iterator[Answer]:
        windows = [frame.windows for frame in observed if frame.windows is not None]
        if not windows:
            return iter(())
        log_odds, outputs = actions.log_odds(self._backend, joined(windows))
        return answers_of(log_odds, outputs.state)

    def _conclude(
        self, frame: _Observed, answers: Iterator[Answer], actions: ActionList
    ) -> StepResult:
        result, seen, people = frame.result, frame.sighting, self._people
        if frame.interruption:
            result.events += people.interrupt(*frame.interruption)
        if actions is not people.actions and not result.dropped:
            result.events += people.relist(result.stamp, actions)
        result.actions_version = people.actions.version
        if seen:
            rows = range(len(seen.names))
            if frame.due is None:
                theirs: list[Answer | None] = list(islice(answers, len(rows)))
            else:
                theirs = [next(answers) if row in frame.due else None for row in rows]
            people.update(result, seen, theirs, frame.withheld)
        return result


def in_batches(frames: Iterable[Frame]) -> Iterator[list[Frame]]:
    """Group frames for `Anticipator.steps`. If reading fails, those before still come first."""
    batch: list[Frame] = []
    poses = 0
    try:
        for frame in frames:
            batch.append(frame)
            poses += max(len(frame.people), 1)
            if poses >= _POSES_IN_A_BATCH:
                yield batch
                batch, poses = [], 0
    except InputError:
        yield batch
        raise
    yield batch


def _checked(
    stamp: float, people: Poses, scene: Scene | None = None
) -> tuple[float, list[str], np.ndarray, Scene]:
    stamp = float(stamp)
    if not math.isfinite(stamp):
        raise InputError(f"a frame's stamp is {stamp}")
    return stamp, *checked_people(people), scene or _NO_SCENE
