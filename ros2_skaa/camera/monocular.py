"""Placing a pose in 3D without depth, from how large it looks."""

import cv2
import numpy as np

from ros2_skaa.camera.pose import Pose
from ros2_skaa.camera.trunk import PELVIS


def place_by_size(pose: Pose, rays: np.ndarray) -> np.ndarray:
    """[15, 3] in optical axes. The model takes everyone for an adult, so a child comes out as an
    adult who is further away."""
    shape = _shape_in_camera(pose, rays)
    return shape + _pelvis_position(shape, rays, pose.confidence + 0.01)


def _shape_in_camera(pose: Pose, rays: np.ndarray) -> np.ndarray:
    """The model sees a crop as if it were straight ahead: turn its answer to where the crop is."""
    x, y, _ = rays[PELVIS]
    off_axis = np.hypot(x, y) + 1e-9
    turn = np.array([-y, x, 0]) * (np.arctan(off_axis) / off_axis)
    return pose.shape @ cv2.Rodrigues(turn)[0].T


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
