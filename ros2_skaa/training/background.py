"""Chooses the motion that a model keeps as its background, and has the model read it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ros2_skaa.data.episodes import Episode
from ros2_skaa.model.backends import Backend
from ros2_skaa.model.manifest import Manifest, Sampling
from ros2_skaa.model.vocabulary import plain
from ros2_skaa.skeleton.convert import mirror
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.stream.background import RATE, Background, readings_of
from ros2_skaa.stream.examples import restyled
from ros2_skaa.stream.sampling import interpolate, lags_in_seconds
from ros2_skaa.training.corpus import GENERATED, Pool
from ros2_skaa.training.material import Material

_WINDOWS = 21_000  # 70 minutes, in under 3 MB
_AFTERMATH_WEIGHT = 0.3  # beside the action that it follows
_SHORTEST = 0.4  # seconds
_LONGEST = 3.0  # seconds; a stretch counts as at most one trigger, so longer episodes are cut


def background_of(backend: Backend, manifest: Manifest, material: Material) -> bytes:
    """The BACKGROUND file of a model with a cosine head.

    Generated motion is used only where there is no other.
    """
    pools = [*material.validation, *material.training]
    real = [pool for pool in pools if pool.domain != GENERATED] or pools
    rng = np.random.default_rng(0)
    stretches = _chosen(real, rng)
    width = manifest.architecture.head_options.get("shared_width", 128)
    return read_stretches(backend, manifest.sampling, stretches, np.ones(width), rng).to_bytes()


def read_stretches(
    backend: Backend,
    sampling: Sampling,
    stretches: Sequence[Episode],
    vector: np.ndarray,
    rng: np.random.Generator,
) -> Background:
    """Each is varied, since the network errs less on what it was trained on than on strangers."""
    labels = list(dict.fromkeys(map(_label, stretches)))
    lags = lags_in_seconds(sampling, group_index=sampling.frames)
    windows = (_varied(each.track, _times(each), lags, rng) for each in stretches)
    readings = readings_of(backend, windows, vector)
    starts = np.cumsum([0, *(len(_times(stretch)) for stretch in stretches[:-1])])
    kinds = np.array([labels.index(_label(stretch)) for stretch in stretches])
    return Background(readings, starts, kinds, labels)


def stretches_of(episode: Episode) -> Iterator[Episode]:
    seconds = min(episode.last, episode.track.stamps[-1]) - episode.first
    if seconds >= _SHORTEST:
        edges = episode.first + np.linspace(0, seconds, math.ceil(seconds / _LONGEST) + 1)
        for first, last in pairwise(edges.tolist()):
            yield replace(episode, first=first, last=last)


def _chosen(pools: Sequence[Pool], rng: np.random.Generator) -> list[Episode]:
    """Each source gets time by its share, and spreads it over its labels.

    A source's few validation people have as large a share as all its others.
    """
    stretches, weights = [], []
    for pool in pools:
        own = [stretch for episode in pool.episodes for stretch in stretches_of(episode)]
        counts = Counter(map(_label, own))
        rarity = np.array(
            [counts[_label(stretch)] ** -0.5 if _label(stretch) else 0.2 for stretch in own]
        )
        rarity[[stretch.is_aftermath for stretch in own]] *= _AFTERMATH_WEIGHT
        stretches += own
        weights += (pool.share * rarity / rarity.sum()).tolist()
    drawn = [stretches[i] for i in np.argsort(rng.exponential(size=len(weights)) / weights)]
    windows = np.cumsum([len(_times(stretch)) for stretch in drawn])
    return drawn[: windows.searchsorted(_WINDOWS)]


def _varied(
    track: Track, times: np.ndarray, lags: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    windows = interpolate(track.stamps, track.joints, times[:, None] - lags)
    windows = restyled(windows.reshape(1, -1, *windows.shape[2:]), rng).reshape(windows.shape)
    return mirror(windows) if rng.random() < 0.5 else windows


def _times(stretch: Episode) -> np.ndarray:
    return np.arange(stretch.first, stretch.last, 1 / RATE)


def _label(stretch: Episode) -> tuple[str, ...]:
    return tuple(map(plain, stretch.meaning.names))
