"""Hands for a body that has none: as a script says, and otherwise as everyday hands are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ros2_skaa.data.generated import channels as ch
from ros2_skaa.data.generated.figure import carried, dot, unit
from ros2_skaa.data.generated.hand_shapes import FINGERS, SIZE, Shapes, landmarks
from ros2_skaa.data.generated.notation import Look, pick
from ros2_skaa.data.generated.timeline import Timeline
from ros2_skaa.skeleton.layouts import BODY15

# One hand's channels, after those of its shape. Aims are (forward, outward, up), and zero where
# the hand just follows the forearm. Angles are degrees.
_AIMS = {
    part: slice(SIZE + 3 * index, SIZE + 3 * index + 3)
    for index, part in enumerate(("palm", "fingers", "thumb"))
}
_FLEX, _DEVIATION, _PRONATION, _CURL, _COUNT = range(SIZE + 9, SIZE + 14)
_WAYS = dict(zip("foubid", [*np.eye(3), *-np.eye(3)], strict=True))
_EVERYDAY = ("relaxed",) * 10 + ("grip",) * 5 + ("fist", "flat", "flat", "open", "pinch")
_EVERYDAY_SECONDS = 4.0  # between changes, on average
_WRIST_RANGE = np.radians(72)
_FULL_CURL = np.tile((0.0, 0.9, 0.9, 0.4), 4)  # each joint's share
_FORWARD, _INWARD, _UP = _WAYS["f"], _WAYS["i"], _WAYS["u"]
_SHOULDERS, _ELBOWS, _WRISTS = (
    [BODY15.index(f"{side}_{joint}") for side in ("left", "right")]
    for joint in ("shoulder", "elbow", "wrist")
)


@dataclass(frozen=True)
class Cue:
    """From `start`, a hand takes a look or, given `cycles`, makes that look's motion."""

    side: int
    start: float
    seconds: float
    look: Look | None  # None: an everyday one
    cycles: float = 0


def scripted(
    stamps: np.ndarray, cues: Sequence[Cue], shapes: Shapes, rng: np.random.Generator
) -> np.ndarray:
    """[T, 2, channels]: the left hand and the right."""
    timeline = Timeline(rng, 2 * _COUNT)
    timeline.pose[:] = np.concatenate([draw(None, shapes, rng) for _ in ch.LEFTWARD])
    timeline.begin_here()
    changes = rng.poisson(2 * (stamps[-1] - stamps[0]) / _EVERYDAY_SECONDS)
    whims = [
        Cue(int(rng.random() < 0.5), start, rng.uniform(0.4, 1.5), Look())
        for start in rng.uniform(stamps[0], stamps[-1], changes).tolist()
    ]
    is_scripted = [False, False]
    for cue in sorted([*cues, *whims], key=lambda cue: cue.start):
        own = slice(cue.side * _COUNT, (cue.side + 1) * _COUNT)
        if cue.cycles:
            _oscillate(timeline, cue, rng)
        elif cue.look is None or cue.look.is_set or not is_scripted[cue.side]:
            is_scripted[cue.side] = cue.look is not None and cue.look.is_set
            timeline.move(cue.start, cue.seconds, own, draw(cue.look, shapes, rng))
    return timeline.moved(stamps).reshape(len(stamps), 2, _COUNT)


def raised(body: np.ndarray, hands: np.ndarray, look: np.ndarray) -> np.ndarray:
    """`hands`, each turning into `look` as its wrist comes up to the chest."""
    height = np.nan_to_num(body[:, _WRISTS, 2:] - body[:, _SHOULDERS, 2:], nan=-1)
    return hands + np.clip((height + 0.38) / 0.16, 0, 1) * (look - hands)


