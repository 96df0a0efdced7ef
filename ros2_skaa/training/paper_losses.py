"""The losses of Zero-Shot Skeleton-Based Action Anticipation (Wang et al.), equations 1 to 3."""

import torch
from torch import Tensor
from torch.nn import functional

from ros2_skaa.model.heads import MutualInformationHead


def information_losses(
    head: MutualInformationHead,
    encoded: Tensor,
    without_keyframes: Tensor | None,
    vectors: Tensor,
    is_negative: Tensor,
    margin: float = 0.1,
) -> dict[str, Tensor]:
    """`vectors` is [1 + negatives, B, E]: each motion's own text, then the mismatched ones."""
    scores = head.score_pairs(encoded, vectors)
    losses = {"information": jensen_shannon_loss(scores[0], scores[1:], is_negative)}
    if without_keyframes is not None:
        weakened = head.score_pairs(without_keyframes, vectors[0])
        losses["keyframes"] = keyframe_loss(scores[0], weakened, margin)
    return losses


def jensen_shannon_loss(matched: Tensor, mismatched: Tensor, is_negative: Tensor) -> Tensor:
    """The negated Jensen-Shannon estimate of mutual information, from the scores of pairs.

    `is_negative`, shaped like `mismatched`, is false for a pair drawn from one class by chance.
    """
    repulsion = (functional.softplus(mismatched) * is_negative).sum() / is_negative.sum().clamp(1)
    return functional.softplus(-matched).mean() + repulsion


def mask_keyframes(joints: Tensor, present: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Blank the `count` frames of most motion: joints [B, T, V, C] and present [B, T, V]."""
    seen_twice = present[:, 1:] * present[:, :-1]
    steps = (joints.diff(dim=1).square().sum(-1) * seen_twice).sum(-1)
    motion = functional.pad(steps, (0, 1)) + functional.pad(steps, (1, 0))
    kept = torch.ones_like(motion).scatter(1, motion.topk(count, dim=1).indices, 0)
    return joints * kept[..., None, None], present * kept[..., None]


def keyframe_loss(
    matched: Tensor, matched_without_keyframes: Tensor, margin: float = 0.1
) -> Tensor:
    """Ask that removing the keyframes cost at least `margin` of mutual information.

    The two estimates share their negative pairs, so only the matched scores differ.
    """
    drop = functional.softplus(-matched_without_keyframes) - functional.softplus(-matched)
    return functional.relu(margin - drop.mean())
