"""Finds input that is well formed but not what it is taken for: its axes, sides, joints or time.

A fault needs evidence that no real body gives. In particular, someone who is only ever seen
stretched out along y may be lying on the floor, and then the alarm matters more than the doubt.
"""

import math
from collections.abc import Iterable
from itertools import islice
from typing import Literal

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import RESTART, Frame
from ros2_skaa.stream.decisions import Withheld
from ros2_skaa.stream.sampling import LONGEST_GAP, SHORTEST_STEP
from ros2_skaa.stream.tracker import Sighting, Tracker, bone_lengths, checked_people

Kind = Literal["up", "sides", "order", "time"]

_LOOK_EVERY = 0.19  # seconds; each look is at one person, in turn
_MOST_FRAMES = 20_000  # that `judge` reads
# Looks, or for time frames, that are enough for a fault in a stream, and at a recording's end.
_ENOUGH = {"order": (15, 5), "upside down": (5, 3), "sides": (10, 6), "gaps": (4, 4)}
_STUCK_FRAMES = 30
_UPRIGHT_LOOKS, _FORWARD_LOOKS = 3, 15  # after which z is up, or the sides are right, for good
_BACK_TO_FRONT = 4  # times as much evidence for swapped sides as against
_SIDES_WITHHOLD = 1.5  # seconds that gestures wait after a pose that looks back to front

_UPRIGHT = 0.71  # the cosine between a trunk and the axis that it is along
_REACH = 0.25  # metres from the plane of the trunk, of a wrist that is clearly before or behind it
_BEHIND, _NEWCOMER = 0.1, 3.0  # metres and seconds: a newcomer's hands this far back are a hint
_WALK_LAGS = np.arange(0.0, 2.01, 0.1)
_WALKED, _STRIDE = 0.6, 0.15  # metres: covered in that time; by which each foot has led the other
# An adult's bones in metres, in the order of `BODY15.bones`. Only their proportions count.
_BONES = np.array([0.44, 0.22, *[0.17, 0.26, 0.23] * 2, *[0.085, 0.43, 0.38] * 2])
_LIMBS = np.array([False, False, *[False, True, True] * 4])  # trackers differ more on the others
_MISSHAPEN, _OVERLONG = 0.26, 0.6  # logarithms of disproportion: the bones' mean; one limb bone's

_PELVIS, _NECK = BODY15.index("pelvis"), BODY15.index("neck")
_SHOULDERS, _WRISTS, _KNEES, _ANKLES = (
    [BODY15.index(f"{side}_{part}") for side in ("left", "right")]
    for part in ("shoulder", "wrist", "knee", "ankle")
)

_SIDES = (
    "people reach and bend backwards: their left and right are swapped, or the axes are mirrored "
    "(left-handed), or the tracker sees them from behind and takes it for the front"
)
_ORDER = "the bones are not in a body's proportions: the joints are not in the order of the layout"
_STUCK = "the stamps hardly advance from frame to frame: they must be in seconds"
_CENTRED = (
    "the poses are hip-centred, so they cannot give walk, run or jump; they give sit down, "
    "stand up and fall only while the ankles are seen, and less surely"
)


class Fault(str):
    """Its message, which also says what is wrong to a program that can offer the remedy."""

    kind: Kind
    axis: str  # for "up", the one that is: "y", "-z" and so on


def _fault(kind: Kind, message: str, axis: str = "") -> Fault:
    fault = Fault(message)
    fault.kind, fault.axis = kind, axis
    return fault


