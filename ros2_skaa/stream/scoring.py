"""From the network's outputs to probabilities."""

import math

import numpy as np

from ros2_skaa.model.manifest import Calibration

_HIGHEST_LOG_ODDS = np.array([500.0])  # an array, which also widens the logits to float64


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def odds_of(log_odds: np.ndarray) -> list[list[float]]:
    """As lists: on the few numbers of one frame, Python is quicker than a call to numpy."""
    return np.exp(np.minimum(log_odds, _HIGHEST_LOG_ODDS)).tolist()


def unknown_and_idle(odds: list[float], acting: float, line: Calibration) -> tuple[float, float]:
    """Their probabilities. Each action's is its odds times that of unknown.

    Idle does not depend on the list, so adding an action takes probability only from the other
    actions and from unknown.
    """
    # The floor keeps the listed actions in order while a person is idle.
    active = 1 / (1 + math.exp(min(-line.acting_bias - line.acting_scale * acting, 30)))
    return active / (1 + sum(odds)), 1 - active
