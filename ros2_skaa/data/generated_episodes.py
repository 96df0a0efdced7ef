"""Episodes of generated motion, with hands."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np

from ros2_skaa.data import episodes
from ros2_skaa.data.captions.words import without_sides
from ros2_skaa.data.episodes import Episode, Meaning
from ros2_skaa.data.generated import scenes
from ros2_skaa.data.generated.hand_shapes import Shapes, nominal_shapes
from ros2_skaa.data.generated.lexicon import entry_named, load_lexicon

_RATES = (15.0, 15.0, 15.0, 10.0, 7.0)  # slow cameras blur fast motion
_DESCRIBED = 4  # performances of each action that keep their sentence, as embedding it is slow
_FAVOUR = 24  # times as many performances of the actions that matter most
_IDLE_SECONDS = 8.0


def lexicon_episodes(
    repeats: int,
    favoured: Collection[str],
    is_left_out: Callable[[Meaning], bool],
    seed: int,
    shapes: Shapes | None = None,
) -> Iterator[Episode]:
    for number, entry in enumerate(load_lexicon()):
        # A generator each, so that leaving one action out changes no other.
        rng = np.random.default_rng([seed, number])
        if is_left_out(Meaning(entry.names)):
            continue
        favour = _FAVOUR if any(name in favoured for name in entry.names) else 1
        for index in range(repeats * favour):
            performance = scenes.perform(entry, rng, rng.choice(_RATES), shapes or nominal_shapes())
            if _does_what_is_left_out(performance, is_left_out):
                continue
            description = performance.description if index < _DESCRIBED * favour**0.5 else ""
            description = without_sides(description) if index % 2 else description
            yield from _episodes(performance, Meaning(entry.names, description))


def named_episodes(
    names: Collection[str], count: int, rng: np.random.Generator, shapes: Shapes | None = None
) -> Iterator[Episode]:
    """`count` performances of each, with no sentence."""
    for entry in map(entry_named, names):
        for _ in range(count):
            performance = scenes.perform(entry, rng, rng.choice(_RATES), shapes or nominal_shapes())
            yield from _episodes(performance, Meaning(entry.names))


def improvised_episodes(
    count: int,
    is_left_out: Callable[[Meaning], bool],
    rng: np.random.Generator,
    shapes: Shapes | None = None,
) -> Iterator[Episode]:
    for _ in range(count):
        performance = scenes.improvise(rng, rng.choice(_RATES), shapes or nominal_shapes())
        if not _does_what_is_left_out(performance, is_left_out):
            yield from _episodes(performance, Meaning((), performance.description))


def idle_episodes(
    count: int, rng: np.random.Generator, shapes: Shapes | None = None
) -> Iterator[Episode]:
    for _ in range(count):
        track = scenes.idle(rng, _IDLE_SECONDS, rng.choice(_RATES), shapes or nominal_shapes())
        yield from episodes.of_timeline(track, [])


def words_without_motion(
    is_left_out: Callable[[Meaning], bool], rng: np.random.Generator
) -> list[Meaning]:
    """What the lexicon says about the actions whose motion is left out."""
    left_out = [entry for entry in load_lexicon() if is_left_out(Meaning(entry.names))]
    return [
        Meaning(entry.names, scenes.describe(entry, rng))
        for entry in left_out
        for _ in range(_DESCRIBED)
    ]


def _episodes(performance: scenes.Performance, meaning: Meaning) -> Iterator[Episode]:
    action = (performance.start, performance.end, meaning)
    for episode in episodes.of_timeline(performance.track, [action], rests_after=True):
        # What leads up to an action, such as the walk before a fall, is not idle.
        is_before = episode.first < performance.start
        yield replace(episode, last=performance.idle_until) if is_before else episode


def _does_what_is_left_out(
    performance: scenes.Performance, is_left_out: Callable[[Meaning], bool]
) -> bool:
    """An action by another name may still sit down, say, as one of its steps."""
    return is_left_out(Meaning((performance.description,)))
