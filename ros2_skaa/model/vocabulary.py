"""Turns the words for an action into the vector that the network scores motion against."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.model.backends import open_graph
from ros2_skaa.model.folder import TEXT_GRAPH, ModelFolder
from ros2_skaa.model.text_worker import TEXT_WORKER

_REMEMBERED_TEXTS = 20_000
_ON_TOPIC = 0.35  # the least cosine with a topic of the training texts for text about the body
_OPPOSITES = {"left": "right", "right": "left", "clockwise": "counter-clockwise"}
_SIDED = re.compile(r"\b(left|right|(?:counter[- ]?|anti-?)?clockwise)(?=wards?\b|\b)")


def plain(text: str) -> str:
    """The form in which texts are compared and embedded: "Sit_Down." is "sit down"."""
    return " ".join(text.replace("_", " ").lower().split()).rstrip(" .")


def mirror_words(text: str) -> str:
    """What is true of the mirror image of a motion that plain `text` is true of."""
    return _SIDED.sub(lambda word: _OPPOSITES.get(word[0], "clockwise"), text)


class Vocabulary:
    """Not thread-safe. Only text that the model folder does not store starts the text model."""

    def __init__(self, model: ModelFolder) -> None:
        self._model = model
        self._embedded: dict[str, tuple[np.ndarray, bool]] = {}

    def learn(self, texts: Iterable[str]) -> None:
        """Make `vector` and `is_about_the_body` ready for these texts."""
        if len(self._embedded) > _REMEMBERED_TEXTS:
            self._embedded.clear()
        wanted = dict.fromkeys(map(plain, texts))
        new = [t for t in wanted if t not in self._model.vocabulary and t not in self._embedded]
        if not new:
            return
        architecture = self._model.manifest.architecture
        if not architecture.reads_text:
            raise InputError(
                f"this model reads no descriptions, and {new[0]!r} is not one of its classes "
                f"({', '.join(self._model.vocabulary)}); teach the action instead"
            )
        embeddings = TEXT_WORKER.embed(architecture.text_model, new)
        (vectors,) = self._text_graph.run(None, {"text": embeddings})
        on_topic = (embeddings @ self._model.topics.T).max(axis=1) >= _ON_TOPIC
        self._embedded.update(zip(new, zip(vectors, on_topic.tolist(), strict=True), strict=True))

    def vector(self, text: str) -> np.ndarray:
        return self._entry(text)[0]

    def is_about_the_body(self, text: str) -> bool:
        return self._entry(text)[1]

    def _entry(self, text: str) -> tuple[np.ndarray, bool]:
        stored = self._model.vocabulary.get(plain(text))
        return self._embedded[plain(text)] if stored is None else (stored, True)

    @cached_property
    def _text_graph(self) -> Any:
        return open_graph(self._model.files[TEXT_GRAPH])


_BEST = 4  # windows of the sample
_USUAL = 3.5  # logit
_SHARE = 0.6  # of the gap that is closed
_LIMIT = 1.0  # words that fit no motion must not be raised until they do


def offset_for(vector: np.ndarray, sample: np.ndarray | None) -> float:
    """What to add to an action's logit, in a model of format version 1.

    Words that many recordings were labelled with score far higher than others, on the right motion
    and on the wrong. So a text's best scores on training motion are moved toward a usual level.
    Each row of `sample`, times a unit action vector followed by a 1, is a logit.
    """
    if sample is None:
        return 0.0
    logits = sample @ np.append(vector / np.linalg.norm(vector), np.float32(1))
    best = np.partition(logits, -_BEST)[-_BEST:].mean()
    return float(np.clip(_SHARE * (_USUAL - best), -_LIMIT, _LIMIT))
