"""Memory group sampling: everyone's recent poses, and which moments of them the network sees.

A lag counts frames at the model's rate back from the newest. Tables run from oldest to newest.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ros2_skaa.model.backends import HAND_FRAMES
from ros2_skaa.model.manifest import Sampling
from ros2_skaa.skeleton.convert import with_hands
from ros2_skaa.skeleton.layouts import BODY
from ros2_skaa.skeleton.recording import Track

LONGEST_GAP = 0.5  # seconds; nothing is interpolated across a longer one
SHORTEST_STEP = 5e-4  # seconds; a stamp closer to the last one counts as repeated
_STAMP_TOLERANCE = 1e-6  # seconds; about what a float keeps of a Unix time

_LEAST_CAPACITY = 64  # frames


def halving_lags(frames: int, group: int) -> np.ndarray:
    """Every `group` frames into the past, the spacing doubles."""
    spacings = 2 ** (np.arange(frames - 1) // group)
    return np.concatenate([[0], np.cumsum(spacings)])[::-1]


def paper_lags(group_index: int, frames: int = 16) -> np.ndarray:
    """The working group of Liu et al.: half of the newest queue and half of the memory."""
    queue = np.arange(frames)[::-1]
    working = queue
    # The table stops changing once the memory has been halved down to one frame.
    for _ in range(min(group_index, frames.bit_length())):
        working = np.concatenate([working[1::2] + frames, queue[1::2]])
    return working


def lags_in_seconds(sampling: Sampling, group_index: int = 0) -> np.ndarray:
    if sampling.kind == "paper":
        lags = paper_lags(group_index, sampling.frames)
    else:
        group = sampling.group if sampling.kind == "per_frame" else sampling.frames
        lags = halving_lags(sampling.frames, group)
    return lags / sampling.rate


class Sampler:
    """Says when a person is due an answer, and which lags its window holds."""

    def __init__(self, sampling: Sampling) -> None:
        self._sampling = sampling
        self.in_groups = sampling.kind == "paper"
        self.lags = lags_in_seconds(sampling)  # everyone's on every frame, unless `in_groups`
        longest = lags_in_seconds(sampling, group_index=sampling.frames)[0]
        self.horizon = float(longest) + sampling.frames / sampling.rate
        # A hand that was last seen longer ago than this is in no frame that is read for hands.
        oldest_read = self.horizon if self.in_groups else float(self.lags[-HAND_FRAMES:][0])
        self.hands_horizon = oldest_read + LONGEST_GAP

    def lags_in_groups(self, previous_age: float, age: float) -> np.ndarray | None:
        """The published sampler's, if its queue has filled between these seconds in view."""
        groups = self._full_groups(age)
        if groups == self._full_groups(previous_age):
            return None
        newest = (groups * self._sampling.frames - 1) / self._sampling.rate
        return age - newest + lags_in_seconds(self._sampling, groups - 1)

    def _full_groups(self, elapsed: float) -> int:
        frames_seen = int((elapsed + _STAMP_TOLERANCE) * self._sampling.rate) + 1
        return frames_seen // self._sampling.frames


def interpolate(stamps: np.ndarray, joints: np.ndarray, times: np.ndarray) -> np.ndarray:
    """[T] stamps and [T, ...] joints at `times` of any shape -> [*times.shape, ...].

    The first and last poses hold outside the stamps. A joint that only one of the two frames
    around a time has is taken from the nearer frame.
    """
    weight, whole = np.modf(np.interp(times, stamps, np.arange(len(stamps), dtype=float)))
    before = whole.astype(np.intp)
    weight = weight.astype(joints.dtype).reshape(before.shape + (1,) * (joints.ndim - 1))
    earlier, later = joints.take(before, axis=0), joints.take(before + 1, axis=0, mode="clip")
    blended = later - earlier
    blended *= weight
    blended += earlier
    if np.count_nonzero(is_missing := np.isnan(blended)):
        # Not 0.5: halfway is common, and rounding in the stamps must not pick the side.
        np.copyto(blended, np.where(weight < 0.51, earlier, later), where=is_missing)
    return blended


class Past(NamedTuple):
    """The people of one frame, up to that frame. Later frames do not change it."""

    stamps: np.ndarray  # [T]
    joints: np.ndarray  # [T, columns, 15 or 57, 3] float32, from each person's origin
    columns: Sequence[int] | None  # these people's, unless they are all the columns in order
    origins: np.ndarray  # [people, 1, 1, 3]

    def windows(self, lags: np.ndarray, hands: bool) -> np.ndarray:
        """[people, lags, 15 or 57, 3] in float32, each near the origin, as the network needs."""
        poses = interpolate(self.stamps, self.joints, self.stamps[-1] - lags).swapaxes(0, 1)
        poses = poses if hands else poses[:, :, BODY]
        return np.ascontiguousarray(poses if self.columns is None else poses[self.columns])

    def at(self, lags: np.ndarray, hands: bool = False) -> np.ndarray:
        """The same in the skeletons' frame. Before a person's first frame, that pose holds."""
        return self.windows(lags, hands) + self.origins

    def of(self, person: int) -> "Past":
        column = person if self.columns is None else self.columns[person]
        joints = self.joints[:, column : column + 1]
        return Past(self.stamps, joints, None, self.origins[person : person + 1])


