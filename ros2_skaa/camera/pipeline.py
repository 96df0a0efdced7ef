"""One call from a capture to everyone's skeleton."""

import math

import numpy as np

from ros2_skaa.camera.capture import Capture
from ros2_skaa.camera.finding import PoseFinder
from ros2_skaa.camera.floor import find_floor
from ros2_skaa.camera.hands import WRISTS
from ros2_skaa.camera.identities import Appearance, Identities, Identity
from ros2_skaa.camera.levelling import Leveller
from ros2_skaa.camera.lifting import lift, place_by_size, turned_to_ray
from ros2_skaa.camera.outline import chest_pixels, thigh_pixels
from ros2_skaa.camera.placement import Placement, unplaced
from ros2_skaa.camera.pose import HandModel, Pose, PoseModel
from ros2_skaa.camera.up import Plane
from ros2_skaa.skeleton.convert import with_hands
from ros2_skaa.skeleton.layouts import LEFT_HAND, RIGHT_HAND
from ros2_skaa.skeleton.recording import RESTART, Frame, Scene

_MIN_CONFIDENCE = 0.2  # below it, a joint is missing
_UNMEASURED = 0.6  # scales the confidence of a joint whose depth is the pose model's guess
_FLOOR_PERIOD = 0.5  # seconds
_NEAREST = 0.2  # metres, of a wrist
# One row for each joint.
_POSITION, _CONFIDENCE, _PIXEL = slice(0, 3), 3, slice(4, 6)


class SkeletonCamera:
    """Gives `body15_hands` with a hand model, and otherwise `body15`."""

    def __init__(
        self,
        model: PoseModel,
        max_people: int = 4,
        hand_model: HandModel | None = None,
        mirror: bool = False,
    ) -> None:
        self._model, self._hand_model = model, hand_model
        self._max_people, self._mirror = max_people, mirror
        self.poses: dict[str, np.ndarray] = {}  # pixels in the last capture, for drawing
        self._start_afresh()

    @property
    def has_hands(self) -> bool:
        return self._hand_model is not None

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
        if self._mirror:
            capture = capture.mirrored()
        # People are matched and smoothed where they stand still, however the camera turns.
        steady = placement or unplaced(optical=True)
        poses = self._finder.find(capture.stamp, capture.colour)
        seen = [(pose, a) for pose in poses if (a := _appearance(capture, pose, steady))]
        people = self._identities.match(capture.stamp, [appearance for _, appearance in seen])
        rows = {
            person.id: self._rows(capture, pose, person, steady)
            for person, (pose, _) in zip(people, seen, strict=True)
        }
        frame = Frame(
            capture.stamp,
            {name: joints[:, _POSITION] for name, joints in rows.items()},
            {name: np.nan_to_num(joints[:, _CONFIDENCE]) for name, joints in rows.items()},
            steady.frame_id,
            Scene(steady.floor, tuple(steady.matrix[:3, 3].tolist()), from_pixels=True),
        )
        if placement is None:
            frame = self.leveller.level(frame, self._floor(capture))
        pixels = [joints[:, _PIXEL] for joints in rows.values()]
        if self._mirror:
            pixels = [points * (-1, 1) + (capture.colour.shape[1], 0) for points in pixels]
        self.poses = dict(zip(frame.people, pixels, strict=True))
        return frame

    def _rows(
        self, capture: Capture, pose: Pose, person: Identity, placement: Placement
    ) -> np.ndarray:
        """Each joint's position, confidence and pixel. A missing joint has only its pixel."""
        rows = np.column_stack([person.joints, person.confidence, pose.pixels])
        missing = (person.confidence < _MIN_CONFIDENCE) | ~capture.contains(pose.pixels)
        rows[missing, : _PIXEL.start] = np.nan
        if self._hand_model is None:
            return rows
        rows, rays = with_hands(rows), capture.intrinsics.rays(pose.pixels)
        # As large as they look, whatever depth says: a child's hands are small too.
        distances = place_by_size(pose, rays)[WRISTS, 2].clip(_NEAREST)
        scales = np.where(missing[WRISTS], 0, capture.intrinsics.focal[0] / distances)
        hands = person.hands.find(self._hand_model, capture.stamp, capture.colour, pose, scales)
        for hand, wrist, joints in zip(hands, WRISTS, (LEFT_HAND, RIGHT_HAND), strict=True):
            if hand:
                shape = person.hands.shape(capture.stamp, hand, is_right=joints is RIGHT_HAND)
                shape = turned_to_ray(shape, rays[wrist]) @ placement.matrix[:3, :3].T
                rows[joints, _POSITION] = person.joints[wrist] + shape
                rows[joints, _CONFIDENCE], rows[joints, _PIXEL] = hand.score, hand.pixels
        return rows

    def _floor(self, capture: Capture) -> Plane | None:
        if capture.depth is None or capture.stamp - self._floor_sought < _FLOOR_PERIOD:
            return None
        self._floor_sought = capture.stamp
        return find_floor(capture)


def _appearance(capture: Capture, pose: Pose, placement: Placement) -> Appearance | None:
    rays = capture.intrinsics.rays(pose.pixels)
    joints, confidence = place_by_size(pose, rays), pose.confidence
    if not joints[0, 2] > 0:
        return None
    if capture.depth is not None:
        if not (lifted := lift(capture, pose, rays, joints)):
            return None
        joints, measured = lifted
        confidence = np.where(measured, confidence, confidence * _UNMEASURED)
    return Appearance(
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
