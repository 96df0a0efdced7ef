"""BlazePose: a detector proposes regions, and a second network finds the joints in each.

A third, from MediaPipe Hands, finds the joints of a hand.
"""

import math
from pathlib import Path

import cv2
import numpy as np
from scipy.special import expit

from ros2_skaa.camera.network import CropNetwork
from ros2_skaa.camera.pose import Hand, Pose, Region
from ros2_skaa.camera.weights import DETECTOR, HANDS, LANDMARKS, weights_folder
from ros2_skaa.skeleton.convert import to_body15
from ros2_skaa.skeleton.layouts import BLAZEPOSE33

DETECTOR_OUTPUTS = {"Identity": (1, 2254, 12), "Identity_1": (1, 2254, 1)}
# The segmentation mask is left out, which saves a quarter of the time.
LANDMARK_OUTPUTS = {
    "Identity": (1, 195),
    "Identity_1": (1, 1),
    "Identity_3": (1, 64, 64, 39),
    "Identity_4": (1, 117),
}
HAND_OUTPUTS = {
    "Identity": (1, 63),
    "Identity_1": (1, 1),
    "Identity_2": (1, 1),
    "Identity_3": (1, 63),
}
_MIN_DETECTION = 0.3  # low, for finding someone again; a newcomer needs more
_MIN_PRESENCE = 0.5
_SAME_FACE_OVERLAP = 0.3
_ANCHORS = np.concatenate(
    [
        (np.indices((cells, cells))[::-1].reshape(2, -1).T.repeat(repeats, axis=0) + 0.5) / cells
        for cells, repeats in ((28, 2), (14, 2), (7, 6))
    ]
)
_BODY = len(BLAZEPOSE33.joints)  # the next two landmarks place the region
_INDEX, _PINKY = (
    [BLAZEPOSE33.index(f"{side}_{finger}") for side in ("left", "right")]
    for finger in ("index", "pinky")
)
_WINDOW = np.indices((7, 7)).reshape(2, -1).T - 3


class BlazePose:
    def __init__(self, folder: Path | None = None, threads: int = 1) -> None:
        folder = weights_folder(folder)
        self._detector = CropNetwork(folder / DETECTOR, DETECTOR_OUTPUTS, threads)
        self._landmarks = CropNetwork(folder / LANDMARKS, LANDMARK_OUTPUTS, threads)

    def detect(self, image: np.ndarray, view: Region) -> list[tuple[Region, float]]:
        crop = view.crop(image, self._detector.side, cv2.BORDER_CONSTANT)
        offsets, logits = self._detector.run(crop, black=-1)
        scores = expit(logits[:, 0])
        found = np.flatnonzero(scores > _MIN_DETECTION)
        found = found[np.argsort(-scores[found])]
        # Each row: the face's centre and size, the mid-hip, and a point beyond the head.
        rows = offsets[found, :8].reshape(-1, 4, 2) / self._detector.side
        rows[:, [0, 2, 3]] += _ANCHORS[found, None]
        scores, regions = scores[found], []
        while len(rows):
            same = _overlap_with_first(rows[:, 0], rows[:, 1]) > _SAME_FACE_OVERLAP
            same[0] = True
            points = np.average(rows[same, 2:], axis=0, weights=scores[same])
            regions.append((_region_around(*view.to_image(points)), float(scores[0])))
            rows, scores = rows[~same], scores[~same]
        return regions

    def estimate(self, image: np.ndarray, region: Region) -> Pose | None:
        crop = region.crop(image, self._landmarks.side)
        landmarks, presence, heatmap, metric = self._landmarks.run(crop)
        if not presence[0] >= _MIN_PRESENCE:
            return None
        landmarks = landmarks.reshape(-1, 5)[: _BODY + 2]
        pixels = region.to_image(_refined(landmarks[:, :2] / self._landmarks.side, heatmap))
        shape = metric.reshape(-1, 3)[:_BODY]
        columns = [
            pixels[:_BODY],
            shape[:, :2] @ region.axes,
            shape[:, 2],
            expit(landmarks[:_BODY, 3]),
        ]
        body = to_body15(np.column_stack(columns), BLAZEPOSE33)
        return Pose(
            pixels=body[:, :2],
            shape=body[:, 2:5] - body[0, 2:5],
            confidence=body[:, 5],
            score=float(presence[0]),
            region=_region_around(*pixels[_BODY:]),
            knuckles=(2 * pixels[_INDEX] + pixels[_PINKY]) / 3,
        )


class BlazeHand:
    def __init__(self, folder: Path | None = None, threads: int = 1) -> None:
        self._landmarks = CropNetwork(weights_folder(folder) / HANDS, HAND_OUTPUTS, threads)

    def estimate(self, image: np.ndarray, region: Region) -> Hand:
        crop = region.crop(image, self._landmarks.side)
        cv2.normalize(crop, crop, 0, 255, cv2.NORM_MINMAX)  # a far hand has little contrast
        landmarks, presence, rightness, metric = self._landmarks.run(crop)
        pixels = region.to_image(landmarks.reshape(-1, 3)[:, :2] / self._landmarks.side)
        metric = metric.reshape(-1, 3)
        # The outline is truer in pixels than in metres, which give only its size and its depth.
        size = math.sqrt(metric[:, :2].var(axis=0).sum() / (pixels.var(axis=0).sum() + 1e-9))
        shape = np.column_stack([pixels * size, metric[:, 2]])
        return Hand(pixels, shape - shape[0], float(presence[0]), float(rightness[0]))


def _region_around(hip: np.ndarray, top: np.ndarray) -> Region:
    across, down = top - hip
    return Region(hip[0], hip[1], 2.5 * math.hypot(across, down), math.atan2(across, -down))


def _overlap_with_first(centres: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Intersection over union."""
    low, high = centres - sizes / 2, centres + sizes / 2
    shared = (np.minimum(high, high[0]) - np.maximum(low, low[0])).clip(0).prod(axis=1)
    areas = sizes.prod(axis=1)
    return shared / (areas + areas[0] - shared + 1e-9)


def _refined(points: np.ndarray, heatmap: np.ndarray) -> np.ndarray:
    """Move each point to the centre of its heatmap's peak, where one is near."""
    size = len(heatmap)
    cells = np.floor(points * size).astype(int)[:, None] + _WINDOW
    inside = ((cells >= 0) & (cells < size)).all(axis=-1)
    cells = cells.clip(0, size - 1)
    heat = expit(heatmap[cells[..., 1], cells[..., 0], np.arange(len(points))[:, None]]) * inside
    peaks = np.einsum("jw,jwc->jc", heat, cells) / (heat.sum(axis=1, keepdims=True) + 1e-9) / size
    return np.where(heat.max(axis=1, keepdims=True) >= 0.5, peaks, points)
