"""Episodes of recorded clips, each read in the way that its labels were made."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np

from ros2_skaa.data import episodes
from ros2_skaa.data.captions.words import class_notes
from ros2_skaa.data.clips import Clip
from ros2_skaa.data.episodes import Episode, Meaning
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Label, Track

Labelling = Literal["timed", "partial", "trimmed", "untimed"]

_LONGEST_GAP = 0.5  # seconds, as in the stream, which starts afresh after a longer one
_MUTUAL = ("hand over", "hug", "shake hands")


def episodes_of(
    clip: Clip, labelling: Labelling, is_left_out: Callable[[Meaning], bool], with_notes: bool
) -> Iterator[Episode]:
    """`labelling` is one of:

    timed: labels mark each action, and the rest is idle.
    partial: labels mark some actions, and the rest is idle only where it is still.
    trimmed: the clip is one action, perhaps with rest at its ends.
    untimed: the label says what happens somewhere in the clip.

    Frames of an action that is left out are dropped before anything is computed from them.
    """
    labelled = [(label, _meaning(label, with_notes)) for label in clip.labels]
    dropped = [label for label, meaning in labelled if is_left_out(meaning)]
    if labelling in ("trimmed", "untimed"):
        if dropped:
            return
        meaning = labelled[0][1] if labelled else Meaning()
        cut = episodes.of_trimmed if labelling == "trimmed" else episodes.of_untimed
        for track in _actors(clip):
            for piece in _unbroken(track, []):
                yield from cut(piece, meaning)
        return
    kept = sorted(
        ((label.start, label.end, meaning) for label, meaning in labelled if label not in dropped),
        key=lambda action: action[:2],
    )
    for track in clip.tracks:
        for piece in _unbroken(track, dropped):
            for episode in episodes.of_timeline(piece, kept):
                if labelling == "partial" and episode.span is None:
                    yield from episodes.of_untimed(piece, Meaning(), episode.first, episode.last)
                else:
                    yield episode


def _meaning(label: Label, with_notes: bool) -> Meaning:
    others, description = class_notes().get(label.action, ((), "")) if with_notes else ((), "")
    return Meaning((label.action, *others), description)


def _unbroken(track: Track, dropped: list[Label]) -> Iterator[Track]:
    keep = ~np.isnan(track.joints).all(axis=(1, 2))
    for label in dropped:
        keep &= (track.stamps < label.start - _LONGEST_GAP) | (track.stamps > label.end + 0.5)
    stamps, joints = track.stamps[keep], track.joints[keep]
    breaks = np.flatnonzero(np.diff(stamps) > _LONGEST_GAP) + 1
    for piece in zip(np.split(stamps, breaks), np.split(joints, breaks), strict=True):
        if len(piece[0]) >= 4:
            yield Track(*piece)


def _actors(clip: Clip) -> tuple[Track, ...]:
    """In most two-person clips one person does what the label says, and the other reacts."""
    if len(clip.tracks) < 2 or not clip.labels or clip.labels[0].action in _MUTUAL:
        return clip.tracks
    action = clip.labels[0].action
    first, second = (track.joints[0, BODY15.index("pelvis")] for track in clip.tracks[:2])

    def effort(track: Track, toward: np.ndarray) -> float:
        pelvis = track.joints[:, BODY15.index("pelvis")]
        if action in ("approach", "depart"):
            return float(np.linalg.norm(pelvis[-1] - pelvis[0]))
        return float(np.nanmax((track.joints - track.joints[0]) @ toward))

    is_first = effort(clip.tracks[0], second - first) >= effort(clip.tracks[1], first - second)
    return (clip.tracks[0 if is_first else 1],)
