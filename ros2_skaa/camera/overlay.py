"""Drawing what the pose model saw."""

from collections.abc import Mapping

import cv2
import numpy as np

from ros2_skaa.camera.pose import Pose
from ros2_skaa.camera.trunk import HEAD
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Frame

_WHITE = (255, 255, 255)
_SIDES = {"left": (60, 220, 60), "right": (255, 140, 0)}  # RGB


def draw_overlay(image: np.ndarray, frame: Frame, poses: Mapping[str, Pose]) -> np.ndarray:
    """A copy of the image with each id and each bone that was published."""
    image = image.copy()
    width = max(1, len(image) // 240)
    for name, pose in poses.items():
        pixels, present = pose.pixels.astype(int).tolist(), frame.confidences[name] > 0
        for parent, child in BODY15.bones:
            if present[parent] and present[child]:
                colour = _SIDES.get(BODY15.joints[child].partition("_")[0], _WHITE)
                cv2.line(image, pixels[parent], pixels[child], colour, width, cv2.LINE_AA)
        cv2.putText(image, name, pixels[HEAD], cv2.FONT_HERSHEY_SIMPLEX, width / 2, _WHITE, width)
    return image
