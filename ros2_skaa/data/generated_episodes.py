"""Episodes of generated motion."""

from collections.abc import Callable, Collection, Iterator

import numpy as np

from ros2_skaa.data import episodes
from ros2_skaa.data.episodes import Episode, Meaning
from ros2_skaa.data.generated import scenes
from ros2_skaa.data.generated.lexicon import load_lexicon

_RATES = (15.0, 15.0, 15.0, 10.0, 7.0)  # slow cameras blur fast motion
_DESCRIBED = 4  # performances of each action that keep their sentence, as embedding it is slow
_FAVOUR = 8  # times as many performances of the actions that matter most
_IDLE_SECONDS = 8.0


def lexicon_episodes(
    repeats: int,
    favoured: Collection[str],
    is_left_out: Callable[[Meaning], bool],
    rng: np.random.Generator,
) -> Iterator[Episode]:
    for entry in load_lexicon():
        if is_left_out(Meaning(entry.names)):
            continue
        favour = _FAVOUR if any(name in favoured for name in entry.names) else 1
        for index in range(repeats * favour):
            performance = scenes.perform(entry, rng, rate=rng.choice(_RATES))
            description = performance.description if index < _DESCRIBED * favour else ""
            yield from _episodes(performance, Meaning(entry.names, description))


def improvised_episodes(count: int, rng: np.random.Generator) -> Iterator[Episode]:
    for _ in range(count):
        performance = scenes.improvise(rng, rng.choice(_RATES))
        yield from _episodes(performance, Meaning((), performance.description))


def idle_episodes(count: int, rng: np.random.Generator) -> Iterator[Episode]:
    for _ in range(count):
        yield from episodes.of_timeline(scenes.idle(rng, _IDLE_SECONDS, rng.choice(_RATES)), [])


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
    return episodes.of_timeline(performance.track, [action], rests_after=True)
