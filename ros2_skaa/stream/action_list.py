"""The action list: what may be on it, and scoring windows against it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.model.backends import Backend
from ros2_skaa.model.manifest import Calibration
from ros2_skaa.model.outputs import Outputs
from ros2_skaa.model.vocabulary import plain
from ros2_skaa.stream.results import IDLE, UNKNOWN, Action

MOST_ACTIONS = 1000
MOST_DESCRIPTIONS = 16
LONGEST_NAME = 200
LONGEST_DESCRIPTION = 1000
# The cosine between two actions, by whether they are taught: motions lie closer than texts do.
_TOO_ALIKE = {False: 0.85, True: 0.96}


@dataclass(frozen=True)
class Listed:
    """An action with what it is recognised by: a vector from words, or prototypes from examples."""

    action: Action
    vectors: np.ndarray  # described or trained: [1, E]; taught: [prototypes, D]
    offset: float = 0.0  # added to the logit of a described or trained action
    needs_hand: bool = False  # it starts only while a hand is seen
    facing_robot: bool = False  # it starts only when directed at the robot

    def means(self, words: str) -> bool:
        """Whether its name or a description is these plain words, however they were spelt."""
        return words in map(plain, (self.action.name, *self.action.descriptions))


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
        is_taught = [action.origin == "taught" for action in self.actions]
        self._taught_columns = np.flatnonzero(is_taught)
        by_words = [filler if e.action.origin == "taught" else e.vectors[0] for e in listed]
        self._vectors = np.stack(by_words or [filler])
        offsets = np.array([entry.offset for entry in listed], np.float32)
        self._biases = calibration.action_scale * offsets + calibration.action_bias
        prototypes = [listed[column].vectors for column in self._taught_columns.tolist()]
        self._prototypes = np.concatenate(prototypes).T if prototypes else None
        self._first_prototypes = np.cumsum([0, *map(len, prototypes)])[:-1]

    def log_odds(self, backend: Backend, windows: np.ndarray) -> tuple[np.ndarray, Outputs]:
        """[B, K] calibrated log-odds of each action against "unknown"."""
        outputs, line = backend(windows, self._vectors), self._calibration
        log_odds = outputs.logits[:, : len(self.names)] * line.action_scale + self._biases
        if self._prototypes is not None:
            cosines = outputs.embedding @ self._prototypes
            closest = np.maximum.reduceat(cosines, self._first_prototypes, axis=1)
            log_odds[:, self._taught_columns] = closest * line.taught_scale + line.taught_bias
        return log_odds, outputs

    def has_unchanged(self, entry: Listed) -> bool:
        current = self.listed.get(entry.action.name)
        return current is not None and np.array_equal(current.vectors, entry.vectors)

    def lookalike_warnings(self) -> list[str]:
        """Each action's closest twin among those before it, of those defined the same way."""
        warnings = []
        for taught, too_alike in _TOO_ALIKE.items():
            alike = [e for e in self.listed.values() if (e.action.origin == "taught") == taught]
            if len(alike) < 2:
                continue
            centres = np.stack([entry.vectors.mean(axis=0) for entry in alike])
            centres /= np.linalg.norm(centres, axis=1, keepdims=True) + 1e-12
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
