"""Examples of an action: what is accepted, and how others might have done the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.layouts import BODY, BODY15, LEFT_HAND, RIGHT_HAND
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.stream.sampling import LONGEST_GAP, interpolate
from ros2_skaa.stream.tracker import checked_frames

MOST_EXAMPLES = 32
LONGEST_EXAMPLE = 60.0  # seconds
_MOST_FRAMES = 20_000
_SHORTEST_EXAMPLE = 0.2  # seconds

# How much people and cameras differ.
_TEMPO = 0.3  # the largest log of a change of speed
_TILT, _ARM_TURN = 0.1, 0.12  # radians, as standard deviations
_PAUSE = (0.4, 2.5)  # seconds between repeats
_RETURN = 0.8  # seconds from the end of one repeat to the first pose of the next
_ARMS = [
    ([BODY15.index(f"{side}_{joint}") for joint in ("shoulder", "elbow", "wrist")], hand)
    for side, hand in (("left", LEFT_HAND), ("right", RIGHT_HAND))
]

Examples = Sequence[tuple[Any, Any]]  # ([T] stamps, [T, 15 or 57, 3] joints) pairs


@dataclass(frozen=True, eq=False)
class Shown:
    """Everything that has been shown of one action."""

    examples: tuple[Track, ...] = ()
    counter_examples: tuple[Track, ...] = ()
    one_sided: bool | None = None  # None leaves it to the words, and to the other actions

    def __post_init__(self) -> None:
        if (most := max(len(self.examples), len(self.counter_examples))) > MOST_EXAMPLES:
            raise InputError(
                f"an action may have {MOST_EXAMPLES} examples and as many counter-examples, "
                f"and this would make {most}: replace them"
            )

    def with_more(
        self, tracks: Sequence[Track], counter: bool, replace: bool, one_sided: bool | None
    ) -> "Shown":
        """To replace the examples is to start again, so it drops everything."""
        if replace and not counter:
            return Shown(tuple(tracks), (), one_sided)
        one_sided = self.one_sided if one_sided is None else one_sided
        if not counter:
            return Shown((*self.examples, *tracks), self.counter_examples, one_sided)
        kept = () if replace else self.counter_examples
        return Shown(self.examples, (*kept, *tracks), one_sided)


def checked_examples(name: str, examples: Examples) -> tuple[Track, ...]:
    if not 1 <= len(examples) <= MOST_EXAMPLES:
        raise InputError(f"{name!r} needs 1 to {MOST_EXAMPLES} examples, not {len(examples)}")
    return tuple(
        _checked(example, f"example {number} of {name!r}")
        for number, example in enumerate(examples, start=1)
    )


def _checked(example: tuple[Any, Any], what: str) -> Track:
    try:
        stamps, joints = (np.asarray(part, dtype=float) for part in example)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be a pair of arrays: (stamps, joints)") from error
    if stamps.ndim != 1 or joints.shape[:1] != stamps.shape or not np.isfinite(stamps).all():
        raise InputError(f"{what} needs one finite stamp for each frame of joints")
    if len(stamps) > _MOST_FRAMES or (len(stamps) and np.ptp(stamps) > LONGEST_EXAMPLE):
        raise InputError(f"{what} is over the limit of {LONGEST_EXAMPLE:.0f} s or 20,000 frames")
    found, poses = checked_frames(joints, what)
    times, firsts = np.unique(stamps[found], return_index=True)
    if len(times) < 3 or np.ptp(times) < _SHORTEST_EXAMPLE:
        raise InputError(f"{what} shows a person for under {_SHORTEST_EXAMPLE} s or 3 frames")
    if np.diff(times).max() > LONGEST_GAP:
        raise InputError(f"{what} loses the person for {np.diff(times).max():.1f} s")
    # Whole metres, so that checking an example again leaves it as it is.
    origin = np.nanmean(poses[firsts[0], BODY], axis=0).round()
    poses = (poses[firsts] - origin).astype(np.float32)
    return Track(times - times[0], poses if has_hands(poses) else poses[:, BODY])


def has_hands(joints: np.ndarray) -> bool:
    return bool(np.isfinite(joints[..., BODY.stop :, :]).any())


def excursion(track: Track) -> float:
    """Metres that the liveliest joint strays from its usual place, but for brief glitches."""
    body = track.joints[:, BODY]
    body = body[:, np.isfinite(body).any(axis=(0, 2))]
    distances = np.linalg.norm(body - np.nanmedian(body, axis=0), axis=-1)
    return float(np.quantile(np.nan_to_num(distances), 0.95, axis=0).max())


def varied_windows(
    track: Track, ends: np.ndarray, lags: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A window that ends at each of `ends`, each at its own tempo and in its own style.

    Half have earlier repeats of the example as their past, and half its first pose.
    """
    count, seconds = len(ends), track.stamps[-1]
    times = ends[:, None] - lags * np.exp(rng.uniform(-_TEMPO, _TEMPO, (count, 1)))
    pause = rng.uniform(*_PAUSE, (count, 1))
    times = np.where(rng.random((count, 1)) < 0.5, times % (seconds + pause), times)
    returned = np.clip((times - seconds) / np.minimum(pause, _RETURN), 0, 1)
    # Past the last stamp, a track closed by its first pose runs back to it.
    stamps, joints = np.r_[track.stamps, seconds + 1], np.r_[track.joints, track.joints[:1]]
    return restyled(interpolate(stamps, joints, np.minimum(times, seconds) + returned), rng)


def restyled(motions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """[N, T, 15 or 57, 3] motions, each tilted as a whole and with each arm turned a little."""
    motions = motions.copy()
    for (shoulder, elbow, wrist), hand in _ARMS:
        moved = [elbow, wrist, *range(motions.shape[2])[hand]]
        arm = motions[:, :, moved] - motions[:, :, [shoulder]]
        motions[:, :, moved] += np.nan_to_num(_turned(arm, _ARM_TURN, rng) - arm, copy=False)
    return _turned(motions, _TILT, rng)


def _turned(points: np.ndarray, spread: float, rng: np.random.Generator) -> np.ndarray:
    """Each of [N, ..., 3] about an axis of its own, by Cayley's formula."""
    skew = np.cross(np.eye(3), rng.normal(0, spread / 2, (len(points), 1, 3)))
    turns = np.linalg.solve(np.eye(3) - skew, np.eye(3) + skew).astype(points.dtype)
    return (points.reshape(len(points), -1, 3) @ turns).reshape(points.shape)
