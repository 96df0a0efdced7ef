"""Fits a list's actions to the model's background: their biases, lines, vetoes and thresholds.

What words give is settled first, and examples only add to it. A line is never raised to outbid the
words of another action, so teaching takes no events from a look-alike that the model knows.
"""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar, cast

import numpy as np

from ros2_skaa.model.backends import Backend
from ros2_skaa.model.folder import BACKGROUND, ModelFolder
from ros2_skaa.model.vocabulary import mirror_words, plain
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.stream import teaching
from ros2_skaa.stream.action_list import ActionList, Listed
from ros2_skaa.stream.background import Background, Readings, logit, sigmoid, unit
from ros2_skaa.stream.examples import Shown
from ros2_skaa.stream.results import Action
from ros2_skaa.stream.teaching import AS_SHOWN, MIRRORED, Sample, Study, joined
from ros2_skaa.stream.thresholds import RULES, Kind, biases_from, thresholds_from

_RIVALS = 6  # of the other taught actions, the closest are fitted against
_MIRROR_LEAD = 0.04  # in cosine, by which a mirror image must be closer to another action
_SYMMETRIC = 0.98  # the cosine with its own mirror image, from which an action has no side
_HAND_SHAPE = re.compile(r"\b(palm|fist|finger|thumb)s?\b")
_MOSTLY = 0.4  # of a kind's stretches: a hand shape that they show is true of the kind
_CALLED = 0.0  # the logit of a name on the examples, from which they are what it names
_FAINT = -3.0  # log-odds that a name must reach on its examples, to count as meaning them
_WELL_UNDER = 0.4  # of the threshold: where a counter-example is pushed down to

T = TypeVar("T")


class Fitter:
    """Remembers what the last list needed, since the next is mostly the same."""

    def __init__(self, model: ModelFolder, backend: Backend, lags: np.ndarray) -> None:
        self.background = Background.from_bytes(model.files[BACKGROUND])
        self.model = model
        self._backend, self._lags = backend, lags
        self._filler = next(iter(model.vocabulary.values()))
        self._remembered: dict[Hashable, object] = {}
        self._older: dict[Hashable, object] = {}

    def fit(self, worded: Sequence[Listed], shown: Sequence[Shown]) -> "Fit":
        """`worded` are the actions as their words alone give them."""
        fit = Fit(self, worded, shown)
        self._older, self._remembered = self._remembered, {}
        return fit

    def study(self, track: Track) -> Study:
        key = hash((track.stamps.tobytes(), track.joints.tobytes()))
        return self.once(
            key, lambda: teaching.study(track, self._backend, self._lags, self._filler)
        )

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._remembered:
            self._remembered[key] = self._older[key] if key in self._older else make()
        return cast(T, self._remembered[key])

    def list_of(self, listed: Sequence[Listed]) -> ActionList:
        return ActionList(listed, 0, self.model.manifest.calibration, self._filler)

    def acting(self, readings: Readings) -> np.ndarray:
        line = self.model.manifest.calibration
        return sigmoid(line.acting_scale * readings.acting + line.acting_bias)


