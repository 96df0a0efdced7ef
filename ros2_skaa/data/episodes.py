"""Cuts labelled tracks into the stretches that a stream model learns from."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ros2_skaa.skeleton.layouts import BODY, BODY15
from ros2_skaa.skeleton.recording import Track

LYING = ("lying on the floor", "lying on the ground", "lie still on the floor")
_SETTLING = 0.2  # seconds after an action in which the person is neither acting nor idle
_AFTERMATH = 2.0  # seconds in which the network should still know what has just been done
_PIECE = 2.0  # seconds; the length that untimed motion is cut to
_SHORTEST = 0.2  # seconds
_WITH_T_POSE = 4  # one clip in so many; its length picks it, so no seed is needed


@dataclass(frozen=True)
class Meaning:
    names: tuple[str, ...] = ()  # the first is the main one; none for motion with no name
    description: str = ""
    is_written: bool = False  # by people, of this very motion, so it is better than the names


@dataclass(frozen=True)
class Episode:
    """Windows that end between `first` and `last` share these targets."""

    track: Track
    first: float
    last: float
    acting: float  # 1, 0, or NaN where it is not known
    meaning: Meaning = Meaning()
    span: tuple[float, float] | None = None  # the motion that captions describe
    timed: bool = False  # the span is exactly one action, so progress is known
    ordinary: bool = False  # though it may have no name, it is known to be no signal and no fall

    @property
    def is_aftermath(self) -> bool:
        return self.acting == 0 and self.span is not None


def of_timeline(
    track: Track, actions: Sequence[tuple[float, float, Meaning]], rests_after: bool = False
) -> Iterator[Episode]:
    """Each (start, end, meaning) in order, and idle between them.

    With `rests_after`, the last pose is taken to last beyond the end of the track.
    """
    begin, finish = float(track.stamps[0]), float(track.stamps[-1])
    inside = [(max(start, begin), min(end, finish), meaning) for start, end, meaning in actions]
    inside = [action for action in inside if action[1] - action[0] >= _SHORTEST]
    starts = [start for start, _, _ in inside] + [finish + _AFTERMATH * rests_after]
    yield from _rest(Episode(track, begin, min(starts[0], finish), 0.0))
    for (start, end, meaning), following in zip(inside, starts[1:], strict=True):
        action = Episode(track, start, end, 1.0, meaning, (start, end), timed=True)
        yield action
        forgotten = min(end + _AFTERMATH, following)
        yield from _rest(replace(action, first=end + _SETTLING, last=forgotten, acting=0.0))
        yield from _rest(Episode(track, forgotten, min(following, finish), 0.0))


def of_trimmed(track: Track, meaning: Meaning) -> Iterator[Episode]:
    """A clip of one action, which may begin and end with rest that must not carry its name."""
    rested = _after_t_pose(track)
    stamps, joints = rested.stamps, _smoothed(rested.joints[:, BODY])
    from_first, from_last = _distance(joints, joints[0]), _distance(joints, joints[-1])
    under_way = np.argmax(from_first > 0.4 * from_first.max())
    gain = from_first - np.interp(stamps - 0.2, stamps, from_first)
    start = stamps[np.flatnonzero(gain[: under_way + 1] < 0.02).max(initial=0)]
    # An action that leads back to where it began is over once the body is halfway there.
    share = 0.5 if from_first[-1] < 0.4 * from_first.max() else 0.15
    end = stamps[::-1][np.argmax(from_last[::-1] > max(0.08, share * from_last.max()))]
    before_the_end = joints[stamps.searchsorted(stamps[-1] - 0.3)]
    ends_at_rest = _hands_are_down(joints[-1]) and _distance(before_the_end, joints[-1]) < 0.3
    action = (start, end if ends_at_rest and end > start + 0.4 else stamps[-1], meaning)
    # Some keep the T-pose as their past, which teaches that earlier motion does not count.
    keeps_t_pose = len(track.stamps) % _WITH_T_POSE == 0
    for episode in of_timeline(rested, [action], rests_after=bool(ends_at_rest)):
        yield replace(episode, track=track) if keeps_t_pose else episode


def of_untimed(
    track: Track, meaning: Meaning, begin: float = -math.inf, finish: float = math.inf
) -> Iterator[Episode]:
    """Motion that `meaning` covers as a whole, with no word on when. Its lulls are left out."""
    begin = max(begin, track.stamps[0])
    for first, last in _pieces(track, begin, finish):
        joints = track.between(first, last).joints
        if len(joints) < 3:
            continue
        excursion = _distance(joints, joints[0]).max()
        if excursion > 0.25:
            # A window also shows what came before its end.
            span = (max(first - 0.7, begin), last)
            yield Episode(track, first, last, 1.0 if excursion > 0.4 else math.nan, meaning, span)
        elif excursion < 0.12 and _hands_are_down(joints[0]):
            yield from _rest(Episode(track, (first + last) / 2, last, 0.0))


def of_daily_life(
    track: Track, meaning: Meaning, begin: float = -math.inf, finish: float = math.inf
) -> Iterator[Episode]:
    """As `of_untimed`, with the lulls: a hand that rests in the air is what looks like a signal."""
    for first, last in _pieces(track, begin, finish):
        lull = Episode(track, first, last, math.nan, meaning, (first, last))
        for episode in list(of_untimed(track, meaning, first, last)) or _rest(lull):
            yield replace(episode, ordinary=True)


def lying_as_a_state(episode: Episode) -> Episode:
    """A person at rest on the floor is not idle: a robot that comes late must notice them."""
    if episode.acting == 1 or (episode.acting != 0 and not episode.ordinary):
        return episode
    track = episode.track
    index = min(int(track.stamps.searchsorted(episode.first)), len(track.stamps) - 1)
    if not np.ptp(track.joints[index, _TRUNK_AND_KNEES, 2]) < 0.4 * _trunk_length(track) + 0.2:
        return episode
    if not abs(np.subtract(*track.joints[index, _SPINE, 2])) < 0.5 * _trunk_length(track):
        return episode
    span = (episode.first, episode.last)
    return Episode(track, *span, 1.0, Meaning(LYING, "the body is flat on the floor"), span)


def _indices(names: str) -> list[int]:
    return [BODY15.index(name) for name in names.split()]


_SPINE = _indices("pelvis neck")
_TRUNK_AND_KNEES = _indices("pelvis neck left_knee right_knee")
_TELLING = _indices("head left_wrist right_wrist left_knee right_knee")
_WRISTS, _SHOULDERS = _indices("left_wrist right_wrist"), _indices("left_shoulder right_shoulder")


def _pieces(track: Track, begin: float, finish: float) -> Iterator[tuple[float, float]]:
    begin, finish = max(begin, track.stamps[0]), min(finish, track.stamps[-1])
    count = max(round((finish - begin) / _PIECE), 1)
    return pairwise(np.linspace(begin, finish, count + 1).tolist())


def _rest(episode: Episode) -> Iterator[Episode]:
    if episode.last - episode.first >= _SHORTEST:
        yield episode


def _trunk_length(track: Track) -> float:
    return float(np.linalg.norm(np.subtract(*track.joints[0, _SPINE])))


def _after_t_pose(track: Track) -> Track:
    """Most Kinder-Gator clips open with the arms out, and drop them before the action."""
    wrists, shoulders = track.joints[:, _WRISTS], track.joints[:, _SHOULDERS]
    spread, width = (np.linalg.norm(np.subtract(*pair[0])) for pair in (wrists, shoulders))
    if not spread > 2.3 * width:
        return track
    height = (wrists - shoulders)[..., 2].mean(axis=1)
    early = height[: len(height) // 2]
    lowest_so_far = np.minimum.accumulate(early)
    is_rising_again = (early > lowest_so_far + 0.1) & (lowest_so_far < early[0] - 0.1)
    descent = early[: np.argmax(is_rising_again) or None]
    return track.between(track.stamps[np.argmax(descent < np.nanmin(descent) + 0.04)], math.inf)


def _smoothed(joints: np.ndarray) -> np.ndarray:
    padded = np.concatenate([joints[:1], joints, joints[-1:]])
    return np.median([padded[:-2], joints, padded[2:]], axis=0)


def _distance(joints: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """How far the farthest of the head, wrists and knees is from where it is in `pose`."""
    return np.nan_to_num(np.linalg.norm((joints - pose)[..., _TELLING, :], axis=-1)).max(axis=-1)


def _hands_are_down(pose: np.ndarray) -> bool:
    """A wrist that is missing is taken to be below the picture."""
    return not (pose[_WRISTS, 2] - pose[_SHOULDERS, 2] >= -0.2).any()