class Doubts:
    """Gathers evidence over a stream. A fault lasts until the evidence turns."""

    def __init__(self) -> None:
        self.faults: list[Fault] = []
        self.warnings: list[str] = []
        self.withheld: Withheld = "nothing"  # while there is evidence, but not yet enough
        self._counts = dict.fromkeys(_ENOUGH, 0)
        self._previous, self._step, self._stuck = -math.inf, 0.0, 0
        self._has_kept_time, self._names = False, list[str]()
        self._looks, self._looked = 0, -math.inf
        self._is_a_body = False
        self._upright, self._forward = 0, 0
        self._withheld_until = -math.inf
        self._walked_along = ""
        self._lying_along, self._lying = "", 0

    @property
    def is_settled(self) -> bool:
        return self._is_a_body and self._z_is_up and self._sides_are_right

    def see_stamp(self, stamp: float, names: list[str]) -> None:
        """Of every frame, used or not."""
        step, self._previous = stamp - self._previous, stamp
        is_in_time = SHORTEST_STEP <= abs(step) <= LONGEST_GAP
        if is_in_time and self._has_kept_time and not self._stuck:
            return
        self._stuck = self._stuck + 1 if abs(step) < SHORTEST_STEP else 0
        if is_in_time:
            self._has_kept_time, self._counts["gaps"] = True, 0
        elif step > LONGEST_GAP and not self._has_kept_time and set(names) & set(self._names):
            # The same person, so this is no source that sends only when it glimpses someone.
            self._counts["gaps"], self._step = self._counts["gaps"] + 1, step
        self._names, self.faults = names, self.found()

    def see(self, sighting: Sighting) -> None:
        if not sighting.names or sighting.stamp - self._looked < _LOOK_EVERY:
            return
        self._looks, self._looked = self._looks + 1, sighting.stamp
        self.warnings, self.withheld = [], "nothing"
        if sighting.scene.from_pixels:
            return
        if any(sighting.ages[row] > 1 for row in sighting.centred):
            self.warnings.append(_CENTRED)
        if not self.is_settled:
            self._look_at(sighting, self._looks % len(sighting.names))
            self.faults = self.found()

    def found(self, at_the_end: bool = False) -> list[Fault]:
        """The first fault only, since one makes the evidence of the others worthless."""
        shown = {what for what, count in self._counts.items() if count >= _ENOUGH[what][at_the_end]}
        if self._stuck >= _STUCK_FRAMES:
            return [_fault("time", _STUCK)]
        if "gaps" in shown:
            return [_fault("time", _too_far_apart(self._step))]
        if "order" in shown:
            return [_fault("order", _ORDER)]
        if self._walked_along not in ("", "z"):
            axis = self._walked_along
            message = f"people walk with their heads along {axis}: the input is {axis} up"
            return [_fault("up", f"{message}, and must be z up", axis)]
        if "upside down" in shown:
            message = "people are upside down: the input is z down, and must be z up"
            return [_fault("up", message, "-z")]
        if "sides" in shown and self._is_mostly_backward:
            return [_fault("sides", _SIDES)]
        return []

    @property
    def _z_is_up(self) -> bool:
        return self._upright >= _UPRIGHT_LOOKS and self._walked_along in ("", "z")

    @property
    def _sides_are_right(self) -> bool:
        return self._forward >= max(_FORWARD_LOOKS, _BACK_TO_FRONT * self._counts["sides"])

    @property
    def _is_mostly_backward(self) -> bool:
        return self._counts["sides"] >= _BACK_TO_FRONT * self._forward

    def _look_at(self, sighting: Sighting, row: int) -> None:
        pose, counts = sighting.poses[row], self._counts
        if not self._is_a_body:
            self._is_a_body = not _is_misshapen(pose)
            counts["order"] = 0 if self._is_a_body else counts["order"] + 1
        axis = _axis_of(pose[_NECK] - pose[_PELVIS])
        if not self._z_is_up:
            self._look_for_up(sighting, row, axis)
        if axis == "z" and not self._sides_are_right:
            self._look_at_sides(sighting, row)
        if counts["order"] or counts["upside down"]:
            self.withheld = "everything"
        elif sighting.stamp < self._withheld_until and self._is_mostly_backward:
            self.withheld = "gestures"

    def _look_at_sides(self, sighting: Sighting, row: int) -> None:
        left, right, *knees = _ahead(sighting.poses[row])
        reaches = (left > _REACH or right > _REACH) - (left < -_REACH or right < -_REACH)
        sits = all(knee > _REACH for knee in knees) - all(knee < -_REACH for knee in knees)
        if reaches + sits > 0:
            self._forward += 1
        elif reaches + sits < 0:
            self._counts["sides"] += 1
            self._withheld_until = sighting.stamp + _SIDES_WITHHOLD
        elif left + right < -_BEHIND and sighting.ages[row] < _NEWCOMER:
            self._withheld_until = max(self._withheld_until, sighting.stamp + 2 * _LOOK_EVERY)

    def _look_for_up(self, sighting: Sighting, row: int, axis: str) -> None:
        pose = sighting.poses[row]
        feet_below = pose[_PELVIS, 2] - pose[_ANKLES, 2].mean()  # NaN if unseen, which passes
        self._upright += axis == "z" and not feet_below < 0.3
        upside_down = self._counts["upside down"]
        if axis == "-z" and not feet_below > -0.3 and not self._upright:
            self._counts["upside down"] += 1
        elif upside_down < _ENOUGH["upside down"][0] or self._z_is_up:
            self._counts["upside down"] = 0
        is_level = axis[-1:] in ("x", "y")
        can_tell = is_level if self._walked_along in ("", "z") else axis == "z"
        if can_tell and _walks_along(axis, sighting.past.of(row).at(_WALK_LAGS)[0]):
            self._walked_along = axis
        self._lying = self._lying + 1 if is_level and axis == self._lying_along else 0
        self._lying_along = axis
        if self._lying * _LOOK_EVERY > 1 and not (self._upright or self._walked_along):
            self.warnings.append(
                f"people have only been seen lying along {axis}: "
                f"if they are upright, the input is {axis} up, and must be z up"
            )


