"""Poses over time, as a sum of eased moves and swings that may overlap freely."""

import numpy as np

from ros2_skaa.data.generated import channels as ch

Channels = int | slice
Values = float | tuple[float, ...] | np.ndarray
_SWAY = np.zeros(ch.COUNT)
_SWAY[ch.HIPS] = (0.006, 0.008, 0)
_SWAY[[ch.BEND, ch.LEAN, ch.TWIST, ch.NOD, ch.TILT, ch.LOOK]] = (0.8, 0.6, 1.3, 2, 1.5, 5)
for _hand in ch.HANDS:
    _SWAY[_hand.wiggle], _SWAY[_hand.swivel] = (0.007, 0.005, 0.003), 2
_SWAY_WAVES = 5
_BLOCK = 512  # frames summed at once, so that a long scene costs no more per frame than a short


class Timeline:
    def __init__(self, rng: np.random.Generator, channels: int = ch.COUNT) -> None:
        self.pose = np.zeros(channels)  # once every move so far has ended
        self._rng = rng
        self._first = self.pose.copy()
        self._moves: list[tuple[float, float, float, float]] = []
        self._changes: list[np.ndarray] = []
        self._swings: list[tuple[float, ...]] = []
        self._amplitudes: list[np.ndarray] = []

    def begin_here(self) -> None:
        """Forget the moves so far, and start in the pose that they led to."""
        self._first = self.pose.copy()
        self._moves, self._changes, self._swings, self._amplitudes = [], [], [], []

    def raise_start(self, channel: int, by: float) -> None:
        """Add to a channel at all times, as when the scene must open at the top of the stairs."""
        self._first[channel] += by
        self.pose[channel] += by

    def move(
        self,
        start: float,
        seconds: float,
        channels: Channels,
        to: Values,
        arc: Values = 0.0,
        skew: float = 0.9,
        eased: float = 1.0,
    ) -> None:
        """`arc` is added halfway. Speed peaks early for a `skew` below 1, and late above it.

        With `eased` below 1 the move starts and stops abruptly; at 0 its speed is constant.
        """
        change = np.zeros((2, len(self.pose)))
        change[0, channels] = np.subtract(to, self.pose[channels])
        change[1, channels] = arc
        self.pose[channels] = to
        self._moves.append((start, seconds, skew, eased))
        self._changes.append(change)

    def shift(self, start: float, seconds: float, channels: Channels, by: Values) -> None:
        self.move(start, seconds, channels, self.pose[channels] + by, skew=1.0)

    def pulse(self, start: float, seconds: float, channels: Channels, by: Values) -> None:
        """Out and back again."""
        self.move(start, seconds, channels, self.pose[channels].copy(), arc=by, skew=1.0)

    def swing(
        self,
        start: float,
        seconds: float,
        cycles: float,
        channels: Channels,
        amplitude: Values,
        phase: float = 0.0,
        unevenness: tuple[float, float] = (0.0, 0.0),
    ) -> None:
        """A sine that fades in and out. `phase` is in cycles; `unevenness` in pace and size."""
        amplitudes = np.zeros(len(self.pose))
        amplitudes[channels] = amplitude
        self._swings.append((start, seconds, cycles, phase, *unevenness))
        self._amplitudes.append(amplitudes)

    def sample(self, stamps: np.ndarray) -> np.ndarray:
        """A body's poses, with the sway of someone alive."""
        poses = self.moved(stamps)
        return poses + self._sway(stamps, poses)

    def moved(self, stamps: np.ndarray) -> np.ndarray:
        """[T, channels] at increasing stamps."""
        moves, changes = np.reshape(self._moves, (-1, 4)), np.array(self._changes)
        swings, amplitudes = np.reshape(self._swings, (-1, 6)), np.array(self._amplitudes)
        poses = np.tile(self._first, (len(stamps), 1))
        for first in range(0, len(stamps), _BLOCK):
            block, times = poses[first : first + _BLOCK], stamps[first : first + _BLOCK, None]
            if len(moves):
                block += _moved(times, moves, changes)
            if len(swings):
                block += _swung(times, swings, amplitudes)
        return poses

    def _sway(self, stamps: np.ndarray, poses: np.ndarray) -> np.ndarray:
        hertz, phase = self._rng.uniform((0.04, 0), (0.55, 1), (_SWAY_WAVES, 2)).T
        waves = np.sin(2 * np.pi * (stamps[:, None] * hertz + phase))
        mix = self._rng.normal(0, self._rng.uniform(0.15, 0.7), (_SWAY_WAVES, ch.COUNT))
        upright = np.cos(np.radians(poses[:, [ch.PITCH, ch.ROLL]])).prod(1, keepdims=True)
        return waves @ (mix * _SWAY) * np.maximum(upright, 0.1)


def _moved(times: np.ndarray, moves: np.ndarray, changes: np.ndarray) -> np.ndarray:
    over = moves[:, 0] + moves[:, 1] <= times[0]
    under_way = ~over & (moves[:, 0] < times[-1])
    start, seconds, skew, eased = moves[under_way].T
    elapsed = np.clip((times - start) / seconds, 0, 1) ** skew
    # A cycloid: close to minimum jerk, and two that overlap by half give a steady speed.
    done = elapsed - eased * np.sin(2 * np.pi * elapsed) / (2 * np.pi)
    change, arc = changes[under_way].transpose(1, 0, 2)
    return changes[over, 0].sum(0) + done @ change + 4 * done * (1 - done) @ arc


def _swung(times: np.ndarray, swings: np.ndarray, amplitudes: np.ndarray) -> np.ndarray:
    under_way = (swings[:, 0] < times[-1]) & (swings[:, 0] + swings[:, 1] > times[0])
    start, seconds, cycles, phase, hurry, growth = swings[under_way].T
    elapsed = np.clip((times - start) / seconds, 0, 1)
    edge = np.minimum(np.minimum(elapsed, 1 - elapsed) * cycles / 0.3, 1)
    size = edge**2 * (3 - 2 * edge) * (1 + growth * (elapsed - 0.5))
    turns = cycles * (elapsed + hurry * elapsed * (1 - elapsed)) + phase
    return size * np.sin(2 * np.pi * turns) @ amplitudes[under_way]
