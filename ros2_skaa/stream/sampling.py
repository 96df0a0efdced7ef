"""Memory group sampling: which moments of the past the network sees, and resampling to them.

A lag counts frames at the model's rate back from the newest. Tables run from oldest to newest.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from ros2_skaa.model.manifest import Sampling

LONGEST_GAP = 0.5  # seconds; nothing is interpolated across a longer one
_STAMP_TOLERANCE = 1e-6  # seconds; about what a float keeps of a Unix time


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
    """Says when a person is due an answer, and which times its window holds."""

    def __init__(self, sampling: Sampling, always: Sequence[float] = ()) -> None:
        """`always` are lags in seconds that are wanted on every frame, beside the window."""
        self._sampling = sampling
        self._always = np.array(always, float)
        self._lags = np.append(always, lags_in_seconds(sampling))
        self.in_groups = sampling.kind == "paper"
        longest = lags_in_seconds(sampling, group_index=sampling.frames)[0]
        self.horizon = float(longest) + sampling.frames / sampling.rate

    def times(self, first_seen: float, previous: float, now: float) -> np.ndarray:
        """Those of `always`, then the window's, unless the published sampler's queue is filling."""
        if not self.in_groups:
            return now - self._lags
        groups = self._full_groups(now - first_seen)
        if groups == self._full_groups(previous - first_seen):
            return now - self._always
        newest = first_seen + (groups * self._sampling.frames - 1) / self._sampling.rate
        return np.append(now - self._always, newest - lags_in_seconds(self._sampling, groups - 1))

    def _full_groups(self, elapsed: float) -> int:
        frames_seen = int((elapsed + _STAMP_TOLERANCE) * self._sampling.rate) + 1
        return frames_seen // self._sampling.frames


def interpolate(stamps: np.ndarray, joints: np.ndarray, times: np.ndarray) -> np.ndarray:
    """[T] stamps and [T, J, C] joints at `times` of any shape -> [*times.shape, J, C].

    The first and last poses hold outside the stamps. A joint that only one of the two frames
    around a time has is taken from the nearer frame.
    """
    place = np.interp(times, stamps, _counting(len(stamps).bit_length())[: len(stamps)])
    weight, whole = np.modf(place)
    weight, before = weight.astype(joints.dtype, copy=False)[..., None, None], whole.astype(np.intp)
    following = joints[1:] if len(joints) > 1 else joints
    earlier, later = joints.take(before, 0), following.take(before, 0, None, "clip")
    blended = later - earlier
    blended *= weight
    blended += earlier
    flat = blended.ravel()
    if math.isnan(flat.dot(flat)):  # the quickest way to ask if any is NaN
        # Not 0.5: halfway is common, and rounding in the stamps must not pick the side.
        np.copyto(blended, np.where(weight < 0.51, earlier, later), where=np.isnan(blended))
    return blended


@cache
def _counting(bits: int) -> np.ndarray:
    return np.arange(2.0**bits)
