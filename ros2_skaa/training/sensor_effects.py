"""Makes windows look as if other bodies were seen by other sensors. Runs on the device."""

import math

import torch
from torch import Tensor, nn

from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.training.recipe import Augmentation

_PELVIS, _NECK = BODY15.index("pelvis"), BODY15.index("neck")
_WRISTS = [BODY15.index("left_wrist"), BODY15.index("right_wrist")]


def _by_part(default: float, **values: float) -> Tensor:
    return torch.tensor([values.get(joint.split("_")[-1], default) for joint in BODY15.joints])


class SensorEffects(nn.Module):
    to_bones: Tensor
    to_joints: Tensor
    stretchiness: Tensor
    misplacement: Tensor
    noisiness: Tensor
    hiding_order: Tensor

    def __init__(self, settings: Augmentation) -> None:
        super().__init__()
        self._settings = settings
        to_bones = torch.eye(len(BODY15.joints))
        for parent, child in BODY15.bones:
            to_bones[child, parent] = -1
        constants = {
            "to_bones": to_bones,
            "to_joints": to_bones.inverse(),
            "stretchiness": _by_part(0.12, pelvis=0, head=0.22, hip=0.3, wrist=0.17, neck=0.15),
            "misplacement": _by_part(0.012, head=0.025, knee=0.02, ankle=0.025),
            "noisiness": _by_part(0.6, elbow=1, wrist=1.3, knee=1, ankle=1.5),
            # A table or the image's edge hides the body from the feet up.
            "hiding_order": _by_part(2, ankle=0, knee=0.2, hip=0.65, pelvis=0.65),
        }
        for name, value in constants.items():
            self.register_buffer(name, value, persistent=False)

    def forward(self, windows: Tensor, held: Tensor) -> Tensor:
        """`held` counts the oldest frames that repeat one frame, and so share its noise."""
        joints = self._reshaped(windows.nan_to_num())
        confusion = self._confusion(joints)
        missing = windows[..., 0].isnan() | self._dropouts(windows, confusion)
        joints = (joints.flatten(1, 2) @ self._view(windows)).view_as(windows)
        joints = joints + self._noise(windows) + self._drift(windows, confusion)
        joints.masked_fill_(missing[..., None], math.nan)
        frames = torch.arange(windows.shape[1], device=windows.device)
        source = torch.maximum(frames, held[:, None] - 1)
        return joints[torch.arange(len(joints), device=windows.device)[:, None], source]

    def _reshaped(self, joints: Tensor) -> Tensor:
        count, strength = len(joints), self._settings.shape
        stretch = joints.new_empty(count, 15).normal_()
        stretch = (stretch + stretch[:, BODY15.mirrored]) / 2 * self.stretchiness * strength
        retarget = self.to_joints @ (stretch.exp()[..., None] * self.to_bones)
        offsets = joints.new_empty(count, 1, 15, 3).normal_() * self.misplacement[:, None]
        by_joint = retarget @ joints.transpose(1, 2).flatten(2)
        return by_joint.unflatten(2, (-1, 3)).transpose(1, 2) + strength * offsets

    def _view(self, like: Tensor) -> Tensor:
        """[B, 3, 3]: a camera that is tilted, and wrong about distances along its axis."""
        count = len(like)
        angle = like.new_empty(count).uniform_(0, 2 * math.pi)
        axis = torch.stack([angle.cos(), angle.sin(), torch.zeros_like(angle)], dim=1)[:, :, None]
        identity = torch.eye(3, device=like.device)
        up = identity[:, 2:]
        tilt = like.new_empty(count, 1, 1).normal_() * math.radians(self._settings.tilt)
        squash = like.new_empty(count, 1, 1).normal_() * 0.1 * self._settings.shape
        along = axis @ axis.mT
        rotation = (
            identity
            + (tilt.cos() - 1) * (along + up @ up.T)
            + tilt.sin() * (axis @ up.T - up @ axis.mT)
        )
        return (identity + squash.expm1() * along) @ rotation

    def _noise(self, like: Tensor) -> Tensor:
        count, frames = like.shape[:2]
        level = self._settings.noise * like.new_empty(count, 1, 1).normal_().mul(0.8).exp().clamp(
            max=5
        )
        is_rough = like.new_empty(count, 1, 1).uniform_() < self._settings.rough
        level = torch.where(is_rough, torch.empty_like(level).uniform_(0.015, 0.055), level)
        spread = level * self.noisiness.expand(count, frames, -1)
        is_glitch = torch.rand_like(spread) < 0.004
        noise = torch.randn_like(like) * (spread * (1 + 12 * is_glitch))[..., None]
        # A single camera's estimate of the whole body's distance wanders.
        wander = like.new_empty(count, frames, 1, 3).normal_().cumsum(1)
        wanders = like.new_empty(count, 1, 1, 3).uniform_(-1.5, 2).relu() * like.new_tensor(
            [1, 1, 0.3]
        )
        return noise + wander * wanders * self._settings.noise

    def _confusion(self, joints: Tensor) -> Tensor:
        """[B, T, 1], from 0 to 1. Trackers are made for upright people, and fail on the rest."""
        spine = joints[:, :, _NECK] - joints[:, :, _PELVIS]
        is_level = spine[..., 2:] < 0.5 * spine.norm(dim=-1, keepdim=True)
        return is_level * joints.new_empty(len(joints), 1, 1).uniform_(-0.5, 1).relu()

    def _drift(self, like: Tensor, confusion: Tensor) -> Tensor:
        """Errors that last: each joint strays along one line, as a guess at its depth does."""
        count, frames = like.shape[:2]
        level = like.new_empty(count, 1, 1).uniform_(-2, 1).relu() + 2 * confusion
        steps = like.new_empty(count, frames, 15).normal_() * (level * self._settings.drift)
        lines = like.new_empty(count, 1, 15, 3).normal_() * self.noisiness[:, None]
        return steps.cumsum(1)[..., None] * lines

    def _dropouts(self, like: Tensor, confusion: Tensor) -> Tensor:
        count, frames, chance = *like.shape[:2], self._settings.hidden

        def uniform(*shape: int) -> Tensor:
            return like.new_empty(count, *shape).uniform_()

        covered = (uniform(1, 1) < chance) & (self.hiding_order < uniform(1, 1))
        flickers = (uniform(1, 1) < chance) & (uniform(frames, 15) < 0.4 * uniform(1, 15) ** 2)
        lost = (uniform(1, 15) < chance / 15) & (
            uniform(frames, 1).sort(1).values > uniform(1, 1) - 0.5
        )
        confused = uniform(1, 15) * (0.5 + uniform(frames, 1)) < 2 * chance * confusion
        # A raised hand leaves the top of a near camera's picture.
        above_neck = like[..., 2] - like[:, -1:, _NECK, 2:]
        too_high = (uniform(1, 1) < chance / 2) & (above_neck > 0.25 + 0.3 * uniform(1, 1))
        return covered | flickers | lost | confused | too_high


