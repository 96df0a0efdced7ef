"""Builds each new action list from what the user says and shows."""

import re
import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.model.backends import Backend
from ros2_skaa.model.english import English
from ros2_skaa.model.folder import BACKGROUND, ModelFolder
from ros2_skaa.model.manifest import Sampling
from ros2_skaa.model.vocabulary import Vocabulary, mirror_words, offset_for, plain
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.stream import action_list, reports
from ros2_skaa.stream.action_list import ActionList, Listed
from ros2_skaa.stream.examples import Examples, Shown, checked_examples, has_hands
from ros2_skaa.stream.fitting import Fit, Fitter
from ros2_skaa.stream.reports import Outlook, Report
from ros2_skaa.stream.results import Action, Origin
from ros2_skaa.stream.sampling import lags_in_seconds
from ros2_skaa.stream.teaching import prototype_lines

_OF_THE_BODY = re.compile(
    r"\b(?:(?P<side>left|right) )?(?:(?P<arm>arm|forearm|elbow|wrist|hand|palm|fist|finger|thumb)"
    r"|(?P<leg>leg|knee|foot|feet)|shoulder|head|torso|trunk|body|hip"
    r"|sitting|seated|standing|kneeling|crouching|lying|walking)s?\b"
)
_SAME_THING = 0.5  # the cosine between two descriptions
_OTHER_SIDE = 150.0  # log-odds for each unit of cosine by which the other side's words fit better
# "left and right", "the left arm and the right arm", "right above the head"
_NO_SIDE = re.compile(
    r"\b(left|right)( \w+)?,? (and|or) (the )?(left|right)(?(2)\2)\b"
    r"|(?<!the )\bright (up|down|above|over|under|in front|behind)\b"
)
_NOTHING_SHOWN = Shown()
_NO_COUNTER_EXAMPLES = "this model has no background, so it cannot use counter-examples"


@dataclass(frozen=True)
class Definition:
    """What the user has said of an action."""

    name: str
    descriptions: tuple[str, ...] = ()
    threshold: float | None = None
    facing_robot: bool = False
    is_only_taught: bool = False  # the user never listed the name as words


@dataclass(frozen=True)
class _Draft:
    definitions: dict[str, Definition]  # by plain name
    shown: dict[str, Shown]  # also of actions that are off the list for now
    listed: list[Listed]  # with the thresholds that the model gives them
    fit: Fit | None
    warnings: list[str]


