"""The shipped encoder: one small network reads each half of the body, the right one mirrored.

What it learns about one arm then holds for the other, and a step is a few matrix products.
"""

import torch
from torch import Tensor, nn

from ros2_skaa.model.body_frame import all_present, difference_rows
from ros2_skaa.skeleton.layouts import Layout

# Each vector's tip and base, and its usual length in metres.
_LEFT_HALF = (
    ("left_elbow", "left_shoulder", 0.2),
    ("left_wrist", "left_elbow", 0.2),
    ("left_wrist", "left_shoulder", 0.3),
    ("left_wrist", "head", 0.4),
    ("left_wrist", "right_wrist", 0.4),
    ("left_wrist", "left_knee", 0.5),
    ("left_knee", "left_hip", 0.25),
    ("left_ankle", "left_hip", 0.35),
    ("left_ankle", "right_ankle", 0.3),
    ("neck", "pelvis", 0.25),
    ("head", "neck", 0.25),
    ("left_shoulder", "right_shoulder", 0.25),
    ("neck", None, 0.5),  # the root's path
)
_MOTION_GAIN = 3.0  # changes between frames are small beside the vectors themselves
_PATCH = 2


class MirrorMlp(nn.Module):
    rows: Tensor
    axis_rows: Tensor
    sum_of_axes: Tensor
    changes: Tensor

    def __init__(
        self,
        layout: Layout,
        frames: int,
        frame_width: int = 64,
        patch_width: int = 80,
        half_width: int = 256,
        width: int = 384,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        self.width = width
        count = len(_LEFT_HALF)
        left = difference_rows([(tip, base) for tip, base, _ in _LEFT_HALF])
        right = left[:, layout.mirrored]
        gain = 1 / torch.tensor([[length] for _, _, length in _LEFT_HALF])
        flip_y = torch.diag(torch.tensor([1.0, -1.0, 1.0]))
        changes = torch.eye(frames) - torch.eye(frames).roll(-1, dims=1)
        changes[0] = 0
        constants = {
            "rows": torch.cat([left, right]),
            "axis_rows": torch.cat(
                [torch.kron(left * gain, torch.eye(3)), torch.kron(right * gain, flip_y)]
            ),
            "sum_of_axes": torch.kron(torch.eye(2 * count), torch.ones(3, 1)),
            "changes": changes,
        }
        for name, value in constants.items():
            self.register_buffer(name, value, persistent=False)

        patches = frames // _PATCH
        self.frame = nn.Linear(9 * count, frame_width, bias=False)
        self.age = nn.Parameter(torch.zeros(frames, 1, frame_width))
        self.patch = nn.Linear(_PATCH * frame_width, patch_width)
        self.body_half = nn.Sequential(
            nn.Linear((patches + 1) * patch_width, half_width), nn.LayerNorm(half_width), nn.ReLU()
        )
        self.join = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * half_width, width))
        self.refine = nn.Sequential(nn.ReLU(), nn.Linear(width, width))
        self.finish = nn.Sequential(nn.LayerNorm(width), nn.ReLU())

    def forward(self, joints: Tensor, present: Tensor) -> Tensor:
        frames = torch.relu(self.frame(self._features(joints, present)) + self.age)
        patches = frames.unflatten(1, (-1, _PATCH)).permute(0, 3, 1, 2, 4).flatten(3)
        patches = torch.relu(self.patch(patches))
        halves = self.body_half(torch.cat([patches.flatten(2), patches.mean(2)], dim=2))
        body = self.join(halves.flatten(1))
        return self.finish(body + self.refine(body))

    def _features(self, joints: Tensor, present: Tensor) -> Tensor:
        """[B, T, half, features]: each vector, its change, their lengths, and whether it's seen."""
        seen = all_present(present, self.rows)
        axes_seen = seen @ self.sum_of_axes.T
        vectors = joints.flatten(2) @ self.axis_rows.T * axes_seen
        seen_twice = torch.relu(self.changes.abs() @ axes_seen - 1)
        motion = (self.changes * _MOTION_GAIN) @ vectors * seen_twice
        motion = motion.clamp(-4, 4)
        sizes = [(part * part @ self.sum_of_axes).sqrt() for part in (vectors, motion)]
        parts = (vectors, motion, *sizes, 1 - seen)
        return torch.cat([part.unflatten(2, (2, -1)) for part in parts], dim=3)
