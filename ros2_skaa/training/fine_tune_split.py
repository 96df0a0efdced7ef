"""Chooses whom to validate on, among a user's recordings."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.evaluation.takes import Take

_HELD_OUT = 0.15  # of the labels
_KEPT = 1 / 3  # of each action's labels, at least, are left to train on
_PARTS = 4


@dataclass(frozen=True)
class Split:
    training: list[Take]
    validation: list[Take]
    by: str


def split(takes: Sequence[Take]) -> Split:
    """By the first grouping that leaves every action enough to train on.

    Trackers number people afresh in each run, so a folder says more of who is who than an id.
    """
    groupings: dict[str, tuple[Sequence[Take], Callable[[Take], Hashable]]] = {
        "folder": (takes, lambda take: take.recording.absolute().parent),
        "person": (takes, lambda take: take.person),
        "recording": (takes, lambda take: take.recording),
        "time": ([part for take in takes for part in _parts(take)], id),
    }
    for by, (pieces, key) in groupings.items():
        groups = defaultdict(list)
        for take in pieces:
            groups[key(take)].append(take)
        if held := _held_out({name: _counts(group) for name, group in groups.items()}):
            training = [take for take in pieces if key(take) not in held]
            return Split(training, [take for take in pieces if key(take) in held], by)
    raise InputError("too few labels to check a model on: label each action three times or more")


def _counts(takes: Sequence[Take]) -> Counter[str]:
    return Counter(label.action for take in takes for label in take.labels)


def _held_out(groups: dict[Hashable, Counter[str]]) -> set[Hashable]:
    total: Counter[str] = sum(groups.values(), Counter())
    held: Counter[str] = Counter()
    chosen = set()
    waiting = {name: counts for name, counts in groups.items() if counts}
    while waiting and held.total() < _HELD_OUT * total.total():
        name = max(waiting, key=lambda name: len(waiting[name].keys() - held.keys()))
        after = held + waiting.pop(name)
        if all(total[action] - after[action] >= _KEPT * total[action] for action in after):
            held = after
            chosen.add(name)
    return chosen


def _parts(take: Take) -> Iterator[Take]:
    """Cut midway between labels, into parts with about as many each."""
    labels = take.labels
    firsts = sorted({part * len(labels) // _PARTS for part in range(_PARTS)} - {0})
    cuts = [(labels[first - 1].end + labels[first].start) / 2 for first in firsts]
    for start, end in pairwise([-np.inf, *cuts, np.inf]):
        inside = tuple(label for label in labels if start <= label.start < end)
        track = take.track.between(start, end)
        if len(track.stamps):
            yield replace(take, track=track, labels=inside)
