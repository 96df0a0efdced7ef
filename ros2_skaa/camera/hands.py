"""Each person's hands, from crops that their pose places."""

import math
from dataclasses import dataclass, field

import numpy as np

from ros2_skaa.camera.pose import NECK, PELVIS, Hand, HandModel, Pose, Region, both
from ros2_skaa.camera.smoothing import OneEuro
from ros2_skaa.skeleton.layouts import HAND21

WRISTS = both("wrist")

_CROP = 0.23  # metres across; it finds more far hands than a crop sized by the pose's fingers
_MIN_CROP = 24  # pixels
_MIN_WRIST_CONFIDENCE = 0.3
_PRESENT, _CLEAR = 0.3, 0.5  # scores: to give a hand, and to place the next crop by it
_RAISED, _HELD_OUT = 0.12, 0.38  # metres of a wrist above the pelvis, and from the spine's line
_RISING_AHEAD = 0.15  # seconds; a wrist that will be raised by then counts already
_MAX_GAP = 0.25  # seconds; an older hand says nothing of this one
_ASTRAY, _SAME_HAND = 0.55, 0.1  # in crop sides: from the body's wrist, from the other hand
_KNUCKLES = [HAND21.index(f"{finger}_mcp") for finger in ("index", "middle", "ring")]
_PALM = [i for i, joint in enumerate(HAND21.joints) if not joint.endswith(("tip", "dip"))]


@dataclass
class _Side:
    is_right: bool
    stamp: float = -math.inf
    height: float = 0.0  # of the wrist, above the pelvis
    last: np.ndarray | None = None  # the pixels of a clear hand, from the body's wrist
    smooth: OneEuro = field(default_factory=lambda: OneEuro(5.0, 10.0))


class HandTracker:
    """One person's two hands. A hand that hangs at rest signals nothing, and is not looked at."""

    def __init__(self) -> None:
        self._sides = _Side(is_right=False), _Side(is_right=True)

    def find(
        self, model: HandModel, stamp: float, image: np.ndarray, pose: Pose, scales: np.ndarray
    ) -> list[Hand | None]:
        """Left and right. `scales` is the pixels to a metre at each wrist."""
        hands: list[Hand | None] = []
        for side, wrist, knuckles, scale in zip(
            self._sides, WRISTS, pose.knuckles, scales, strict=True
        ):
            if stamp - side.stamp > _MAX_GAP:
                side.last = None
            hand, at, crop = None, pose.pixels[wrist], _CROP * scale
            is_in_use = _is_in_use(side, stamp, pose, wrist)
            if is_in_use and crop >= _MIN_CROP and pose.confidence[wrist] >= _MIN_WRIST_CONFIDENCE:
                regions = [] if side.last is None else [_around_hand(side.last + at, crop)]
                regions.append(_upright(knuckles, knuckles - at, crop, ahead=0.05))
                hand = _best(model, image, regions, at)
            side.last = hand.pixels - at if hand and hand.score >= _CLEAR else None
            hands.append(hand)
        left, right = hands
        if left and right and _apart(left, right) < _SAME_HAND * _CROP * scales.mean():
            taken_twice = 0 if left.rightness + right.rightness > 1 else 1
            hands[taken_twice] = self._sides[taken_twice].last = None
        return hands

    def shape(self, stamp: float, hand: Hand, is_right: bool) -> np.ndarray:
        """[21, 3] metres from the wrist, smoothed, in the axes of `Hand.shape`."""
        # A left palm and the back of a right hand have one outline. The body tells which it is.
        shape = hand.shape if (hand.rightness > 0.5) == is_right else _other_hand(hand.shape)
        return self._sides[is_right].smooth(stamp, shape)


def _other_hand(shape: np.ndarray) -> np.ndarray:
    """Reflected in depth about the palm's own line, so its outline and its lean are kept."""
    knuckles = shape[_KNUCKLES].mean(axis=0)
    along = (shape @ knuckles / (knuckles @ knuckles + 1e-9)).clip(0, 1)
    return np.column_stack([shape[:, :2], 2 * along * knuckles[2] - shape[:, 2]])


def _is_in_use(side: _Side, stamp: float, pose: Pose, wrist: int) -> bool:
    spine = pose.shape[NECK] - pose.shape[PELVIS]
    spine = spine / (np.linalg.norm(spine) + 1e-9)
    height = float(pose.shape[wrist] @ spine)
    rise = max(0.0, (height - side.height) / (stamp - side.stamp))
    side.stamp, side.height = stamp, height
    reach = math.dist(pose.shape[wrist], height * spine)
    return height + _RISING_AHEAD * rise > _RAISED or reach > _HELD_OUT


def _best(
    model: HandModel, image: np.ndarray, regions: list[Region], wrist: np.ndarray
) -> Hand | None:
    """The first clear hand on this wrist, or else the best that will do."""
    found = []
    for region in regions:
        hand = model.estimate(image, region)
        if hand.score >= _PRESENT and math.dist(hand.pixels[0], wrist) < _ASTRAY * region.side:
            found.append(hand)
            if hand.score >= _CLEAR:
                break
    return max(found, key=lambda hand: hand.score, default=None)


def _apart(one: Hand, other: Hand) -> float:
    return float(np.linalg.norm(one.pixels - other.pixels, axis=1).mean())


def _around_hand(pixels: np.ndarray, side: float) -> Region:
    fingers = pixels[_KNUCKLES].mean(axis=0) - pixels[0]
    axes = _upright(pixels[0], fingers, side, ahead=0).axes
    palm = pixels[_PALM] @ axes.T
    return _upright((palm.min(axis=0) + palm.max(axis=0)) / 2 @ axes, fingers, side, ahead=0.1)


def _upright(centre: np.ndarray, up: np.ndarray, side: float, ahead: float) -> Region:
    """The square in which `up` points up, moved that way by `ahead` of its side."""
    angle = math.atan2(up[0], -up[1])
    x, y = centre + ahead * side * np.array([math.sin(angle), -math.cos(angle)])
    return Region(x, y, side, angle)
