"""Finding everyone's pose in each image, at the least cost.

A pose says where to look in the next image, so the detector is needed only for people who are new
or lost. That work is spread over images, so that none takes long. Who is who is decided later, in
`identities`.
"""

import math
from collections import deque
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

from ros2_skaa.camera.following import LIKELY, SURE, Follower, mirror_gap
from ros2_skaa.camera.outline import are_one_person, on_body, painted_out
from ros2_skaa.camera.picture import ChangeWatch, Glance
from ros2_skaa.camera.pose import HEAD, NECK, PELVIS, Pose, PoseModel, Region
from ros2_skaa.camera.threads import in_parallel

_RUNS = 3  # of a network in one image, after which searching waits for the next
_VIEWS = 8  # in one round of `_view`
_SEARCH_EVERY, _SEARCH_EVERY_IF_STILL = 5, 15  # images, between looks for newcomers
_SEARCH_EVERY_IF_ALL_SEEN = 90  # once each view of an unchanged picture has been searched
_RETRY_SECONDS = 1.5  # how long the place where someone was lost is watched
_SETTLED = 0.035  # mean step of the joints between two looks, in region sides
_MIN_SIDE = 0.1  # of a region, as a share of the image's shorter side
_PLAIN = 0.85  # a detection that needs no second opinion
_TILTED = 0.5  # radians
_SURE_IF_UPRIGHT = 0.9  # a desk hides half of a person, and few ghosts are upright
_HEAD_TO_HIPS = 0.3  # in region sides
_HEAD_IN_A_REGION = np.array([0.5, 0.5 - _HEAD_TO_HIPS])
_MIRROR_GAP_IF_UPRIGHT = 0.03
# A second opinion: a detection's score; or else the score and the gap in a mirror.
_TO_ENTER, _TO_STAY = (0.75, SURE, 0.02), (0.65, LIKELY, 0.05)
_CHECK_EVERY, _MAX_DOUBTS = 0.4, 5  # seconds, while someone doubtful keeps still; failures


@dataclass(frozen=True)
class _Lead:
    """A place where someone may be."""

    region: Region
    was_lost: bool
    detection: tuple[Region, float] | None = None
    tries: int = 1
    last_pose: Pose | None = None


