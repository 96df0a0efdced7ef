"""What a stream model is trained to do: say whether, what and how far along, and match captions."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cosine_similarity, pad, softplus

from ros2_skaa.model.backends import ACTING, PROGRESS, REMAINING
from ros2_skaa.model.heads import MutualInformationHead
from ros2_skaa.model.network import Network
from ros2_skaa.training.batches import per_window
from ros2_skaa.training.paper_losses import information_losses, mask_keyframes
from ros2_skaa.training.recipe import Recipe
from ros2_skaa.training.script import NONE
from ros2_skaa.training.sensor_effects import HandEffects, SensorEffects

_USUAL_LIST = 12  # actions: how many wrong names "unknown" has to beat together
_CONJUNCTIONS = 32
_DOUBTFUL = 0.5  # the weight of generated actions as none of the list: some are its near-copies
_PARAPHRASE_SCALE = 16.0
_KEYFRAME_SHARE = 0.3  # the paper masks 15 of 50 frames

Tensors = dict[str, Tensor]


def _mean(values: Tensor, mask: Tensor) -> Tensor:
    return torch.where(mask, values, 0).sum() / mask.expand_as(values).sum().clamp(min=1)


class StreamObjective(nn.Module):
    def __init__(self, network: Network, recipe: Recipe) -> None:
        super().__init__()
        self.network = network
        self.effects = SensorEffects(recipe.augmentation)
        self.hand_effects = HandEffects(recipe.augmentation)
        self._weights = recipe.losses

    def as_sensed(self, batch: Tensors) -> tuple[Tensor, Tensor | None]:
        """What `Network.encode` takes: in training, with a sensor's errors."""
        windows, hands = batch["windows"], batch.get("hands") if self.network.hands else None
        if not self.training:
            return windows, hands
        with torch.autocast(windows.device.type, enabled=False):  # 16 bits lose centimetres
            windows = self.effects(windows, batch["held"])
            return windows, None if hands is None else self.hand_effects(hands, windows)

    def forward(self, batch: Tensors) -> Tensors:
        network, (windows, hands) = self.network, self.as_sensed(batch)
        encoded = network.encode(windows, hands)
        vectors = network.head.action_vectors(batch["texts"])
        losses = self._state(network.state(encoded).float(), batch)
        if isinstance(network.head, MutualInformationHead):
            losses |= self._mutual_information(encoded, windows, vectors, batch)
        else:
            losses |= self._ranking(encoded, vectors, batch)
        if len(batch["caption"]):
            captions = self._captions(encoded, hands, vectors, batch)
            losses["captions"] = self._weights.captions * captions
        if len(batch["listed"]):
            losses["listed"] = self._weights.listed * self._listed(encoded, vectors, batch)
        if len(batch["paraphrases"]):
            first, second = vectors[batch["paraphrases"]].unbind(1)
            matches = (_PARAPHRASE_SCALE * first @ second.T).float().log_softmax(1).diagonal()
            losses["paraphrases"] = -self._weights.paraphrases * matches.mean()
        if len(batch["unperformed"]):
            names, descriptions = vectors[batch["unperformed"]].unbind(1)
            losses["words"] = (1 - cosine_similarity(names, descriptions.detach())).mean()
        return losses | {"loss": torch.stack(list(losses.values())).sum()}

    def _state(self, state: Tensor, batch: Tensors) -> Tensors:
        acting, progress, remaining = batch["acting"], batch["progress"], batch["remaining"]
        wrong = binary_cross_entropy_with_logits(
            state[:, [ACTING, PROGRESS]],
            torch.stack([acting, progress], 1).nan_to_num(),
            reduction="none",
        )
        late = (state[:, REMAINING] - remaining.nan_to_num().log1p()).abs()
        return {
            "acting": 2 * _mean(wrong[:, 0], ~acting.isnan()),
            "timing": self._weights.timing * _mean(2 * wrong[:, 1] + late, ~progress.isnan()),
        }

    def _ranking(self, encoded: Tensor, vectors: Tensor, batch: Tensors) -> Tensors:
        """The right words beat the rest and "unknown", which beats a list of wrong ones."""
        actions, opposites = batch["action"], batch["opposite"]
        columns = vectors[torch.cat([actions, opposites])].mean(1)
        logits = self.network.head(encoded, columns).float()
        own = per_window(torch.arange(len(opposites), device=logits.device))[:, None]
        right, opposite = logits.gather(1, own)[:, 0], logits.gather(1, own + len(actions))[:, 0]
        weights = per_window(batch["negative_weights"])
        wrong = (logits[:, : len(actions)] + (weights + 1e-20).log()).logsumexp(1)
        count = weights.sum(1)
        has_text, has_opposite = (texts[own[:, 0], 0] != NONE for texts in (actions, opposites))
        wrong_list = wrong + math.log(_USUAL_LIST) - count.clamp(min=1).log()
        return {
            "ranking": _mean(softplus(wrong - right), has_text),
            "unknown": (_mean(softplus(-right), has_text) + _mean(softplus(wrong_list), count > 0))
            / 2,
            "sides": _mean(softplus(opposite - right), has_opposite) / 2,
        }

    def _listed(self, encoded: Tensor, vectors: Tensor, batch: Tensors) -> Tensor:
        """The default list, scored as the stream scores it, on motion of every domain."""
        logits = pad(self.network.head(encoded, vectors[batch["listed"]]).float(), (1, 0))
        right, wrong = per_window(batch["right"]), per_window(batch["wrong"])
        losses = logits.masked_fill(~(right | wrong), -1e4).logsumexp(1)
        losses = losses - logits.masked_fill(~right, -1e4).logsumexp(1)
        return (losses * torch.where(per_window(batch["is_doubtful"]), _DOUBTFUL, 1)).mean()

    def _mutual_information(
        self, encoded: Tensor, windows: Tensor, vectors: Tensor, batch: Tensors
    ) -> Tensors:
        """The zero-shot paper's losses, with one drawn negative for each window."""
        weights, head = per_window(batch["negative_weights"]), self.network.head
        texts = per_window(batch["action"][: len(batch["opposite"])])
        has_text = texts[:, 0] != NONE
        if not has_text.any():
            return {}
        weights, weakened = weights[has_text], None
        drawn = (weights + 1e-20).multinomial(1)
        asked = vectors[torch.stack([texts[has_text], batch["action"][drawn[:, 0]]])].mean(2)
        if self._weights.keyframes:
            with torch.autocast(windows.device.type, enabled=False):
                joints, present = self.network.body_frame(windows[has_text])
            count = round(_KEYFRAME_SHARE * joints.shape[1])
            weakened = self.network.encoder(*mask_keyframes(joints, present, count))
        is_negative = weights.gather(1, drawn).T > 0
        losses = information_losses(head, encoded[has_text], weakened, asked, is_negative)
        if weakened is not None:
            losses["keyframes"] = self._weights.keyframes * losses["keyframes"]
        return losses

    def _captions(
        self, encoded: Tensor, hands: Tensor | None, vectors: Tensor, batch: Tensors
    ) -> Tensor:
        """Each caption is true or false, and the mean of two is true only if both are."""
        facts, captions = batch["facts"], vectors[batch["caption"]]
        # Pairs that hold for some episode, as nearly all others are false for every one.
        pairs = (facts[:_CONJUNCTIONS] / (facts.sum(0) + 1) + 1e-9).multinomial(2)
        # What fingers do is not to be claimed when none are seen.
        unseen = True if hands is None else hands[..., 0].isnan().flatten(1).all(1, keepdim=True)
        facts = per_window(facts) & ~(batch["hand_facts"] & unseen)
        truth = torch.cat([facts, facts[:, pairs].all(2)], dim=1)
        logits = self.network.head(encoded, torch.cat([captions, captions[pairs].mean(1)])).float()
        # A user lists rare things, so a true caption counts for more than a false one.
        wrong = torch.where(truth, 3 * softplus(-logits), softplus(logits))
        return _mean(wrong, per_window(batch["captioned"])[:, None])
