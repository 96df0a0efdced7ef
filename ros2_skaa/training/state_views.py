"""Shows the body reader's examples as other bodies, through one camera that is often wrong."""

import numpy as np
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.stream.body_reader import TICK


def _vector(*values: float) -> np.ndarray:
    return np.array(values, np.float32)


def _by_part(default: float, **values: float) -> np.ndarray:
    return np.array([values.get(joint.split("_")[-1], default) for joint in BODY15.joints], "f4")


_STRETCH = _by_part(0.1, pelvis=0, head=0.25, hip=0.25)
_ASKEW = _by_part(0.13, pelvis=0, neck=0.07, head=0.25, hip=0.06, shoulder=0.06, knee=0.1)
_SHAKINESS = _by_part(0.5, pelvis=0, hip=0.15, shoulder=0.3, elbow=1, wrist=1, knee=1, ankle=1.2)
_HIDING_ORDER = _by_part(2, ankle=0, knee=0.35, hip=0.7, pelvis=0.7)  # from the feet up
_LIMBS = _by_part(0, elbow=1, wrist=1, knee=1, ankle=1) > 0
_LEGS = [[BODY15.index(f"{s}_knee"), BODY15.index(f"{s}_ankle")] for s in ("left", "right")]
_UPPER_BODY = slice(BODY15.index("neck"), BODY15.index("left_hip"))


