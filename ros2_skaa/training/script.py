"""The words of a corpus: every text that an episode may be paired with, numbered and embedded."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, product

import numpy as np

from ros2_skaa.data.captions.words import caption_wordings, conjugations, mirror_words
from ros2_skaa.data.episodes import Meaning
from ros2_skaa.model.vocabulary import plain
from ros2_skaa.training.corpus import Corpus
from ros2_skaa.training.text_cache import cached_embeddings

NONE = -1
_SYNONYMS = 0.85  # the cosine between two names from which neither is a negative for the other


class Choices:
    """Rows of text numbers, of any lengths, to draw one from each."""

    def __init__(self, rows: Sequence[Sequence[int]]) -> None:
        self._counts = np.array([len(row) for row in rows], int)
        self._starts = np.cumsum(self._counts) - self._counts
        self._values = np.array([*(value for row in rows for value in row), NONE], int)

    def __len__(self) -> int:
        return len(self._counts)

    def draw(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        offsets = (rng.random(len(rows)) * self._counts[rows]).astype(int)
        return np.where(self._counts[rows] > 0, self._values[self._starts[rows] + offsets], NONE)


class Script:
    """With no text model, `classes` are the only texts, and their embeddings are one-hot."""

    def __init__(
        self,
        corpus: Corpus,
        text_model: str | None,
        classes: Sequence[str],
        words_only: Sequence[Meaning] = (),
    ) -> None:
        self._reads_text = text_model is not None
        self.numbers = {plain(name): number for number, name in enumerate(classes)}
        concepts: dict[tuple[str, ...], int] = {(): 0}
        for episode in corpus.episodes:
            concepts.setdefault(episode.meaning.names, len(concepts))
        self.concept = np.array([concepts[episode.meaning.names] for episode in corpus.episodes])
        self.domain = np.unique(corpus.domains, return_inverse=True)[1]
        self.names = Choices([self._number_names(names) for names in concepts])
        self.description = np.array([self._number(e.meaning.description) for e in corpus.episodes])
        self.sided_name = np.array([self._number(text) for text in _sided_names(corpus)])
        wordings = list(caption_wordings().values())[: corpus.facts.shape[2]]
        self.captions = Choices([list(map(self._number, texts)) for texts in wordings])
        self.unperformed_names = Choices([self._number_names(m.names) for m in words_only])
        self.unperformed_descriptions = np.array(
            [self._number(m.description) for m in words_only], int
        )

        own = list(self.numbers)
        mirrored = [self._number(mirror_words(text)) for text in own]
        # A closed set that has a class but not its mirror image gets no text for the image.
        self.mirrored = np.array([*mirrored, *range(len(own), len(self.numbers)), NONE], int)
        for number, image in enumerate(mirrored):
            self.mirrored[image] = number if image != NONE else NONE
        if text_model is None:
            self.embeddings = np.eye(len(self.numbers), dtype=np.float32)
        else:
            self.embeddings = cached_embeddings(text_model, list(self.numbers))
        self.related = self._related(list(concepts))
        self.known_names = [plain(name) for names in concepts for name in names]
        self.known_names += [plain(name) for meaning in words_only for name in meaning.names]

    def _number(self, text: str) -> int:
        if text and self._reads_text:
            return self.numbers.setdefault(plain(text), len(self.numbers))
        return self.numbers.get(plain(text), NONE)

    def _number_names(self, names: Iterable[str]) -> list[int]:
        forms = (form for name in names for form in (name, *conjugations(name)))
        return [number for number in map(self._number, forms) if number != NONE]

    def _related(self, concepts: list[tuple[str, ...]]) -> np.ndarray:
        """[concept, concept]: whether the second's names may be true of the first's motion.

        The nameless concept is first.
        """
        owners = np.array([index for index, names in enumerate(concepts) for _ in names], int)
        numbers = np.array([self._number(name) for names in concepts for name in names], int)
        owners, vectors = owners[numbers != NONE], self.embeddings[numbers[numbers != NONE]]
        first, second = np.nonzero(vectors @ vectors.T > _SYNONYMS)
        related = np.zeros((len(concepts), len(concepts)), bool)
        related[owners[first], owners[second]] = True
        if self._reads_text:
            for special, general in _kinds(concepts):
                related[special, general] = True
        return related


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
        corpus.episodes, corpus.facts[:, 0], corpus.captioned, strict=True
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
