"""From the network's outputs to probabilities."""

import math
from functools import lru_cache

import numpy as np

from ros2_skaa.model.manifest import Calibration

_HIGHEST_LOG_ODDS = np.array(500.0)
_ones = lru_cache(maxsize=8)(np.ones)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def odds_of(log_odds: np.ndarray) -> np.ndarray:
    return np.exp(np.minimum(log_odds.astype(float), _HIGHEST_LOG_ODDS))


def total_of(odds: np.ndarray) -> float:
    """Not `sum`, which takes several times as long on so few numbers."""
    return float(odds.dot(_ones(len(odds))))


def unknown_and_idle(total_odds: float, acting: float, line: Calibration) -> tuple[float, float]:
    """Their probabilities. Each action's is its odds times that of unknown.

    Idle does not depend on the list, so adding an action takes probability only from the other
    actions and from unknown.
    """
    # The floor keeps the listed actions in order while a person is idle.
    active = 1 / (1 + math.exp(min(-line.acting_bias - line.acting_scale * acting, 30)))
    return active / (1 + total_odds), 1 - active
