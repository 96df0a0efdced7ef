"""Chooses the motion that a model keeps as its background, and has the model read it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ros2_skaa.data.episodes import LYING, Episode
from ros2_skaa.model.backends import Backend
from ros2_skaa.model.folder import BACKGROUND, ModelFolder
from ros2_skaa.model.manifest import Manifest, Sampling
from ros2_skaa.model.vocabulary import plain
from ros2_skaa.skeleton.convert import mirror
from ros2_skaa.stream.background import RATE, Background, Readings, readings_of, unit
from ros2_skaa.stream.examples import restyled
from ros2_skaa.stream.sampling import interpolate, lags_in_seconds
from ros2_skaa.stream.thresholds import RULES
from ros2_skaa.training.corpus import GENERATED, Pool
from ros2_skaa.training.material import Material

_WINDOWS = 21_000  # 70 minutes, in under 3 MB
_OWN_WINDOWS = 3000  # added by fine-tuning
_LOGIT_SPREAD = 30.0  # brings a logit to the size of an embedding's parts
_SHRINKAGE = 1e-4
_AFTERMATH_WEIGHT = 0.3  # beside the action that it follows
_LANDING = 1.5  # seconds
_SHORTEST = 0.4  # seconds
_LONGEST = 3.0  # seconds; a stretch counts as at most one trigger, so longer episodes are cut


def background_of(backend: Backend, manifest: Manifest, material: Material) -> bytes:
    """The BACKGROUND file of a model with a cosine head.

    Generated motion is used only where there is no other.
    """
    pools = [*material.validation, *material.training]
    real = [pool for pool in pools if pool.domain != GENERATED] or pools
    real = [replace(pool, episodes=list(_of_known_content(pool))) for pool in real]
    vector = np.ones(manifest.architecture.head_options.get("shared_width", 128))
    return _read(backend, manifest.sampling, _chosen(real, _WINDOWS), vector).to_bytes()


def background_after_tuning(
    base: ModelFolder, before: Backend, after: Backend, rehearsed: Sequence[Pool], own: Pool
) -> bytes:
    """`base`'s background as the tuned network would read it, and then the user's own motion.

    The skeletons are not stored, so the change is taken to be linear, and is fitted on `rehearsed`.
    """
    old, sampling = Background.from_bytes(base.files[BACKGROUND]), base.manifest.sampling
    vector = next(iter(base.vocabulary.values()))
    stretches = _chosen([*rehearsed, own], _OWN_WINDOWS)
    then, now = (_read(each, sampling, stretches, vector).readings for each in (before, after))
    inputs = _rows(then)
    shrinkage = _SHRINKAGE * len(inputs) * np.eye(inputs.shape[1])
    change = np.linalg.solve(inputs.T @ inputs + shrinkage, inputs.T @ (_rows(now) - inputs))
    stretches = _chosen([own], _OWN_WINDOWS)
    theirs = _read(after, sampling, stretches, vector)
    rows = np.r_[_rows(old.readings) @ (np.eye(len(change)) + change), _rows(theirs.readings)]
    unknown, acting = rows[:, -3:-1].T * _LOGIT_SPREAD
    readings = Readings(unit(rows[:, :-3]), unknown, acting, now.scale)
    # As in teaching, what looks like a user's action is taken to be that action.
    alike = old.centres @ _read(before, sampling, stretches, vector).centres.T
    labels = [
        (*label, *(name for kind in np.flatnonzero(is_own) for name in theirs.labels[kind]))
        for label, is_own in zip(old.labels, alike >= RULES["taught"].own_from, strict=True)
    ]
    return Background(
        readings,
        np.r_[old.starts, theirs.starts + len(old.readings.acting)],
        np.r_[old.kinds, theirs.kinds + len(old.labels)],
        labels + theirs.labels,
    ).to_bytes()


def _of_known_content(pool: Pool) -> Iterator[Episode]:
    """An action that is rightly found must not count as a false trigger.

    Motion with no label may be any action, and the first moments on the floor are still the fall.
    """
    for episode in pool.episodes:
        if episode.meaning.names[:1] == LYING[:1]:
            yield replace(episode, first=episode.first + _LANDING)
        elif episode.meaning.names or episode.ordinary or episode.span is None:
            yield episode


def _rows(readings: Readings) -> np.ndarray:
    logits = np.column_stack([readings.unknown, readings.acting]) / _LOGIT_SPREAD
    return np.column_stack([readings.embedding, logits, np.full(len(logits), 0.1)])


def _read(
    backend: Backend, sampling: Sampling, stretches: Sequence[Episode], vector: np.ndarray
) -> Background:
    """Each is varied, since the network errs less on what it was trained on than on strangers."""
    labels, rng = list(dict.fromkeys(map(_label, stretches))), np.random.default_rng(0)
    lags = lags_in_seconds(sampling, group_index=sampling.frames)
    windows = (_varied(each, lags, rng) for each in stretches)
    readings = readings_of(backend, windows, vector)
    starts = np.cumsum([0, *(len(_times(stretch)) for stretch in stretches[:-1])])
    kinds = np.array([labels.index(_label(stretch)) for stretch in stretches])
    return Background(readings, starts, kinds, labels)


def _stretches(episode: Episode) -> Iterator[Episode]:
    seconds = min(episode.last, episode.track.stamps[-1]) - episode.first
    if seconds >= _SHORTEST:
        edges = episode.first + np.linspace(0, seconds, math.ceil(seconds / _LONGEST) + 1)
        for first, last in pairwise(edges.tolist()):
            yield replace(episode, first=first, last=last)


def _chosen(pools: Sequence[Pool], most_windows: int) -> list[Episode]:
    """Each source gets time by its share, and spreads it over its labels.

    A source's few validation people have as large a share as all its others.
    """
    stretches, weights, rng = [], [], np.random.default_rng(0)
    for pool in pools:
        own = [stretch for episode in pool.episodes for stretch in _stretches(episode)]
        counts = Counter(map(_label, own))
        rarity = np.array(
            [counts[_label(stretch)] ** -0.5 if _label(stretch) else 0.2 for stretch in own]
        )
        rarity[[stretch.is_aftermath for stretch in own]] *= _AFTERMATH_WEIGHT
        stretches += own
        weights += (pool.share * rarity / rarity.sum()).tolist()
    drawn = [stretches[i] for i in np.argsort(rng.exponential(size=len(weights)) / weights)]
    windows = np.cumsum([len(_times(stretch)) for stretch in drawn])
    return drawn[: windows.searchsorted(most_windows)]


def _varied(stretch: Episode, lags: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    track = stretch.track
    windows = interpolate(track.stamps, track.joints, _times(stretch)[:, None] - lags)
    windows = restyled(windows.reshape(1, -1, *windows.shape[2:]), rng).reshape(windows.shape)
    return mirror(windows) if rng.random() < 0.5 else windows


def _times(stretch: Episode) -> np.ndarray:
    return np.arange(stretch.first, stretch.last, 1 / RATE)


def _label(stretch: Episode) -> tuple[str, ...]:
    return tuple(map(plain, stretch.meaning.names))
