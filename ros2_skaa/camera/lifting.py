"""Lifting a pose to 3D: by how large it looks, and then by a depth image if there is one.

With depth, each joint takes the depth around its pixel, but only readings that its bone can reach
from the joint before it: so a hole, or the wall behind a hand, cannot move it far.
"""

import cv2
import numpy as np

from ros2_skaa.camera.capture import Capture
from ros2_skaa.camera.outline import chest_pixels
from ros2_skaa.camera.pose import NECK, PELVIS, Pose, both
from ros2_skaa.skeleton.layouts import BODY15

_WINDOW = (np.indices((5, 5)).reshape(2, -1).T - 2) * 0.02  # metres around a joint
_MIN_READINGS = 3
# Of a person's measured distance to that of an adult who looks as large: children are nearer.
_SIZE_RANGE = (0.4, 1.7)
_HIDDEN = 0.5  # below this confidence, the depth at a joint is that of whatever hides it
_TRUNK_REACH, _MODEL_ERROR = 0.25, 0.3  # metres
_STRETCH = (0.7, 1.6)  # of a measured bone to the pose model's
_ARMS = both("elbow") + both("wrist")
_CORE = [BODY15.index("head"), *both("shoulder"), *both("hip")]
_LIMBS = (both("elbow") + both("knee"), both("wrist") + both("ankle"))
_PARENTS = np.array(BODY15.parents)
_BELOW_SKIN = np.array(
    [0.03 if j.endswith(("elbow", "wrist", "knee", "ankle")) else 0.07 for j in BODY15.joints]
)


def place_by_size(pose: Pose, rays: np.ndarray) -> np.ndarray:
    """[15, 3] in optical axes. The model takes everyone for an adult, so a child comes out as an
    adult who is further away."""
    shape = turned_to_ray(pose.shape, rays[PELVIS])
    return shape + _pelvis_position(shape, rays, pose.confidence + 0.01)


def turned_to_ray(shape: np.ndarray, ray: np.ndarray) -> np.ndarray:
    """A model sees a crop as if it were straight ahead: turn its answer to where the crop is."""
    x, y, _ = ray
    off_axis = np.hypot(x, y) + 1e-9
    turn = np.array([-y, x, 0]) * (np.arctan(off_axis) / off_axis)
    return shape @ cv2.Rodrigues(turn)[0].T


def _pelvis_position(shape: np.ndarray, rays: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The shift of `shape` that best puts each joint on its ray: linear least squares."""
    # For a joint at shape + shift, x / z = ray x; multiplying out by z leaves it linear.
    weights = weights / weights.sum()
    target = rays[:, :2] * shape[:, 2:] - shape[:, :2]
    mean_ray, mean_target = weights @ rays[:, :2], weights @ target
    spread = rays[:, :2] - mean_ray
    depth = -(weights @ (spread * (target - mean_target))).sum() / (
        (weights @ spread**2).sum() + 1e-12
    )
    return np.array([*(mean_target + mean_ray * depth), depth])


def lift(
    capture: Capture, pose: Pose, rays: np.ndarray, guess: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """[15, 3] joints, and which of them were measured; None if the trunk has no depth.

    `guess` is the pose as placed without depth. It fills in for joints that have no reading.
    """
    guessed_chest = guess[[PELVIS, NECK], 2].mean()
    chest = capture.depth_at(chest_pixels(pose.pixels))
    ratio = chest / guessed_chest
    chest = np.sort(chest[(ratio > _SIZE_RANGE[0]) & (ratio < _SIZE_RANGE[1])])
    if len(chest) < _MIN_READINGS:
        return None
    distance = chest[len(chest) // 2]
    size = min(distance / guessed_chest, 1.2)
    shape = (guess - (0, 0, guessed_chest)) * size
    window = _WINDOW * capture.intrinsics.focal / distance
    readings = capture.depth_at(pose.pixels[:, None] + window)
    readings[(pose.confidence < _HIDDEN) | _behind_an_arm(rays * distance, shape)] = np.nan

    depths, measured = distance + shape[:, 2], np.zeros(len(rays), bool)
    plausible = np.abs(readings[_CORE] - depths[_CORE, None]) < _TRUNK_REACH
    depths[_CORE], measured[_CORE] = _nearer_reading(readings[_CORE], plausible, depths[_CORE])
    for joints in _LIMBS:
        parents = _PARENTS[joints]
        bones = shape[joints] - shape[parents]
        expected = depths[parents] + bones[:, 2]
        starts = rays[parents] * depths[parents, None]
        spans = rays[joints, None] * readings[joints, :, None] - starts[:, None]
        stretch = np.linalg.norm(spans, axis=-1) / np.linalg.norm(bones, axis=1, keepdims=True)
        plausible = (stretch > _STRETCH[0]) & (stretch < _STRETCH[1])
        plausible &= np.abs(readings[joints] - expected[:, None]) < _MODEL_ERROR
        depths[joints], measured[joints] = _nearer_reading(readings[joints], plausible, expected)

    points = rays * (depths + _BELOW_SKIN)[:, None]
    for middle, part in ((PELVIS, "hip"), (NECK, "shoulder")):
        points[middle], measured[middle] = points[both(part)].mean(axis=0), True
    return points, measured


def _behind_an_arm(points: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """The model is sure of a shoulder behind a pointing arm, but the depth there is the arm's."""
    overlaps = np.linalg.norm(points[:, None] - points[_ARMS], axis=-1) < 0.1
    return (overlaps & (shape[_ARMS, 2] < shape[:, 2:] - 0.1)).any(axis=1)


def _nearer_reading(
    readings: np.ndarray, plausible: np.ndarray, otherwise: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The lower quartile of each row, since a limb is in front of what surrounds it."""
    counts = plausible.sum(axis=1)
    ordered = np.sort(np.where(plausible, readings, np.inf), axis=1)
    enough = counts >= _MIN_READINGS
    return np.where(enough, ordered[np.arange(len(counts)), counts // 4], otherwise), enough