def attached(body: np.ndarray, hands: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """[T, 15, 3] joints and [T, 2, channels] hands to [T, 57, 3]."""
    axes = _limb_axes(body)
    wrists = body[:, _WRISTS]
    forearms = wrists - body[:, _ELBOWS]
    lengths = np.sqrt(dot(forearms, forearms))
    lengths = lengths[np.isfinite(lengths)]
    size = np.clip(lengths.mean() / 0.255 if lengths.size else 1, 0.65, 1.15)
    own_axes = _own_axes(unit((axes @ forearms[..., None])[..., 0]), hands)
    shape = hands[..., :SIZE].astype(np.float32)
    straight = np.clip(1.3 - shape[..., FINGERS][..., 2::4] / 60, 0, 1).repeat(4, -1)
    shape[..., FINGERS] += hands[..., _CURL, None] * straight * _FULL_CURL
    to_room = (own_axes @ axes * size * rng.uniform(0.92, 1.08)).astype(np.float32)
    points = landmarks(shape) @ to_room + wrists[:, :, None]
    return np.concatenate([body, points.reshape(len(body), -1, 3)], 1, dtype=np.float32)


def draw(look: Look | None, shapes: Shapes, rng: np.random.Generator) -> np.ndarray:
    look = look or Look()
    hand, noise = np.zeros(_COUNT), rng.normal(size=12)
    ways = shapes[look.shape or pick(_EVERYDAY, rng)]
    hand[:SIZE] = ways[int(rng.random() * len(ways))]
    if not look.shape:  # seldom a clear shape
        relaxed = shapes["relaxed"]
        hand[:SIZE] += 0.6 * rng.random() * (pick(relaxed, rng) - hand[:SIZE])
    for index, (part, letters) in enumerate(look.aims):
        aim = sum(_WAYS[letter] for letter in letters) / len(letters) ** 0.5
        hand[_AIMS[part]] = aim + 0.16 * noise[3 * index : 3 * index + 3]
    hand[_FLEX:_CURL] = noise[9:] * ((11, 7, 0) if look.aims else (15, 8, 30))
    hand[_FLEX:_CURL] += 8, 0, 30
    return hand


def _oscillate(timeline: Timeline, cue: Cue, rng: np.random.Generator) -> None:
    """In time with the arm's swing, if there is one, and a little behind it."""
    assert cue.look is not None
    first, size, lag = cue.side * _COUNT, rng.uniform(0.5, 1.3), rng.uniform(0, 0.12)
    sideways = ch.LEFTWARD[cue.side]
    swings: dict[str, list[tuple[int, float, float]]] = {
        "flap": [(_FLEX, -32, 0.0)],
        "wag": [(_DEVIATION, 22 * sideways, 0.0)],
        "twirl": [(_FLEX, 20, 0.0), (_DEVIATION, 18 * sideways, 0.25)],
        "curl": [(_CURL, -32, 0.0), (_FLEX, -14, 0.0)],
    }
    for channel, degrees, phase in swings[cue.look.motion]:
        amplitude = degrees * size
        timeline.swing(cue.start, cue.seconds, cue.cycles, first + channel, amplitude, phase - lag)
    if cue.look.motion == "curl":  # fingers bend one way only
        ramp = 0.3 * cue.seconds / cue.cycles
        timeline.shift(cue.start, ramp, first + _CURL, 32 * size)
        timeline.shift(cue.start + cue.seconds - ramp, ramp, first + _CURL, -32 * size)


def _limb_axes(body: np.ndarray) -> np.ndarray:
    """[T, side, (forward, outward, up), 3]. In these, both hands are a left hand."""
    left = unit(body[:, _SHOULDERS[0]] - body[:, _SHOULDERS[1]])
    spine = body[:, BODY15.index("neck")] - body[:, BODY15.index("pelvis")]
    spine = np.where(np.isnan(spine), _UP, spine)
    up = unit(spine - dot(spine, left) * left)
    axes = np.stack([_cross(left, up), left, up], 1)
    return axes[:, None] * np.array([(1, way, 1) for way in ch.LEFTWARD])[..., None]


def _own_axes(forearm: np.ndarray, hands: np.ndarray) -> np.ndarray:
    """[T, side, (along the fingers, toward the thumb, out of the palm), 3], in limb axes."""
    to_palm, to_fingers, to_thumb = (hands[..., aim] for aim in _AIMS.values())
    flex, deviation, pronation = np.radians(hands[..., _FLEX:_CURL]).transpose(2, 0, 1)[..., None]

    # The wrist bends toward what is asked of it, as far as it can.
    aim = forearm - 0.6 * (dot(forearm, to_palm) * to_palm + dot(forearm, to_thumb) * to_thumb)
    aim = unit(aim * np.maximum(1 - 0.85 * _length(to_fingers), 0.1) + to_fingers)
    cosine = dot(aim, forearm)
    bend = np.minimum(np.arccos(np.clip(cosine, -1, 1)), _WRIST_RANGE)
    along = np.cos(bend) * forearm + np.sin(bend) * unit(aim - cosine * forearm)

    # Left to itself, a raised hand turns its palm to the face and not outward, as a signal would.
    pronation = pronation - 1.1 * np.maximum(forearm[..., 2:], 0) ** 2
    neutral = carried(_INWARD, _FORWARD, along)
    natural = np.cos(pronation) * neutral + np.sin(pronation) * _cross(along, neutral)
    freedom = np.maximum(1 - _length(to_palm) - _length(to_thumb), 0.05)
    palm = freedom * natural + to_palm + _cross(along, to_thumb)
    palm = unit(palm - dot(palm, along) * along)
    thumb = _cross(palm, along)

    along, palm = _turned(along, palm, flex)
    along, thumb = _turned(along, thumb, deviation)
    return np.stack([along, thumb, palm], 2)


def _turned(one: np.ndarray, toward: np.ndarray, by: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cos, sin = np.cos(by), np.sin(by)
    return cos * one + sin * toward, cos * toward - sin * one


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(dot(vectors, vectors))


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """A third of np.cross's time on arrays this small."""
    return a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]]
