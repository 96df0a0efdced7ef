"""For models of format version 1: evens out how sure the network gets of different words.

Words that many recordings were labelled with score far higher than others, on the right motion and
on the wrong. So a text's best scores on a sample of training motion are moved toward a usual level.
"""

import numpy as np

_BEST = 4  # windows of the sample
_USUAL = 3.5  # logit
_SHARE = 0.6  # of the gap that is closed
_LIMIT = 1.0  # words that fit no motion must not be raised until they do


def offset_for(vector: np.ndarray, sample: np.ndarray | None) -> float:
    """What to add to an action's logit.

    Each row of `sample`, times a unit action vector followed by a 1, is a logit.
    """
    if sample is None:
        return 0.0
    logits = sample @ np.append(vector / np.linalg.norm(vector), np.float32(1))
    best = np.partition(logits, -_BEST)[-_BEST:].mean()
    return float(np.clip(_SHARE * (_USUAL - best), -_LIMIT, _LIMIT))
