"""The action list: what may be on it, and scoring windows against it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.model.backends import Backend, Outputs
from ros2_skaa.model.manifest import Calibration
from ros2_skaa.model.vocabulary import plain
from ros2_skaa.stream.background import Readings, sigmoid, unit
from ros2_skaa.stream.results import IDLE, UNKNOWN, Action

MOST_ACTIONS = 1000
MOST_DESCRIPTIONS = 16
LONGEST_NAME = 200
LONGEST_DESCRIPTION = 1000
# The cosine between two actions, by whether they are taught: motions lie closer than texts do.
_TOO_ALIKE = {False: 0.85, True: 0.96}
_NEVER = -1e4  # log-odds


@dataclass(frozen=True, eq=False)
class Listed:
    """An action with what it is recognised by: its words, its examples, or the better of both.

    A line is D weights for an embedding, then a constant.
    """

    action: Action
    vectors: np.ndarray  # [N, E] from its words, which must all hold; none if only shown
    bias: float = 0.0  # added to their log-odds
    lines: np.ndarray | None = None  # from its examples: the highest gives the log-odds
    vetoes: np.ndarray | None = None  # lines for what it is not: the highest is subtracted
    centre: np.ndarray | None = None  # of its examples' embeddings
    needs_hand: bool = False  # it starts only while a hand is seen
    facing_robot: bool = False  # it starts only when directed at the robot

    def means(self, words: str) -> bool:
        """Whether its name or a description is these plain words, however they were spelt."""
        return words in map(plain, (self.action.name, *self.action.descriptions))

    def with_threshold(self, threshold: float) -> "Listed":
        return replace(self, action=replace(self.action, threshold=threshold))


class _Lines:
    """The lines of those actions that have any, as one matrix."""

    def __init__(self, each: Sequence[np.ndarray | None]) -> None:
        self.columns = [column for column, lines in enumerate(each) if lines is not None]
        given = [lines for lines in each if lines is not None]
        stacked = np.concatenate(given or [np.zeros((0, 1))]).astype(np.float32)
        self._weights, self._constants = stacked[:, :-1].T.copy(), stacked[:, -1]
        self._firsts = np.cumsum([0, *map(len, given[:-1])])

    def highest(self, embedding: np.ndarray) -> np.ndarray:
        values = embedding @ self._weights + self._constants
        return np.maximum.reduceat(values, self._firsts, axis=1)


class ActionList:
    """Never changed once made, so another thread can swap a new one in between frames."""

    def __init__(
        self, listed: Sequence[Listed], version: int, calibration: Calibration, filler: np.ndarray
    ) -> None:
        """`filler` is any action vector: the graphs need at least one."""
        self.listed = {entry.action.name: entry for entry in listed}
        self.version = version
        self.actions = tuple(entry.action for entry in listed)
        self.names = list(self.listed)
        self._calibration = calibration
        vectors = [entry.vectors if len(entry.vectors) else filler[None] for entry in listed]
        self.vectors = np.concatenate(vectors or [filler[None]])
        self._rows = sum(map(len, vectors))
        self._firsts = np.cumsum([0, *map(len, vectors[:-1])]) if self._rows > len(listed) else None
        biases = [entry.bias if len(entry.vectors) else _NEVER for entry in listed]
        self._biases = np.array(biases, np.float32) + calibration.action_bias
        self._lines = _Lines([entry.lines for entry in listed])
        self._vetoes = _Lines([entry.vetoes for entry in listed])

    def log_odds(self, backend: Backend, windows: np.ndarray) -> tuple[np.ndarray, Outputs]:
        """[B, K] calibrated log-odds of each action against "unknown"."""
        outputs = backend(windows, self.vectors)
        return self._combined(outputs.logits, outputs.embedding), outputs

    def log_odds_on(self, readings: Readings) -> np.ndarray:
        """The same, for windows that the network has read before."""
        return self._combined(readings.logits(self.vectors), readings.embedding)

    def scores_on(self, readings: Readings) -> np.ndarray:
        """[T, K] probabilities, as the stream has them before it averages over time."""
        odds, line = np.exp(np.minimum(self.log_odds_on(readings), 60)), self._calibration
        acting = sigmoid(line.acting_scale * readings.acting + line.acting_bias)
        odds *= (acting / (1 + odds.sum(axis=1)))[:, None]
        return odds

    def _combined(self, logits: np.ndarray, embedding: np.ndarray) -> np.ndarray:
        logits = logits[:, : self._rows]
        if self._firsts is not None:
            logits = np.minimum.reduceat(logits, self._firsts, axis=1)
        log_odds = logits * self._calibration.action_scale + self._biases
        if columns := self._lines.columns:
            log_odds[:, columns] = np.maximum(log_odds[:, columns], self._lines.highest(embedding))
        if columns := self._vetoes.columns:
            log_odds[:, columns] -= np.maximum(self._vetoes.highest(embedding), 0)
        return log_odds

    def has_unchanged(self, entry: Listed) -> bool:
        """Whether it has the same words and examples, though it may have been fitted anew."""
        now = self.listed.get(entry.action.name)
        if now is None or not np.array_equal(now.vectors, entry.vectors):
            return False
        if now.centre is None or entry.centre is None:
            return now.centre is entry.centre
        return np.allclose(now.centre, entry.centre, atol=1e-4)

    def lookalike_warnings(self) -> list[str]:
        """Each action's closest twin among those before it, of those defined the same way."""
        warnings = []
        for taught, too_alike in _TOO_ALIKE.items():
            alike = [e for e in self.listed.values() if (e.action.origin == "taught") == taught]
            if len(alike) < 2:
                continue
            centres = unit(
                np.stack([e.vectors.mean(axis=0) if e.centre is None else e.centre for e in alike])
            )
            for entry, cosines in zip(alike, np.tril(centres @ centres.T, -1), strict=True):
                if cosines.max() > too_alike:
                    twin = alike[cosines.argmax()].action.name
                    warnings.append(
                        f"{twin!r} and {entry.action.name!r} can hardly be told apart, so they "
                        "will share their probability: drop one, or say how the bodies differ"
                    )
        return warnings


