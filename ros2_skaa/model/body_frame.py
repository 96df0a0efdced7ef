"""Frees a window of position, heading and body size. The root's motion and gravity stay."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from ros2_skaa.skeleton.layouts import BODY15, Layout

# An adult's bones in metres, by the joint that ends them. The head varies too much by tracker.
_ADULT_BONES = {"neck": 0.48, "shoulder": 0.17, "elbow": 0.28, "wrist": 0.25, "knee": 0.43}
_TORSO = ("neck", "left_shoulder", "right_shoulder")
_REACH = 10.0  # metres from the body past which a joint can only be a tracking fault


def difference_rows(pairs: Sequence[tuple[str, str | None]], layout: Layout = BODY15) -> Tensor:
    """[pairs, joints]: multiplies joints into the vector to each first joint from its second."""
    rows = torch.zeros(len(pairs), len(layout.joints))
    for row, (tip, base) in zip(rows, pairs, strict=True):
        row[layout.index(tip)] = 1.0
        if base is not None:
            row[layout.index(base)] = -1.0
    return rows


def all_present(present: Tensor, rows: Tensor) -> Tensor:
    """[..., 15, T] -> [..., rows, T]: 1 where every joint that a row takes is present."""
    taken = rows.abs()
    return torch.relu(taken @ present + (1 - taken.sum(-1, keepdim=True)))


def lengths_of(vectors: Tensor, axis: int) -> Tensor:
    """Not `norm`, which ONNX Runtime computes several times more slowly."""
    return (vectors * vectors).sum(axis, keepdim=True).sqrt()


class BodyFrame(nn.Module):
    """Afterwards x is forward, y is the person's left, and lengths are an average adult's.

    It puts time last, because broadcasting over a short last axis is slow on a CPU.
    """

    rows: Tensor
    adult_lengths: Tensor
    across: Tensor
    anchor_weights: Tensor
    level: Tensor
    turn: Tensor
    upright: Tensor

    def __init__(self, frames: int) -> None:
        super().__init__()
        names = BODY15.joints
        bones = [(names[child], names[parent]) for parent, child in BODY15.bones]
        bones = [bone for bone in bones if bone[0].split("_")[-1] in _ADULT_BONES]
        widths = [("left_shoulder", "right_shoulder"), ("left_hip", "right_hip")]
        lengths = [_ADULT_BONES[tip.split("_")[-1]] for tip, _ in bones] + [0.34, 0.2]
        recency = 0.75 ** torch.arange(frames - 1, -1, -1.0)
        on_torso = torch.tensor([1.0 if name in _TORSO else 1e-4 for name in names])
        is_width = torch.tensor([0.0] * len(bones) + [1.0] * len(widths))
        constants = {
            "rows": difference_rows([*bones, *widths]),
            "adult_lengths": torch.tensor(lengths)[:, None].repeat(1, frames),
            "across": is_width[:, None] * recency,
            "anchor_weights": (on_torso[:, None] * recency).view(-1, 1),
            "level": torch.eye(2, 3),
            # The flat rotation matrix is linear in the x and y of the person's left.
            "turn": torch.tensor([[0.0, -1, 0, 1, 0, 0, 0, 0, 0], [1, 0, 0, 0, 1, 0, 0, 0, 0]]),
            "upright": torch.eye(9)[-1],
        }
        for name, value in constants.items():
            self.register_buffer(name, value, persistent=False)

    def forward(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """[B, T, 15, 3] with NaN -> joints with 0 for the missing, and [B, T, 15] presence."""
        grid = (len(BODY15.joints), windows.shape[1])
        # ONNX Runtime moves one axis quickly and two slowly, so this is not one `permute`.
        points = windows.flatten(2).mT.unflatten(1, (-1, 3)).transpose(1, 2).flatten(2)
        missing = points.sum(1, keepdim=True).isnan()
        present = (~missing).to(windows.dtype)
        points = torch.where(missing, 0.0, points)
        anchor = points @ self.anchor_weights / (present @ self.anchor_weights).clamp(min=1e-12)

        seen = all_present(present.unflatten(2, grid), self.rows)
        vectors = self.rows @ points.unflatten(2, grid) * seen
        adult, own = (seen * self.adult_lengths).sum((2, 3)), lengths_of(vectors, 1).sum((2, 3))
        scale = (adult + 1e-3) / (own + 1e-3)

        # The tiny constant gives a heading to a person whose shoulders and hips are all hidden.
        left = linear((vectors * self.across).sum((2, 3)), self.level, 1e-9 * self.level[1, :2])
        turn = torch.addmm(self.upright, left / left.norm(dim=1, keepdim=True), self.turn)
        body = ((turn * scale).view(-1, 3, 3) @ (points - anchor)).clamp(-_REACH, _REACH) * present
        return body.unflatten(2, grid).permute(0, 3, 2, 1), present.view(-1, *grid).mT