class Catalogue:
    """`current` is replaced whole, and only when the whole change has succeeded.

    A model with no background has one threshold, and teaches by the cosine with the examples.
    """

    def __init__(self, model: ModelFolder, backend: Backend, sampling: Sampling) -> None:
        self._model, self._manifest, self._backend = model, model.manifest, backend
        self._lags = lags_in_seconds(sampling, group_index=sampling.frames)
        self._fitter = Fitter(model, backend, self._lags) if BACKGROUND in model.files else None
        self._vocabulary, self._english = Vocabulary(model), English(model)
        self._trained = set(model.manifest.trained_actions)
        self._filler = next(iter(model.vocabulary.values()))
        self._prototypes = lru_cache(action_list.MOST_ACTIONS)(self._prototypes_of)
        self._changing = threading.Lock()
        self._in_force = _Draft({}, {}, [], None, [])
        self.user_threshold: float | None = None
        self.current = ActionList([], 0, self._manifest.calibration, self._filler)

    @property
    def threshold(self) -> float:
        return self.user_threshold or self._manifest.decision.threshold

    @property
    def definitions(self) -> list[Definition]:
        return list(self._in_force.definitions.values())

    def set_threshold(self, threshold: float | None) -> None:
        """For every action that has none of its own. None leaves it to the model again."""
        if threshold is not None:
            action_list.check_threshold(threshold, "the threshold")
        with self._changing:
            self.user_threshold = threshold
            self._publish(self._in_force)

    def set_actions(
        self,
        actions: Mapping[str, Sequence[str]],
        thresholds: Mapping[str, float],
        examples: Mapping[str, Examples],
        facing_robot: Collection[str] | None = None,
        stored: Mapping[str, Shown] | None = None,
    ) -> list[str]:
        """Without `facing_robot`, actions that stay on the list keep that condition.

        `stored` is what was shown earlier; those of its actions that have examples join the list.
        """
        if not isinstance(actions, Mapping):
            raise InputError("actions must map each name to a list of descriptions")
        action_list.check_names(list(actions))
        action_list.check_thresholds(thresholds, list(actions))
        if unlisted := set(facing_robot or ()) - actions.keys():
            raise InputError(f"facing_robot names {min(unlisted)!r}, which is not on the list")
        with self._changing:
            if facing_robot is None:
                facing_robot = [each.name for each in self.definitions if each.facing_robot]
            facing = set(map(plain, facing_robot))
            definitions = {
                plain(name): Definition(
                    name,
                    action_list.checked_descriptions(name, descriptions),
                    thresholds.get(name),
                    plain(name) in facing,
                )
                for name, descriptions in actions.items()
            }
            shown = dict(self._in_force.shown)
            for name, earlier in (stored or {}).items():
                shown[plain(name)] = earlier
                if earlier.examples:
                    definitions.setdefault(plain(name), Definition(name, is_only_taught=True))
            for name, given in examples.items():
                shown[plain(name)] = Shown(self._checked(name, given))
            draft = self._drafted(definitions, shown)
            self._publish(draft)
            return draft.warnings + self.current.lookalike_warnings()

    def show(
        self,
        name: str,
        examples: Examples,
        counter: bool = False,
        replace: bool = False,
        one_sided: bool | None = None,
        earlier: Shown | None = None,
        save: Callable[[Shown], None] | None = None,
    ) -> Report:
        """Add examples or counter-examples to `earlier`, by default those that the action has.

        `save` is called once nothing else can fail; if it raises, the list stays as it was.
        """
        action_list.check_names([name])
        key = plain(name)
        with self._changing:
            definitions, shown = dict(self._in_force.definitions), dict(self._in_force.shown)
            if counter and self._fitter is None:
                raise InputError(_NO_COUNTER_EXAMPLES)
            if counter and key not in definitions:
                raise InputError(f"{name!r} is not on the list, so nothing can be taken for it")
            tracks = self._checked(name, examples, may_be_empty=counter)
            earlier = earlier or shown.get(key, _NOTHING_SHOWN)
            shown[key] = earlier.with_more(tracks, counter, replace, one_sided)
            definitions.setdefault(key, Definition(name, is_only_taught=True))
            draft = self._drafted(definitions, shown)
            report = self._report(draft, key)
            if save:
                save(shown[key])
            self._publish(draft)
            return report

    def forget(self, name: str) -> None:
        """Drop what was shown of an action, and the action too if it was only taught."""
        with self._changing:
            definitions, shown = dict(self._in_force.definitions), dict(self._in_force.shown)
            shown.pop(key := plain(name), None)
            if key in definitions and definitions[key].is_only_taught:
                del definitions[key]
            self._publish(self._drafted(definitions, shown))

    def outlook(self) -> list[Outlook]:
        vocabulary = self._model.vocabulary
        trained = {name: vocabulary[name] for name in sorted(self._trained) if name in vocabulary}
        with self._changing:
            return reports.outlooks_of(self._in_force.fit, self.current, trained)

    def _checked(
        self, name: str, examples: Examples, may_be_empty: bool = False
    ) -> tuple[Track, ...]:
        tracks = checked_examples(name, examples)
        for number, track in enumerate(tracks, start=1):
            if self._fitter and not may_be_empty and self._fitter.study(track).is_empty:
                raise InputError(
                    f"example {number} of {name!r} has nothing in it: the person is at rest"
                )
        return tracks

    def _drafted(self, definitions: dict[str, Definition], shown: dict[str, Shown]) -> _Draft:
        action_list.check_names([each.name for each in definitions.values()])
        if len(shown) > action_list.MOST_ACTIONS:
            raise InputError(f"at most {action_list.MOST_ACTIONS} actions can have examples")
        theirs = [shown.get(key, _NOTHING_SHOWN) for key in definitions]
        texts, warnings = self._texts(list(definitions.values()), theirs)
        worded = list(map(self._by_words, definitions.values(), texts))
        fit = self._fitter.fit(worded, theirs) if self._fitter and worded else None
        if fit:
            listed = list(map(self._on_its_side, fit.listed, texts))
        else:
            listed = list(map(self._by_cosine, worded, theirs))
        for entry, each in zip(listed, theirs, strict=True):
            name = entry.action.name
            if each.counter_examples and not fit:
                warnings.append(f"{_NO_COUNTER_EXAMPLES} of {name!r}")
            if entry.needs_hand and not all(has_hands(track.joints) for track in each.examples):
                warnings.append(f"{name!r} starts only with a seen hand, but an example has none")
        return _Draft(definitions, shown, listed, fit, warnings)

    def _texts(
        self, definitions: Sequence[Definition], shown: Sequence[Shown]
    ) -> tuple[list[tuple[str, ...]], list[str]]:
        """The words that count for each action, made ready; and warnings about them."""
        stored, reads_text = self._model.vocabulary, self._manifest.architecture.reads_text
        needed, welcome = {}, {}
        for each, examples in zip(definitions, (each.examples for each in shown), strict=True):
            texts = each.descriptions or (each.name,)
            if not examples or (self._fitter and reads_text and each.descriptions):
                needed[each.name] = texts
            elif self._fitter and (
                plain(each.name) in stored or (reads_text and not each.is_only_taught)
            ):
                welcome[each.name] = (each.name,)
        warnings = [
            doubt
            for name, texts in needed.items()
            for text in texts
            if (doubt := self._english.check(text, name))
        ]
        every = [text for texts in needed.values() for text in texts]
        every += self._images(every).values() if self._fitter else ()
        try:
            self._vocabulary.learn([*every, *welcome])
        except InputError:  # examples need no text model, so its absence must not stop them
            self._vocabulary.learn(every)
            welcome = {name: texts for name, texts in welcome.items() if plain(name) in stored}
        warnings += [
            f"{text!r} says nothing that the model knows about the body: describe in English "
            f"what the arms, legs or trunk do in {name!r}, or teach it"
            for name, texts in needed.items()
            for text in texts
            if not self._vocabulary.is_about_the_body(text)
        ]
        needed |= {
            n: texts for n, texts in welcome.items() if self._vocabulary.is_about_the_body(n)
        }
        return [needed.get(each.name, ()) for each in definitions], warnings

    def _by_words(self, definition: Definition, texts: tuple[str, ...]) -> Listed:
        """The texts' mean comes first. Where several are conditions, each follows on its own."""
        name, descriptions = definition.name, definition.descriptions
        origin: Origin = "trained" if set(map(plain, texts)) <= self._trained else "described"
        vectors = np.zeros((0, len(self._filler)), np.float32)
        if texts:
            conditions = self._conditions(name, texts) if self._fitter else []
            mean = np.mean([self._vocabulary.vector(text) for text in texts], axis=0)
            vectors = np.stack([mean, *conditions])
        action = Action(name, descriptions, origin, self._manifest.decision.threshold)
        entry = Listed(action, vectors, facing_robot=definition.facing_robot)
        return replace(entry, needs_hand=any(map(entry.means, self._manifest.hand_actions)))

    def _on_its_side(self, entry: Listed, texts: tuple[str, ...]) -> Listed:
        """Words that name a side fit the other side fairly well too, but their mirror image fits
        it better. So that competes, unless examples show which side is meant."""
        vector = self._vocabulary.vector
        leads = [vector(image) - vector(text) for text, image in self._images(texts).items()]
        if not leads or entry.lines is not None:
            return entry
        vetoes = np.pad(_OTHER_SIDE * np.stack(leads), ((0, 0), (0, 1)))
        return replace(
            entry, vetoes=vetoes if entry.vetoes is None else np.r_[entry.vetoes, vetoes]
        )

    def _images(self, texts: Iterable[str]) -> dict[str, str]:
        """Of those that name a side. A stored text must not come to need the text model."""
        stored = self._model.vocabulary
        return {
            text: image
            for text in map(plain, texts)
            if (image := mirror_words(text)) != text
            and not _NO_SIDE.search(text)
            and (image in stored or text not in stored)
        }

    def _conditions(self, name: str, texts: tuple[str, ...]) -> list[np.ndarray]:
        """Of texts that say different things of the body; words for one thing are averaged."""
        texts = tuple(text for text in map(plain, texts) if text != plain(name))
        parts = {text: part for text in texts if (part := _OF_THE_BODY.search(text))}
        vectors = list(map(self._vocabulary.vector, parts))
        sides = {part["side"] for part in parts.values()} - {None}
        limbs = {part.lastgroup for part in parts.values()} & {"arm", "leg"}
        is_unlike = any(a @ b < _SAME_THING for a, b in combinations(vectors, 2))
        return vectors if is_unlike or len(sides) > 1 or len(limbs) > 1 else []

    def _by_cosine(self, entry: Listed, shown: Shown) -> Listed:
        line = self._manifest.calibration
        if not shown.examples:
            offset = offset_for(entry.vectors[0], self._model.sample)
            return replace(entry, bias=line.action_scale * offset)
        lines, _ = self._prototypes(shown)
        action, centre = replace(entry.action, origin="taught"), lines[:, :-1].mean(axis=0)
        return replace(entry, action=action, lines=lines, centre=centre)

    def _prototypes_of(self, shown: Shown) -> tuple[np.ndarray, bool]:
        line = self._manifest.calibration
        return prototype_lines(shown.examples, self._backend, self._lags, self._filler, line)

    def _report(self, draft: _Draft, key: str) -> Report:
        actions, number, shown = (
            self._list_of(draft),
            list(draft.definitions).index(key),
            draft.shown[key],
        )
        action = actions.actions[number]
        if draft.fit:
            report = reports.report_on(draft.fit, actions, number)
        else:
            idle = [reports.looks_idle(action.name)] if self._prototypes(shown)[1] else []
            report = Report(action.name, len(shown.examples), 0, action.threshold, idle)
        about_it = [
            w for w in draft.warnings + actions.lookalike_warnings() if repr(action.name) in w
        ]
        return replace(report, warnings=about_it + report.warnings)

    def _list_of(self, draft: _Draft) -> ActionList:
        listed = [
            entry.with_threshold(said.threshold or self.user_threshold or entry.action.threshold)
            for entry, said in zip(draft.listed, draft.definitions.values(), strict=True)
        ]
        return ActionList(
            listed, self.current.version + 1, self._manifest.calibration, self._filler
        )

    def _publish(self, draft: _Draft) -> None:
        self._in_force, self.current = draft, self._list_of(draft)
