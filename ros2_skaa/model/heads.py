"""Heads, which score a motion against each action: by the angle between their vectors or, as Wang
et al. do, by an MLP on the two joined."""

import math
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional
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


class MutualInformationHead(nn.Module):
    """The first layer is split in two, so that a text's half is computed once for all motions."""

    def __init__(self, width: int, text_width: int, *, hidden: Sequence[int] = (1024, 512)) -> None:
        super().__init__()
        self.from_motion = nn.Linear(width, hidden[0])
        self.from_text = nn.Linear(text_width, hidden[0], bias=False)
        self.scorer = nn.Sequential()
        for inputs, outputs in pairwise([*hidden, 1]):
            self.scorer.extend([nn.ReLU(), nn.Linear(inputs, outputs)])

    def action_vectors(self, text: Tensor) -> Tensor:
        """[K, text_width] -> [K, hidden[0]]."""
        return self.from_text(_standardise(text))

    def forward(self, embedding: Tensor, vectors: Tensor) -> Tensor:
        """Score every motion [B, width] against every action vector: logits [B, K]."""
        return self.score_pairs(embedding[:, None], vectors[None])

    def score_pairs(self, embedding: Tensor, vectors: Tensor) -> Tensor:
        """Score motions against the action vectors that they broadcast with."""
        return self.scorer(self.from_motion(_standardise(embedding)) + vectors)[..., 0]


def _standardise(vectors: Tensor) -> Tensor:
    return functional.layer_norm(vectors, vectors.shape[-1:])
