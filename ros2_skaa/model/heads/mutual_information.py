"""The scorer of Wang et al.: an MLP on a motion's and a text's vectors, joined."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional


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
