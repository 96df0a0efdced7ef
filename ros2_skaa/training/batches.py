"""Draws training batches, on whichever device holds the corpus. Windows have the stream's lags."""

import numpy as np
import torch
from torch import Tensor

from ros2_skaa.model.backends import HAND_FRAMES
from ros2_skaa.model.manifest import Sampling
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.stream.sampling import lags_in_seconds
from ros2_skaa.training.corpus import Corpus
from ros2_skaa.training.motion_bank import Dice, Tables
from ros2_skaa.training.recipe import Augmentation
from ros2_skaa.training.script import NONE, Script

Batch = dict[str, Tensor]

WINDOWS_PER_EPISODE = 2  # they share their texts, which halves the text side's work
_FRESH = 0.15  # the share of windows of a person who has only just been seen
_LATE = 0.4  # the share of those who are first seen in the middle of a signal, or of no action
_SLOW_PERIODS = (0.11, 0.22)  # seconds
_CAPTIONS = 112
_UNPERFORMED = 16
_PARAPHRASES = 64
# Of an episode's two texts: both its name, its name with a side, its description, or one of each.
_TEXT_KINDS = (0.5, 0.15, 0.23, 0.12)
_DESCRIBED = 2


class Batcher(Tables):
    def __init__(
        self,
        corpus: Corpus,
        script: Script,
        sampling: Sampling,
        augmentation: Augmentation,
        foreign_weight: float,
    ) -> None:
        super().__init__()
        self.corpus, self.script = corpus, script
        self.augmentation, self.foreign_weight = augmentation, foreign_weight
        self.keep(
            lags=np.array([lags_in_seconds(sampling, group) for group in range(6)]),
            text_kinds=np.cumsum(_TEXT_KINDS)[:-1],
            other_side=np.array(BODY15.mirrored),
            flip=np.array([1, -1, 1], np.float32),
        )

    @torch.no_grad()
    def draw(self, size: int, rng: np.random.Generator) -> Batch:
        """Texts are rows of "texts", and `NONE` where an episode has no text of that kind."""
        corpus, script, count = self.corpus, self.script, size // WINDOWS_PER_EPISODE
        dice = Dice(int(rng.integers(2**62)), self.lags.device)
        # The second half lend only their words, as negatives.
        speakers = corpus.draw(2 * count, dice)
        flipped = dice.uniform(2 * count) < self.augmentation.mirror
        episodes, mirrored = speakers[:count], flipped[:count]
        lags = self.lags[int(rng.integers(len(self.lags)))]
        is_alarm = script.is_alarm[script.concept[episodes]] & (corpus.acting[episodes] == 1)
        unclear = self.augmentation.alarms_from * is_alarm
        is_early = dice.uniform(count) < unclear
        shares = torch.stack([unclear * ~is_early, torch.where(is_early, unclear, 1)], dim=1)
        batch = self._motion(
            per_window(episodes), per_window(shares), per_window(mirrored), lags, dice
        )

        numbered = self._action_texts(speakers, flipped, dice)
        for texts in numbered.values():
            texts[:count][is_early] = NONE
        batch["negative_weights"] = self._negative_weights(episodes, speakers, numbered["action"])
        numbered["opposite"] = numbered["opposite"][:count]
        facts = dice.uniform(len(script.captions)).argsort()[:_CAPTIONS]
        numbered["caption"] = script.captions.draw(facts, dice)
        batch["facts"] = corpus.facts[episodes, mirrored.long()][:, facts]
        batch["hand_facts"] = script.hand_facts[facts]
        batch["captioned"] = corpus.captioned[episodes]
        numbered["unperformed"] = self._unperformed(dice)
        groups = len(script.paraphrases)
        numbered["paraphrases"] = script.paraphrases[dice.below(groups, min(groups, _PARAPHRASES))]
        numbered["listed"] = script.listed
        batch |= self._verdicts(episodes, is_early)

        used = torch.cat([speakers.new_zeros(1), *(part.flatten() for part in numbered.values())])
        used = used.clamp(min=0).unique()
        batch["texts"] = script.embeddings[used].float()
        for kind, numbers in numbered.items():
            rows = torch.searchsorted(used, numbers.contiguous())
            batch[kind] = torch.where(numbers == NONE, NONE, rows)
        return batch

    def _motion(
        self, rows: Tensor, shares: Tensor, mirrored: Tensor, lags: Tensor, dice: Dice
    ) -> Batch:
        """Each window ends between two `shares` of its episode."""
        corpus, bank, count = self.corpus, self.corpus.bank, len(rows)
        tracks, share = corpus.track[rows], shares[:, 0] + dice.uniform(count) * shares.diff()[:, 0]
        now = corpus.first[rows].lerp(corpus.last[rows], share)
        tempo = (self.augmentation.tempo * (2 * dice.uniform(count) - 1)).exp()
        times = now[:, None] - tempo[:, None] * lags

        start, end = corpus.span[rows].unbind(1)
        # Most actions cannot be told without their beginning.
        may_be_late = ~corpus.timed[rows] | self.script.is_signal[self.script.concept[rows]]
        is_late = may_be_late & (dice.uniform(count) < _LATE)
        cut = torch.where(is_late, now - 0.2, start.fmin(now)) - dice.exponential(0.3, count)
        is_fresh = dice.uniform(count) < _FRESH
        first_seen = torch.where(is_fresh, cut, -torch.inf).maximum(bank.origins[tracks])[:, None]
        windows = bank.poses(tracks, times.maximum(first_seen))
        is_slow = dice.uniform(count) < self.augmentation.slow
        windows[is_slow] = self._slowly_seen(
            tracks[is_slow], times.maximum(first_seen)[is_slow], dice
        )
        borrows = dice.uniform(count) < self.augmentation.borrowed_past
        borrows &= ~is_fresh & bank.can_borrow(tracks) & (times[:, 0] < first_seen[:, 0])
        if borrows.any():
            windows[borrows] += bank.borrowed_past(tracks[borrows], times[borrows], dice)
        windows[mirrored] = windows[mirrored][:, :, self.other_side] * self.flip
        timed = torch.where(corpus.timed[rows], 1, torch.nan)
        batch = {
            "windows": windows,
            # How many of the oldest frames repeat the first one seen.
            "held": (times < first_seen).sum(1) * ~borrows,
            "acting": corpus.acting[rows],
            "progress": (timed * ((now - start) / (end - start)).clamp(max=1)).float(),
            "remaining": (timed * (end - now).clamp(min=0) / tempo).float(),
        }
        if bank.has_hands:
            hands = bank.hands_at(tracks, times[:, -HAND_FRAMES:].maximum(first_seen))
            hands[mirrored] = hands[mirrored].roll(hands.shape[2] // 2, 2) * self.flip
            batch["hands"] = hands
        return batch

    def _slowly_seen(self, tracks: Tensor, times: Tensor, dice: Dice) -> Tensor:
        """Interpolated between the frames of a slow camera, the last of which is now."""
        shortest, longest = _SLOW_PERIODS
        period = shortest + (longest - shortest) * dice.uniform(len(tracks), 1)
        now, bank = times[:, -1:], self.corpus.bank
        frames_back = (now - times) / period
        later = now - frames_back.floor() * period
        earlier = (later - period).maximum(times[:, :1])
        share = ((later - times) / (later - earlier + 1e-9)).float()[..., None, None]
        return bank.poses(tracks, later).lerp(bank.poses(tracks, earlier), share)

    def _action_texts(self, episodes: Tensor, mirrored: Tensor, dice: Dice) -> Batch:
        """Two texts for each episode, often the same one, as a user's descriptions are averaged."""
        script = self.script
        name = script.names.draw(script.concept[episodes], dice)
        description = _either(script.description[episodes], name)
        name = _either(name, description)
        sided = _either(script.sided_name[episodes], name)
        options = torch.stack(
            [name, name, sided, sided, description, description, name, description]
        )
        kinds = torch.searchsorted(self.text_kinds, dice.uniform(len(episodes)))
        kinds = torch.where(script.is_written[episodes], _DESCRIBED, kinds)
        pairs = options.gather(0, torch.stack([2 * kinds, 2 * kinds + 1])).T
        images = script.mirrored[pairs]
        action = torch.where(mirrored[:, None], images, pairs)
        opposite = torch.where(mirrored[:, None], pairs, images)
        has_no_side = (action == opposite).all(1) | (action == NONE).any(1)
        return {"action": action, "opposite": opposite.masked_fill(has_no_side[:, None], NONE)}

    def _negative_weights(self, episodes: Tensor, speakers: Tensor, texts: Tensor) -> Tensor:
        """[episode, speaker]: how much the speaker's words count as wrong for the episode.

        Names of another domain count for little. Otherwise the network could rule out every name
        that only generated motion has, merely by noticing that a sensor made the skeleton.
        """
        script, own = self.script, texts[: len(episodes), :1]
        same_domain = script.domain[episodes, None] == script.domain[speakers]
        is_wrong = ~script.related[script.concept[episodes]][:, script.concept[speakers]]
        is_wrong &= (texts[:, 0] != NONE) & (own != texts[:, 0])
        # Unlabelled recorded motion could be anything, and idling is none of the ranking's concern.
        is_wrong &= (own != NONE) | self.corpus.timed[episodes, None]
        return torch.where(same_domain, 1.0, self.foreign_weight) * is_wrong

    def _verdicts(self, episodes: Tensor, is_early: Tensor) -> Batch:
        """[episode, unknown and each listed action]: which answers are right, and which wrong.

        A timed label rules out the rest of the list. Any other says too little of the moment, and
        rules out only what people never do unawares: the signals and the alarms. Early in an alarm,
        unknown is right too.
        """
        corpus, script, concepts = self.corpus, self.script, self.script.concept[episodes]
        timed, is_acting = corpus.timed[episodes, None], corpus.acting[episodes, None] != 0
        is_named, is_idle = concepts[:, None] != 0, corpus.span[episodes, :1].isnan()
        right = script.is_listed_as[concepts] & timed
        wrong = ~script.may_be_listed_as[concepts] & (timed | script.is_deliberate)
        wrong &= is_idle | (is_acting & (is_named | corpus.ordinary[episodes, None]))
        is_listed = right.any(1, keepdim=True) & ~is_early[:, None]
        return {
            "right": torch.cat([~is_listed, right], dim=1),
            "wrong": torch.cat([is_listed, wrong], dim=1) & wrong.any(1, keepdim=True),
            "is_doubtful": script.is_generated[episodes]
            & ~(is_listed[:, 0] | script.is_signal[concepts]),
        }

    def _unperformed(self, dice: Dice) -> Tensor:
        count = len(self.script.unperformed_names)
        rows = dice.below(count, _UNPERFORMED if count else 0)
        names = self.script.unperformed_names.draw(rows, dice)
        return torch.stack([names, self.script.unperformed_descriptions[rows]], dim=1)


def per_window(values: Tensor) -> Tensor:
    return values.repeat_interleave(WINDOWS_PER_EPISODE, dim=0)


def _either(texts: Tensor, otherwise: Tensor) -> Tensor:
    return torch.where(texts == NONE, otherwise, texts)
