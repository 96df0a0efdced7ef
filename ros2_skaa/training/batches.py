"""Draws training batches. Windows come from the stream's own lags and interpolation."""

from dataclasses import dataclass

import numpy as np

from ros2_skaa.model.manifest import Sampling
from ros2_skaa.skeleton.convert import mirror
from ros2_skaa.stream.sampling import lags_in_seconds
from ros2_skaa.training.corpus import Corpus
from ros2_skaa.training.recipe import Augmentation
from ros2_skaa.training.script import NONE, Script

Batch = dict[str, np.ndarray]

WINDOWS_PER_EPISODE = 2  # they share their texts, which halves the text side's work
_FRESH = 0.15  # the share of windows of a person who has only just been seen
_CAPTIONS = 96
_UNPERFORMED = 16


@dataclass(frozen=True)
class Batcher:
    corpus: Corpus
    script: Script
    sampling: Sampling
    augmentation: Augmentation
    foreign_weight: float

    def draw(self, size: int, rng: np.random.Generator) -> Batch:
        """Texts are rows of "texts", and `NONE` where an episode has no text of that kind."""
        episodes = self.corpus.draw(size // WINDOWS_PER_EPISODE, rng)
        mirrored = rng.random(len(episodes)) < self.augmentation.mirror
        rows = episodes.repeat(WINDOWS_PER_EPISODE)
        batch = self._motion(rows, mirrored.repeat(WINDOWS_PER_EPISODE), rng)
        # Further episodes lend only their words, as negatives.
        speakers = np.append(episodes, self.corpus.draw(len(episodes), rng))
        flipped = np.append(mirrored, rng.random(len(episodes)) < self.augmentation.mirror)
        numbered = self._action_texts(speakers, flipped, rng)
        batch["negative_weights"] = self._negative_weights(episodes, speakers, numbered["action"])
        numbered["opposite"] = numbered["opposite"][: len(episodes)]
        facts = rng.permutation(len(self.script.captions))[:_CAPTIONS]
        numbered["caption"] = self.script.captions.draw(facts, rng)
        batch["facts"] = self.corpus.facts[episodes, mirrored.astype(int)][:, facts]
        batch["captioned"] = self.corpus.captioned[episodes]
        numbered["unperformed"] = self._unperformed(rng)

        used = np.unique(np.concatenate([[0], *(part.ravel() for part in numbered.values())]))
        used = used[used != NONE]
        batch["texts"] = self.script.embeddings[used]
        for kind, numbers in numbered.items():
            batch[kind] = np.where(numbers == NONE, NONE, used.searchsorted(numbers))
        return batch

    def _motion(self, rows: np.ndarray, mirrored: np.ndarray, rng: np.random.Generator) -> Batch:
        corpus, bank, tracks = self.corpus, self.corpus.bank, self.corpus.track[rows]
        now = corpus.first[rows] + rng.random(len(rows)) * (corpus.last - corpus.first)[rows]
        tempo = np.exp(self.augmentation.tempo * rng.uniform(-1, 1, len(rows)))
        lags = lags_in_seconds(self.sampling, group_index=int(rng.integers(6)))
        times = now[:, None] - tempo[:, None] * lags

        start, end = corpus.span[rows].T
        cut = np.fmin(start, now) - rng.exponential(0.3, len(rows))
        is_fresh = rng.random(len(rows)) < _FRESH
        first_seen = np.maximum(np.where(is_fresh, cut, -np.inf), bank.start_of(tracks))
        windows = bank.poses(tracks, np.maximum(times, first_seen[:, None]))
        borrows = rng.random(len(rows)) < self.augmentation.borrowed_past
        borrows &= ~is_fresh & bank.can_borrow(tracks) & (times[:, 0] < first_seen)
        if borrows.any():
            windows[borrows] += bank.borrowed_past(tracks[borrows], times[borrows], rng)
        windows[mirrored] = mirror(windows[mirrored])
        held = (times < first_seen[:, None]).sum(axis=1) * ~borrows
        timed = np.where(corpus.timed[rows], 1, np.nan)
        return {
            "windows": windows,
            "held": held,  # how many of the oldest frames repeat the first one seen
            "acting": corpus.acting[rows],
            "progress": (timed * np.minimum((now - start) / (end - start), 1)).astype(np.float32),
            "remaining": (timed * np.maximum(end - now, 0) / tempo).astype(np.float32),
        }

    def _action_texts(
        self, episodes: np.ndarray, mirrored: np.ndarray, rng: np.random.Generator
    ) -> Batch:
        """Two texts for each episode, often the same one, as a user's descriptions are averaged."""
        script = self.script
        name = script.names.draw(script.concept[episodes], rng)
        description = np.where(
            script.description[episodes] == NONE, name, script.description[episodes]
        )
        name = np.where(name == NONE, description, name)
        sided = np.where(script.sided_name[episodes] == NONE, name, script.sided_name[episodes])
        options = np.array([(name, name), (sided, sided), (description,) * 2, (name, description)])
        kinds = rng.choice(len(options), len(episodes), p=[0.5, 0.15, 0.23, 0.12])
        pairs = options[kinds, :, np.arange(len(episodes))]
        images = script.mirrored[pairs]
        action = np.where(mirrored[:, None], images, pairs)
        opposite = np.where(mirrored[:, None], pairs, images)
        opposite[(action == opposite).all(axis=1) | (action == NONE).any(axis=1)] = NONE
        return {"action": action, "opposite": opposite}

    def _negative_weights(
        self, episodes: np.ndarray, speakers: np.ndarray, texts: np.ndarray
    ) -> np.ndarray:
        """[episode, speaker]: how much the speaker's words count as wrong for the episode.

        Names of another domain count for little. Otherwise the network could rule out every name
        that only generated motion has, merely by noticing that a sensor made the skeleton.
        """
        script = self.script
        same_domain = script.domain[episodes, None] == script.domain[speakers]
        weights = np.where(same_domain, 1.0, self.foreign_weight).astype(np.float32)
        weights *= ~script.related[np.ix_(script.concept[episodes], script.concept[speakers])]
        weights *= (texts[:, 0] != NONE) & (texts[: len(episodes), :1] != texts[:, 0])
        # Unlabelled recorded motion could be anything, and idling is none of the ranking's concern.
        is_known = (texts[: len(episodes), 0] != NONE) | self.corpus.timed[episodes]
        return weights * is_known[:, None]

    def _unperformed(self, rng: np.random.Generator) -> np.ndarray:
        count = len(self.script.unperformed_names)
        rows = rng.integers(max(count, 1), size=_UNPERFORMED if count else 0)
        names = self.script.unperformed_names.draw(rows, rng)
        return np.stack([names, self.script.unperformed_descriptions[rows]], axis=1)
