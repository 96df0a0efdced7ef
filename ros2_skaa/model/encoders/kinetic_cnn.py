"""The 1D CNN of Liu et al.: DD-Net's three streams, on kinetic features, with average pooling."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from ros2_skaa.model.kinetic_features import KINDS, GeometricFeatures, motion
from ros2_skaa.skeleton.layouts import Layout

_LEAK = 0.2


class KineticCnn(nn.Module):
    """Joints [B, T, V, C], zero where missing, and present [B, T, V] -> [B, width]."""

    def __init__(
        self,
        layout: Layout,
        frames: int,
        *,
        filters: int = 64,
        width: int = 128,
        features: Sequence[str] = KINDS,
        motions: bool = True,
        standardise: bool = True,
        dropout: float = 0.5,
        spatial_dropout: float = 0.1,
    ) -> None:
        super().__init__()
        self.width, self.motions = width, motions
        self.geometry = GeometricFeatures(layout, features)
        size, coordinates = self.geometry.size, len(layout.joints) * layout.dimensions
        # Angles would drown distances. The large eps keeps constant features' rounding small.
        self.scale = nn.BatchNorm1d(size, eps=1e-3, affine=False) if standardise else nn.Identity()
        sizes = [size, coordinates, coordinates] if motions else [size]
        self.streams = StreamsCnn(sizes, filters, spatial_dropout)
        self.dense = dense_layers(8 * filters, width, dropout)
        self.first_fast_frame = (frames - 1) % 2  # every other frame, ending on the newest

    def forward(self, joints: Tensor, present: Tensor) -> Tensor:
        features, valid = self.geometry(joints, present)
        inputs = [self.scale(features.flatten(0, 1)).reshape(valid.shape) * valid]
        if self.motions:
            inputs.append(motion(joints, present, 1).flatten(2))
            inputs.append(motion(joints, present, 2)[:, self.first_fast_frame :: 2].flatten(2))
        return self.dense(self.streams(inputs).mean(1))


class StreamsCnn(nn.Module):
    """Geometry, slow motion and half-rate fast motion, each [B, T, size] -> [B, T/8, 8f]."""

    def __init__(self, sizes: Sequence[int], filters: int, dropout: float) -> None:
        super().__init__()
        self.embeddings = nn.ModuleList(
            nn.Sequential(
                _Convolution(size, 2 * filters, 1, dropout),
                _Convolution(2 * filters, filters, 3, dropout),
                _Convolution(filters, filters, 1, dropout, halves=stream < 2),
            )
            for stream, size in enumerate(sizes)
        )
        self.blocks, inputs = nn.Sequential(), len(sizes) * filters
        for multiple in (2, 4, 8):
            channels = multiple * filters
            self.blocks.append(_Convolution(inputs, channels, 3, 0))
            self.blocks.append(_Convolution(channels, channels, 3, dropout, halves=multiple < 8))
            inputs = channels

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        embedded = [embed(stream) for embed, stream in zip(self.embeddings, inputs, strict=True)]
        return self.blocks(torch.cat(embedded, dim=-1))


def dense_layers(inputs: int, width: int, dropout: float) -> nn.Sequential:
    layers = nn.Sequential()
    for size in (inputs, width):
        linear = nn.Linear(size, width, bias=False)
        layers.extend([linear, nn.BatchNorm1d(width), nn.LeakyReLU(_LEAK), nn.Dropout(dropout)])
    return layers


class _Convolution(nn.Module):
    """Convolution, batch norm, leaky ReLU, optional max pooling and spatial dropout on [B, T, C].

    With so few frames, one matrix product over stacked neighbours beats `Conv1d` on a CPU.
    """

    def __init__(
        self, inputs: int, outputs: int, kernel: int, dropout: float, halves: bool = False
    ) -> None:
        super().__init__()
        self.kernel, self.dropout, self.halves = kernel, dropout, halves
        self.linear = nn.Linear(kernel * inputs, outputs, bias=False)
        self.norm = nn.BatchNorm1d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        frames = x.shape[1]
        if self.kernel > 1:
            x = functional.pad(x, (0, 0, self.kernel // 2, self.kernel // 2))
            x = torch.cat([x[:, tap : tap + frames] for tap in range(self.kernel)], dim=-1)
        x = self.norm(self.linear(x.flatten(0, 1))).unflatten(0, (-1, frames))
        x = functional.leaky_relu(x, _LEAK)
        if self.halves:
            x = functional.max_pool1d(x.transpose(1, 2), 2, ceil_mode=True).transpose(1, 2)
        if self.training and self.dropout:
            x = x * functional.dropout(torch.ones_like(x[:, :1]), self.dropout)
        return x
