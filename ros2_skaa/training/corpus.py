"""Episodes as tensors: where their motion is, how often to draw each, and what is true of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ros2_skaa.data.captions.facts import facts_of
from ros2_skaa.data.captions.words import caption_wordings
from ros2_skaa.data.episodes import Episode
from ros2_skaa.skeleton.convert import with_hands
from ros2_skaa.stream.sampling import interpolate
from ros2_skaa.training.motion_bank import Dice, MotionBank, Tables

GENERATED = "generated"  # a domain

_AFTERMATH_WEIGHT = 0.25  # beside the action that it follows
_LONGEST_IDLE = 20.0  # seconds past which an idle stretch counts for no more
_CAPTION_FRAMES = 40
_CAPTION_SECONDS = 4.0  # of a longer action, captions describe the beginning
_CHUNK = 512


@dataclass(frozen=True)
class Pool:
    """The episodes of one source."""

    episodes: list[Episode]
    share: float
    domain: str

    @cached_property
    def facts(self) -> tuple[np.ndarray, np.ndarray]:
        """[episode, as it is or mirrored, fact of `caption_wordings`], and which are captioned."""
        facts = np.zeros((len(self.episodes), 2, len(caption_wordings())), bool)
        captioned = np.zeros(len(self.episodes), bool)
        alike: dict[tuple[int, tuple[float, float]], list[int]] = {}
        for row, episode in enumerate(self.episodes):
            if episode.span is not None:
                alike.setdefault((id(episode.track), episode.span), []).append(row)
        groups = list(alike.values())
        for first in range(0, len(groups), _CHUNK):
            stretches = [
                (rows, *_stretch(self.episodes[rows[0]])) for rows in groups[first:][:_CHUNK]
            ]
            whole = [stretch for stretch in stretches if np.isfinite(stretch[1][:, :15]).all()]
            if whole:
                row_groups, joints, seconds = zip(*whole, strict=True)
                sides = facts_of(np.stack(joints), np.array(seconds))
                table = np.array([[side[fact] for fact in caption_wordings()] for side in sides])
                for rows, truths in zip(row_groups, table.transpose(2, 0, 1), strict=True):
                    facts[rows], captioned[rows] = truths, True
        return facts, captioned


class Corpus(Tables):
    def __init__(self, pools: Sequence[Pool], idle_share: float, with_captions: bool) -> None:
        super().__init__()
        self.episodes = episodes = [episode for pool in pools for episode in pool.episodes]
        self.domains = [pool.domain for pool in pools for _ in pool.episodes]
        tracks = {id(episode.track): episode.track for episode in episodes}
        numbers = {key: number for number, key in enumerate(tracks)}
        self.bank = MotionBank(list(tracks.values()))
        weights = [pool.share * _weights(pool.episodes, idle_share) for pool in pools]
        facts, captioned = np.zeros((len(episodes), 2, 0), bool), np.zeros(len(episodes), bool)
        if with_captions:
            facts, captioned = (np.concatenate([p.facts[part] for p in pools]) for part in (0, 1))
        self.keep(
            track=np.array([numbers[id(episode.track)] for episode in episodes]),
            first=np.array([episode.first for episode in episodes], float),
            last=np.array([episode.last for episode in episodes], float),
            acting=np.array([episode.acting for episode in episodes], np.float32),
            span=np.array([episode.span or (np.nan, np.nan) for episode in episodes], float),
            timed=np.array([episode.timed for episode in episodes]),
            ordinary=np.array([episode.ordinary for episode in episodes]),
            cumulative=np.cumsum(np.concatenate(weights)),
            facts=facts,
            captioned=captioned,
        )

    def draw(self, count: int, dice: Dice) -> Tensor:
        return torch.searchsorted(self.cumulative, dice.uniform(count) * self.cumulative[-1])


def _stretch(episode: Episode) -> tuple[np.ndarray, float]:
    assert episode.span is not None
    (start, end), track = episode.span, episode.track
    seconds = min(end - start, _CAPTION_SECONDS)
    times = np.linspace(start, start + seconds, _CAPTION_FRAMES)
    return with_hands(interpolate(track.stamps, track.joints, times)), seconds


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