class HandEffects(nn.Module):
    """A camera finds a hand only when it is raised, near and sharp, and then guesses its depth."""

    def __init__(self, settings: Augmentation) -> None:
        super().__init__()
        self._settings = settings

    def forward(self, hands: Tensor, windows: Tensor) -> Tensor:
        """[B, F, 42, 3] from their roots, in the newest frames of `windows`."""
        count, frames = hands.shape[:2]

        def uniform(*shape: int) -> Tensor:
            return hands.new_empty(count, *shape).uniform_()

        def normal(*shape: int) -> Tensor:
            return hands.new_empty(count, *shape).normal_()

        roughness = self._settings.hand_noise * (0.7 * normal(1, 1, 1, 1)).exp().clamp(max=3)
        # Small random linear maps turn, stretch and shear a hand at once.
        warps = 0.15 * normal(1, 2, 3, 3) + 0.05 * roughness * normal(frames, 2, 3, 3)
        points = hands.view(count, frames, 2, -1, 3)
        points = points + points @ warps + 0.003 * normal(1, 2, points.shape[3], 3)
        # Errors that differ by landmark are shared between the two hands, to draw half as many.
        points = points + 0.003 * roughness * normal(frames, 1, points.shape[3], 3)

        body = windows[:, -frames:]
        heights = body[:, :, _WRISTS, 2] - body[:, :, _NECK, None, 2]
        hangs = (heights < 0.15 * uniform(1, 1) - 0.48) & (uniform(1, 1) < 0.8)
        flickers = uniform(frames, 2) < (1.6 * uniform(1, 2) - 0.8)
        comes_late = uniform(frames, 1).sort(1).values < 3 * uniform(1, 1) - 2.1
        absent = (uniform(1, 1) < self._settings.handless) | body[:, :, _WRISTS, 0].isnan()
        missing = absent | hangs | flickers | comes_late
        return points.masked_fill(missing[..., None, None], math.nan).view_as(hands)