class PoseFinder:
    def __init__(self, model: PoseModel, max_people: int) -> None:
        self._model, self._max_people = model, max_people
        self._followers: list[Follower] = []
        self._leads: deque[_Lead] = deque()
        self._lost: list[tuple[float, Region]] = []  # since when, and where
        self._retry_angles = cycle((0.0, math.pi / 3, -math.pi / 3))
        self._change = ChangeWatch()
        self._turn = self._waited = 0  # of `_view`; images since the last search
        self._owed = self._urgent = _VIEWS  # searches: since the last change, and without waiting
        self._runs = 0  # in this image
        self._most_runs = math.inf  # the first image takes as long as it needs

    def find(self, stamp: float, glance: Glance) -> list[Pose]:
        image = glance.image
        self._follow(stamp, image)
        is_due = self._is_search_due(glance)
        if len(self._followers) >= self._max_people:
            self._leads.clear()
        elif not self._leads:
            if is_due:
                self._search(image)
            self._leads += self._retries()
        # Someone just lost may be falling, and cannot wait.
        while self._leads and (self._lost or self._runs < self._most_runs):
            self._look_into(self._leads.popleft(), stamp, image)
        self._most_runs = _RUNS
        if self._runs <= 1:
            self._check_the_still(stamp, image)
        return self._poses

    @property
    def _poses(self) -> list[Pose]:
        return [follower.pose for follower in self._followers]

    def _follow(self, stamp: float, image: np.ndarray) -> None:
        before, self._followers = self._followers, []
        outcomes = in_parallel(lambda follower: follower.follow(self._model, stamp, image), before)
        self._runs = int(any(has_run for _, has_run in outcomes))  # they ran side by side
        for follower, (is_there, _) in zip(before, outcomes, strict=True):
            if not ((is_there and self._add(follower, image)) or _is_leaving(follower.pose, image)):
                self._lost.append((stamp, follower.pose.region))
                self._leads.clear()
                self._turn = 0
        self._lost = [
            (since, region)
            for since, region in self._lost
            if stamp - since < _RETRY_SECONDS
            and not any(_are_close(region, pose.region, 0.15) for pose in self._poses)
        ]

    def _is_search_due(self, glance: Glance) -> bool:
        self._waited += 1
        if len(self._followers) >= self._max_people:
            return False
        if has_changed := self._change.has_changed(glance, self._poses):
            self._owed = _VIEWS
        if self._urgent or self._lost or (has_changed and not self._followers):
            return True
        if has_changed:
            return self._waited >= _SEARCH_EVERY
        return self._waited >= (_SEARCH_EVERY_IF_STILL if self._owed else _SEARCH_EVERY_IF_ALL_SEEN)

    def _search(self, image: np.ndarray) -> None:
        found = self._detect(self._without_known(image), _view(image, self._turn % _VIEWS))
        for region, score in found[: 2 * self._max_people]:
            was_lost = any(_are_close(region, lost, 0.5) for _, lost in self._lost)
            needed = _score_needed(region, image)
            if (was_lost or score >= needed) and not self._is_taken(region):
                self._leads.append(_Lead(region, was_lost, (region, score)))
                # Of someone behind a desk, the detector finds the face but misplaces the hips.
                if abs(region.angle) > _TILTED and not was_lost:
                    upright = _under(region.to_image(_HEAD_IN_A_REGION), region.side)
                    self._leads.append(_Lead(upright, was_lost, (region, score)))
        self._turn, self._waited = self._turn + 1, 0
        self._owed, self._urgent = max(self._owed - 1, 0), max(self._urgent - 1, 0)
        self._change.reset()

    def _retries(self) -> list[_Lead]:
        """The detector needs a face. Someone who has fallen or turned away may show none."""
        return [
            _Lead(replace(region, angle=angle), was_lost=True)
            for _, region in self._lost
            if not any(_are_close(region, pose.region, 0.15) for pose in self._poses)
            for angle in (region.angle + next(self._retry_angles), 0.0)
        ]

    def _look_into(self, lead: _Lead, stamp: float, image: np.ndarray) -> None:
        """Look again until the pose holds still: one that settles later would seem to move."""
        if self._is_taken(lead.region) or (lead.was_lost and not self._lost):
            return
        alone = self._without_known(image) if lead.detection else image
        first = lead.last_pose or self._estimate(alone, lead.region)
        pose = first and self._estimate(alone, first.region)
        if not (first and pose and pose.score >= LIKELY):
            return
        shift = np.linalg.norm(pose.pixels - first.pixels, axis=1).mean()
        needed = _SURE_IF_UPRIGHT if abs(pose.region.angle) < _TILTED else SURE
        if shift > _SETTLED * pose.region.side or not (lead.was_lost or pose.score >= needed):
            if lead.tries < (3 if lead.was_lost else 2):
                last = pose if lead.was_lost else None  # the others may wait for another image
                again = replace(lead, region=pose.region, tries=lead.tries + 1, last_pose=last)
                self._leads.appendleft(again)
            return
        if not lead.was_lost:
            is_plain = lead.detection is not None and _is_of(lead.detection, pose, _PLAIN)
            if not (is_plain or self._is_real(alone, pose, is_new=True)):
                return
            pose = self._upright_instead(alone, pose) or pose
        if self._add(Follower(stamp, image, pose), image):
            self._lost = [lost for lost in self._lost if not _are_close(lead.region, lost[1], 0.5)]

    def _check_the_still(self, stamp: float, image: np.ndarray) -> None:
        """A pose can stay behind on the chair that someone has left. Its score then wavers."""
        for follower in self._followers:
            if (
                follower.has_wavered
                and stamp - max(follower.checked, follower.moved) > _CHECK_EVERY
            ):
                follower.checked = stamp
                if self._is_real(image, follower.pose, is_new=False):
                    follower.doubts, follower.has_wavered = 0, False
                else:
                    follower.doubts += 1
                if follower.doubts >= _MAX_DOUBTS:
                    self._followers.remove(follower)
                    self._owed = _VIEWS
                return

    def _upright_instead(self, image: np.ndarray, tilted: Pose) -> Pose | None:
        """A row of people at desks can pass for one who lies. An upright body under the same head
        survives a mirror only if that is the truth."""
        if abs(tilted.region.angle) < _TILTED:
            return None
        head, side = tilted.pixels[HEAD], tilted.region.side
        first = self._estimate(image, _under(head, side))
        pose = first and self._estimate(image, first.region)
        if pose is None or pose.score < SURE or math.dist(pose.pixels[HEAD], head) > 0.06 * side:
            return None
        gaps = [mirror_gap(self._model, image, either, LIKELY) for either in (pose, tilted)]
        return pose if gaps[0] < min(_MIRROR_GAP_IF_UPRIGHT, 2 * gaps[1]) else None

    def _is_real(self, image: np.ndarray, pose: Pose, is_new: bool) -> bool:
        """A second opinion, as the pose model can be sure of furniture: the detector's at close
        range, or else its own in a mirror."""
        needed, score, gap = _TO_ENTER if is_new else _TO_STAY
        if any(_is_of(found, pose, needed) for found in self._detect(image, pose.region)):
            return True
        self._runs += 1
        return mirror_gap(self._model, image, pose, score) < gap

    def _add(self, follower: Follower, image: np.ndarray) -> bool:
        pose = follower.pose
        if pose.region.side < _MIN_SIDE * min(image.shape[:2]):
            return False
        for index, other in enumerate(self._poses):
            if are_one_person(pose, other):
                if other.score < min(pose.score, SURE):
                    self._followers[index] = follower
                return False
        if has_room := len(self._followers) < self._max_people:
            self._followers.append(follower)
        return has_room

    def _without_known(self, image: np.ndarray) -> np.ndarray:
        return painted_out([pose for pose in self._poses if pose.score >= SURE], image)

    def _is_taken(self, region: Region) -> bool:
        centre = np.array([[region.x, region.y]])
        return any(pose.score >= SURE and on_body(centre, pose)[0] for pose in self._poses)

    def _detect(self, image: np.ndarray, view: Region) -> list[tuple[Region, float]]:
        self._runs += 1
        return self._model.detect(image, view)

    def _estimate(self, image: np.ndarray, region: Region) -> Pose | None:
        self._runs += 1
        return self._model.estimate(image, region)


def _is_of(detection: tuple[Region, float], pose: Pose, score_needed: float) -> bool:
    region, score = detection
    turn = abs(math.remainder(region.angle - pose.region.angle, math.tau))
    return score >= score_needed and turn < 0.4 and _are_close(region, pose.region, 0.15)


def _under(head: np.ndarray, side: float) -> Region:
    """That of an upright body with this head."""
    return Region(head[0], head[1] + _HEAD_TO_HIPS * side, side)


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
    if region.side <= 0.35 * min(image.shape[:2]):
        return 0.75
    return 0.5 if abs(region.angle) < math.pi / 4 else 0.58


def _is_leaving(pose: Pose, image: np.ndarray) -> bool:
    """Looking again for someone who walked out finds their foot or shadow, which seems a fall."""
    across = pose.pixels[[PELVIS, NECK], 0]
    return across.min() < 0 or across.max() >= image.shape[1]


def _are_close(one: Region, other: Region, sides: float) -> bool:
    return math.hypot(one.x - other.x, one.y - other.y) < sides * min(one.side, other.side)
