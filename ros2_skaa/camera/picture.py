"""What pixels tell without a network: how dark the picture is, and what has moved in it."""

import cv2
import numpy as np

from ros2_skaa.camera.pose import Pose, Region

_CELLS, _SAMPLES = (40, 30), (120, 90)  # across and down
# Brightness runs from 0 to 255.
_BLACK, _WELL_LIT, _MAX_GAIN = 12, 120, 12.0  # of the level that nine cells in ten are below
_MIN_DETAIL = 0.02  # between a cell and those around it, as a share of that level
_MAX_NOISE = 1.5  # in that same step; more is texture
_MIN_STEP = 12  # of a cell that has changed
_MIN_CELLS = 4
_MARGIN = 0.1  # around a person's joints, in region sides


class Glance:
    """An image's brightness, in a coarse grid of cells."""

    def __init__(self, image: np.ndarray) -> None:
        # Sampling first makes the cost the same for any size of image.
        samples = cv2.resize(image, _SAMPLES, interpolation=cv2.INTER_NEAREST)
        self._samples = cv2.cvtColor(samples, cv2.COLOR_RGB2GRAY)
        cells = cv2.resize(self._samples, _CELLS, interpolation=cv2.INTER_AREA)
        self._level = _ranked(cells, cells.size * 9 // 10)
        gain = min(_WELL_LIT / max(self._level, 1), _MAX_GAIN)
        # The networks find nobody in a dim picture, though all its detail is there.
        self.image = cv2.convertScaleAbs(image, alpha=gain) if gain > 1 else image
        self.cells = cv2.convertScaleAbs(cells, alpha=max(gain, 1))

    def blindness(self) -> str:
        """Why this picture could show nobody, or nothing if it could."""
        cells = cv2.resize(self._samples.astype(np.float32), _CELLS, interpolation=cv2.INTER_AREA)
        detail = cv2.absdiff(cells, cv2.blur(cells, (3, 3)))
        noise = min(_ranked(detail, detail.size // 2), _MAX_NOISE)
        if _ranked(detail, -_MIN_CELLS) < max(1, _MIN_DETAIL * self._level) + 5 * noise:
            look = "black" if self._level < _BLACK else "blank"
            return f"the picture is {look}: is the lens covered, or the light off?"
        return "the picture is too dark" if self._level * _MAX_GAIN < _WELL_LIT / 2 else ""


def _ranked(values: np.ndarray, rank: int) -> float:
    return float(np.partition(values.ravel(), rank)[rank])


class ChangeWatch:
    """Notices change since the last `reset`, away from the people already known."""

    def __init__(self) -> None:
        self._reference = self._latest = np.zeros(_CELLS[::-1], np.uint8)
        self._unexplained = np.ones(_CELLS[::-1], bool)

    def has_changed(self, glance: Glance, known: list[Pose]) -> bool:
        self._latest = glance.cells
        for pose in known:
            margin = _MARGIN * pose.region.side
            box = np.array([pose.pixels.min(axis=0) - margin, pose.pixels.max(axis=0) + margin])
            cells = box * _CELLS / glance.image.shape[1::-1]
            (left, top), (right, bottom) = cells.clip(0).astype(int)
            self._unexplained[top : bottom + 1, left : right + 1] = False
        changed = cv2.absdiff(self._latest, self._reference) > _MIN_STEP
        return int(np.count_nonzero(changed & self._unexplained)) >= _MIN_CELLS

    def reset(self) -> None:
        self._reference = self._latest
        self._unexplained[:] = True


class Flow:
    """Finds points of one image in later ones, by optical flow."""

    def __init__(self, image: np.ndarray, region: Region, pixels: np.ndarray, size: int) -> None:
        """The region is looked at in `size` pixels across."""
        self._region, self._size = region, size
        self._first = self._grey(image)
        self._to_image = region.axes * (region.side / size)
        points = (pixels - (region.x, region.y)) @ region.axes.T * (size / region.side) + size / 2
        self._points = points.clip(0, size - 1).astype(np.float32)

    def _grey(self, image: np.ndarray) -> np.ndarray:
        return cv2.cvtColor(self._region.crop(image, self._size), cv2.COLOR_RGB2GRAY)

    def follow(self, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's step in pixels, and by how much its surroundings differ there, of 255."""
        points, found, errors = cv2.calcOpticalFlowPyrLK(
            self._first,
            self._grey(image),
            self._points,
            self._points.copy(),
            winSize=(11, 11),
            maxLevel=2,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03),
            minEigThreshold=1e-6,
        )
        found = found.astype(bool)
        steps = np.where(found, points - self._points, 0) @ self._to_image
        return steps, np.where(found, errors, 255).ravel()


def leeway(age: float) -> float:
    """How much more flow may be asked to follow, so many seconds after a network's look. At over
    22 images a second, every second one adds little."""
    return 2.0 if age < 0.045 else 1.0
