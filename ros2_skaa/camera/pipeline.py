"""One call from a capture to everyone's skeleton."""

import math

import numpy as np

from ros2_skaa.camera.capture import Capture
from ros2_skaa.camera.finding import PoseFinder
from ros2_skaa.camera.floor import find_floor
from ros2_skaa.camera.identities import Identities, Sighting
from ros2_skaa.camera.levelling import Leveller
from ros2_skaa.camera.lifting import lift
from ros2_skaa.camera.monocular import place_by_size
from ros2_skaa.camera.placement import Placement, unplaced
from ros2_skaa.camera.pose import Pose, PoseModel
from ros2_skaa.camera.trunk import chest_pixels, thigh_pixels
from ros2_skaa.skeleton.recording import RESTART, Frame

_MIN_CONFIDENCE = 0.2  # below it, a joint is missing
_UNMEASURED = 0.6  # scales the confidence of a joint whose depth is the pose model's guess
_FLOOR_PERIOD = 0.5  # seconds


class SkeletonCamera:
    def __init__(self, model: PoseModel, max_people: int = 4) -> None:
        self._model, self._max_people = model, max_people
        self.poses: dict[str, Pose] = {}  # of the last capture, for drawing
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.leveller = Leveller()
        self._finder = PoseFinder(self._model, self._max_people)
        self._identities = Identities()
        self._stamp = self._floor_sought = -math.inf

    def see(self, capture: Capture, placement: Placement | None = None) -> Frame | None:
        """Without a placement, up is estimated. A late or repeated capture gives None."""
        if capture.stamp < self._stamp - RESTART:
            self._start_afresh()
        if capture.stamp <= self._stamp:
            return None
        self._stamp = capture.stamp
        # People are matched and smoothed where they stand still, however the camera turns.
        steady = placement or unplaced(optical=True)
        poses = self._finder.find(capture.stamp, capture.colour)
        seen = [(pose, s) for pose in poses if (s := _sighting(capture, pose, steady))]
        people = self._identities.match(capture.stamp, [sighting for _, sighting in seen])
        joints, confidences = {}, {}
        for person, (pose, _) in zip(people, seen, strict=True):
            present = (person.confidence >= _MIN_CONFIDENCE) & capture.contains(pose.pixels)
            joints[person.id] = np.where(present[:, None], person.joints, np.nan)
            confidences[person.id] = person.confidence * present
        frame = Frame(capture.stamp, joints, confidences, steady.frame_id)
        if placement is None:
            frame = self._levelled(frame, capture)
        self.poses = {name: pose for name, (pose, _) in zip(frame.people, seen, strict=True)}
        return frame

    def _levelled(self, frame: Frame, capture: Capture) -> Frame:
        if capture.depth is None or capture.stamp - self._floor_sought < _FLOOR_PERIOD:
            return self.leveller.level(frame)
        self._floor_sought = capture.stamp
        return self.leveller.level(frame, find_floor(capture))


def _sighting(capture: Capture, pose: Pose, placement: Placement) -> Sighting | None:
    rays = capture.intrinsics.rays(pose.pixels)
    joints, confidence = place_by_size(pose, rays), pose.confidence
    if not joints[0, 2] > 0:
        return None
    if capture.depth is not None:
        if not (lifted := lift(capture, pose, rays, joints)):
            return None
        joints, measured = lifted
        confidence = np.where(measured, confidence, confidence * _UNMEASURED)
    return Sighting(
        placement.apply(joints),
        confidence,
        _clothes(capture.colour, pose),
        camera=placement.matrix[:3, 3],
        ranged=capture.depth is not None,
    )


def _clothes(image: np.ndarray, pose: Pose) -> np.ndarray:
    """[3, 3]: the mean colour of the chest, the belly and the thighs."""
    pixels = np.concatenate([chest_pixels(pose.pixels), thigh_pixels(pose.pixels)]).astype(int)
    columns, rows = pixels.clip(0, np.array(image.shape[1::-1]) - 1).T
    return image[rows, columns].reshape(3, -1, 3).mean(axis=1) / 255
