"""A filmed signal has one way of being done. These make it held, lowered, seated and walking."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ros2_skaa.skeleton.layouts import BODY15, BODY15_HANDS, LEFT_HAND, RIGHT_HAND
from ros2_skaa.skeleton.recording import Label, Track

_AT = BODY15.index
_PELVIS, _NECK = _AT("pelvis"), _AT("neck")
_SHOULDERS, _ELBOWS, _WRISTS, _HIPS, _KNEES = (
    [_AT(f"left_{part}"), _AT(f"right_{part}")]
    for part in ("shoulder", "elbow", "wrist", "hip", "knee")
)
_HANGING = -0.5  # metres from the neck, for a wrist that is below the picture
_LEAST_RISE, _UNDER_WAY, _DROPPED = 0.1, 0.06, 0.1  # metres
_ELSEWHERE = 0.05  # metres, as a standard deviation
_BODY_SECONDS = 4.0


@dataclass(frozen=True)
class Rise:
    side: int  # 0 for the left arm
    start: int  # frames: the wrist leaves its rest,
    top: int  # and first comes near the height at which it signals
    heights: np.ndarray  # of the wrist above its rest, in each frame
    is_one_armed: bool


def rise_of(track: Track) -> Rise | None:
    """Of the wrist that goes higher, in a clip that starts near rest and ends on a signal."""
    z = track.joints[..., 2] - track.joints[:, [_NECK], 2]
    # A wrist that is out of the picture is taken to be in line with the upper arm.
    heights = np.where(np.isnan(z[:, _WRISTS]), 1.9 * z[:, _ELBOWS], z[:, _WRISTS])
    heights[0] = np.nan_to_num(heights[0], nan=_HANGING)
    frames = np.arange(len(heights))[:, None]
    last_seen = np.maximum.accumulate(np.where(np.isnan(heights), 0, frames))
    heights = np.take_along_axis(heights, last_seen, 0)
    heights -= heights[: len(heights) // 3].min(axis=0)
    usual = np.quantile(heights[len(heights) // 3 :], 0.6, axis=0)
    side = int(usual.argmax())
    if usual[side] < _LEAST_RISE:
        return None
    top = int(np.argmax(heights[:, side] > 0.9 * usual[side]))
    start = np.flatnonzero(heights[: top + 1, side] < _UNDER_WAY).max(initial=0)
    return Rise(side, int(start), top, heights[:, side], usual.min() < _LEAST_RISE)


def moved(track: Track, rise: Rise, rng: np.random.Generator) -> Track:
    """The same signal, some centimetres from where this person happens to make it."""
    share = (rise.heights / max(rise.heights[rise.top], _LEAST_RISE)).clip(0, 1)
    shift = share[:, None, None] * rng.normal(0, _ELSEWHERE, 3)
    joints = track.joints.copy()
    for side in (rise.side,) if rise.is_one_armed else (0, 1):
        elbow, *lower_arm = _limb(side, track)
        joints[:, [elbow]] += shift / 2
        joints[:, lower_arm] += shift
    return Track(track.stamps, joints)


def held_and_lowered(
    track: Track, label: Label, seconds: float, rng: np.random.Generator
) -> tuple[Track, Label] | None:
    """The signal goes on for about `seconds` more; then the rise is played backwards.

    The label ends where the wrist has dropped by 10 cm. What repeats is played forwards, since
    beckoning played backwards is shooing.
    """
    rise = rise_of(track)
    if rise is None or len(track.stamps) - rise.top < 12:
        return None
    period = float(np.median(np.diff(track.stamps)))
    arm = track.joints[:, [_ELBOWS[rise.side], _WRISTS[rise.side]]] - track.joints[:, [_NECK]]
    arm = np.nan_to_num(arm).reshape(len(arm), -1)
    third = (len(arm) - rise.top) // 3
    early, late = np.arange(rise.top, rise.top + third), np.arange(len(arm) - third, len(arm))
    gaps = np.linalg.norm(arm[early, None] - arm[late], axis=-1)
    row, column = np.unravel_index((gaps * rng.uniform(1, 2, gaps.shape)).argmin(), gaps.shape)
    again, until = int(early[row]), int(late[column])
    repeats = np.tile(np.arange(again, until), round(seconds / period / (until - again)))
    up = np.concatenate([np.arange(until), repeats])
    resting = np.arange(rise.start // 2 + 1)
    down = np.concatenate([np.arange(again, 0, -1), *[resting, resting[::-1]] * 2])
    order = np.concatenate([up, down])
    stamps = track.stamps[0] + period * np.arange(len(order))
    stamps[:until] = track.stamps[:until]
    stamps[until:] = stamps[until - 1] + period * np.arange(1, len(order) - until + 1)
    lowered = (down < rise.top) & (rise.heights[down] < rise.heights[rise.top] - _DROPPED)
    end = stamps[len(up) + np.argmax(lowered | (down <= rise.start))]
    return Track(stamps, track.joints[order]), Label(label.start, end, label.action)


def bodies_in(tracks: Iterable[Track]) -> dict[str, list[Track]]:
    """Stretches of people "standing", "seated" and "walking" with their hands down."""
    found: dict[str, list[Track]] = {"standing": [], "seated": [], "walking": []}
    for track in tracks:
        for start in np.arange(
            track.stamps[0], track.stamps[-1] - _BODY_SECONDS, _BODY_SECONDS / 2
        ):
            piece = track.between(start, start + _BODY_SECONDS)
            joints = piece.joints[:, :15]
            if len(joints) < 20 or not np.isfinite(joints).all():
                continue
            spine = _steepness(joints[:, _NECK] - joints[:, _PELVIS])
            thighs = _steepness(joints[:, _HIPS] - joints[:, _KNEES])
            if spine.min() < 0.85 or (joints[:, _WRISTS, 2] > joints[:, _SHOULDERS, 2] - 0.2).any():
                continue
            travel = np.linalg.norm(
                np.diff(joints[:: len(joints) // 4, _PELVIS, :2], axis=0), axis=1
            )
            if thighs.max() < 0.55 and travel.sum() < 0.2:
                found["seated"].append(piece)
            elif thighs.min() > 0.9 and travel.sum() < 0.2:
                found["standing"].append(piece)
            elif thighs.min() > 0.7 and travel.min() > 0.4 and travel.max() < 1.6:
                found["walking"].append(piece)
    return found


def on_body(arms: Track, body: Track, sides: Iterable[int] = (0, 1)) -> Track:
    """`arms`' arms and hands on the shoulders of `body`, which plays to and fro if need be."""
    elapsed, length = arms.stamps - arms.stamps[0], body.stamps[-1] - body.stamps[0]
    times = body.stamps[0] + length - np.abs(elapsed % (2 * length) - length)
    by_axis = body.joints[:, :15].reshape(len(body.stamps), -1).T
    joints = np.full((len(times), len(BODY15_HANDS.joints), 3), np.nan, np.float32)
    joints[:, :15] = np.array([np.interp(times, body.stamps, row) for row in by_axis]).T.reshape(
        -1, 15, 3
    )
    turn = np.exp(1j * (np.angle(_across(joints)) - np.angle(np.nanmean(_across(arms.joints)))))
    for side in sides:
        limb = _limb(side, arms)
        offsets = arms.joints[:, limb] - arms.joints[:, [_SHOULDERS[side]]]
        level = (offsets[..., 0] + 1j * offsets[..., 1]) * turn[:, None]
        offsets[..., 0], offsets[..., 1] = level.real, level.imag
        joints[:, limb] = joints[:, [_SHOULDERS[side]]] + offsets
    return Track(arms.stamps, joints)


def _limb(side: int, track: Track) -> list[int]:
    """The elbow, the wrist, and the hand if the track has one."""
    hand = range(track.joints.shape[1])[(LEFT_HAND, RIGHT_HAND)[side]]
    return [_ELBOWS[side], _WRISTS[side], *hand]


def _across(joints: np.ndarray) -> np.ndarray:
    """From the right shoulder to the left, seen from above, as complex numbers."""
    across = joints[:, _SHOULDERS[0]] - joints[:, _SHOULDERS[1]]
    return across[:, 0] + 1j * across[:, 1]


def _steepness(vectors: np.ndarray) -> np.ndarray:
    return vectors[..., 2] / np.linalg.norm(vectors, axis=-1)
