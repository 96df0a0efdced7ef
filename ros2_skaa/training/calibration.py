"""Fits the lines that make probabilities honest, on people who were not trained on."""

from collections.abc import Callable

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import logsumexp

from ros2_skaa.model.backends import ACTING
from ros2_skaa.model.manifest import Calibration
from ros2_skaa.model.network import Network
from ros2_skaa.training.batches import WINDOWS_PER_EPISODE, Batch
from ros2_skaa.training.script import NONE

_LIST = 12  # wrong actions on a list
_UNLISTED = 0.5  # the share of the time that what a person does is not on the list


@torch.no_grad()
def calibrate(network: Network, batches: list[Batch], start: Calibration) -> Calibration:
    """Only the scales are fitted. The biases hold the priors, which a batch does not show."""
    acting, truth, right, wrong = [], [], [], []
    for drawn in batches:
        texts = network.head.action_vectors(drawn["texts"])
        encoded = network.encode(drawn["windows"], drawn.get("hands"))
        outputs = network.answer(encoded, texts[drawn["action"]].mean(1))
        batch = {name: values.numpy() for name, values in drawn.items()}
        logits, state, _ = (output.numpy() for output in outputs)
        acting.append(state[:, ACTING])
        truth.append(batch["acting"])
        own = np.arange(len(logits)) // WINDOWS_PER_EPISODE
        weights = batch["negative_weights"][own]
        usable = (batch["action"][own, 0] != NONE) & (batch["acting"] == 1) & weights.any(axis=1)
        right.append(logits[np.arange(len(logits)), own][usable])
        listed = np.argsort(weights == 0, axis=1, kind="stable")[:, :_LIST]
        wrong.append(np.take_along_axis(np.where(weights > 0, logits, -1e3), listed, 1)[usable])
    return start.model_copy(
        update={
            "acting_scale": _acting_scale(np.concatenate(acting), np.concatenate(truth)),
            "action_scale": _action_scale(np.concatenate(right), np.concatenate(wrong)),
        }
    )


def _acting_scale(logits: np.ndarray, truth: np.ndarray) -> float:
    signed = (logits * (2 * truth - 1))[~np.isnan(truth)]
    return _best_scale(lambda scale: np.logaddexp(0, -scale * signed).mean())


def _action_scale(right: np.ndarray, wrong: np.ndarray) -> float:
    def loss(scale: float) -> float:
        without = np.logaddexp(0, logsumexp(scale * wrong, axis=1))
        listed = np.logaddexp(without, scale * right) - scale * right
        return float(((1 - _UNLISTED) * listed + _UNLISTED * without).mean())

    return _best_scale(loss) if len(right) else 1.0


def _best_scale(loss: Callable[[float], float]) -> float:
    # Never above 1: a few easy people are no reason to be surer than training was.
    return float(minimize(lambda x: loss(x[0]), [0.8], method="Powell", bounds=[(0.2, 1)]).x[0])
