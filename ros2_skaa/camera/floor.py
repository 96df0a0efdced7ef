"""Finding a level surface in a depth image. Camera axes: x forward, y left, z up."""

import numpy as np

from ros2_skaa.camera.capture import Capture
from ros2_skaa.camera.levelling import Plane, could_be_up
from ros2_skaa.skeleton.convert import optical_to_z_up

_ROWS, _COLUMNS = 30, 40
_STEP = 3  # grid cells between the points that span a candidate plane
_MAX_RANGE = 6.0  # metres; beyond it, stereo depth is too rough
_MIN_SHARE = 0.05  # of the image
_MAX_BENEATH = 0.03  # of the image: a sofa's back has the room beneath it
_CANDIDATES = 60


def find_floor(capture: Capture) -> Plane | None:
    """The largest flat surface that could be level and has nothing beneath it."""
    height, width = capture.colour.shape[:2]
    cells = np.indices((_ROWS, _COLUMNS)).transpose(1, 2, 0)[..., ::-1].reshape(-1, 2)
    pixels = (cells + 0.5) * (width / _COLUMNS, height / _ROWS)
    depths = capture.depth_at(pixels)
    depths[depths > _MAX_RANGE] = np.nan
    grid = optical_to_z_up(capture.intrinsics.rays(pixels) * depths[:, None])
    grid = grid.reshape(_ROWS, _COLUMNS, 3)
    corners = grid[:-_STEP, :-_STEP]
    normals = np.cross(grid[_STEP:, :-_STEP] - corners, grid[:-_STEP, _STEP:] - corners)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True) + 1e-12
    # Only points whose surface faces up count: a level cut through walls is flat too.
    facing_up = could_be_up(normals)
    points, normals = corners[facing_up], normals[facing_up]
    enough = _MIN_SHARE * facing_up.size
    if len(points) < enough:
        return None

    def members(normal: np.ndarray, point: np.ndarray) -> np.ndarray:
        near = np.abs((points - point) @ normal) < 0.02 + 0.015 * points[:, 0]
        return near & (normals @ normal > 0.9)

    seeds = np.linspace(0, len(points) - 1, _CANDIDATES).astype(int)
    candidates = sorted((members(normals[i], points[i]) for i in seeds), key=np.sum, reverse=True)
    tried = np.zeros(len(points), bool)
    for inside in candidates:
        if (inside & ~tried).sum() < enough:
            continue
        tried |= inside
        closer = members(*_fitted(points[inside]))
        normal, centre = _fitted(points[closer if closer.sum() >= enough else inside])
        beneath = (corners - centre) @ normal < -0.05 - 0.04 * corners[..., 0]
        if could_be_up(normal) and beneath.mean() < _MAX_BENEATH:
            return Plane(normal, float(-normal @ centre))
    return None


def _fitted(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The normal, towards the camera, and the centre of the best plane."""
    centre = points.mean(axis=0)
    normal = np.linalg.eigh(np.cov(points.T))[1][:, 0]
    return normal * -np.sign(normal @ centre), centre
