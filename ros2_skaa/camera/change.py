"""Noticing change in the picture, away from the people already known."""

import cv2
import numpy as np

from ros2_skaa.camera.pose import Pose

_CELLS, _SAMPLES = (40, 30), (120, 90)  # across and down
_MIN_STEP = 12  # of a cell's brightness, out of 255
_MIN_CELLS = 4
_MARGIN = 0.1  # around a person's joints, in region sides


class ChangeWatch:
    """Compares each image with the one at the last `reset`."""

    def __init__(self) -> None:
        self._reference = self._latest = np.zeros(_CELLS[::-1], np.uint8)
        self._unexplained = np.ones(_CELLS[::-1], bool)

    def has_changed(self, image: np.ndarray, known: list[Pose]) -> bool:
        # Sampling first makes the cost the same for any size of image.
        samples = cv2.resize(image, _SAMPLES, interpolation=cv2.INTER_NEAREST)
        brightness = cv2.cvtColor(samples, cv2.COLOR_RGB2GRAY)
        self._latest = cv2.resize(brightness, _CELLS, interpolation=cv2.INTER_AREA)
        to_cells = np.divide(_CELLS, image.shape[1::-1])
        for pose in known:
            margin = _MARGIN * pose.region.side
            box = np.array([pose.pixels.min(axis=0) - margin, pose.pixels.max(axis=0) + margin])
            (left, top), (right, bottom) = (box * to_cells).clip(0).astype(int)
            self._unexplained[top : bottom + 1, left : right + 1] = False
        changed = cv2.absdiff(self._latest, self._reference) > _MIN_STEP
        return bool((changed & self._unexplained).sum() >= _MIN_CELLS)

    def reset(self) -> None:
        self._reference = self._latest
        self._unexplained[:] = True
