"""Every training track on one time axis, so that a batch of windows is one interpolation."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn

from ros2_skaa.skeleton.layouts import BODY, BODY15, LEFT_HAND, RIGHT_HAND
from ros2_skaa.skeleton.recording import Track

_LEFT, _RIGHT = BODY15.index("left_shoulder"), BODY15.index("right_shoulder")
_HEAD, _ANKLE = BODY15.index("head"), BODY15.index("left_ankle")
_KNEE, _HIP = BODY15.index("left_knee"), BODY15.index("left_hip")
_REPEATS = 0.25  # the share of borrowed pasts that are the same action, so that progress restarts


class Tables(nn.Module):
    """Named tensors that `to` moves to a device together, so that batches are drawn there."""

    def keep(self, **tables: np.ndarray | Tensor) -> None:
        for name, table in tables.items():
            self.register_buffer(name, torch.as_tensor(table), persistent=False)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Tensor: ...


class Dice:
    """Random numbers on a device, which depend on the seed alone."""

    def __init__(self, seed: int, device: torch.device) -> None:
        self.device = device
        self._generator = torch.Generator(device).manual_seed(seed)

    def uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self._generator, device=self.device, dtype=torch.float64)

    def below(self, limit: int | Tensor, count: int) -> Tensor:
        return (self.uniform(count) * limit).long()

    def exponential(self, mean: float, *shape: int) -> Tensor:
        return -mean * (-self.uniform(*shape)).log1p()


class MotionBank(Tables):
    def __init__(self, tracks: Sequence[Track]) -> None:
        super().__init__()
        durations = np.array([track.stamps[-1] - track.stamps[0] for track in tracks])
        offsets = np.cumsum(durations + 1) - (durations + 1)
        ends = np.cumsum([len(track.stamps) for track in tracks])
        starts = np.append(0, ends[:-1])
        stamps, body = np.empty(ends[-1]), np.empty((ends[-1], 15, 3), np.float32)
        has_hands = any(track.joints.shape[1] > 15 for track in tracks)
        hands = torch.full((ends[-1] if has_hands else 0, 2, 21, 3), torch.nan, dtype=torch.half)
        for track, start, end, offset in zip(tracks, starts, ends, offsets, strict=True):
            stamps[start:end] = track.stamps - track.stamps[0] + offset
            # Each track starts at the origin, and each hand at its root: the types are too coarse
            # far from it.
            first = track.joints[0, BODY]
            body[start:end] = track.joints[:, BODY] - first[np.isfinite(first[:, 0]).argmax()]
            if track.joints.shape[1] > 15:
                both = track.joints[:, LEFT_HAND.start : RIGHT_HAND.stop].reshape(-1, 2, 21, 3)
                hands[start:end] = torch.from_numpy(both - both[:, :, :1])
        self.has_hands = has_hands
        self.keep(
            stamps=stamps,
            body=body,
            hands=hands.flatten(1, 2),
            origins=np.array([track.stamps[0] for track in tracks], float),
            durations=durations,
            offsets=offsets,
            first=body[starts],
            last=body[ends - 1],
            starts_standing=_is_standing(body[starts]),
            ends_standing=_is_standing(body[ends - 1]),
            lenders=np.flatnonzero(_is_standing(body[ends - 1])),
        )

    def poses(self, tracks: Tensor, times: Tensor) -> Tensor:
        """[B, T, 15, 3] at [B, T] times, by each track's clock. The ends hold, as in a stream."""
        return self._interpolated(self.body, tracks, times)

    def hands_at(self, tracks: Tensor, times: Tensor) -> Tensor:
        """[B, T, 42, 3], each hand from its own root."""
        return self._interpolated(self.hands, tracks, times)

    def can_borrow(self, tracks: Tensor) -> Tensor:
        return self.starts_standing[tracks] & (len(self.lenders) > 0)

    def borrowed_past(self, tracks: Tensor, times: Tensor, dice: Dice) -> Tensor:
        """What to add to `poses` so that, before a track starts, it does what another one did.

        In a stream an action follows other motion, which a clip alone never shows.
        """
        count = len(tracks)
        repeats = (dice.uniform(count) < _REPEATS) & self.ends_standing[tracks]
        lenders = torch.where(repeats, tracks, self.lenders[dice.below(len(self.lenders), count)])
        before = times - self.origins[tracks, None] + dice.exponential(0.5, count, 1)
        ends = (self.origins[lenders] + self.durations[lenders])[:, None]
        moves = self.poses(lenders, ends + before.clamp(max=0)) - self.last[lenders, None]
        turn = (_heading(self.first[tracks]) - _heading(self.last[lenders]))[:, None, None]
        x, y, z = moves.nan_to_num().unbind(-1)
        cos, sin = turn.cos(), turn.sin()
        return torch.stack([cos * x - sin * y, sin * x + cos * y, z], dim=-1)

    def _interpolated(self, joints: Tensor, tracks: Tensor, times: Tensor) -> Tensor:
        """The stream's `interpolate`, in torch."""
        elapsed = (times - self.origins[tracks, None]).clamp(min=0)
        at = (elapsed.minimum(self.durations[tracks, None]) + self.offsets[tracks, None]).flatten()
        after = torch.searchsorted(self.stamps, at, right=True).clamp(1, len(self.stamps) - 1)
        weight = (at - self.stamps[after - 1]) / (self.stamps[after] - self.stamps[after - 1])
        weight = weight.clamp(0, 1).float()[:, None]
        earlier, later = (joints.flatten(1).index_select(0, i).float() for i in (after - 1, after))
        blended = torch.addcmul(earlier, later - earlier, weight)
        nearer = joints.flatten(1).index_select(0, after - (weight[:, 0] < 0.51).long()).float()
        return torch.where(blended.isnan(), nearer, blended).view(*times.shape, *joints.shape[1:])


def _heading(poses: Tensor) -> Tensor:
    across = poses[:, _LEFT] - poses[:, _RIGHT]
    return torch.atan2(across[:, 1], across[:, 0])


def _is_standing(poses: np.ndarray) -> np.ndarray:
    thigh, body = poses[:, _HIP] - poses[:, _KNEE], poses[:, _HEAD] - poses[:, _ANKLE]
    upright = [part[:, 2] > 0.85 * np.linalg.norm(part, axis=1) for part in (thigh, body)]
    return upright[0] & upright[1] & np.isfinite(poses).all(axis=(1, 2))