def check_names(names: Sequence[str]) -> None:
    if len(names) > MOST_ACTIONS:
        raise InputError(f"{len(names)} actions are more than the limit of {MOST_ACTIONS}")
    seen: dict[str, str] = {}
    for name in names:
        _check_text(name, "an action's name", LONGEST_NAME)
        key = plain(name)
        if key in (IDLE, UNKNOWN):
            raise InputError(f"{name!r} is always reported, so it cannot name an action")
        if key in seen:
            raise InputError(f"{seen[key]!r} and {name!r} are duplicate names for one action")
        seen[key] = name


def checked_descriptions(name: str, descriptions: Sequence[str] | str | None) -> tuple[str, ...]:
    if descriptions is None:
        return ()
    if isinstance(descriptions, str):
        descriptions = [descriptions]
    if not isinstance(descriptions, list | tuple):
        raise InputError(f"the descriptions of {name!r} must be a list of sentences")
    if len(descriptions) > MOST_DESCRIPTIONS:
        raise InputError(f"{name!r} has more descriptions than the limit of {MOST_DESCRIPTIONS}")
    for description in descriptions:
        _check_text(description, f"a description of {name!r}", LONGEST_DESCRIPTION)
    return tuple(descriptions)


def check_thresholds(thresholds: Mapping[str, float], names: Sequence[str]) -> None:
    for name, threshold in thresholds.items():
        if name not in names:
            raise InputError(f"a threshold is given for {name!r}, which is not on the list")
        check_threshold(threshold, f"the threshold of {name!r}")


def check_threshold(threshold: float, what: str) -> None:
    if not (isinstance(threshold, int | float) and 0 < threshold < 1):
        raise InputError(f"{what} must be between 0 and 1, not {threshold!r}")


def _check_text(text: str, what: str, longest: int) -> None:
    if not isinstance(text, str):
        raise InputError(f"{what} must be text, not {text!r}")
    if len(text) > longest:
        raise InputError(f"{what} is too long: {len(text)} characters, and the limit is {longest}")
    if not any(character.isalnum() for character in text):
        raise InputError(f"{what} is empty, or has no letter or digit")
