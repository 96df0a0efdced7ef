"""ST-GCN (Yan et al., 2018), the encoder that the SMIE baseline trains first and then freezes."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn

from ros2_skaa.model.encoders.gcn_transformer import GraphConvolution
from ros2_skaa.skeleton.layouts import Layout


class StGcn(nn.Module):
    """Joints [B, T, V, C] and present [B, T, V] -> [B, channels[-1]]."""

    def __init__(
        self,
        layout: Layout,
        frames: int,
        *,
        channels: Sequence[int] = (16, 16, 16, 16, 32, 32, 32, 64, 64, 256),
        kernel: int = 9,
    ) -> None:
        super().__init__()
        self.width = channels[-1]
        self.scale = nn.BatchNorm1d(len(layout.joints) * layout.dimensions)
        sizes = pairwise([layout.dimensions, *channels])
        self.blocks = nn.Sequential(*(_Block(layout, *size, kernel) for size in sizes))

    def forward(self, joints: Tensor, present: Tensor) -> Tensor:
        x = self.scale(joints.flatten(2).flatten(0, 1)).view_as(joints) * present[..., None]
        return self.blocks(x.permute(0, 3, 1, 2)).mean((2, 3))


class _Block(nn.Module):
    """On [B, C, T, V]. Time is halved wherever the channels double."""

    def __init__(self, layout: Layout, inputs: int, outputs: int, kernel: int) -> None:
        super().__init__()
        self.stride = 2 if outputs == 2 * inputs else 1
        self.graph = GraphConvolution(layout, inputs, outputs)
        self.temporal = nn.Sequential(
            nn.BatchNorm2d(outputs),
            nn.ReLU(),
            nn.Conv2d(outputs, outputs, (kernel, 1), (self.stride, 1), (kernel // 2, 0)),
            nn.BatchNorm2d(outputs),
        )
        self.residual = nn.Identity() if inputs == outputs else nn.Conv2d(inputs, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        mixed = self.graph(x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)
        # Sliced, because a strided 1x1 convolution's backward pass can crash on the CPU.
        return (self.temporal(mixed) + self.residual(x[:, :, :: self.stride])).relu()