def judge(frames: Iterable[Frame]) -> list[Fault]:
    """The faults that stepping through a recording would meet, to refuse it before any result.

    It stops reading once nothing is in doubt, and after 20,000 frames at most.
    """
    doubts, tracker, latest = Doubts(), Tracker(_WALK_LAGS[-1]), -math.inf
    for frame in islice(frames, _MOST_FRAMES):
        try:
            names, poses = checked_people(frame.people)
        except InputError:
            continue  # stepping names the cause
        if frame.stamp < latest - RESTART:
            break
        doubts.see_stamp(frame.stamp, names)
        if frame.stamp - latest >= SHORTEST_STEP:
            latest = frame.stamp
            doubts.see(tracker.observe(latest, names, poses, frame.scene))
        if doubts.faults or doubts.is_settled or frame.scene.from_pixels:
            return doubts.faults
    return doubts.found(at_the_end=True)


def _too_far_apart(step: float) -> str:
    likely = "frame numbers" if step < 5 else "milliseconds" if step < 1e3 else "microseconds"
    likely = "nanoseconds" if step >= 1e6 else likely
    return (
        f"frames keep coming over {LONGEST_GAP} s apart, too slowly to show an action: "
        f"stamps must be in seconds, and these may be {likely}"
    )


def _axis_of(trunk: np.ndarray) -> str:
    """The signed axis that a trunk is along, or "" if it is askew or unseen."""
    length = math.hypot(*trunk)
    for name, part in zip("xyz", trunk.tolist(), strict=True):
        if abs(part) > _UPRIGHT * length:
            return name if part > 0 else f"-{name}"
    return ""


def _is_misshapen(pose: np.ndarray) -> bool:
    ratios = np.log(bone_lengths(pose[None])[0] / _BONES + 1e-3)
    ratios -= np.nanmedian(ratios)
    return bool(np.nanmean(np.abs(ratios)) > _MISSHAPEN or (ratios[_LIMBS] > _OVERLONG).any())


def _ahead(pose: np.ndarray) -> list[float]:
    """Metres by which the wrists and the knees are before the trunk, going by its sides."""
    x, y, _ = pose[_SHOULDERS[0]] - pose[_SHOULDERS[1]]
    up = pose[_NECK] - pose[_PELVIS]
    front = np.array([y * up[2], -x * up[2], x * up[1] - y * up[0]])
    return ((pose[_WRISTS + _KNEES] - pose[_PELVIS]) @ front / (math.hypot(*front) + 1e-9)).tolist()


def _walks_along(axis: str, poses: np.ndarray) -> bool:
    """Whether these [lags, 15, 3] poses step across the plane at right angles to `axis`.

    Someone who is lying can be carried, roll or kick. But they cannot cover ground across their
    own length, forwards or backwards, straight, with their feet taking turns to lead.
    """
    poses = poses[~np.isnan(poses[:, [_PELVIS, _NECK, *_ANKLES, *_SHOULDERS], 0]).any(axis=1)]
    up = np.eye(3)["xyz".index(axis[-1])] * (-1 if axis[0] == "-" else 1)
    trunks = poses[:, _NECK] - poses[:, _PELVIS]
    is_straight = trunks @ up > _UPRIGHT * np.linalg.norm(trunks, axis=1)
    is_straight &= (poses[:, _PELVIS] - poses[:, _ANKLES].mean(axis=1)) @ up > trunks @ up
    poses = poses[np.logical_and.accumulate(is_straight)]
    if len(poses) < 6:
        return False
    travel = poses[0, _PELVIS] - poses[-1, _PELVIS]
    distance = math.hypot(*travel)
    if distance < _WALKED or abs(travel @ up) > 0.4 * distance:
        return False
    leads = (poses[:, _ANKLES[0]] - poses[:, _ANKLES[1]]) @ travel / distance
    across = poses[:, _SHOULDERS[0]] - poses[:, _SHOULDERS[1]]
    across /= np.linalg.norm(across, axis=1, keepdims=True) + 1e-9
    has_rolled = (across @ across.T).min() < -0.2
    return bool(leads.max() > _STRIDE and leads.min() < -_STRIDE and not has_rolled)
