"""Each person's hands, from crops that their pose places."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ros2_skaa.camera.picture import Flow, leeway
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
_HOPE, _RETRY = 0.6, 0.14  # seconds: after so long without a hand, it is sought only so often
_FLOW_SIZE = 64  # pixels
# Flow stands in for the model for so many seconds, while no joint moves by so many crop sides
# against the rest, and none looks different by so much of 255.
_CARRY, _MAX_BEND, _MAX_ERROR = 0.19, 0.025, 8.0
_ASTRAY, _SAME_HAND = 0.55, 0.1  # in crop sides: from the body's wrist, from the other hand
_KNUCKLES = [HAND21.index(f"{finger}_mcp") for finger in ("index", "middle", "ring")]
_PALM = [i for i, joint in enumerate(HAND21.joints) if not joint.endswith(("tip", "dip"))]


class HandTracker:
    """One person's two hands. A hand that hangs at rest signals nothing, and is not looked at."""

    def __init__(self) -> None:
        self._sides = _Side(is_right=False), _Side(is_right=True)

    def find(
        self, model: HandModel, stamp: float, image: np.ndarray, pose: Pose, scales: np.ndarray
    ) -> list[Hand | None]:
        """Left and right, with smoothed shapes. `scales` is the pixels to a metre at each wrist."""
        crops = _CROP * scales
        hands = [
            side.find(model, stamp, image, pose, crop)
            for side, crop in zip(self._sides, crops, strict=True)
        ]
        left, right = hands
        if left and right and _apart(left, right) < _SAME_HAND * crops.mean():
            taken_twice = 0 if left.rightness + right.rightness > 1 else 1
            hands[taken_twice] = self._sides[taken_twice].clear = None
        return [
            hand and side.smoothed(stamp, hand)
            for side, hand in zip(self._sides, hands, strict=True)
        ]


@dataclass(frozen=True)
class _ClearHand:
    stamp: float
    hand: Hand
    wrist: np.ndarray  # the body's, in pixels
    flow: Flow


class _Side:
    def __init__(self, is_right: bool) -> None:
        self._is_right, self._wrist = is_right, WRISTS[is_right]
        self._stamp = self._tried = self._hoped = -math.inf
        self._height = 0.0  # of the wrist, above the pelvis
        self._smooth = OneEuro(5.0, 10.0)
        self.clear: _ClearHand | None = None

    def find(
        self, model: HandModel, stamp: float, image: np.ndarray, pose: Pose, crop: float
    ) -> Hand | None:
        last, self.clear = self.clear, None
        if not self._is_in_use(stamp, pose) or crop < _MIN_CROP or pose.knuckles is None:
            self._hoped = stamp
            return None
        wrist, knuckles = pose.pixels[self._wrist], pose.knuckles[int(self._is_right)]
        regions = [_upright(knuckles, knuckles - wrist, crop, ahead=0.05)]
        if last and stamp - last.stamp <= _MAX_GAP:
            if hand := _carried(last, stamp, image, crop):
                self.clear = last
                return hand
            regions.insert(0, _around_hand(last.hand.pixels - last.wrist + wrist, crop))
        elif stamp - self._hoped > _HOPE and stamp - self._tried < _RETRY:
            return None
        self._tried, hand = stamp, _best(model, image, regions, wrist)
        if hand:
            self._hoped = stamp
        if hand and hand.score >= _CLEAR:
            flow = Flow(image, _around_hand(hand.pixels, crop), hand.pixels, _FLOW_SIZE)
            self.clear = _ClearHand(stamp, hand, wrist, flow)
        return hand

    def _is_in_use(self, stamp: float, pose: Pose) -> bool:
        wrist, spine = pose.shape[self._wrist], pose.shape[NECK] - pose.shape[PELVIS]
        spine = spine / (math.hypot(*spine) + 1e-9)
        height = float(wrist @ spine)
        rise = max(0.0, (height - self._height) / (stamp - self._stamp))
        self._stamp, self._height = stamp, height
        is_raised = height + _RISING_AHEAD * rise > _RAISED
        is_held_out = math.dist(wrist, height * spine) > _HELD_OUT
        return (is_raised or is_held_out) and pose.confidence[self._wrist] >= _MIN_WRIST_CONFIDENCE

    def smoothed(self, stamp: float, hand: Hand) -> Hand:
        # A left palm and the back of a right hand have one outline. The body tells which it is.
        is_mistaken = (hand.rightness > 0.5) != self._is_right
        shape = _other_hand(hand.shape) if is_mistaken else hand.shape
        return replace(hand, shape=self._smooth(stamp, shape))


def _carried(last: _ClearHand, stamp: float, image: np.ndarray, crop: float) -> Hand | None:
    """The last hand where it now is, if it has kept its shape."""
    age = stamp - last.stamp
    if age >= _CARRY:
        return None
    steps, errors = last.flow.follow(image)
    bend = np.hypot(*(steps - steps.mean(axis=0)).T).max() / crop
    if max(bend / _MAX_BEND, errors.max() / _MAX_ERROR) > leeway(age):
        return None
    return replace(last.hand, pixels=last.hand.pixels + steps)


def _other_hand(shape: np.ndarray) -> np.ndarray:
    """Reflected in depth about the palm's own line, so its outline and its lean are kept."""
    knuckles = shape[_KNUCKLES].mean(axis=0)
    along = (shape @ knuckles / (knuckles @ knuckles + 1e-9)).clip(0, 1)
    return np.column_stack([shape[:, :2], 2 * along * knuckles[2] - shape[:, 2]])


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
