"""A drawn world with a perfect pose model, and real pictures for the real one."""

import math

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ros2_skaa.camera.capture import Capture, Intrinsics
from ros2_skaa.camera.pipeline import SkeletonCamera
from ros2_skaa.camera.placement import Placement, pose_matrix, unplaced
from ros2_skaa.camera.pose import Pose, Region
from ros2_skaa.skeleton.layouts import BODY15

WIDTH, HEIGHT = 320, 240
LENS = Intrinsics((240.0, 240.0), (160.0, 120.0))
# Facing along -x, with the feet at the origin.
_LEFT = {
    "shoulder": (0, -0.18, 1.42),
    "elbow": (0, -0.3, 1.16),
    "wrist": (-0.05, -0.45, 0.98),
    "hip": (0, -0.1, 0.92),
    "knee": (0, -0.1, 0.5),
    "ankle": (0, -0.1, 0.08),
}
_JOINTS = {"pelvis": (0, 0, 0.92), "neck": (0, 0, 1.42), "head": (0, 0, 1.62)}
_JOINTS |= {f"left_{part}": at for part, at in _LEFT.items()}
_JOINTS |= {f"right_{part}": (x, -y, z) for part, (x, y, z) in _LEFT.items()}


class World:
    """A floor, a wall at x = 5 and stick people. It is also the pose model that sees them."""

    def __init__(self):
        self.poses = []
        self.camera = SkeletonCamera(self)
        self.aim()

    def aim(self, pitch=0.0, yaw=0.0, height=1.2):
        turn = Rotation.from_euler("xyz", [0, pitch, yaw], degrees=True)
        matrix = pose_matrix((0, 0, height), turn.as_matrix()) @ unplaced(optical=True).matrix
        self.placement = Placement("world", matrix)

    @staticmethod
    def person(x=3.0, y=0.0, toppled=0.0, heading=0.0):
        """`toppled` is in degrees, backwards."""
        turn = Rotation.from_euler("yz", [toppled, heading], degrees=True)
        lift = 0.1 * math.sin(math.radians(abs(toppled)))
        return turn.apply([_JOINTS[name] for name in BODY15.joints]) + np.array([x, y, lift])

    def capture(self, stamp, people, with_depth=True, with_floor=True):
        axes, origin = self.placement.matrix[:3, :3], self.placement.matrix[:3, 3]
        colour, depth = np.zeros((HEIGHT, WIDTH, 3), np.uint8), np.zeros((HEIGHT, WIDTH), "f4")
        if with_depth:
            rays = LENS.rays(np.indices((HEIGHT, WIDTH))[::-1].reshape(2, -1).T) @ axes.T
            floor = origin[2] / np.maximum(-rays[:, 2], 1e-9)
            wall = 5 / np.maximum(rays[:, 0], 1e-9)
            depth.flat = np.where(floor < wall, floor * with_floor, wall)
        self.poses = []
        for joints in people:
            seen = (joints - origin) @ axes
            pixels = seen[:, :2] / seen[:, 2:] * LENS.focal + LENS.centre
            limbs = [np.linspace(seen[a], seen[b], 8) for a, b in BODY15.bones if b > 2]
            trunk = np.linspace(np.linspace(*seen[[3, 6]], 4), np.linspace(*seen[[9, 12]], 4), 6)
            balls = [(point, 0.035) for point in np.concatenate(limbs)]
            balls += [(point, 0.07) for point in [*trunk.reshape(-1, 3), seen[2]]]
            for (x, y, z), radius in sorted(balls, key=lambda ball: ball[1] - ball[0][2]):
                disc = (int(160 + 240 * x / z), int(120 + 240 * y / z)), round(240 * radius / z)
                cv2.circle(depth, *disc, z - radius, -1)
                cv2.circle(colour, *disc, (200, 200, 200), -1)
            axis = np.cross(seen[0], [0, 0, 1]) + 1e-12
            off_axis = math.atan2(math.hypot(*seen[0, :2]), seen[0, 2])
            ahead = Rotation.from_rotvec(axis / np.linalg.norm(axis) * off_axis)
            region = Region(*pixels[0], side=2.2 * 240 / seen[0, 2])
            shape, knuckles = ahead.apply(seen - seen[0]), pixels[[5, 8]] - (0, 5)
            self.poses.append(Pose(pixels, shape, np.ones(15), 1.0, region, knuckles))
        return Capture(stamp, colour, LENS, depth if with_depth else None)

    def detect(self, image, view):
        return [(pose.region, 1.0) for pose in self.poses]

    def estimate(self, image, region):
        def distance(pose):
            return math.hypot(pose.region.x - region.x, pose.region.y - region.y)

        near = [pose for pose in self.poses if distance(pose) < region.side / 3]
        return min(near, key=distance, default=None)


@pytest.fixture
def world():
    return World()


@pytest.fixture(scope="session")
def pose_model():
    from ros2_skaa.camera.blazepose import BlazePose

    return BlazePose()
