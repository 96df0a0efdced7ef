"""Poses in an image, and the interfaces behind which the models that find them sit."""

import math
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from ros2_skaa.skeleton.layouts import BODY15

PELVIS, NECK, HEAD = (BODY15.index(joint) for joint in ("pelvis", "neck", "head"))


def both(part: str) -> list[int]:
    return [BODY15.index(f"left_{part}"), BODY15.index(f"right_{part}")]


@dataclass(frozen=True)
class Region:
    """A square of the image, in pixels. It may reach past the edges."""

    x: float  # of the centre
    y: float
    side: float
    angle: float = 0.0  # radians, clockwise; 0 for a person whose head is at the top

    @property
    def axes(self) -> np.ndarray:
        """[2, 2]: the square's right and down, as rows."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return np.array([[cos, sin], [-sin, cos]])

    def to_image(self, points: np.ndarray) -> np.ndarray:
        """From [..., 2] fractions of the square, 0 to 1, to pixels."""
        return (points - 0.5) @ (self.axes * self.side) + (self.x, self.y)

    def crop(self, image: np.ndarray, size: int, border: int = cv2.BORDER_REPLICATE) -> np.ndarray:
        """The square, upright, in `size` pixels across."""
        to_image = np.column_stack([self.axes.T * (self.side / size), self.to_image(np.zeros(2))])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, to_image, (size, size), flags=flags, borderMode=border)


@dataclass(frozen=True)
class Pose:
    """One person in one image, in the `body15` layout."""

    pixels: np.ndarray  # [15, 2]
    shape: np.ndarray  # [15, 3] metres from the pelvis; x right, y down, z along the line of sight
    confidence: np.ndarray  # [15], that the joint is in view
    score: float  # that this is a person
    region: Region  # where to look for them in the next image
    knuckles: np.ndarray | None = None  # [2, 2] pixels, left and right, roughly; hands need them


@dataclass(frozen=True)
class Hand:
    pixels: np.ndarray  # [21, 2]
    shape: np.ndarray  # [21, 3] metres from its root, in the axes of `Pose.shape`
    score: float  # that this is a hand
    rightness: float  # that it is a right hand


class PoseModel(Protocol):
    def detect(self, image: np.ndarray, view: Region) -> list[tuple[Region, float]]:
        """Where people may be within one view of the image, with scores, the best first."""

    def estimate(self, image: np.ndarray, region: Region) -> Pose | None:
        """The pose of the person in the region, if there is one."""


class HandModel(Protocol):
    def estimate(self, image: np.ndarray, region: Region) -> Hand:
        """The hand in the region. Its score tells whether there is one."""
