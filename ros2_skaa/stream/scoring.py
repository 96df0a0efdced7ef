"""From the network's outputs to probabilities."""

import numpy as np

from ros2_skaa.model.manifest import Calibration


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def probabilities(log_odds: np.ndarray, acting: np.ndarray, calibration: Calibration) -> np.ndarray:
    """[B, K] log-odds against "unknown" and [B] acting logits -> [B, K + 2].

    The last two columns are unknown and idle. Idle does not depend on the list, so adding an
    action takes probability only from the other actions and from unknown.
    """
    result = np.ones((len(log_odds), log_odds.shape[1] + 2))
    shares = result[:, :-1]
    np.exp(np.minimum(log_odds, 500.0), out=result[:, :-2], dtype=float)
    # The floor keeps the listed actions in order while a person is idle.
    idle_odds = np.exp(np.minimum(-calibration.acting_bias - calibration.acting_scale * acting, 30))
    active = 1 / (1 + idle_odds.astype(float))
    shares *= (active / shares.sum(axis=1))[:, None]
    result[:, -1] = 1 - active
    return result
