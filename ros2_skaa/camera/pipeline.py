"""One call from a capture to everyone's skeleton."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ros2_skaa.camera.capture import Capture
from ros2_skaa.camera.finding import PoseFinder
from ros2_skaa.camera.floor import find_floor
from ros2_skaa.camera.hands import WRISTS
from ros2_skaa.camera.identities import Appearance, Identities, Identity
from ros2_skaa.camera.levelling import Leveller, Plane
from ros2_skaa.camera.lifting import lift, place_by_size, turned_to_ray
from ros2_skaa.camera.outline import chest_pixels, thigh_pixels
from ros2_skaa.camera.picture import Glance
from ros2_skaa.camera.placement import Placement, unplaced
from ros2_skaa.camera.pose import NECK, PELVIS, HandModel, Pose, PoseModel
from ros2_skaa.camera.threads import ahead, in_parallel
from ros2_skaa.skeleton.convert import with_hands
from ros2_skaa.skeleton.layouts import LEFT_HAND, RIGHT_HAND
from ros2_skaa.skeleton.recording import RESTART, Frame, Scene

_MIN_CONFIDENCE = 0.2  # below it, a joint is missing
_UNMEASURED = 0.6  # scales the confidence of a joint whose depth is the pose model's guess
_FLOOR_PERIOD = 0.5  # seconds
_NEAREST = 0.2  # metres, of a joint
_UNPLACED = unplaced(optical=True)
# The columns of a table with a row for each joint.
_POSITION, _CONFIDENCE, _PIXEL = slice(0, 3), 3, slice(4, 6)


@dataclass(frozen=True)
class _Found:
    """The poses in a capture. They depend on the images alone, so they can be found ahead."""

    capture: Capture  # brightened and unmirrored
    placement: Placement | None
    poses: list[Pose]
    blind: str
    is_afresh: bool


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
        self._finder, self._identities = PoseFinder(model, max_people), Identities()
        self._stamp = self._floor_sought = -math.inf
        self.leveller = Leveller()
        self.poses: dict[str, np.ndarray] = {}  # pixels in the last capture, for drawing

    @property
    def has_hands(self) -> bool:
        return self._hand_model is not None

    def see(self, capture: Capture, placement: Placement | None = None) -> Frame | None:
        """Without a placement, up is estimated. A late or repeated capture gives None."""
        found = self._find(capture, placement)
        return self._frame(found) if found else None

    def see_all(self, captures: Iterator[tuple[Capture, Placement | None]]) -> Iterator[Frame]:
        """What `see` gives for each, with reading, poses and the rest on a thread each."""
        finds = ahead(self._find(capture, placement) for capture, placement in ahead(captures))
        return (self._frame(found) for found in finds if found)

    def _find(self, capture: Capture, placement: Placement | None) -> _Found | None:
        if is_afresh := capture.stamp < self._stamp - RESTART:
            self._finder = PoseFinder(self._model, self._max_people)
        elif capture.stamp <= self._stamp:
            return None
        self._stamp = capture.stamp
        if self._mirror:
            capture = capture.mirrored()
        glance = Glance(capture.colour)
        poses = self._finder.find(capture.stamp, glance)
        blind = "" if poses else glance.blindness()
        return _Found(replace(capture, colour=glance.image), placement, poses, blind, is_afresh)

    def _frame(self, found: _Found) -> Frame:
        if found.is_afresh:
            self.leveller, self._identities = Leveller(), Identities()
            self._floor_sought = -math.inf
        # People are matched and smoothed where they stand still, however the camera turns.
        capture, steady = found.capture, found.placement or _UNPLACED
        seen = [(pose, a) for pose in found.poses if (a := _appearance(capture, pose, steady))]
        people = self._identities.match(capture.stamp, [appearance for _, appearance in seen])
        tables = in_parallel(
            lambda i: self._table(capture, *seen[i], people[i], steady), range(len(people))
        )
        named = {person.id: table for person, table in zip(people, tables, strict=True)}
        frame = Frame(
            capture.stamp,
            {name: table[:, _POSITION] for name, table in named.items()},
            {name: np.fmax(table[:, _CONFIDENCE], 0) for name, table in named.items()},
            steady.frame_id,
            Scene(steady.floor, tuple(steady.matrix[:3, 3].tolist()), True, found.blind),
        )
        if found.placement is None:
            frame = self.leveller.level(frame, self._floor(capture))
        size, pixels = capture.colour.shape[1::-1], [table[:, _PIXEL] for table in tables]
        if self._mirror:
            pixels = [points * (-1, 1) + (size[0], 0) for points in pixels]
        self.poses = dict(zip(frame.people, pixels, strict=True))
        return replace(frame, pixels={name: points / size for name, points in self.poses.items()})

    def _table(
        self, capture: Capture, pose: Pose, seen: Appearance, person: Identity, placement: Placement
    ) -> np.ndarray:
        """Each joint's position, confidence and pixel, or NaN."""
        table = np.column_stack([person.joints, person.confidence, pose.pixels])
        missing = (person.confidence < _MIN_CONFIDENCE) | ~capture.contains(pose.pixels)
        table[missing] = np.nan
        if self._hand_model is None:
            return table
        table, is_down = with_hands(table), _is_down(pose, placement)
        scales = np.where(missing | is_down, 0, seen.scales)[WRISTS]
        hands = person.hands.find(self._hand_model, capture.stamp, capture.colour, pose, scales)
        for hand, wrist, joints in zip(hands, WRISTS, (LEFT_HAND, RIGHT_HAND), strict=True):
            if hand:
                (ray,) = capture.intrinsics.rays(pose.pixels[[wrist]])
                shape = turned_to_ray(hand.shape, ray) @ placement.matrix[:3, :3].T
                table[joints, _POSITION] = person.joints[wrist] + shape
                table[joints, _CONFIDENCE], table[joints, _PIXEL] = hand.score, hand.pixels
        return table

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
    # As large as they look, whatever depth says: a child's hands are small too.
    scales = capture.intrinsics.focal[0] / joints[:, 2].clip(_NEAREST)
    if capture.depth is not None:
        if not (lifted := lift(capture, pose, rays, joints)):
            return None
        joints, measured = lifted
        confidence = np.where(measured, confidence, confidence * _UNMEASURED)
    return Appearance(
        placement.apply(joints),
        confidence,
        scales,
        _clothes(capture.colour, pose),
        camera=placement.matrix[:3, 3],
        ranged=capture.depth is not None,
    )


def _is_down(pose: Pose, placement: Placement) -> bool:
    """Whether the trunk lies across the picture's up. Every wrist then seems raised."""
    up, trunk = placement.matrix[2, :2], pose.pixels[NECK] - pose.pixels[PELVIS]
    is_from_above = math.hypot(*up) < 0.5
    return not is_from_above and trunk @ up < 0.5 * math.hypot(*up) * math.hypot(*trunk)


def _clothes(image: np.ndarray, pose: Pose) -> np.ndarray:
    """[3, 3]: the mean colour of the chest, the belly and the thighs."""
    pixels = np.concatenate([chest_pixels(pose.pixels), thigh_pixels(pose.pixels)]).astype(int)
    columns, rows = pixels.clip(0, np.array(image.shape[1::-1]) - 1).T
    return image[rows, columns].reshape(3, -1, 3).mean(axis=1) / 255
