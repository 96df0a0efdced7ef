"""Finding everyone's pose in each image, at the least cost.

A pose says where to look in the next image, so the detector is needed only for people who are new
or lost. Who is who is decided later, in `identities`.
"""

import math
from dataclasses import replace
from itertools import cycle

import numpy as np

from ros2_skaa.camera.change import ChangeWatch
from ros2_skaa.camera.outline import are_one_person, on_body, painted_out
from ros2_skaa.camera.pose import NECK, PELVIS, Pose, PoseModel, Region

_SEARCH_EVERY, _SEARCH_EVERY_IF_STILL = 5, 15  # images, between looks for newcomers
_VIEWS = 8  # in one round of `_view`
_RETRY_SECONDS = 1.5  # how long the place where someone was lost is watched
_SURE = 0.97  # the score that a newcomer needs; furniture reaches 0.9
_LIKELY = 0.7  # the score that will do where someone was just lost
_SETTLED = 0.035  # mean step of the joints between two looks, in region sides
_MIN_SIDE = 0.1  # of a region, as a share of the image's shorter side


class PoseFinder:
    def __init__(self, model: PoseModel, max_people: int) -> None:
        self._model = model
        self._max_people = max_people
        self._poses: list[Pose] = []
        self._lost: list[tuple[float, Region]] = []
        self._expected = (-math.inf, 0)  # until when, how many people
        self._images = self._searched = 0
        self._change = ChangeWatch()
        self._turns = cycle(range(_VIEWS))
        self._retry_angles = cycle((0.0, math.pi / 3, -math.pi / 3))

    def find(self, stamp: float, image: np.ndarray) -> list[Pose]:
        self._lost = [lost for lost in self._lost if stamp - lost[0] < _RETRY_SECONDS]
        before, self._poses = self._poses, []
        lost = []
        for previous in before:
            found = self._add(self._model.estimate(image, previous.region), image)
            if not (found or _is_leaving(previous, image)):
                lost.append((stamp, previous.region))
        if lost:
            self._lost += lost
            self._expected = (stamp + _RETRY_SECONDS, len(self._poses) + len(lost))
            self._turns = cycle(range(_VIEWS))
        if self._should_search(stamp, image):
            self._search(image, next(self._turns))
            self._searched = self._images
            self._change.reset()
        self._retry_lost(image)
        self._images += 1
        return list(self._poses)

    def _should_search(self, stamp: float, image: np.ndarray) -> bool:
        has_changed = self._change.has_changed(image, self._poses)
        until, expected = self._expected
        if self._images < _VIEWS or (stamp < until and len(self._poses) < expected):
            return True
        waited = self._images - self._searched
        if has_changed:
            return waited >= _SEARCH_EVERY or not self._poses
        return waited >= _SEARCH_EVERY_IF_STILL

    def _search(self, image: np.ndarray, turn: int) -> None:
        known = [pose for pose in self._poses if pose.score >= _SURE]
        if len(known) >= self._max_people:
            return
        image = painted_out(known, image)
        for region, score in self._model.detect(image, _view(image, turn))[: 2 * self._max_people]:
            missed = any(_are_close(region, lost, 0.5) for _, lost in self._lost)
            if (missed or score >= _score_needed(region, image)) and not self._is_taken(region):
                pose = self._confirmed(image, region, _LIKELY if missed else _SURE)
                if self._add(pose, image):
                    self._lost = [
                        lost for lost in self._lost if not _are_close(region, lost[1], 0.5)
                    ]

    def _retry_lost(self, image: np.ndarray) -> None:
        """The detector needs a face. Someone who has fallen or turned away may show none."""
        self._lost = [
            (since, region)
            for since, region in self._lost
            if not any(_are_close(region, pose.region, 0.15) for pose in self._poses)
        ]
        if self._lost and len(self._poses) < self._max_people:
            since, region = self._lost.pop(0)
            for angle in (region.angle + next(self._retry_angles), 0.0):
                if self._add(self._confirmed(image, replace(region, angle=angle), _LIKELY), image):
                    return
            self._lost.append((since, region))

    def _confirmed(self, image: np.ndarray, region: Region, score: float) -> Pose | None:
        """Look again until the pose holds still: one that settles later would seem to move."""
        previous = self._model.estimate(image, region)
        for _ in range(3):
            pose = previous and self._model.estimate(image, previous.region)
            if not (previous and pose and pose.score >= _LIKELY):
                break
            shift = np.linalg.norm(pose.pixels - previous.pixels, axis=1).mean()
            if pose.score >= score and shift < _SETTLED * pose.region.side:
                return pose
            previous = pose
        return None

    def _add(self, pose: Pose | None, image: np.ndarray) -> bool:
        if pose is None or not _is_large_enough(pose.region, image):
            return False
        for index, other in enumerate(self._poses):
            if are_one_person(pose, other):
                if other.score < min(pose.score, _SURE):
                    self._poses[index] = pose
                return False
        if has_room := len(self._poses) < self._max_people:
            self._poses.append(pose)
        return has_room

    def _is_taken(self, region: Region) -> bool:
        centre = np.array([[region.x, region.y]])
        return any(pose.score >= _SURE and on_body(centre, pose)[0] for pose in self._poses)


def _view(image: np.ndarray, turn: int) -> Region:
    """Mostly the whole image; in turn also each end, where far people are larger, and the image
    on either side, where lying people are upright."""
    height, width = image.shape[:2]
    if turn in (1, 3):
        side = min(height, width)
        x, y = (side / 2, side / 2) if turn == 1 else (width - side / 2, height - side / 2)
        return Region(x, y, side)
    angle = {5: math.pi / 2, 7: -math.pi / 2}.get(turn, 0.0)
    return Region(width / 2, height / 2, max(height, width), angle)


def _score_needed(region: Region, image: np.ndarray) -> float:
    """Most false detections are small or tilted, and most true ones are neither."""
    usual = abs(region.angle) < math.pi / 4 and region.side > 0.35 * min(image.shape[:2])
    return 0.5 if usual else 0.75


def _is_leaving(pose: Pose, image: np.ndarray) -> bool:
    """Looking again for someone who walked out finds their foot or shadow, which seems a fall."""
    across = pose.pixels[[PELVIS, NECK], 0]
    return across.min() < 0 or across.max() >= image.shape[1]


def _is_large_enough(region: Region, image: np.ndarray) -> bool:
    return region.side >= _MIN_SIDE * min(image.shape[:2])


def _are_close(one: Region, other: Region, sides: float) -> bool:
    return math.hypot(one.x - other.x, one.y - other.y) < sides * min(one.side, other.side)
