"""A hand as numbers, the shapes that scripts can name, and fitting those to real hands.

A hand's own axes are (along the fingers, toward the thumb, out of the palm).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ros2_skaa.data.sets import hand_shapes as real_hands

# In degrees: each thumb bone's turn toward its side, then its rise from the palm; each finger's
# spread, then the bend of its three joints. In millimetres: how far the five digits' bases lie
# from their usual place. In per cent: how much longer each digit is.
THUMB, FINGERS, _BASES, _LENGTHS = slice(0, 6), slice(6, 22), slice(22, 32), slice(32, 37)
SIZE = 37
_BASE_POINTS = np.array([(20, 25, 6), (88, 24, 0), (90, 3, 0), (85, -15, 0), (75, -32, 2)]) / 1000
_BONES = np.array([(36, 30, 25), (37, 23, 20), (41, 26, 22), (38, 24, 21), (29, 19, 18)]) / 1000
_SCATTER = np.r_[[8.0] * 6, [3.0, 8, 8, 6] * 4, [2.5] * 10, [4.0] * 5]
_FITTED_EACH, _FIT_STEPS = 80, 10
_PICTURE_ERROR = 0.02  # of a landmark, as a share of the hand's longer side

_THUMBS = {
    "out": (48, 58, 72, 12, 8, 0),
    "beside": (35, 18, 15, 18, 10, 5),
    "loose": (32, 18, 8, 35, 28, 25),
    "across": (25, -25, -65, 38, 35, 5),
    "opposed": (28, 5, -20, 42, 42, 25),
}
_BENDS = {
    "|": (4, 4, 3),
    ")": (20, 28, 14),
    "c": (38, 55, 30),
    "7": (58, 14, 8),
    "?": (2, 62, 45),
    "o": (72, 98, 48),
}


@dataclass(frozen=True)
class Shape:
    thumb: str  # one of _THUMBS
    fingers: str  # one of _BENDS for each, from the index
    words: str  # wordings, split by "|"
    real: tuple[str, ...] = ()  # what the data set calls it
    spread: float = 2  # degrees between neighbouring fingers

    @property
    def nominal(self) -> np.ndarray:
        fingers = [
            ((1.2 - index) * self.spread * (bend != "o"), *_BENDS[bend])
            for index, bend in enumerate(self.fingers)
        ]
        return np.r_[_THUMBS[self.thumb], np.ravel(fingers), np.zeros(SIZE - FINGERS.stop)]


SHAPES = {
    "relaxed": Shape("loose", "))))", "loose fingers|the fingers relaxed", ("relaxed",)),
    "grip": Shape("opposed", "cccc", "the fingers curled as if holding something|a grip"),
    "fist": Shape("across", "oooo", "a fist|a clenched fist|the fingers closed", ("fist",)),
    "open": Shape("out", "||||", "an open hand|the fingers spread|an open palm", ("open",), 10),
    "flat": Shape("beside", "||||", "a flat hand|an open palm|straight fingers", ("open",)),
    "index": Shape(
        "across", "|ooo", "the index finger extended|one finger out|a pointing finger", ("point",)
    ),
    "thumb": Shape(
        "out",
        "oooo",
        "the thumb sticking out of a fist|the thumb extended",
        ("thumbs_up", "thumbs_down"),
    ),
    "two": Shape("across", "||oo", "two fingers extended|two fingers in a V", ("victory",), 16),
    "three": Shape("across", "|||o", "three fingers extended|three fingers out", ("three",), 11),
    "four": Shape("across", "||||", "four fingers extended|four fingers out", ("four",), 9),
    "ok": Shape("opposed", "c|||", "the thumb and index finger in a ring|an OK sign", ("ok",), 10),
    "call": Shape("out", "ooo|", "the thumb and little finger extended", ("call",), 12),
    "horns": Shape("across", "|oo|", "the index and little fingers extended", ("horns",), 6),
    "ell": Shape("out", "|ooo", "the thumb and index finger in an L", ("l_shape",)),
    "pinch": Shape("opposed", "7777", "the fingertips pinched together", ("purse",), -3),
    "claw": Shape("out", "????", "the fingers bent like a claw|clawed fingers", (), 8),
}
Shapes = Mapping[str, np.ndarray]  # name -> [ways to make it, SIZE]


def landmarks(hands: np.ndarray) -> np.ndarray:
    """[..., SIZE] to [..., 21, 3]: metres from the wrist, in the hand's own axes."""
    lead = hands.shape[:-1]
    turn, rise = np.empty((2, *lead, 5, 3), hands.dtype)
    angles = np.radians(hands[..., : FINGERS.stop])
    fingers = angles[..., FINGERS].reshape(*lead, 4, 4)
    turn[..., 0, :], rise[..., 0, :] = angles[..., :3], angles[..., 3:6]
    turn[..., 1:, :], rise[..., 1:, :] = fingers[..., :1], fingers[..., 1:].cumsum(-1)
    bones = _BONES.astype(hands.dtype) * (1 + hands[..., _LENGTHS, None] / 100)
    flat = bones * np.cos(rise)
    steps = np.empty((*lead, 5, 4, 3), hands.dtype)
    steps[..., 0, :] = _BASE_POINTS
    steps[..., 0, :2] += hands[..., _BASES].reshape(*lead, 5, 2) / 1000
    steps[..., 1:, 0], steps[..., 1:, 1] = flat * np.cos(turn), flat * np.sin(turn)
    steps[..., 1:, 2] = bones * np.sin(rise)
    points = np.zeros((*lead, 21, 3), hands.dtype)
    points[..., 1:, :] = (np.tri(4, dtype=hands.dtype) @ steps).reshape(*lead, 20, 3)
    return points


