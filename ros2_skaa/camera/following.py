"""Following one person from image to image, by the pose model only when optical flow won't do."""

import math
from dataclasses import replace

import cv2
import numpy as np

from ros2_skaa.camera.picture import Flow, leeway
from ros2_skaa.camera.pose import HEAD, PELVIS, Pose, PoseModel, Region, both
from ros2_skaa.skeleton.layouts import BODY15

SURE = 0.97  # the score that a newcomer needs
LIKELY = 0.7  # the score that will do where someone was just lost

_FLOW_SIZE = 160  # pixels
_IN_VIEW = 0.5  # a joint's confidence
# Lengths are in region sides, of about 2.3 m.
_MAX_STEP, _MAX_ERROR = 0.012, 7.0  # of any joint in view, for flow to stand in for the model
_AGREES = 0.012  # the mean gap between flow and the model
_CARRY = (0.11, 0.5)  # seconds for which flow stands in: once they agree, and at most
_HOLD = 3.0  # seconds for which someone who has not moved outlasts the model losing them
_HEAD_MOVED, _MAX_SWING = 0.06, 0.25  # the second in radians
_WRISTS = both("wrist")


class Follower:
    def __init__(self, stamp: float, image: np.ndarray, pose: Pose) -> None:
        self.pose = self._anchor = pose  # the second: as when the head came to where it is
        self.moved = stamp  # when the picture of them last changed
        self.checked, self.doubts = stamp, 0  # when last checked to be a person; failures in a row
        self.has_wavered = False  # whether the model has been unsure since they passed one
        self._disagreed = stamp  # when the model last differed from the flow
        self._remember(stamp, image, pose)

    def _remember(self, stamp: float, image: np.ndarray, pose: Pose) -> None:
        self._estimated, self._estimate = stamp, pose
        self._flow = Flow(image, pose.region, pose.pixels, _FLOW_SIZE)
        inside = ((pose.pixels >= 0) & (pose.pixels < image.shape[1::-1])).all(axis=1)
        self._in_view = inside & (pose.confidence >= _IN_VIEW)

    def follow(self, model: PoseModel, stamp: float, image: np.ndarray) -> tuple[bool, bool]:
        """Update `pose`. Whether they are still there, and whether the model ran."""
        age, side, in_view = stamp - self._estimated, self._estimate.region.side, self._in_view
        steps, errors = self._flow.follow(image)
        steps[~in_view] = steps[in_view].mean(axis=0) if in_view.any() else 0
        strain = np.maximum(np.hypot(*steps.T) / (_MAX_STEP * side), errors / _MAX_ERROR)
        strain = strain[in_view].max() if in_view.any() else math.inf
        if strain > 1:
            self.moved = stamp
        carried = _carried(self._estimate, steps)
        agreed_for = self._estimated - self._disagreed
        patience = min(max(agreed_for / 2, _CARRY[0]), _CARRY[1]) if agreed_for else 0
        if strain <= leeway(age) and (age < patience or leeway(age) > 1):
            self.pose = carried
            return True, False
        pose = model.estimate(image, self.pose.region)
        self.has_wavered |= pose is None or pose.score < SURE
        if pose is None:  # which is common for someone lying still
            self.pose = carried if strain <= 1 else self.pose
            return strain <= 1 and age < _HOLD and carried.score >= LIKELY, True
        if _gap(pose, carried) > _AGREES:
            self._disagreed = stamp
        self.pose = self._without_swing(pose)
        self._remember(stamp, image, self.pose)
        return True, True

    def _without_swing(self, pose: Pose) -> Pose:
        """Left alone, the region of someone behind a desk turns about their head, look by look,
        until the pose lies across their neighbours. Someone who falls takes their head along."""
        anchor, tilt = self._anchor, abs(pose.region.angle)
        has_moved = math.dist(pose.pixels[HEAD], anchor.pixels[HEAD]) > (
            _HEAD_MOVED * anchor.region.side
        )
        if has_moved or tilt < abs(anchor.region.angle):
            self._anchor = pose
        elif tilt > abs(anchor.region.angle) + _MAX_SWING:
            return replace(pose, region=anchor.region)
        return pose


def _carried(pose: Pose, steps: np.ndarray) -> Pose:
    """Each joint moved across the picture, at the depth that it had."""
    metres = pose.shape[:, :2].std(axis=0).sum() / (pose.pixels.std(axis=0).sum() + 1e-9)
    shape = pose.shape.copy()
    shape[:, :2] += (steps - steps[PELVIS]) * metres
    x, y = steps[PELVIS] + (pose.region.x, pose.region.y)
    region = Region(x, y, pose.region.side, pose.region.angle)
    knuckles = None if pose.knuckles is None else pose.knuckles + steps[_WRISTS]
    return Pose(pose.pixels + steps, shape, pose.confidence, pose.score, region, knuckles)


def _gap(pose: Pose, other: Pose) -> float:
    """The mean distance between their joints in view, in region sides."""
    gaps = np.hypot(*(pose.pixels - other.pixels).T)
    return float(gaps @ pose.confidence / (pose.confidence.sum() + 1e-9) / pose.region.side)


def mirror_gap(model: PoseModel, image: np.ndarray, pose: Pose, score: float) -> float:
    """How far the pose is from the one seen in a mirror. What the model makes of a chair or a
    heap of clothes seldom survives one."""
    width, region = image.shape[1], pose.region
    flipped = Region(width - region.x, region.y, region.side, -region.angle)
    other = model.estimate(cv2.flip(image, 1), flipped)
    if other is None or other.score < score:
        return math.inf
    pixels = other.pixels * (-1, 1) + (width, 0)
    either_way = (pixels, pixels[list(BODY15.mirrored)])  # from behind, sides are often confused
    return min(_gap(pose, replace(other, pixels=points)) for points in either_way)
