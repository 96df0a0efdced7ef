"""From an action's examples to lines that recognise it, and from counter-examples to vetoes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ros2_skaa.model.backends import ACTING, Backend
from ros2_skaa.model.manifest import Calibration
from ros2_skaa.skeleton.convert import mirror
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.stream.background import Readings, readings_of, sigmoid, unit
from ros2_skaa.stream.examples import excursion, varied_windows
from ros2_skaa.stream.sampling import interpolate

_RATE = 15.0  # windows a second, in which an example is read as it was shown
_VARIED = 96  # windows made of each example, and as many mirrored
AS_SHOWN, MIRRORED = slice(_VARIED), slice(_VARIED, None)
_UNDER_WAY = 1.0  # seconds from which the beginning of an action counts in full
_STILL = 0.08  # metres

_SHRINKAGE = 4e-4
_SHARPNESS = 1.2  # a fit that is shrunk enough to hold for other people is not sure enough
_NEWTON_STEPS = 6
_HARDEST = 1200  # negatives that are all used; of the others, one in `_THINNING`
_THINNING = 25
_LIKENESS = 6.0  # log of the weight that background gains by a cosine of 1 with the examples
_BACKGROUND_WEIGHT, _RIVALS_WEIGHT = 2.0, 1.0  # beside the examples' 1

_FLATTEST, _LEAST_VETO = 0.3, 3.0  # bound the factor by which a veto is steepened

_PROTOTYPE_WINDOWS, _PHASES = 36, 8


@dataclass(frozen=True, eq=False)
class Study:
    """What the network makes of one example."""

    shown: Readings  # as it was shown, from its start to its end
    times: np.ndarray  # of those
    begins: float  # the rest before this and after `ends` is trimmed
    ends: float
    varied: Readings  # windows within the action; the second half mirrors the first
    presence: np.ndarray  # of those, as shares: low in a pause
    weights: np.ndarray  # the same, and low too where the action has hardly begun
    looks_idle: bool
    is_empty: bool

    def centre(self, rows: slice) -> np.ndarray:
        return self.weights[rows] @ self.varied.embedding[rows]


@dataclass(frozen=True)
class Sample:
    """Windows on one side of a fit."""

    embedding: np.ndarray
    weights: np.ndarray

    def __getitem__(self, rows: np.ndarray | slice) -> "Sample":
        return Sample(self.embedding[rows], self.weights[rows])

    def weighing(self, total: float) -> "Sample":
        return Sample(self.embedding, self.weights * (total / (self.weights.sum() + 1e-30)))


def joined(samples: Sequence[Sample]) -> Sample:
    parts = ((each.embedding, each.weights) for each in samples)
    return Sample(*map(np.concatenate, zip(*parts, strict=True)))


def study(track: Track, backend: Backend, lags: np.ndarray, vector: np.ndarray) -> Study:
    times = np.linspace(0, track.stamps[-1], math.ceil(track.stamps[-1] * _RATE) + 1)
    batches = np.array_split(times, len(times) // _VARIED + 1)
    windows = (interpolate(track.stamps, track.joints, ends[:, None] - lags) for ends in batches)
    shown = readings_of(backend, windows, vector)
    acting = sigmoid(shown.acting) + 1e-9
    begins, ends = times[acting > acting.max() / 2][[0, -1]].tolist()
    rng = np.random.default_rng(0)
    cuts = np.linspace(begins, ends, _VARIED)
    others = varied_windows(track, cuts, lags, rng)
    varied = readings_of(backend, (others, mirror(others)), vector)
    under_way = (cuts - begins + 0.05) / (min(_UNDER_WAY, 0.6 * (ends - begins)) + 0.05)
    present = np.interp(cuts, times, acting)
    presence, weights = (
        np.tile(each / each.sum() / 2, 2) for each in (present, present * under_way.clip(0, 1) ** 3)
    )
    looks_idle = bool(acting.max() < 0.5)
    is_empty = bool(np.quantile(acting, 0.98) < 0.5) and excursion(track) < _STILL
    return Study(shown, times, begins, ends, varied, presence, weights, looks_idle, is_empty)


def line_for(examples: Sample, background: Sample, rivals: Sequence[Sample]) -> np.ndarray:
    """Gives log-odds that are high on the examples, but not on background or others' examples."""
    likeness = background.embedding @ unit(examples.weights @ examples.embedding)
    telling = Sample(background.embedding, background.weights * np.exp(_LIKENESS * likeness))
    negatives = [_hardest(telling.weighing(_BACKGROUND_WEIGHT), examples)]
    if rivals:
        negatives.append(joined(rivals).weighing(_RIVALS_WEIGHT))
    return _SHARPNESS * _logistic(examples.weighing(1), joined(negatives))


