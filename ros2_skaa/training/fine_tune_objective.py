"""Learning a user's actions without forgetting what words mean."""

import copy

import torch
from torch import Tensor, nn
from torch.nn.functional import smooth_l1_loss

from ros2_skaa.model.network import Network
from ros2_skaa.training.objective import StreamObjective, Tensors
from ros2_skaa.training.recipe import Recipe

_WORDS = 256  # compared at each step
_QUIET = -2.0  # log-odds below which an action is as good as ruled out
_KIN = 0.05  # the share of generated motion that may well be the user's action


class FineTuning(nn.Module):
    """The user's actions are free vectors, learnt as a closed set; the text side stays as it is.

    On generated motion, the network must go on answering the stored words as it did at the start.
    """

    words: Tensor
    first_vectors: Tensor

    def __init__(self, network: Network, recipe: Recipe, actions: Tensor, words: Tensor) -> None:
        """`actions` and `words` are action vectors: the user's to start from, and the stored."""
        super().__init__()
        self.original = copy.deepcopy(network).requires_grad_(False)
        self.learner = copy.deepcopy(network)
        self.learner.head.tower = nn.Linear(len(actions), actions.shape[1], bias=False)
        self.learner.head.tower.weight.data = actions.T.clone()
        self.own = StreamObjective(self.learner, recipe)
        self.register_buffer("words", words)
        self.register_buffer("first_vectors", actions)

    def forward(self, batch: dict[str, Tensors]) -> Tensors:
        losses = self.own(batch["own"])
        remembering = self._remembering(batch["generated"])
        return losses | remembering | {"loss": losses["loss"] + sum(remembering.values())}

    def action_vectors(self) -> Tensor:
        codes = torch.eye(len(self.first_vectors), device=self.words.device)
        return self.learner.head.action_vectors(codes)

    def result(self) -> Network:
        """What has been learnt, with the text side back in place."""
        network = copy.deepcopy(self.learner)
        network.head.tower = copy.deepcopy(self.original.head.tower)
        return network.cpu().eval()

    def _remembering(self, batch: Tensors) -> Tensors:
        sensed = self.own.as_sensed(batch)
        words = self.words[torch.randperm(len(self.words))[:_WORDS]]

        def answers(network: Network, actions: Tensor) -> list[Tensor]:
            encoded = network.encode(*sensed)
            logits = network.head(encoded, torch.cat([words, actions])).float()
            return [*logits.split([len(words), len(actions)], 1), network.state(encoded).float()]

        with torch.no_grad():
            words_then, actions_then, state_then = answers(self.original.eval(), self.first_vectors)
        words_now, actions_now, state_now = answers(self.learner, self.action_vectors())
        # A new action must not claim all the motion that the user never recorded.
        claims = (actions_now - actions_then.clamp(min=_QUIET)).relu().sort(dim=0).values
        return {
            "kept_words": 3 * smooth_l1_loss(words_now, words_then),
            "kept_state": smooth_l1_loss(state_now, state_then) / 5,
            "kept_quiet": claims[: -round(_KIN * len(claims))].mean(),
        }
