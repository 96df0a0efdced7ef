"""Episodes of recorded clips, each read in the way that its labels were made."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal

import numpy as np

from ros2_skaa.data import episodes
from ros2_skaa.data.captions.words import class_notes
from ros2_skaa.data.clips import Clip
from ros2_skaa.data.episodes import Episode, Meaning
from ros2_skaa.skeleton.layouts import BODY, BODY15
from ros2_skaa.skeleton.recording import Label, Track

Labelling = Literal["timed", "partial", "trimmed", "untimed", "daily"]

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
    daily: as `untimed` for a label of the whole clip, and otherwise as `partial`; and what has no
        label is no signal and no fall.

    Frames of an action that is left out are dropped before anything is computed from them.
    """
    untimed = episodes.of_daily_life if labelling == "daily" else episodes.of_untimed
    labelled = [(label, meaning_of(label, with_notes)) for label in clip.labels]
    dropped = [label for label, meaning in labelled if is_left_out(meaning)]
    is_whole = all(
        label.end - label.start >= np.ptp(clip.tracks[0].stamps) for label in clip.labels
    )
    if labelling in ("trimmed", "untimed") or (labelling == "daily" and is_whole):
        if dropped:
            return
        meaning = labelled[0][1] if labelled else Meaning()
        cut = episodes.of_trimmed if labelling == "trimmed" else untimed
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
                if labelling != "timed" and episode.span is None:
                    yield from untimed(piece, Meaning(), episode.first, episode.last)
                else:
                    yield episode


def written_episodes(
    clip: Clip, sentences: Iterable[tuple[float, float, str]]
) -> Iterator[Episode]:
    """Each (start, end, text) covers its stretch as an untimed label does."""
    names = tuple(label.action for label in clip.labels)
    for start, end, text in sentences:
        meaning = Meaning(names, text, is_written=True)
        found = episodes.of_untimed(clip.tracks[0], meaning, start, end)
        yield from (episode for episode in found if episode.span)


def meaning_of(label: Label, with_notes: bool) -> Meaning:
    others, description = class_notes().get(label.action, ((), "")) if with_notes else ((), "")
    return Meaning((label.action, *others), description)


def _unbroken(track: Track, dropped: list[Label]) -> Iterator[Track]:
    keep = ~np.isnan(track.joints[:, BODY]).all(axis=(1, 2))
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
        return float(np.nanmax((track.joints - track.joints[0])[:, BODY] @ toward))

    is_first = effort(clip.tracks[0], second - first) >= effort(clip.tracks[1], first - second)
    return (clip.tracks[0 if is_first else 1],)
