"""The encoder of Wang et al.: a graph convolution in each frame, then a Transformer."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from ros2_skaa.errors import InputError
from ros2_skaa.model.kinetic_features import motion
from ros2_skaa.skeleton.layouts import Layout

MODALITIES = ("joint", "bone", "motion")


class GcnTransformer(nn.Module):
    """Joints [B, T, V, C], zero where missing, and present [B, T, V] -> [B, width].

    `tokens="joint"` is the paper's, a token for each joint in each frame. `tokens="frame"` joins
    a frame's joints into one token, which is many times cheaper at the same `token_width`.
    """

    parents: Tensor

    def __init__(
        self,
        layout: Layout,
        frames: int,
        *,
        modalities: Sequence[str] = MODALITIES,
        channels: int = 16,
        tokens: str = "joint",
        token_width: int = 64,
        layers: int = 1,
        heads: int = 4,
        width: int = 256,
        positional_encodings: bool = True,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        if not modalities or not set(modalities) <= set(MODALITIES):
            raise InputError(f"modalities must be among {MODALITIES}, not {list(modalities)}")
        if tokens not in ("joint", "frame"):
            raise InputError(f"tokens must be 'joint' or 'frame', not {tokens!r}")
        if token_width % heads:
            raise InputError(f"token_width {token_width} is not a multiple of heads {heads}")
        self.width, self.modalities, self.per_joint = width, tuple(modalities), tokens == "joint"
        joints, inputs = len(layout.joints), len(modalities) * layout.dimensions
        parents = [joint if parent < 0 else parent for joint, parent in enumerate(layout.parents)]
        self.register_buffer("parents", torch.tensor(parents), persistent=False)
        self.scale = nn.BatchNorm1d(joints * inputs)
        self.graph = GraphConvolution(layout, inputs + 1, channels)
        self.embed = nn.Linear(channels if self.per_joint else joints * channels, token_width)

        def encoding(*shape: int) -> nn.Parameter:
            values = torch.randn(shape) * (0.2 if positional_encodings else 0)
            return nn.Parameter(values, requires_grad=positional_encodings)

        self.spatial = encoding(joints, token_width if self.per_joint else channels)
        self.temporal = encoding(frames, 1, token_width)
        self.blocks = nn.Sequential(*(_Block(token_width, heads, dropout) for _ in range(layers)))
        self.norm = nn.LayerNorm(token_width)
        self.project = nn.Linear(token_width, width)

    def forward(self, joints: Tensor, present: Tensor) -> Tensor:
        x = self.graph(self._fuse(joints, present))
        if self.per_joint:
            x = self.embed(functional.relu(x)) + self.spatial
        else:
            x = self.embed(functional.relu(x + self.spatial).flatten(2))[:, :, None]
        x = self.blocks((x + self.temporal).flatten(1, 2))
        return self.project(self.norm(x).mean(1))

    def _fuse(self, joints: Tensor, present: Tensor) -> Tensor:
        """The modalities side by side, standardised, with a last channel saying what is present."""
        seen = present[..., None]
        parts = [joints] if "joint" in self.modalities else []
        if "bone" in self.modalities:
            bones = joints.index_select(2, self.parents) - joints
            parts.append(bones * seen.index_select(2, self.parents))
        if "motion" in self.modalities:
            parts.append(motion(joints, present, 1))
        fused = torch.cat(parts, dim=-1) * seen
        fused = self.scale(fused.flatten(2).flatten(0, 1)).reshape(fused.shape)
        return torch.cat([fused * seen, seen], dim=-1)


class GraphConvolution(nn.Module):
    """Mix [..., V, inputs] over three learnable graphs, at first self, parent and children."""

    def __init__(self, layout: Layout, inputs: int, outputs: int) -> None:
        super().__init__()
        identity = torch.eye(len(layout.joints))
        to_parent = torch.zeros_like(identity)
        for parent, child in layout.bones:
            to_parent[child, parent] = 1
        graphs = torch.stack([identity, to_parent, to_parent.T], dim=1)  # [V, 3, V]
        self.graphs = nn.Parameter(functional.normalize(graphs, p=1, dim=-1).flatten(0, 1))
        self.linear = nn.Linear(3 * inputs, outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.linear((self.graphs @ x).unflatten(-2, (-1, 3)).flatten(-2))


class _Block(nn.Module):
    """A pre-norm Transformer layer. Attention has no dropout, so that its fused kernels apply."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.query_key_value = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.mix = nn.Sequential(nn.Linear(width, width), nn.Dropout(dropout))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 2 * width),
            nn.ReLU(),
            nn.Linear(2 * width, width),
            nn.Dropout(dropout),
        )

    def forward(self, x: Tensor) -> Tensor:
        parts = self.query_key_value(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(parts[0], parts[1], parts[2])
        x = x + self.mix(attended.transpose(1, 2).flatten(2))
        return x + self.feed_forward(x)
