"""DD-Net (Yang et al., 2019): the baseline for JHMDB, and the peer for speed.

It has the encoders' interface, so an experiment can name it, but it masks nothing.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ros2_skaa.model.encoders.kinetic_cnn import StreamsCnn, dense_layers
from ros2_skaa.skeleton.layouts import Layout


class DdNet(nn.Module):
    """Joints [B, T, V, C] -> [B, 128]. The original takes 32 frames."""

    def __init__(self, layout: Layout, frames: int = 32, *, filters: int = 64) -> None:
        super().__init__()
        self.width, joints = 128, len(layout.joints)
        self.register_buffer("pairs", torch.triu_indices(joints, joints, 1), persistent=False)
        coordinates = joints * layout.dimensions
        self.streams = StreamsCnn([self.pairs.shape[1], coordinates, coordinates], filters, 0.1)
        self.dense = dense_layers(8 * filters, self.width, 0.5)

    def forward(self, joints: Tensor, present: Tensor | None = None) -> Tensor:
        distances = (joints[:, :, self.pairs[0]] - joints[:, :, self.pairs[1]]).norm(dim=-1)
        poses = joints.flatten(2)
        slow, fast = (functional.pad(p.diff(dim=1), (0, 0, 1, 0)) for p in (poses, poses[:, ::2]))
        return self.dense(self.streams([distances, slow, fast]).amax(1))
