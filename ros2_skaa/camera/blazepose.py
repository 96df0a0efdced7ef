"""BlazePose: a detector proposes regions, and a second network finds the joints in each."""

import math
from pathlib import Path

import cv2
import numpy as np
from scipy.special import expit

from ros2_skaa.camera.network import Network
from ros2_skaa.camera.pose import Pose, Region
from ros2_skaa.camera.weights import DETECTOR, LANDMARKS, weights_folder
from ros2_skaa.skeleton.convert import to_body15
from ros2_skaa.skeleton.layouts import BLAZEPOSE33

_DETECTOR_OUTPUTS = {"Identity": (1, 2254, 12), "Identity_1": (1, 2254, 1)}
# The segmentation mask is left out, which saves a quarter of the time.
_LANDMARK_OUTPUTS = {
    "Identity": (1, 195),
    "Identity_1": (1, 1),
    "Identity_3": (1, 64, 64, 39),
    "Identity_4": (1, 117),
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
_WINDOW = np.indices((7, 7)).reshape(2, -1).T - 3


class BlazePose:
    def __init__(self, folder: Path | None = None, threads: int = 1) -> None:
        folder = weights_folder(folder)
        self._detector = Network(folder / DETECTOR, _DETECTOR_OUTPUTS, threads)
        self._landmarks = Network(folder / LANDMARKS, _LANDMARK_OUTPUTS, threads)

    def detect(self, image: np.ndarray, view: Region) -> list[tuple[Region, float]]:
        offsets, logits = self._detector.run(image, view, black=-1, border=cv2.BORDER_CONSTANT)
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
        landmarks, presence, heatmap, metric = self._landmarks.run(
            image, region, black=0, border=cv2.BORDER_REPLICATE
        )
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
        )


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
