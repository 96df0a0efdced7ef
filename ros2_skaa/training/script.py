"""The words of a corpus: every text that an episode may be paired with, numbered and embedded."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, product

import numpy as np
import torch
from torch import Tensor

from ros2_skaa.data.captions.facts import needs_hands
from ros2_skaa.data.captions.words import caption_wordings, conjugations
from ros2_skaa.data.episodes import Meaning
from ros2_skaa.model.vocabulary import mirror_words, plain
from ros2_skaa.training.corpus import GENERATED, Corpus
from ros2_skaa.training.motion_bank import Dice, Tables
from ros2_skaa.training.text_cache import cached_embeddings

NONE = -1
_SYNONYMS = 0.85  # the cosine between two names from which neither is a negative for the other


class Choices(Tables):
    """Rows of text numbers, of any lengths, to draw one from each."""

    def __init__(self, rows: Sequence[Sequence[int]]) -> None:
        super().__init__()
        counts = np.array([len(row) for row in rows], int)
        numbers = np.array([*(number for row in rows for number in row), NONE], int)
        self.keep(counts=counts, starts=np.cumsum(counts) - counts, numbers=numbers)

    def __len__(self) -> int:
        return len(self.counts)

    def draw(self, rows: Tensor, dice: Dice) -> Tensor:
        drawn = self.numbers[self.starts[rows] + dice.below(self.counts[rows], len(rows))]
        return torch.where(self.counts[rows] > 0, drawn, NONE)


@dataclass(frozen=True)
class Wording:
    """The words that are trained on beside the episodes' own."""

    unperformed: Sequence[Meaning] = ()  # of actions whose motion is left out
    paraphrases: Sequence[Sequence[str]] = ()  # pairs that people wrote of one motion
    listed: Sequence[str] = ()  # the default list
    signals: Sequence[str] = ()
    alarms: Sequence[str] = ()


class Script(Tables):
    """With no text model, `classes` are the only texts, and their embeddings are one-hot."""

    def __init__(
        self,
        corpus: Corpus,
        text_model: str | None,
        classes: Sequence[str],
        wording: Wording | None = None,
    ) -> None:
        super().__init__()
        wording, meanings = wording or Wording(), [episode.meaning for episode in corpus.episodes]
        self._reads_text = text_model is not None
        self.numbers = {plain(name): number for number, name in enumerate(classes)}
        concepts: dict[tuple[str, ...], int] = {(): 0}
        for meaning in meanings:
            concepts.setdefault(meaning.names, len(concepts))
        facts = list(caption_wordings())[: corpus.facts.shape[2]]
        self.names = Choices([self._number_names(names) for names in concepts])
        self.captions = Choices([self._numbered(caption_wordings()[f]).tolist() for f in facts])
        self.unperformed_names = Choices([self._number_names(m.names) for m in wording.unperformed])
        self.keep(
            concept=np.array([concepts[meaning.names] for meaning in meanings]),
            domain=np.unique(corpus.domains, return_inverse=True)[1],
            is_generated=np.array(corpus.domains) == GENERATED,
            is_written=np.array([meaning.is_written for meaning in meanings]),
            description=self._numbered(meaning.description for meaning in meanings),
            sided_name=self._numbered(_sided_names(corpus)),
            hand_facts=np.array(list(map(needs_hands, facts)), bool),
            unperformed_descriptions=self._numbered(m.description for m in wording.unperformed),
            paraphrases=self._numbered(chain(*wording.paraphrases)).reshape(-1, 2),
            listed=self._numbered(wording.listed),
        )

        own = list(self.numbers)
        images = [self._number(mirror_words(text)) for text in own]
        # A closed set that has a class but not its mirror image gets no text for the image.
        mirrored = np.array([*images, *range(len(own), len(self.numbers)), NONE], int)
        for number, image in enumerate(images):
            mirrored[image] = number if image != NONE else NONE
        if text_model is None:
            embeddings = np.eye(len(self.numbers), dtype=np.float32)
        else:
            embeddings = cached_embeddings(text_model, list(self.numbers))
        related = self._related(list(concepts), embeddings)
        self.keep(mirrored=mirrored, embeddings=embeddings, related=related)
        self.keep(**_standing_on_the_list(list(concepts), related, wording))
        self.known_names = [plain(name) for names in concepts for name in names]
        self.known_names += [plain(name) for m in wording.unperformed for name in m.names]

    def _numbered(self, texts: Iterable[str]) -> np.ndarray:
        return np.array([self._number(text) for text in texts], int)

    def _number(self, text: str) -> int:
        if text and self._reads_text:
            return self.numbers.setdefault(plain(text), len(self.numbers))
        return self.numbers.get(plain(text), NONE)

    def _number_names(self, names: Iterable[str]) -> list[int]:
        forms = (form for name in names for form in (name, *conjugations(name)))
        return [number for number in map(self._number, forms) if number != NONE]

    def _related(self, concepts: list[tuple[str, ...]], embeddings: np.ndarray) -> np.ndarray:
        """[concept, concept]: whether the second's names may be true of the first's motion.

        The nameless concept is first.
        """
        owners = np.array([index for index, names in enumerate(concepts) for _ in names], int)
        numbers = np.array([self._number(name) for names in concepts for name in names], int)
        owners, vectors = owners[numbers != NONE], embeddings[numbers[numbers != NONE]]
        first, second = np.nonzero(vectors @ vectors.T > _SYNONYMS)
        related = np.zeros((len(concepts), len(concepts)), bool)
        related[owners[first], owners[second]] = True
        if self._reads_text:
            for special, general in _kinds(concepts):
                related[special, general] = True
        return related


