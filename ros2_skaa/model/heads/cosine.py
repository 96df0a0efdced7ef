"""Heads that compare motion and actions by the angle between their vectors."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize


class CosineHead(nn.Module):
    """`tower` turns an action's text embedding, or a class's one-hot code, into its vector."""

    def __init__(self, width: int, tower: nn.Module, shared_width: int) -> None:
        super().__init__()
        self.tower = tower
        self.motion = nn.Linear(width, shared_width)
        self.unknown = nn.Linear(width, 1)
        self.log_scale = nn.Parameter(torch.tensor(math.log(16.0)))

    def action_vectors(self, text: Tensor) -> Tensor:
        return normalize(self.tower(text), dim=-1)

    def project(self, embedding: Tensor) -> Tensor:
        motion = self.motion(embedding)  # `normalize` would export as more, and slower, nodes
        return motion / motion.norm(dim=-1, keepdim=True).clamp(min=1e-12)

    def forward(self, embedding: Tensor, vectors: Tensor) -> Tensor:
        # The mean of several descriptions' vectors is shorter than 1.
        scales = self.log_scale.exp() / (vectors * vectors).sum(-1).clamp(min=1e-24).sqrt()
        return self.project(embedding) @ vectors.T * scales - self.unknown(embedding)


def contrastive_head(
    width: int, text_width: int, shared_width: int = 128, hidden: int = 512, dropout: float = 0.1
) -> CosineHead:
    tower = nn.Sequential(
        nn.LayerNorm(text_width, elementwise_affine=False),
        nn.Dropout(dropout),
        nn.Linear(text_width, hidden),
        nn.ReLU(),
        nn.Linear(hidden, shared_width),
    )
    return CosineHead(width, tower, shared_width)


def closed_set_head(width: int, classes: int, shared_width: int = 128) -> CosineHead:
    return CosineHead(width, nn.Linear(classes, shared_width, bias=False), shared_width)