class Fit:
    """One list, fitted. Actions are numbered by their place on it."""

    def __init__(self, fitter: Fitter, worded: Sequence[Listed], shown: Sequence[Shown]) -> None:
        self.fitter, self.background = fitter, fitter.background
        self.studies = [list(map(fitter.study, each.examples)) for each in shown]
        self.counters = [list(map(fitter.study, each.counter_examples)) for each in shown]
        self._taught = [number for number, studies in enumerate(self.studies) if studies]
        named = self.background.named([plain(entry.action.name) for entry in worded])
        # [kinds, K]: the kinds of background that are taken to be each action itself
        self.own = named.copy()
        self._worded = self._with_thresholds(self._with_biases(worded))
        self.one_sided = {n: self._is_one_sided(n, shown[n].one_sided) for n in self._taught}
        # Motion that bears the name of a listed action is that action's, however alike it looks.
        unclaimed = ~named.any(axis=1)
        for number in self._taught:
            likeness = self.background.centres @ self._centre(number)
            is_alike = (likeness >= RULES["taught"].own_from) | (self._called(number) >= _CALLED)
            self.own[:, number] |= unclaimed & is_alike
        self.listed = [self.entry(number, studies) for number, studies in enumerate(self.studies)]

    def entry(self, number: int, studies: Sequence[Study]) -> Listed:
        """The action as these of its examples make it, with its counter-examples."""
        entry = self._worded[number]
        if studies:
            rivals = self._rivals(number)
            sides = [self.one_sided[each] for each in (number, *rivals)]
            theirs = [each for rival in rivals for each in self.studies[rival]]
            own = self.own[:, number].tobytes()
            key = (own, *sides, *studies, None, *theirs)
            line, threshold = self.fitter.once(key, lambda: self._line(number, studies, rivals))
            if len(entry.vectors):  # the words keep their threshold, and the line moves to meet it
                line = np.append(
                    line[:-1], line[-1] + logit(entry.action.threshold) - logit(threshold)
                )
                threshold = entry.action.threshold
            action = replace(entry.action, origin="taught", threshold=threshold)
            entry = replace(entry, action=action, lines=line[None], centre=self._centre(number))
        return self._with_vetoes(number, entry, studies) if self.counters[number] else entry

    def _with_biases(self, worded: Sequence[Listed]) -> list[Listed]:
        """Also finds each action's own motion by its words."""
        background, vocabulary = self.background, self.fitter.model.vocabulary
        biased = list(worded)
        numbers = [number for number, entry in enumerate(worded) if len(entry.vectors)]
        if not numbers:
            return biased
        alike = background.alike_in_words(
            np.stack([worded[n].vectors[0] for n in numbers]), vocabulary
        )
        own = self.own[:, numbers] | (
            alike >= [RULES[worded[n].action.origin].own_from for n in numbers]
        )
        origins = np.array([worded[number].action.origin for number in numbers])
        if len(new := np.flatnonzero(origins == "described")):
            words = self.fitter.list_of([worded[numbers[place]] for place in new])

            def while_acting(readings: Readings) -> np.ndarray:
                return words.log_odds_on(readings) + np.minimum(readings.acting, 0)[:, None]

            peaks = background.peaks(while_acting, len(words.vectors), own[:, new])
            # No label says that a punch is "a fist". For other words this lets look-alikes through.
            of_hands = [bool(_HAND_SHAPE.search(_words_of(action))) for action in words.actions]
            own[:, new] |= (background.shares(peaks > 0) >= _MOSTLY) & of_hands
            peaks[own[:, new][background.kinds]] = -np.inf
            biases = biases_from(peaks, "described", background.minutes)
            trained = set(self.fitter.model.manifest.trained_actions)
            for place, bias in zip(new, biases.tolist(), strict=True):
                entry = worded[numbers[place]]
                # Words that hold a trained name are not faint: raised, they drown the new actions.
                is_known = not trained.isdisjoint(map(plain, entry.action.descriptions))
                biased[numbers[place]] = replace(entry, bias=min(bias, 0.0) if is_known else bias)
        for number, kinds in zip(numbers, own.T, strict=True):
            if self._is_only_a_label(number, biased[number]):
                biased[number] = replace(biased[number], vectors=biased[number].vectors[:0])
            else:
                self.own[:, number] = kinds
        return biased

    def _is_only_a_label(self, number: int, entry: Listed) -> bool:
        """A taught action's bare name, if the model does not know it and the examples belie it."""
        action, studies = entry.action, self.studies[number]
        if not studies or action.descriptions or plain(action.name) in self.fitter.model.vocabulary:
            return False
        alone = self.fitter.list_of([entry])
        return max(alone.log_odds_on(each.shown).max() for each in studies) < _FAINT

    def _with_thresholds(self, worded: Sequence[Listed]) -> list[Listed]:
        words = self.fitter.list_of(worded)
        peaks = self.background.peaks(words.scores_on, len(words.vectors), self.own)
        kinds = list(map(self._kind, worded))
        thresholds = thresholds_from(peaks, kinds, self.background.minutes)
        floors = self.fitter.model.manifest.decision.floors.items()
        return [
            entry.with_threshold(max([level, *(low for name, low in floors if entry.means(name))]))
            for entry, level in zip(worded, thresholds, strict=True)
        ]

    def _kind(self, entry: Listed) -> Kind:
        origin = entry.action.origin
        if origin == "trained" and any(map(entry.means, self.fitter.model.manifest.alarms)):
            return "alarm"
        return "conditions" if len(entry.vectors) > 1 else origin

    def _line(
        self, number: int, studies: Sequence[Study], rivals: Sequence[int]
    ) -> tuple[np.ndarray, float]:
        """The line, and the threshold that it needs."""
        background, readings, own = self.background, self.background.readings, self.own[:, number]
        others = Sample(readings.embedding, 1.0 - own[background.window_kinds])
        theirs = [_sample(self.studies[rival], self._rows(rival, step=4)) for rival in rivals]
        as_shown, mirrored = self._sides[number]
        if self.one_sided[number] and as_shown @ mirrored < _SYMMETRIC:
            theirs.append(_sample(studies, MIRRORED))
        rows = self._rows(number)
        examples = joined([Sample(each.varied.embedding, each.weights)[rows] for each in studies])
        line = teaching.line_for(examples, others, theirs)

        def peaks(values: np.ndarray) -> np.ndarray:
            highest = np.maximum.reduceat(values, background.starts)
            return np.where(own[background.kinds], -np.inf, highest)[:, None]

        lead = readings.embedding @ line[:-1] + line[-1]
        (bias,) = biases_from(
            peaks(lead + np.minimum(readings.acting, 0)), "taught", background.minutes
        )
        scores = self.fitter.acting(readings) * sigmoid(lead + bias)
        (threshold,) = thresholds_from(peaks(scores), ["taught"], background.minutes)
        return np.append(line[:-1], line[-1] + bias), threshold

    def _with_vetoes(self, number: int, entry: Listed, studies: Sequence[Study]) -> Listed:
        """One for each counter-example, against what the action is known to look like."""
        alone, readings = self.fitter.list_of([entry]), self.background.readings

        def firing(windows: Readings, weights: np.ndarray | float) -> Sample:
            scores = alone.scores_on(windows)[:, 0] + 1e-4
            return Sample(windows.embedding, weights * scores)

        is_own = self.own[self.background.window_kinds, number]
        right = [firing(readings, np.where(is_own, 1, 0.05)).weighing(1)]
        right += [firing(each.varied[AS_SHOWN], 1).weighing(2 / len(studies)) for each in studies]
        known, vetoes = joined(right), []
        rivals = self.fitter.list_of([*self._worded[:number], *self._worded[number + 1 :]])
        for counter in self.counters[number]:
            shown = counter.shown
            wrong = joined([firing(shown, 1), firing(counter.varied[AS_SHOWN], 0.3)])
            allowed = _WELL_UNDER * entry.action.threshold / (self.fitter.acting(shown) + 1e-9)
            excess = alone.log_odds_on(shown)[:, 0] - logit(np.minimum(allowed, 1))
            excess -= np.logaddexp.reduce(rivals.log_odds_on(shown), axis=1, initial=0)
            vetoes.append(teaching.veto_for(wrong, known, shown.embedding, excess))
        return replace(entry, vetoes=np.stack(vetoes))

    def _rows(self, number: int, step: int = 1) -> slice:
        return slice(0, AS_SHOWN.stop if self.one_sided[number] else None, step)

    def _called(self, number: int) -> np.ndarray:
        """[kinds]: the logit that the network itself gives each kind's name, on the examples."""
        studies, vocabulary = self.studies[number], self.fitter.model.vocabulary
        centre = np.mean([2 * each.centre(AS_SHOWN) for each in studies], axis=0)
        unknown = np.mean([each.weights @ each.varied.unknown for each in studies])
        cosines = self.background.alike_in_words(centre[None], vocabulary)[:, 0]
        return self.background.readings.scale * np.linalg.norm(centre) * cosines - unknown

    def _centre(self, number: int) -> np.ndarray:
        plain_side, mirrored = self._sides[number]
        return plain_side if self.one_sided[number] else unit(plain_side + mirrored)

    @cached_property
    def _sides(self) -> dict[int, np.ndarray]:
        """[2, D]: the centre of each taught action's examples, as shown and mirrored."""
        return {
            number: unit(
                np.sum([[s.centre(AS_SHOWN), s.centre(MIRRORED)] for s in self.studies[number]], 0)
            )
            for number in self._taught
        }

    def _rivals(self, number: int) -> list[int]:
        others = [other for other in self._taught if other != number]
        likeness = {n: (self._sides[n] @ self._sides[number][0]).max() for n in others}
        return sorted(sorted(others, key=lambda other: -likeness[other])[:_RIVALS])

    def _is_one_sided(self, number: int, said: bool | None) -> bool:
        """Unless the user says: if its words name a side, or another action is its mirror image."""
        action = self._worded[number].action
        if said is not None:
            return said
        if mirror_words(words := _words_of(action)) != words:
            return True
        shown, mirrored = self._sides[number]
        return any(
            mirrored @ other - _MIRROR_LEAD
            > max(shown @ other, mirrored @ shown, RULES["taught"].own_from)
            for other, _ in (self._sides[n] for n in self._taught if n != number)
        )


def _words_of(action: Action) -> str:
    return plain(" ".join((action.name, *action.descriptions)))


def _sample(studies: Sequence[Study], rows: slice) -> Sample:
    """Of what an action is not: its beginning counts in full."""
    return joined([Sample(each.varied.embedding, each.presence)[rows] for each in studies])
