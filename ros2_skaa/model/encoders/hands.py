"""Reads each hand's shape, orientation and finger motion. The right hand is read mirrored.

It is a graph of its own, so that a person without hands costs nothing for them.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from ros2_skaa.model.backends import HAND_FRAMES
from ros2_skaa.model.body_frame import difference_rows, lengths_of
from ros2_skaa.skeleton.layouts import HAND21

_FINGERS = ("thumb", "index", "middle", "ring", "pinky")
_PLACES = [(joint, "hand_root") for joint in HAND21.joints[1:]]
_SPANS = [
    *((f"{finger}_tip", f"{finger}_mcp") for finger in _FINGERS),
    *((f"{one}_tip", f"{other}_tip") for one, other in pairwise(_FINGERS)),
    ("thumb_tip", "middle_pip"),
]
_INDEX, _PINKY = (_PLACES.index((f"{name}_mcp", "hand_root")) for name in ("index", "pinky"))
_FEATURES = 3 * len(_PLACES) + len(_PLACES + _SPANS) + 3
_MEMORIES = (0.55, 0.9)  # of a frame's weight that the one before it has


class HandEncoder(nn.Module):
    rows: Tensor
    palm: Tensor
    across: Tensor
    sides: Tensor
    recency: Tensor

    def __init__(self, frame_width: int = 64, width: int = 96) -> None:
        super().__init__()
        self.width = width
        is_palm = [tip.endswith("mcp") and tip != "thumb_mcp" for tip, _ in _PLACES]
        ages = torch.arange(HAND_FRAMES - 1, -1, -1.0)
        widths = [("left_shoulder", "right_shoulder"), ("left_hip", "right_hip")]
        constants = {
            # From a flat hand to all vectors' x, then their y, then their z.
            "rows": torch.einsum(
                "vj,ab->avjb", difference_rows(_PLACES + _SPANS, HAND21), torch.eye(3)
            ).reshape(-1, 3 * len(HAND21.joints)),
            "palm": torch.tensor(is_palm + [False] * len(_SPANS))[:, None] / 4,
            "across": difference_rows(widths),
            "sides": torch.tensor([1.0, -1.0])[:, None, None],
            "recency": torch.tensor(_MEMORIES)[:, None] ** ages,
        }
        for name, value in constants.items():
            self.register_buffer(name, value, persistent=False)
        self.shape = nn.Sequential(
            nn.Linear(_FEATURES, frame_width),
            nn.ReLU(),
            nn.Linear(frame_width, frame_width),
            nn.ReLU(),
        )
        self.change = nn.Linear(_FEATURES, frame_width // 2, bias=False)
        pooled = len(_MEMORIES) * (frame_width + frame_width // 2 + 1)
        self.summary = nn.Sequential(nn.Linear(pooled, width), nn.ReLU())

    def forward(self, body: Tensor, hands: Tensor) -> Tensor:
        """The newest frames, [B, F, 15, 3] and [B, F, 42, 3] -> [2 B, width], 0 for no hand.

        A hand counts only in frames that have all its landmarks.
        """
        with torch.autocast(hands.device.type, enabled=False):  # 16 bits lose millimetres
            features, seen = self._features(body, hands)
        seen_twice = seen[:, :, 1:] * seen[:, :, :-1]
        changes = self.change(features)
        changes = (changes[:, :, 1:] - changes[:, :, :-1]).abs()
        weights, change_weights = (
            self.recency * seen.mT,
            self.recency[:, 1:] * seen_twice.mT,
        )
        shares = weights.sum(-1, keepdim=True)
        pooled = [
            weights @ self.shape(features) / (shares + 1e-3),
            change_weights @ changes / (change_weights.sum(-1, keepdim=True) + 0.1),
            shares / 2,
        ]
        summary = self.summary(torch.cat(pooled, dim=-1).flatten(2))
        return (summary * seen.amax(2)).flatten(0, 1)

    def _features(self, body: Tensor, hands: Tensor) -> tuple[Tensor, Tensor]:
        """[B, side, F, features], in palm lengths with x forward and y outward; and presence."""
        flat = hands.flatten(2).unflatten(2, (2, -1)).transpose(1, 2)
        missing = flat.sum(-1, keepdim=True).isnan()
        x, y, z = linear(torch.where(missing, 0.0, flat), self.rows).chunk(3, dim=-1)
        lengths = (x * x + y * y + z * z).sqrt()
        scale = 1 / (lengths @ self.palm).clamp(min=0.01)

        left = self._left(body)[:, :, None, None, None]
        x, y, z = (axis[..., : len(_PLACES)] * scale for axis in (x, y, z))
        x, y = left[:, 1] * x - left[:, 0] * y, (left[:, 0] * x + left[:, 1] * y) * self.sides
        index, pinky = ([axis[..., at : at + 1] for axis in (x, y, z)] for at in (_INDEX, _PINKY))
        normal = [
            2 * (index[one] * pinky[other] - index[other] * pinky[one])
            for one, other in ((1, 2), (2, 0), (0, 1))
        ]
        features = torch.cat([x, y, z, 2 * (lengths * scale - 1), *normal], dim=-1)
        return features.clamp(-4, 4), (~missing).to(hands.dtype)

    def _left(self, body: Tensor) -> Tensor:
        """[B, 2]: the level direction of the person's left."""
        missing = body.sum(-1, keepdim=True).isnan()
        seen = torch.relu(1 - self.across.abs() @ missing.to(body.dtype))
        left = (self.across @ torch.where(missing, 0.0, body) * seen).sum((1, 2))[:, :2] + 1e-9
        return left / lengths_of(left, 1)
