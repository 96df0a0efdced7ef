"""How an action's threshold, and a new action's bias, follow from its scores on the background.

Each stretch of background has one peak for each action. Stretches of the action's own motion are
left out, and the threshold is the level that the rest reach only so often a minute.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from ros2_skaa.stream.results import Origin


class Rule(NamedTuple):
    # Triggers a minute of background, which is far denser in look-alikes than any real stream.
    false_per_minute: float
    lowest: float  # nothing in the background may resemble an action, and noise still does
    highest: float  # or its look-alikes may be the action itself, by another name
    # The cosine from which a kind of background is the action's own motion: between the vectors of
    # their words or, for examples, between their usual embeddings.
    own_from: float
    # The log-odds that a new action is given at the level that it reaches `_OFTEN`.
    usual_log_odds: float | None


Kind = Origin | Literal["alarm", "conditions"]

RULES: dict[Kind, Rule] = {
    # The network has learnt the background's look-alikes, so strangers' score far higher.
    "trained": Rule(0.1, 0.75, 0.85, 0.7, None),
    # A missed fall costs more than a false one, and it shares its probability with lying.
    "alarm": Rule(0.03, 0.5, 0.75, 0.7, None),
    "described": Rule(0.18, 0.35, 0.9, 0.47, 0.5),
    # The background seldom meets even one of several conditions, so it cannot show a near miss.
    "conditions": Rule(0.18, 0.8, 0.9, 0.47, 0.5),
    "taught": Rule(0.11, 0.65, 0.9, 0.78, -1.0),
}
_OFTEN = 0.43  # times a minute
_MOST_RAISED = 3.5  # log-odds: words that fit no motion must not be raised until they do
_MOST_LOWERED = 4.0


def thresholds_from(peaks: np.ndarray, kinds: Sequence[Kind], minutes: float) -> list[float]:
    """`peaks` are [stretches, actions] probabilities, and -inf on an action's own motion."""
    rules = [RULES[kind] for kind in kinds]
    levels = _reached(peaks, [rule.false_per_minute for rule in rules], minutes)
    return [
        round(min(max(level, rule.lowest), rule.highest), 3)
        for level, rule in zip(levels.tolist(), rules, strict=True)
    ]


def biases_from(peaks: np.ndarray, origin: Origin, minutes: float) -> np.ndarray:
    """The same, but of log-odds. Training has already given trained actions their bias."""
    usual, actions = RULES[origin].usual_log_odds, peaks.shape[1]
    if usual is None:
        return np.zeros(actions)
    levels = _reached(peaks, [_OFTEN] * actions, minutes)
    return np.clip(usual - levels, -_MOST_LOWERED, _MOST_RAISED)


def _reached(peaks: np.ndarray, per_minute: Sequence[float], minutes: float) -> np.ndarray:
    ranks = np.minimum(np.rint(np.multiply(per_minute, minutes)).astype(int), len(peaks) - 1)
    return np.sort(peaks.T)[np.arange(len(ranks)), -1 - ranks]
