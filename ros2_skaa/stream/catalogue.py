"""Builds each new action list from what the user says and shows."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.model.backends import Backend
from ros2_skaa.model.folder import ModelFolder
from ros2_skaa.model.manifest import Sampling
from ros2_skaa.model.offsets import offset_for
from ros2_skaa.model.vocabulary import Vocabulary, plain
from ros2_skaa.stream import action_list
from ros2_skaa.stream.action_list import ActionList, Listed
from ros2_skaa.stream.results import Action, Origin
from ros2_skaa.stream.teaching import checked_examples, prototypes_of

Examples = Sequence[tuple[Any, Any]]


class Catalogue:
    """`current` is replaced whole, and only when the whole change has succeeded."""

    def __init__(self, model: ModelFolder, backend: Backend, sampling: Sampling) -> None:
        self._manifest = model.manifest
        self._sample = model.sample
        self._backend = backend
        self._sampling = sampling
        self._vocabulary = Vocabulary(model)
        self._trained = set(model.manifest.trained_actions)
        self._filler = next(iter(model.vocabulary.values()))
        self._changing = threading.Lock()
        self._own_thresholds: dict[str, float] = {}
        self.threshold = model.manifest.decision.threshold
        self.current = ActionList([], 0, self._manifest.calibration, self._filler)

    def set_actions(
        self,
        actions: Mapping[str, Sequence[str]],
        thresholds: Mapping[str, float],
        examples: Mapping[str, Examples],
    ) -> list[str]:
        if not isinstance(actions, Mapping):
            raise InputError("actions must map each name to a list of descriptions")
        names = list(actions)
        action_list.check_names(names)
        action_list.check_thresholds(thresholds, names)
        described = {name: action_list.checked_descriptions(name, actions[name]) for name in names}
        with self._changing:
            taught = {
                plain(name): entry.vectors
                for name, entry in self.current.listed.items()
                if entry.action.origin == "taught"
            }
            for name, shown in examples.items():
                taught[plain(name)], _ = self._prototypes(name, shown)
            texts = {n: described[n] or (n,) for n in names if plain(n) not in taught}
            self._vocabulary.learn(text for group in texts.values() for text in group)
            listed = [
                self._by_words(name, described[name])
                if name in texts
                else Listed(Action(name, described[name], "taught", 0), taught[plain(name)])
                for name in names
            ]
            self._own_thresholds = dict(thresholds)
            self._publish(listed)
            return self._vague_text_warnings(texts) + self.current.lookalike_warnings()

    def teach(self, name: str, examples: Examples) -> list[str]:
        action_list.check_names([name])
        prototypes, liveliest = self._prototypes(name, examples)
        with self._changing:
            listed = {plain(known): entry for known, entry in self.current.listed.items()}
            earlier = listed.get(plain(name))
            action = earlier.action if earlier else Action(name, (), "taught", 0)
            listed[plain(name)] = Listed(replace(action, origin="taught"), prototypes)
            action_list.check_names([entry.action.name for entry in listed.values()])
            self._publish(list(listed.values()))
            warnings = [w for w in self.current.lookalike_warnings() if repr(action.name) in w]
        if liveliest < 0.5:
            warnings.append(f"the examples of {name!r} look idle, so it may never be reported")
        return warnings

    def set_threshold(self, threshold: float) -> None:
        action_list.check_threshold(threshold, "the threshold")
        with self._changing:
            self.threshold = threshold
            self._publish(list(self.current.listed.values()))

    def _prototypes(self, name: str, examples: Examples) -> tuple[np.ndarray, float]:
        tracks = checked_examples(name, examples)
        return prototypes_of(tracks, self._backend, self._sampling, self._filler)

    def _by_words(self, name: str, descriptions: tuple[str, ...]) -> Listed:
        texts = descriptions or (name,)
        origin: Origin = "trained" if set(map(plain, texts)) <= self._trained else "described"
        vector = np.mean([self._vocabulary.vector(text) for text in texts], axis=0, keepdims=True)
        offset = offset_for(vector[0], self._sample)
        return Listed(Action(name, descriptions, origin, 0), vector, offset)

    def _vague_text_warnings(self, texts: Mapping[str, tuple[str, ...]]) -> list[str]:
        return [
            f"{text!r} says nothing that the model knows about the body: describe in English "
            f"what the arms, legs or trunk do in {name!r}, or teach it"
            for name, group in texts.items()
            for text in group
            if not self._vocabulary.is_about_the_body(text)
        ]

    def _publish(self, listed: list[Listed]) -> None:
        def with_threshold(entry: Listed) -> Listed:
            threshold = self._own_thresholds.get(entry.action.name, self.threshold)
            return replace(entry, action=replace(entry.action, threshold=threshold))

        self.current = ActionList(
            [with_threshold(entry) for entry in listed],
            self.current.version + 1,
            self._manifest.calibration,
            self._filler,
        )
