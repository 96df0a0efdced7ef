"""Drawing what the pose model saw."""

from collections.abc import Mapping

import cv2
import numpy as np

from ros2_skaa.camera.pose import HEAD
from ros2_skaa.skeleton.layouts import BODY, stream_layout
from ros2_skaa.skeleton.recording import Frame

_WHITE = (255, 255, 255)
_SIDES = {"left": (60, 220, 60), "right": (255, 140, 0)}  # RGB


def draw_overlay(image: np.ndarray, frame: Frame, poses: Mapping[str, np.ndarray]) -> np.ndarray:
    """A copy of the image with each id and each bone that was published. `poses` are pixels."""
    image = image.copy()
    width = max(1, len(image) // 240)
    for name, pose in poses.items():
        layout, present = stream_layout(len(pose)), frame.confidences[name] > 0
        pixels = np.nan_to_num(pose).astype(int).tolist()
        for parent, child in layout.bones:
            if present[parent] and present[child]:
                colour = _SIDES.get(layout.joints[child].partition("_")[0], _WHITE)
                thickness = width if child < BODY.stop else max(1, width // 2)
                cv2.line(image, pixels[parent], pixels[child], colour, thickness, cv2.LINE_AA)
        cv2.putText(image, name, pixels[HEAD], cv2.FONT_HERSHEY_SIMPLEX, width / 2, _WHITE, width)
    return image