class Views:
    """Changes [B, T, 15, 3] joints, a tick apart. The camera looks along x."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._to_bones = np.eye(len(BODY15.joints), dtype="f4")
        for parent, child in BODY15.bones:
            self._to_bones[child, parent] = -1
        self._to_joints = np.linalg.inv(self._to_bones)

    def __call__(
        self, joints: np.ndarray, floors: np.ndarray, is_filmed: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The joints and floors as seen. What `is_filmed` has a camera's errors already."""
        count = len(joints)
        missing = np.isnan(joints[..., 0])
        is_mirrored = self._chance(0.5, count)
        joints[is_mirrored] = joints[is_mirrored][:, :, BODY15.mirrored] * _vector(1, -1, 1)
        missing[is_mirrored] = missing[is_mirrored][:, :, BODY15.mirrored]
        severity = self._uniform(-0.25, 1.2, count).clip(0) * np.where(is_filmed, 0.4, 1)
        joints = self._turned(_filled(joints), "z", self._uniform(-180, 180, count) * ~is_filmed)
        floors = np.where(self._chance(0.55, count), floors, np.nan)
        bones = self._mistaken(joints, ~is_filmed, np.isfinite(floors))
        seen = self._misread(bones, severity.astype("f4")[:, None, None, None])
        seen[missing | self._hidden(joints)] = np.nan
        size = np.exp(self._uniform(-0.3, 0.1, count) * self._chance(0.4, count))
        error = self._normal(count) * self._rng.choice([0.03, 0.12, 0.4], count, p=[0.5, 0.4, 0.1])
        return seen * size[:, None, None, None], floors * size + error

    def _mistaken(self, joints: np.ndarray, may: np.ndarray, has_floor: np.ndarray) -> np.ndarray:
        """The bones, with a pose model's two gross mistakes."""
        count, bones = len(joints), self._to_bones @ joints
        far_leg = _LEGS[self._rng.integers(2)]
        raised = joints[:, :, 0, 2] - joints[..., 2].min(axis=2)
        # A leg that the other hides is taken to hang straight down.
        guessed = may & self._chance(0.2, count) & (raised.min(axis=1) > 0.3)
        leg = bones[:, :, far_leg]
        hanging = np.linalg.norm(leg, axis=-1, keepdims=True) * _vector(0, 0, -1)
        share = guessed[:, None, None, None] * self._uniform(0.3, 1, count, 1, 1, 1)
        bones[:, :, far_leg] += share * (hanging - leg)
        # A trunk that lies end-on is taken to be upright: only its height gives it away.
        spine = bones[:, :, 1] / (np.linalg.norm(bones[:, :, 1], axis=-1, keepdims=True) + 1e-6)
        end_on = ((abs(spine[..., 0]) - 0.6) * 4).clip(0, 1) * (raised < 0.25)
        tips = may & has_floor & self._chance(0.5, count)
        angle = end_on * np.sign(spine[..., 0]) * tips[:, None] * self._uniform(0, 1.1, count, 1)
        upper = bones[:, :, _UPPER_BODY]
        turned = (upper[..., 0] + 1j * upper[..., 2]) * np.exp(1j * angle)[..., None]
        upper[..., 0], upper[..., 2] = turned.real, turned.imag
        bones[:, :, 0, 2] -= 0.35 * abs(np.sin(angle))
        return bones

    def _misread(self, bones: np.ndarray, severity: np.ndarray) -> np.ndarray:
        count, ticks = bones.shape[:2]
        root = bones[:, :, :1] + self._wander(bones[:, :, :1], severity)
        # A pose model sees less of a stride than there is, above all towards the camera.
        usual = bones[:, :, _LIMBS].mean(axis=1, keepdims=True)
        is_upright = bones[:, :, 1, 2].min(axis=1) > 0.35
        keeps_height = np.ptp(bones[:, :, 0, 2], axis=1) < 0.15
        damping = self._uniform(0, 0.7, count, 1, 1, 1) * severity * _vector(1, 0.5, 0.5)
        damping *= (is_upright & keeps_height)[:, None, None, None]
        bones[:, :, _LIMBS] -= damping * (bones[:, :, _LIMBS] - usual)
        stretch = self._normal(count, 1, 15, 1)
        bones *= np.exp((stretch + stretch[:, :, BODY15.mirrored]) / 2 * _STRETCH[:, None])
        bones[..., :1] *= np.exp(0.2 * severity * self._normal(count, 1, 1, 1))
        askew = self._normal(count, 1, 15, 3)
        askew += askew[:, :, BODY15.mirrored] * (_LIMBS[:, None] * np.float32(0.8))
        lengths = np.linalg.norm(bones[:, :1], axis=-1, keepdims=True)
        bones += askew * _ASKEW[:, None] * lengths * (0.3 + severity * _vector(0.8, 0.2, 0.2))
        shake = self._drifting(0.6, count, ticks, 15, 3) * _vector(1, 0.35, 0.35)
        shake *= severity * self._uniform(0, 0.035, count, 1, 1, 1) * _SHAKINESS[:, None]
        bones += shake
        bones[:, :, 0] = 0
        tilt = self._normal(count) * (3 + 7 * severity.ravel())
        shape = self._turned(self._to_joints @ bones, "y", tilt)
        start = root[:, :1]
        jitter = self._uniform(-0.05, 0.045, count, 1, 1, 1).clip(0) * self._normal(*bones.shape)
        return shape + start + self._turned(root - start, "y", tilt) + jitter

    def _wander(self, root: np.ndarray, severity: np.ndarray) -> np.ndarray:
        """A guess at distance that drifts, and a camera that follows the person or drives about."""
        count, ticks = root.shape[:2]
        guess = self._drifting(0.85, count, ticks, 1, 3) * _vector(1, 0.2, 0.25)
        guess *= severity * self._uniform(0, 0.1, count, 1, 1, 1)
        follows = self._chance(0.22, count, 1, 1, 1) * self._uniform(0.5, 1.2, count, 1, 1, 1)
        pace = self._normal(count, 1, 1, 3) + 0.5 * self._drifting(0.95, count, ticks, 1, 3)
        pace *= self._chance(0.25, count, 1, 1, 1) * self._uniform(0.1, 1.1, count, 1, 1, 1)
        camera = pace.cumsum(axis=1) * TICK + follows * (root - root[:, :1])
        return guess - camera * _vector(1, 1, 0)

    def _hidden(self, joints: np.ndarray) -> np.ndarray:
        count, ticks = joints.shape[:2]
        times = np.linspace(0, 1, ticks)[:, None]
        begins, ends = self._uniform(-1.5, 1, count, 1, 1), self._uniform(0.3, 3, count, 1, 1)
        covered = self._chance(0.25, count, 1, 1) & (
            self._uniform(0, 1, count, 1, 1) > _HIDING_ORDER
        )
        heights = joints[..., 2] - joints[..., 2].min(axis=(1, 2), keepdims=True)
        cropped = self._chance(0.2, count, 1, 1) & (heights < self._uniform(0, 1.15, count, 1, 1))
        often = self._chance(0.3, count, 1, 1) * self._uniform(0, 1, count, 1, 15) ** 6
        blinks = self._uniform(0, 1, count, ticks, 15) < often * np.where(_LIMBS, 1, 0.1)
        lost = self._chance(0.25, count, 1, 1) & self._chance(0.12, count, 1, 15)
        hidden = (covered & (times > begins) & (times < ends)) | cropped | blinks | lost
        hidden[..., 0] |= hidden[..., BODY15.index("left_hip")]
        return hidden

    def _turned(self, joints: np.ndarray, axis: str, degrees: np.ndarray) -> np.ndarray:
        turns = Rotation.from_euler(axis, degrees[:, None], degrees=True).as_matrix()
        return (joints.reshape(len(joints), -1, 3) @ turns.astype("f4")).reshape(joints.shape)

    def _drifting(self, memory: float, *shape: int) -> np.ndarray:
        """Noise of unit size that keeps `memory` of itself from one tick to the next."""
        noise, fresh = self._normal(*shape), (1 - memory**2) ** 0.5
        noise[:, 0] /= fresh
        return lfilter(_vector(fresh), _vector(1, -memory), noise, axis=1)

    def _normal(self, *shape: int) -> np.ndarray:
        return self._rng.standard_normal(shape, np.float32)

    def _uniform(self, low: float, high: float, *shape: int) -> np.ndarray:
        return low + (high - low) * self._rng.random(shape, np.float32)

    def _chance(self, chance: float, *shape: int) -> np.ndarray:
        return self._rng.random(shape) < chance


def _filled(joints: np.ndarray) -> np.ndarray:
    """With each missing joint at its parent, so that the bones below it are still right."""
    neck = joints[:, :, 1]
    np.copyto(
        joints[:, :, 0],
        np.nan_to_num(neck) - _vector(0, 0, 0.5),
        where=np.isnan(joints[:, :, 0]),
    )
    for parent, child in BODY15.bones:
        np.copyto(joints[:, :, child], joints[:, :, parent], where=np.isnan(joints[:, :, child]))
    return joints