def veto_for(wrong: Sample, right: Sample, shown: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """A line that is negative on `right`, and at least `excess` on the embeddings `shown`.

    It is only so steep, so it falls short where wrong and right cannot be told apart.
    """
    line = _logistic(wrong.weighing(1), _hardest(right.weighing(1), wrong))
    values = np.maximum(shown @ line[:-1] + line[-1], _FLATTEST)
    return line * max(float((excess / values).max()), _LEAST_VETO)


def _hardest(negatives: Sample, positives: Sample) -> Sample:
    """Stands for all of them, and is far quicker to fit."""
    likeness = negatives.embedding @ (positives.weights @ positives.embedding)
    order = np.argsort(np.where(negatives.weights > 0, -likeness, np.inf))
    easy = negatives[order[_HARDEST::_THINNING]]
    thinned = Sample(easy.embedding, easy.weights * _THINNING)
    return joined([negatives[order[:_HARDEST]], thinned])


def _logistic(positives: Sample, negatives: Sample) -> np.ndarray:
    """The line of a positive's log-odds, by Newton's method."""
    sample = joined([positives, negatives])
    count, weights = len(sample.weights), sample.weights.astype(np.float32)
    inputs = np.column_stack([sample.embedding, np.ones(count, np.float32)])
    truth = (np.arange(count) < len(positives.weights)).astype(np.float32)
    shrinkage = np.append(np.full(inputs.shape[1] - 1, _SHRINKAGE), 1e-6)
    line = np.zeros(inputs.shape[1], np.float32)
    for _ in range(_NEWTON_STEPS):
        chances = sigmoid(inputs @ line)
        scaled = inputs * np.sqrt(weights * chances * (1 - chances))[:, None]
        slope = inputs.T @ (weights * (chances - truth)) + shrinkage * line
        line -= np.linalg.solve(scaled.T @ scaled + np.diag(shrinkage), slope)
    return line


def prototype_lines(
    examples: Sequence[Track],
    backend: Backend,
    lags: np.ndarray,
    vector: np.ndarray,
    line: Calibration,
) -> tuple[np.ndarray, bool]:
    """For a model with no background: lines of the cosine, and whether the examples look idle.

    Each example gives one prototype for each phase, so that an action is known from its start.
    Phases are equal shares of the acting, which leaves out the rest before and after.
    """
    prototypes, liveliest = [], 0.0
    for example in examples:
        times = np.linspace(example.stamps[0], example.stamps[-1], _PROTOTYPE_WINDOWS + 1)[1:]
        windows = interpolate(example.stamps, example.joints, times[:, None] - lags)
        outputs = backend(windows, vector[None])
        acting = sigmoid(outputs.state[:, ACTING].astype(float)) + 1e-9
        liveliest = max(liveliest, float(acting.max()))
        position = (np.cumsum(acting) - acting / 2) / acting.sum()
        centres = (np.arange(_PHASES)[:, None] + 0.5) / _PHASES
        weights = acting * np.exp(-((_PHASES * (position - centres)) ** 2))
        prototypes.append(weights @ outputs.embedding)
    slopes = line.taught_scale * unit(np.concatenate(prototypes))
    return np.column_stack([slopes, np.full(len(slopes), line.taught_bias)]), liveliest < 0.5