def _standing_on_the_list(
    concepts: list[tuple[str, ...]], related: np.ndarray, wording: Wording
) -> dict[str, np.ndarray]:
    """[concept, listed action] tables. Listed actions and signals are never each other."""

    def table(names_of: Iterable[Sequence[str]], wanted: Sequence[str]) -> np.ndarray:
        return np.array([[plain(name) in names for name in wanted] for names in names_of], bool)

    is_listed_as = table(concepts, wording.listed)
    is_signal = table(concepts, wording.signals).any(axis=1)
    is_close = related.astype(np.float32) @ table((c[:1] for c in concepts), wording.listed) > 0
    is_close[is_signal | is_listed_as.any(axis=1)] = False
    return {
        "is_signal": is_signal,
        "is_alarm": table(concepts, wording.alarms).any(axis=1),
        "is_listed_as": is_listed_as,
        "may_be_listed_as": is_listed_as | is_close,
        "is_deliberate": table([[*wording.signals, *wording.alarms]], wording.listed)[0],
    }


def _kinds(concepts: list[tuple[str, ...]]) -> Iterable[tuple[int, int]]:
    """Pairs in which one name holds another whole: to "trip and fall" is also to "fall"."""
    owners = defaultdict(list)
    for index, names in enumerate(concepts):
        for name in names:
            owners[tuple(plain(name).split())].append(index)
    for words, specials in owners.items():
        for start, end in combinations(range(len(words) + 1), 2):
            yield from product(specials, owners.get(words[start:end], ()))


def _sided_names(corpus: Corpus) -> Iterable[str]:
    """Such as "wave with the left hand", where the facts show which limb does the action."""
    columns = {fact: column for column, fact in enumerate(caption_wordings())}
    for episode, facts, captioned in zip(
        corpus.episodes, corpus.facts[:, 0].numpy(), corpus.captioned.tolist(), strict=True
    ):
        name = episode.meaning.names[0] if episode.meaning.names else ""
        limb = ""
        if captioned and episode.timed and name and mirror_words(name) == name:
            # In a stoop the arm that reaches merely hangs, and it is the other that moves.
            by_hand = "at_floor" if facts[columns["leans_forward"]] else "moves"
            for fact, noun in ((by_hand, "hand"), ("leg_lifts", "leg")):
                if facts[columns[f"one/{fact}"]] and facts[columns["in_place"]]:
                    limb = f"the {'left' if facts[columns[f'left/{fact}']] else 'right'} {noun}"
        yield f"{name} with {limb}" if limb else ""