class History:
    """Keeps at least the last `horizon` seconds, in memory that does not grow with age.

    Each person has a column. What a `Past` can see is never written again, but copied.
    """

    def __init__(self, horizon: float) -> None:
        self._horizon = horizon
        self._count = 0
        self._stamps = np.empty(0)
        self._joints = np.empty((0, 0, BODY.stop, 3), np.float32)
        # Where each was first seen: float32 is too coarse far from a map's origin.
        self._origins = np.empty((0, 1, 3))
        self._names: list[str] = []
        self._missed: dict[str, int] = {}  # how many frames in a row, of those not in the last

    def append(self, stamp: float, names: list[str], poses: np.ndarray) -> Past:
        if self._count == len(self._stamps):
            self._make_room(stamp)
        if poses.shape[1] != self._joints.shape[2]:
            poses, self._joints = self._to_one_layout(poses)
        self._stamps[self._count] = stamp
        if names == self._names and not self._missed:
            columns, origins = None, self._origins
            self._joints[self._count] = poses - origins
        else:
            columns = self._write_some(names, poses)
            origins = self._origins[columns]
        self._count = count = self._count + 1
        return Past(self._stamps[:count], self._joints[:count], columns, origins[:, None])

    def forget(self, names: Sequence[str]) -> None:
        gone = set(names)
        kept = [column for column, name in enumerate(self._names) if name not in gone]
        self._names = [self._names[column] for column in kept]
        self._missed = {name: count for name, count in self._missed.items() if name not in gone}
        self._joints, self._origins = self._joints.take(kept, axis=1), self._origins[kept]

    def reorder(self, name: str, order: Sequence[int]) -> None:
        """Rename a person's joints throughout their past. `order` is for 57 joints."""
        column, self._joints = self._names.index(name), self._joints.copy()
        self._joints[:, column] = self._joints[:, column][:, order[: self._joints.shape[2]]]

    def last(self, name: str, seconds: float) -> Track:
        """Up to the person's last frame. It has hands if one was seen."""
        column, count = self._names.index(name), self._count - self._missed.get(name, 0)
        everything = Track(self._stamps[:count], self._joints[:count, column])
        recent = everything.between(everything.stamps[-1] - seconds, everything.stamps[-1])
        joints = _without_unseen_hands(recent.joints + self._origins[column])
        return Track(recent.stamps, joints.astype(np.float32))

    def _write_some(self, names: list[str], poses: np.ndarray) -> list[int]:
        """For a frame in which people arrive, are missing, return or change their order."""
        known = set(self._names)
        if arrivals := [index for index, name in enumerate(names) if name not in known]:
            self._add([names[index] for index in arrivals], poses[arrivals])
        column_of = {name: column for column, name in enumerate(self._names)}
        columns, now = [column_of.pop(name) for name in names], self._count
        self._joints[now] = self._joints[now - 1]
        self._joints[now, columns] = poses - self._origins[columns]
        for name, column in zip(names, columns, strict=True):
            if missed := self._missed.get(name):
                ends, gap = [now - missed - 1, now], slice(now - missed, now)
                around = self._stamps[ends], self._joints[ends, column]
                self._joints[gap, column] = interpolate(*around, self._stamps[gap])
        self._missed = {name: self._missed.get(name, 0) + 1 for name in column_of}
        return columns

    def _add(self, names: list[str], poses: np.ndarray) -> None:
        origins = np.nanmean(poses[:, BODY], axis=1, keepdims=True)
        held = np.broadcast_to(poses - origins, (len(self._joints), *poses.shape))
        self._joints = np.concatenate([self._joints, held], axis=1, dtype=np.float32)
        self._origins = np.concatenate([self._origins, origins])
        self._names = self._names + names

    def _to_one_layout(self, poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self._joints.shape[2] == BODY.stop:
            poses = _without_unseen_hands(poses)
        if poses.shape[1] == self._joints.shape[2]:
            return poses, self._joints
        return with_hands(poses), with_hands(self._joints)

    def _make_room(self, stamp: float) -> None:
        # One frame before the horizon stays, to interpolate from.
        first = max(int(self._stamps.searchsorted(stamp - self._horizon)) - 1, 0)
        stamps, joints = self._stamps[first:], _without_unseen_hands(self._joints[first:])
        self._count = len(stamps)
        capacity = max(_LEAST_CAPACITY, self._count * 3 // 2)
        self._stamps = np.zeros(capacity)
        self._joints = np.zeros((capacity, *joints.shape[1:]), np.float32)
        self._stamps[: self._count], self._joints[: self._count] = stamps, joints


def joined(batches: Sequence[np.ndarray]) -> np.ndarray:
    """Several [people, lags, 15 or 57, 3] as one, with hands if any has them."""
    if len(batches) == 1:
        return batches[0]
    is_mixed = len({batch.shape[2] for batch in batches}) > 1
    return np.concatenate(list(map(with_hands, batches)) if is_mixed else batches)


def _without_unseen_hands(joints: np.ndarray) -> np.ndarray:
    return joints[..., BODY, :] if np.isnan(joints[..., BODY.stop :, 0]).all() else joints
