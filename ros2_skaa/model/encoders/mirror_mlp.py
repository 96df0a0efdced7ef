"""The shipped encoder: one small network reads each half of the body, the right one mirrored.

What it learns about one arm then holds for the other, and a step is a few matrix products.
"""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from ros2_skaa.model.body_frame import all_present, difference_rows, lengths_of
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
        hand_width: int = 0,
    ) -> None:
        super().__init__()
        self.width = width
        count = len(_LEFT_HALF)
        left = difference_rows([(tip, base) for tip, base, _ in _LEFT_HALF])
        rows = torch.stack([left, left[:, layout.mirrored]])[:, None]
        gain = 1 / torch.tensor([[length] for _, _, length in _LEFT_HALF])
        flip_y = torch.tensor([[1.0, 1, 1], [1, -1, 1]])[..., None, None]
        changes = torch.eye(frames) - torch.eye(frames).roll(1, dims=1)
        changes[:, 0] = 0
        constants = {"rows": rows, "axis_rows": rows * gain * flip_y, "changes": changes}
        for name, value in constants.items():
            self.register_buffer(name, value, persistent=False)

        patches = frames // _PATCH
        self.per_frame = nn.Linear(9 * count, frame_width, bias=False)
        self.age = nn.Parameter(torch.zeros(frames, 1, frame_width))
        self.patch = nn.Linear(_PATCH * frame_width, patch_width)
        self.body_half = nn.Sequential(
            nn.Linear((patches + 1) * patch_width, half_width), nn.LayerNorm(half_width), nn.ReLU()
        )
        if hand_width:
            self.hand = nn.Linear(hand_width, half_width, bias=False)
        self.join = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * half_width, width))
        self.refine = nn.Sequential(nn.ReLU(), nn.Linear(width, width))
        self.finish = nn.Sequential(nn.LayerNorm(width), nn.ReLU())

    def forward(self, joints: Tensor, present: Tensor, hands: Tensor | None = None) -> Tensor:
        """`hands` is what a `HandEncoder` gives."""
        features = self._features(joints.permute(0, 3, 2, 1)[:, None], present.mT[:, None, None])
        frames = self.per_frame(features.flatten(2, 3).mT)
        frames = torch.relu(frames + self.age[:, 0])
        patches = torch.relu(self.patch(frames.view(-1, self.patch.in_features)))
        body = self.join(self._halves(patches, hands))
        return self.finish(body + self.refine(body))

    def _halves(self, patches: Tensor, hands: Tensor | None) -> Tensor:
        """The layer reads every patch and their mean, which is a share of each patch's weights."""
        layer, norm, activation = self.body_half
        weight = cast(Tensor, layer.weight).unflatten(1, (-1, self.patch.out_features))
        weight = (weight[:, :-1] + weight[:, -1:] / (weight.shape[1] - 1)).flatten(1)
        halves = linear(patches.view(-1, weight.shape[1]), weight, cast(Tensor, layer.bias))
        if hands is not None:
            halves = halves + self.hand(hands)
        return activation(norm(halves)).view(-1, 2 * len(weight))

    def _features(self, joints: Tensor, present: Tensor) -> Tensor:
        """[B, half, 9, vectors, T]: each vector, its change, their lengths, and if it's unseen."""
        seen = all_present(present, self.rows)
        vectors = self.axis_rows @ joints * seen
        seen_twice = torch.relu(seen @ self.changes.abs() - 1)
        motion = (vectors @ (self.changes * _MOTION_GAIN) * seen_twice).clamp(-4, 4)
        sizes = [lengths_of(part, 2) for part in (vectors, motion)]
        return torch.cat([vectors, motion, *sizes, 1 - seen], dim=2)
