"""Trimmed, labelled clips on the two sides of a partition, read one at a time."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets import jhmdb, load_set, ntu
from ros2_skaa.data.splits import split_people
from ros2_skaa.errors import InputError
from ros2_skaa.experiments.settings import Data, Workspace
from ros2_skaa.skeleton.layouts import NTU25, Layout, layout_named
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.stream.sampling import interpolate

_FOLDS = 3


@dataclass(frozen=True)
class Examples:
    classes: tuple[str, ...]
    labels: np.ndarray  # each example's place in `classes`
    keys: np.ndarray  # what `read` takes
    read: Callable[[int], Sequence[Track]]  # the main actor first

    def __len__(self) -> int:
        return len(self.keys)

    def where(self, chosen: np.ndarray) -> "Examples":
        return replace(self, labels=self.labels[chosen], keys=self.keys[chosen])

    def of_classes(self, names: Collection[str]) -> "Examples":
        """Only these classes, numbered afresh."""
        kept = np.array([name in names for name in self.classes])
        subset = self.where(kept[self.labels])
        classes = tuple(name for name in self.classes if name in names)
        return replace(subset, classes=classes, labels=(kept.cumsum() - 1)[subset.labels])

    def resized(
        self, chosen: np.ndarray, spans: np.ndarray, frames: int, people: int
    ) -> np.ndarray:
        """[B, people, frames, V, C] of the [B, 2] shares of each clip; NaN where nobody is."""
        return np.stack(
            [
                _resize(self.read(key), start, end, frames, people)
                for key, (start, end) in zip(
                    self.keys[chosen].tolist(), spans.tolist(), strict=True
                )
            ]
        )


def load_examples(data: Data, workspace: Workspace) -> tuple[Examples, Examples]:
    """The training side and the test side."""
    if data.set in ntu.CLASS_COUNTS:
        return _ntu_examples(data, workspace)
    training, test = partition_clips(data, workspace.data_root)
    classes = tuple(sorted({label.action for clip in training + test for label in clip.labels}))
    return _trim(training, classes), _trim(test, classes)


def partition_clips(data: Data, data_root: Path) -> tuple[list[Clip], list[Clip]]:
    clips = _load(data.set, data_root, layout_named(data.layout))
    partitions = ("1", "2", "3") if data.set == "jhmdb" else ("xsub",)
    if data.partition not in partitions:
        raise InputError(
            f"data.partition: {data.set} has {', '.join(partitions)}, not {data.partition}"
        )
    if data.set == "jhmdb":
        names = jhmdb.held_out(data_root / data.set, int(data.partition))
        training = [clip for clip in clips if clip.name not in names]
        test = [clip for clip in clips if clip.name in names]
    else:
        training, test = split_people(data.set, clips)
    if data.development_fold is None:
        return training, test
    fold = sorted({clip.subject for clip in training})[data.development_fold - 1 :: _FOLDS]
    return [c for c in training if c.subject not in fold], [
        c for c in training if c.subject in fold
    ]


@lru_cache(maxsize=2)
def _load(name: str, data_root: Path, layout: Layout) -> list[Clip]:
    return load_set(name, data_root, layout)


def _trim(clips: list[Clip], classes: tuple[str, ...]) -> Examples:
    spans = [(clip, label) for clip in clips for label in clip.labels]
    tracks = [[track.between(at.start, at.end) for track in clip.tracks] for clip, at in spans]
    labels = np.array([classes.index(label.action) for _, label in spans], int)
    return Examples(classes, labels, np.arange(len(spans)), tracks.__getitem__)


def _ntu_examples(data: Data, workspace: Workspace) -> tuple[Examples, Examples]:
    if data.layout != NTU25.name or data.development_fold:
        raise InputError(f"data: {data.set} takes layout {NTU25.name}, and no development_fold")
    store = ntu.open_store(workspace.data_root / data.path, workspace.cache)
    every = Examples(
        ntu.class_names(data.set), store.labels, np.arange(len(store.labels)), store.tracks
    )
    training, test = store.sides(data.set, data.partition)
    return every.where(training), every.where(test)


def _resize(
    tracks: Sequence[Track], start: float, end: float, frames: int, people: int
) -> np.ndarray:
    """Cut first, so that nothing after `end` can reach the result. Tracks share their stamps."""
    stamps = tracks[0].stamps
    first, duration = stamps[0], stamps[-1] - stamps[0]
    stamps = stamps[: stamps.searchsorted(first + end * duration + 1e-9, side="right")]
    times = np.linspace(min(first + start * duration, stamps[-1]), stamps[-1], frames)
    resized = np.full((people, frames, *tracks[0].joints.shape[1:]), np.nan, np.float32)
    for slot, track in zip(resized, tracks, strict=False):
        slot[:] = interpolate(stamps, track.joints[: len(stamps)], times)
    return resized