@cache
def nominal_shapes() -> Shapes:
    rng = np.random.default_rng(0)
    return {
        name: shape.nominal + 0.8 * _SCATTER * rng.normal(size=(_FITTED_EACH, SIZE))
        for name, shape in SHAPES.items()
    }


@cache
def fitted_shapes(data_root: Path) -> Shapes:
    """The nominal shapes and, where the data folder has real hands, twice as many like those."""
    shapes = dict(nominal_shapes())
    if not (folder := data_root / "hand_shapes").is_dir():
        return shapes
    real, rng = real_hands.read(folder), np.random.default_rng(0)
    for name, shape in SHAPES.items():
        if shape.real:
            pictures = rng.choice(np.concatenate([real[each] for each in shape.real]), _FITTED_EACH)
            hands, errors = fit(pictures, shape.nominal)
            # A poor fit is a mistracked hand, and a far-fetched one is mislabelled.
            strain = np.abs((hands - shape.nominal) / _SCATTER).max(1)
            hands = hands[(errors < 1.5 * _PICTURE_ERROR) & (strain < np.quantile(strain, 0.9))]
            hands += 0.3 * _SCATTER * rng.normal(size=hands.shape)
            shapes[name] = np.concatenate([hands, shapes[name][: max(len(hands) // 2, 10)]])
    return shapes


def fit(pictures: np.ndarray, nominal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The hands near `nominal` that look like [N, 21, 2] pictures, and each one's mean error.

    The view is found with them. Either hand fits, as a mirror image is the view from behind.
    """
    pictures = pictures - pictures.mean(1, keepdims=True)

    def residuals(unknowns: np.ndarray) -> np.ndarray:
        """[N, K, SIZE + 6] to [N, K, 42 in the picture + 2 of the view + SIZE]."""
        points = landmarks(nominal + 2 * _SCATTER * unknowns[..., :SIZE])
        view = unknowns[..., SIZE:].reshape(*unknowns.shape[:2], 3, 2)
        seen = (points - points.mean(2, keepdims=True)) @ view
        misses = (seen - pictures[:, None]).reshape(*unknowns.shape[:2], -1) / _PICTURE_ERROR
        gram = view.swapaxes(2, 3) @ view
        skew = np.stack([gram[..., 0, 0] - gram[..., 1, 1], 2 * gram[..., 0, 1]], -1)
        skew /= 0.05 * np.trace(gram, axis1=2, axis2=3)[..., None]
        return np.concatenate([misses, skew, unknowns[..., :SIZE]], -1)

    start = landmarks(nominal)
    views = np.linalg.pinv(start - start.mean(0)) @ pictures
    left, sizes, right = np.linalg.svd(views, full_matrices=False)
    views = left @ right * sizes[:, 1, None, None]
    unknowns = np.c_[np.zeros((len(pictures), SIZE)), views.reshape(-1, 6)]
    nudge, identity = 1e-4, np.eye(SIZE + 6)
    for _ in range(_FIT_STEPS):  # damped Gauss-Newton, for all hands at once
        here = residuals(unknowns[:, None])
        slopes = (residuals(unknowns[:, None] + nudge * identity) - here) / nudge
        normal = slopes @ slopes.swapaxes(1, 2) + 2 * identity
        unknowns -= np.linalg.solve(normal, slopes @ here.swapaxes(1, 2))[..., 0]
    misses = residuals(unknowns[:, None])[:, 0, :42].reshape(-1, 21, 2) * _PICTURE_ERROR
    return nominal + 2 * _SCATTER * unknowns[:, :SIZE], np.linalg.norm(misses, axis=-1).mean(1)
