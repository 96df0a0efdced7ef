"""A model's background: its own reading of stretches of real motion, each with its label.

Any action can be scored on it without the network, so it shows what an action will fire on. It
holds no skeletons.
"""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import safetensors.numpy

from ros2_skaa.model.backends import ACTING, Backend

RATE = 5.0  # windows a second
_AT_ONCE = 1 << 19  # values, so that a long list stays within the processor's cache


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def logit(probability: Any) -> Any:
    """Finite at 0 and at 1."""
    return np.log((probability + 1e-6) / (1 + 2e-6 - probability))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-30)


@dataclass(frozen=True)
class Readings:
    """What a cosine head makes of windows, whatever the list."""

    embedding: np.ndarray  # [T, D], unit length
    unknown: np.ndarray  # [T]: the logit that every action's is measured against
    acting: np.ndarray  # [T]: a logit
    scale: float  # of a cosine, in logits

    def logits(self, vectors: np.ndarray) -> np.ndarray:
        """[T, K]: what the network gives for [K, D] action vectors."""
        logits = self.embedding @ (self.scale * unit(vectors)).T
        logits -= self.unknown[:, None]
        return logits

    def __getitem__(self, rows: np.ndarray | slice) -> "Readings":
        return Readings(self.embedding[rows], self.unknown[rows], self.acting[rows], self.scale)


def readings_of(backend: Backend, batches: Iterable[np.ndarray], vector: np.ndarray) -> Readings:
    """The logits of any action vector and of its opposite tell the scale from `unknown`."""
    opposites = unit(np.stack([vector, -vector])).astype(np.float32)
    outputs = [backend(windows.astype(np.float32), opposites) for windows in batches]
    logits, state, embedding = (np.concatenate(parts) for parts in zip(*outputs, strict=True))
    cosines, scaled = embedding @ opposites[0], (logits[:, 0] - logits[:, 1]) / 2
    scale = float(cosines @ scaled / max(cosines @ cosines, 1e-30))
    return Readings(embedding, -logits.mean(axis=1), state[:, ACTING], scale)


@dataclass(frozen=True)
class Background:
    readings: Readings  # at `RATE`, in time order within each stretch
    starts: np.ndarray  # [S]: each stretch's first window
    kinds: np.ndarray  # [S]: each stretch's place in `labels`
    labels: list[tuple[str, ...]]  # the plain names of a kind of motion; none for idle

    @property
    def minutes(self) -> float:
        return len(self.readings.acting) / RATE / 60

    @cached_property
    def window_kinds(self) -> np.ndarray:
        return np.repeat(self.kinds, np.diff(self.starts, append=len(self.readings.acting)))

    def pieces(self, width: int) -> Iterator[tuple[Readings, np.ndarray]]:
        """Whole stretches, and where each starts: as many as suit scoring `width` vectors."""
        count = min(math.ceil(len(self.readings.acting) * width / _AT_ONCE), len(self.starts))
        groups = np.array_split(self.starts, max(count, 1))
        for group, end in zip(groups, [*(group[0] for group in groups[1:]), None], strict=True):
            yield self.readings[group[0] : end], group - group[0]

    def peaks(
        self, values_of: Callable[[Readings], np.ndarray], width: int, own: np.ndarray
    ) -> np.ndarray:
        """[S, K]: each stretch's highest of [T, K] values; -inf where [kinds, K] `own` is set."""
        peaks = [np.maximum.reduceat(values_of(part), at) for part, at in self.pieces(width)]
        return np.where(own[self.kinds], -np.inf, np.concatenate(peaks))

    def shares(self, flags: np.ndarray) -> np.ndarray:
        """[S, K] -> [kinds, K]: the share of each named kind's stretches that are flagged."""
        members = (self.kinds == np.arange(len(self.labels))[:, None]).astype(np.float32)
        members[[not label for label in self.labels]] = 0
        return members @ flags.astype(np.float32) / np.maximum(members.sum(1, keepdims=True), 1)

    def named(self, names: Sequence[str]) -> np.ndarray:
        """[kinds, K]: whether each plain name is one of the kind's, or a part of its first."""
        columns = {name: column for column, name in enumerate(names)}
        found = np.zeros((len(self.labels), len(names)), bool)
        for kind, label in enumerate(self.labels):
            words = label[0].split() if label else []
            parts = (" ".join(words[i:j]) for i, j in combinations(range(len(words) + 1), 2))
            found[kind, [columns[name] for name in (*label, *parts) if name in columns]] = True
        return found

    def alike_in_words(
        self, vectors: np.ndarray, vocabulary: Mapping[str, np.ndarray]
    ) -> np.ndarray:
        """[kinds, K]: the cosine of each action vector with the closest of each kind's names."""
        nothing = np.zeros(vectors.shape[1], np.float32)
        names = [label or ("",) for label in self.labels]
        stored = np.stack([vocabulary.get(name, nothing) for label in names for name in label])
        firsts = np.cumsum([0, *map(len, names[:-1])])
        return np.maximum.reduceat(stored @ unit(vectors).T, firsts)

    @cached_property
    def centres(self) -> np.ndarray:
        """[kinds, D]: the usual embedding of each kind of action, and zeros for idle."""
        acting = sigmoid(self.readings.acting)[:, None]
        sums = np.zeros((len(self.labels), self.readings.embedding.shape[1]), np.float32)
        np.add.at(sums, self.kinds, np.add.reduceat(self.readings.embedding * acting, self.starts))
        return unit(sums) * np.array([[bool(label)] for label in self.labels])

    def to_bytes(self) -> bytes:
        readings = self.readings
        return safetensors.numpy.save(
            {
                "embedding": np.rint(
                    readings.embedding * (127 / np.abs(readings.embedding).max(1, keepdims=True))
                ).astype(np.int8, order="C"),
                "unknown": readings.unknown.astype(np.float16),
                "acting": readings.acting.astype(np.float16),
                "scale": np.array([readings.scale], np.float32),
                "starts": self.starts.astype(np.int32),
                "kinds": self.kinds.astype(np.int32),
                "labels": np.frombuffer(json.dumps(self.labels).encode(), np.uint8),
            }
        )

    @classmethod
    def from_bytes(cls, content: bytes) -> "Background":
        stored = safetensors.numpy.load(content)
        embedding, unknown, acting = (
            stored[name].astype(np.float32) for name in ("embedding", "unknown", "acting")
        )
        readings = Readings(unit(embedding), unknown, acting, float(stored["scale"][0]))
        labels = list(map(tuple, json.loads(stored["labels"].tobytes())))
        return cls(readings, stored["starts"], stored["kinds"], labels)
