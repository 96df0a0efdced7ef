"""Every training track on one time axis, so that a batch of windows is one interpolation."""

from collections.abc import Sequence

import numpy as np

from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.stream.sampling import interpolate

_LEFT, _RIGHT = BODY15.index("left_shoulder"), BODY15.index("right_shoulder")
_HEAD, _ANKLE = BODY15.index("head"), BODY15.index("left_ankle")
_KNEE, _HIP = BODY15.index("left_knee"), BODY15.index("left_hip")
_REPEATS = 0.25  # the share of borrowed pasts that are the same action, so that progress restarts


class MotionBank:
    def __init__(self, tracks: Sequence[Track]) -> None:
        durations = np.array([track.stamps[-1] - track.stamps[0] for track in tracks])
        self._durations = durations
        self._origins = np.array([track.stamps[0] for track in tracks])
        self._offsets = np.cumsum(durations + 1) - (durations + 1)
        pairs = zip(tracks, self._offsets, strict=True)
        self._stamps = np.concatenate([t.stamps - t.stamps[0] + offset for t, offset in pairs])
        # Each track starts at the origin: float32 is too coarse far from it.
        self._joints = np.concatenate(
            [track.joints - np.nanmean(track.joints[0], axis=0) for track in tracks],
            dtype=np.float32,
        )
        self._first = self._joints[self._stamps.searchsorted(self._offsets - 0.5)]
        self._last = self._joints[self._stamps.searchsorted(self._offsets + durations + 0.5) - 1]
        self._starts_standing = _is_standing(self._first)
        self._lenders = np.flatnonzero(_is_standing(self._last))

    def poses(self, tracks: np.ndarray, times: np.ndarray) -> np.ndarray:
        """[B, T, 15, 3] at [B, T] times, by each track's clock. The ends hold, as in a stream."""
        elapsed = np.clip(times - self._origins[tracks, None], 0, self._durations[tracks, None])
        return interpolate(self._stamps, self._joints, elapsed + self._offsets[tracks, None])

    def start_of(self, tracks: np.ndarray) -> np.ndarray:
        return self._origins[tracks]

    def can_borrow(self, tracks: np.ndarray) -> np.ndarray:
        return self._starts_standing[tracks] & (len(self._lenders) > 0)

    def borrowed_past(
        self, tracks: np.ndarray, times: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """What to add to `poses` so that, before a track starts, it does what another one did.

        In a stream an action follows other motion, which a clip alone never shows.
        """
        repeats = (rng.random(len(tracks)) < _REPEATS) & _is_standing(self._last[tracks])
        lenders = np.where(repeats, tracks, rng.choice(self._lenders, len(tracks)))
        pause = rng.exponential(0.5, (len(tracks), 1))
        ends = (self._origins + self._durations)[lenders, None]
        before = self.poses(
            lenders, ends + np.minimum(times - self._origins[tracks, None] + pause, 0)
        )
        moves = before - self._last[lenders, None]
        turn = _heading(self._first[tracks]) / _heading(self._last[lenders])
        level = (moves[..., 0] + 1j * moves[..., 1]) * turn[:, None, None]
        moves[..., 0], moves[..., 1] = level.real, level.imag
        return np.nan_to_num(moves, copy=False)


def _heading(poses: np.ndarray) -> np.ndarray:
    across = poses[:, _LEFT] - poses[:, _RIGHT]
    return np.exp(1j * np.arctan2(across[:, 1], across[:, 0]))


def _is_standing(poses: np.ndarray) -> np.ndarray:
    thigh, body = poses[:, _HIP] - poses[:, _KNEE], poses[:, _HEAD] - poses[:, _ANKLE]
    upright = [part[:, 2] > 0.85 * np.linalg.norm(part, axis=1) for part in (thigh, body)]
    return upright[0] & upright[1] & np.isfinite(poses).all(axis=(1, 2))
