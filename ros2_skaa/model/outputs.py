"""What the network gives for a batch of windows, whichever backend runs it."""

from typing import NamedTuple

import numpy as np

ACTING, PROGRESS, REMAINING = range(3)  # the columns of `state`: two logits, and log1p(seconds)
HAND_FRAMES = 10  # the newest of a window, in which hands are read


class Outputs(NamedTuple):
    logits: np.ndarray  # [B, K]: each action against "unknown"
    state: np.ndarray  # [B, 3]
    embedding: np.ndarray  # [B, D], unit length
