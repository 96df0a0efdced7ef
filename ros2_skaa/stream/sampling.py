"""Memory group sampling: which moments of the past the network sees, and resampling to them.

A lag counts frames at the model's rate back from the newest. Tables run from oldest to newest.
"""

import numpy as np

from ros2_skaa.model.manifest import Sampling
from ros2_skaa.model.outputs import HAND_FRAMES

LONGEST_GAP = 0.5  # seconds; nothing is interpolated across a longer one
SHORTEST_STEP = 5e-4  # seconds; a stamp closer to the last one counts as repeated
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
