"""Frees a window of position, heading and body size. The root's motion and gravity stay."""

import torch
from torch import Tensor, nn

from ros2_skaa.skeleton.layouts import BODY15

# An adult's bones in metres, by the joint that ends them. The head varies too much by tracker.
_ADULT_BONES = {"neck": 0.48, "shoulder": 0.17, "elbow": 0.28, "wrist": 0.25, "knee": 0.43}
_TORSO = ("neck", "left_shoulder", "right_shoulder")
_REACH = 10.0  # metres from the body past which a joint can only be a tracking fault


def difference_rows(pairs: list[tuple[str, str | None]]) -> Tensor:
    """[pairs, 15]: multiplies joints into the vector to each first joint from its second."""
    rows = torch.zeros(len(pairs), len(BODY15.joints))
    for row, (tip, base) in zip(rows, pairs, strict=True):
        row[BODY15.index(tip)] = 1.0
        if base is not None:
            row[BODY15.index(base)] = -1.0
    return rows


def all_present(present: Tensor, rows: Tensor) -> Tensor:
    """[..., rows]: 1 where every joint that a row of `difference_rows` takes is present."""
    return torch.relu(1 - (1 - present) @ rows.abs().T)


class BodyFrame(nn.Module):
    """Afterwards x is forward, y is the person's left, and lengths are an average adult's."""

    rows: Tensor
    adult_lengths: Tensor
    across: Tensor
    anchor_weights: Tensor
    quarter_turn: Tensor
    up: Tensor
    sum_of_axes: Tensor

    def __init__(self, frames: int) -> None:
        super().__init__()
        names = BODY15.joints
        bones = [(names[child], names[parent]) for parent, child in BODY15.bones]
        bones = [bone for bone in bones if bone[0].split("_")[-1] in _ADULT_BONES]
        widths = [("left_shoulder", "right_shoulder"), ("left_hip", "right_hip")]
        lengths = [_ADULT_BONES[tip.split("_")[-1]] for tip, _ in bones] + [0.34, 0.2]
        recency = 0.75 ** torch.arange(frames - 1, -1, -1.0)[:, None]
        on_torso = torch.tensor([1.0 if name in _TORSO else 1e-4 for name in names])
        is_width = torch.tensor([0.0] * len(bones) + [1.0] * len(widths))
        constants = {
            "rows": difference_rows([*bones, *widths]),
            "adult_lengths": torch.tensor(lengths),
            "across": (recency * is_width).flatten(),
            "anchor_weights": (recency * on_torso).flatten(),
            "quarter_turn": torch.tensor([[0.0, -1, 0], [1, 0, 0], [0, 0, 0]]),
            # A column: ONNX Runtime takes a product with a plain vector row by row, slowly.
            "sum_of_axes": torch.ones(3, 1),
            "up": torch.tensor([0.0, 0, 1]),
        }
        for name, value in constants.items():
            self.register_buffer(name, value, persistent=False)

    def forward(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """[B, T, 15, 3] with NaN -> joints with 0 for the missing, and [B, T, 15] presence."""
        missing = (windows @ self.sum_of_axes).isnan()[..., 0]
        present = (~missing).to(windows.dtype)
        joints = torch.where(missing[..., None], 0.0, windows)

        weights = present.flatten(1) * self.anchor_weights
        anchor = weights[:, None] @ joints.flatten(1, 2) / (weights.sum(1) + 1e-12)[:, None, None]

        seen = all_present(present, self.rows)
        vectors = (self.rows @ joints * seen[..., None]).flatten(1, 2)
        lengths = (vectors * vectors @ self.sum_of_axes).sqrt().sum((1, 2))
        scale = ((seen.sum(1) * self.adult_lengths).sum(1) + 1e-3) / (lengths + 1e-3)

        # The tiny constant gives a heading to a person whose shoulders and hips are all hidden.
        left = (self.across @ vectors) * (1 - self.up) + 1e-9 * self.quarter_turn[:, 0]
        left = left / left.norm(dim=1, keepdim=True)
        axes = torch.stack([left @ self.quarter_turn, left, self.up.expand_as(left)], dim=2)
        body = (joints.flatten(1, 2) - anchor) @ (axes * scale[:, None, None])
        return body.clamp(-_REACH, _REACH).view_as(windows) * present[..., None], present
