"""Episodes as arrays: where their motion is, how often to draw each, and what is true of it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ros2_skaa.data.captions.facts import facts_of
from ros2_skaa.data.captions.words import caption_wordings
from ros2_skaa.data.episodes import Episode
from ros2_skaa.training.material import Pool
from ros2_skaa.training.motion_bank import MotionBank

_AFTERMATH_WEIGHT = 0.25  # beside the action that it follows
_LONGEST_IDLE = 20.0  # seconds past which an idle stretch counts for no more
_CAPTION_FRAMES = 40
_CAPTION_SECONDS = 4.0  # of a longer action, captions describe the beginning
_CHUNK = 1024


class Corpus:
    def __init__(self, pools: Sequence[Pool], idle_share: float, with_captions: bool) -> None:
        self.episodes = episodes = [episode for pool in pools for episode in pool.episodes]
        self.domains = [pool.domain for pool in pools for _ in pool.episodes]
        tracks = {id(episode.track): episode.track for episode in episodes}
        numbers = {key: number for number, key in enumerate(tracks)}
        self.bank = MotionBank(list(tracks.values()))
        self.track = np.array([numbers[id(episode.track)] for episode in episodes])
        self.first = np.array([episode.first for episode in episodes])
        self.last = np.array([episode.last for episode in episodes])
        self.acting = np.array([episode.acting for episode in episodes], np.float32)
        self.span = np.array([episode.span or (np.nan, np.nan) for episode in episodes])
        self.timed = np.array([episode.timed for episode in episodes])
        weights = [pool.share * _weights(pool.episodes, idle_share) for pool in pools]
        self._cumulative = np.cumsum(np.concatenate(weights))
        # [episode, as it is or mirrored, fact], in the order of `caption_wordings`
        self.facts = np.zeros((len(episodes), 2, len(caption_wordings()) * with_captions), bool)
        self.captioned = np.zeros(len(episodes), bool)
        if with_captions:
            self._compute_facts()

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return self._cumulative.searchsorted(rng.random(count) * self._cumulative[-1])

    def _compute_facts(self) -> None:
        spanned = np.flatnonzero(~np.isnan(self.span[:, 0]))
        keys = np.column_stack([self.track, self.span])[spanned]
        _, distinct, copies = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        for rows in np.array_split(spanned[distinct], len(distinct) // _CHUNK + 1):
            start, end = self.span[rows].T
            seconds = np.minimum(end - start, _CAPTION_SECONDS)
            times = start[:, None] + seconds[:, None] * np.linspace(0, 1, _CAPTION_FRAMES)
            joints = self.bank.poses(self.track[rows], times)
            whole = np.isfinite(joints).all(axis=(1, 2, 3))
            self.captioned[rows] = whole
            if not whole.any():
                continue
            for side, facts in enumerate(facts_of(joints[whole], seconds[whole])):
                self.facts[rows[whole], side] = np.stack([facts[f] for f in caption_wordings()], 1)
        originals = spanned[distinct][copies.ravel()]
        self.facts[spanned], self.captioned[spanned] = (
            self.facts[originals],
            self.captioned[originals],
        )


def _weights(episodes: Sequence[Episode], idle_share: float) -> np.ndarray:
    """Sums to 1. Common actions count for more than rare ones, but far less than in proportion."""
    is_idle = np.array([episode.span is None for episode in episodes])
    counts = Counter(episode.meaning.names[:1] for episode in episodes if episode.acting != 0)
    counts[()] = min(counts[()], 25)  # nameless motion is many different actions
    weights = np.array(
        [
            min(episode.last - episode.first, _LONGEST_IDLE)
            if idle
            else max(counts[episode.meaning.names[:1]], 1) ** -0.5
            * (_AFTERMATH_WEIGHT if episode.is_aftermath else 1)
            for episode, idle in zip(episodes, is_idle, strict=True)
        ]
    )
    # A source with a few seconds of idle must not have them drawn as often as hours would be.
    idle_share *= min(1.0, weights[is_idle].sum() / max((~is_idle).sum(), 1) * 2)
    for part, share in ((is_idle, idle_share), (~is_idle, 1 - idle_share)):
        weights[part] *= share / max(weights[part].sum(), 1e-9)
    return weights / weights.sum()
