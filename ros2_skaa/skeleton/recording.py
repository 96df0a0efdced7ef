"""Recordings, frame by frame and person by person. Seconds, metres, z up, NaN where missing."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ros2_skaa.skeleton.convert import stacked

MOST_PEOPLE = 1000  # in one frame
RESTART = 1.0  # seconds; a stamp further back than this is a recording that began again


@dataclass(frozen=True)
class Scene:
    """What a source knows of an instant beyond the joints, in the joints' frame."""

    floor: float | None = None  # its z
    robot: tuple[float, float, float] | None = None  # the camera, or the frame that the user names
    from_pixels: bool = False  # by our own camera path, whose axes and sides are never in doubt
    blind: str = ""  # why nobody can be seen, such as a black picture

    @classmethod
    def of(cls, floor: float, robot: Sequence[float], from_pixels: bool, blind: str) -> "Scene":
        """From stored values, where NaN stands for what is not known."""
        x, y, z = robot
        known_robot = (x, y, z) if math.isfinite(x + y + z) else None
        return cls(floor if math.isfinite(floor) else None, known_robot, from_pixels, blind)


@dataclass(frozen=True)
class Frame:
    """Everyone seen at one instant. A recording is any iterable of these, so it may be lazy."""

    stamp: float
    people: Mapping[str, np.ndarray]  # id -> [15, 3] or, with hands, [57, 3]
    confidences: Mapping[str, np.ndarray] = field(default_factory=dict)  # id -> each joint's
    frame_id: str = ""  # the coordinate frame, if the source names one
    scene: Scene = Scene()
    # id -> [joints, 2]: where in the picture as stored, as shares of its width and height
    pixels: Mapping[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True)
class Label:
    start: float
    end: float
    action: str
    person: str | None = None  # None: whoever is in the recording


@dataclass(frozen=True)
class Track:
    """One person over time."""

    stamps: np.ndarray  # [T] float64
    joints: np.ndarray  # [T, joints, coordinates] float32

    def between(self, start: float, end: float) -> "Track":
        inside = (self.stamps >= start) & (self.stamps <= end)
        return Track(self.stamps[inside], self.joints[inside])

    def frames(self, person: str = "1") -> Iterator[Frame]:
        for stamp, joints in zip(self.stamps.tolist(), self.joints, strict=True):
            yield Frame(stamp, {person: joints})


def tracks_of(frames: Iterable[Frame]) -> dict[str, Track]:
    """Regroup a recording by person."""
    stamps, poses = defaultdict(list), defaultdict(list)
    for frame in frames:
        for person, joints in frame.people.items():
            stamps[person].append(frame.stamp)
            poses[person].append(joints)
    return {
        person: Track(np.array(stamps[person], float), stacked(poses[person])) for person in stamps
    }


def with_elapsed(frames: Iterable[Frame]) -> Iterator[tuple[float, Frame]]:
    """Pair frames with seconds since the first. A step back in the stamps takes no time."""
    elapsed, previous = 0.0, None
    for frame in frames:
        if previous is not None:
            elapsed += max(frame.stamp - previous, 0.0)
        previous = frame.stamp
        yield elapsed, frame
