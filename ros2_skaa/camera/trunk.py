"""The joints of the trunk, which locate a person."""

import numpy as np

from ros2_skaa.skeleton.layouts import BODY15

PELVIS, NECK, HEAD = (BODY15.index(joint) for joint in ("pelvis", "neck", "head"))


def both(part: str) -> list[int]:
    return [BODY15.index(f"left_{part}"), BODY15.index(f"right_{part}")]


def chest_pixels(pixels: np.ndarray) -> np.ndarray:
    """[64, 2]: a grid between the shoulders and the hips, clear of the body's outline."""
    return _GRID @ pixels[_CORNERS]


def thigh_pixels(pixels: np.ndarray) -> np.ndarray:
    """[32, 2]: along both thighs."""
    hips, knees = pixels[both("hip")], pixels[both("knee")]
    return (hips + _ALONG * (knees - hips)).reshape(-1, 2)


_CORNERS = both("shoulder") + both("hip")
_ALONG = np.linspace(0, 1, 16)[:, None, None]
_GRID = np.array(
    [
        np.outer([1 - down, down], [1 - across, across]).ravel()
        for down in np.linspace(0.05, 0.9, 8)
        for across in np.linspace(0.2, 0.8, 8)
    ]
)
