"""What the network gives for a batch of windows, whichever backend runs it."""

from typing import NamedTuple

import numpy as np


class Outputs(NamedTuple):
    logits: np.ndarray  # [B, K]: each action against "unknown"
    state: np.ndarray  # [B, 3]: the logits of acting and of progress, and log1p(seconds left)
    embedding: np.ndarray  # [B, D], unit length
