"""A model whose opinion a test writes, for tests of everything around the network.

anticipator, model = scripted({"wave": 0.7, "fall": 0.5})  # names, or names with thresholds
model.says({"wave": 0.9}, progress=0.8)                    # from now on; the rest is idle
scripted(["raise a hand", "fall"], by_posture)             # or a function of each window
"""

from dataclasses import replace
from functools import cache

import numpy as np
from repository import REPOSITORY

from ros2_skaa import Anticipator
from ros2_skaa.model.backends import ACTING, PROGRESS, Outputs
from ros2_skaa.model.folder import read_model
from ros2_skaa.model.manifest import Calibration
from ros2_skaa.skeleton.layouts import BODY15

RELEASED = REPOSITORY / "test" / "fixtures" / "v1" / "model"
PELVIS, NECK, HEAD = map(BODY15.index, ("pelvis", "neck", "head"))
WRISTS = [BODY15.index("left_wrist"), BODY15.index("right_wrist")]


def by_posture(window):
    """A wrist above the head is a raised hand, and a neck that has lately sunk far is a fall."""
    now, before = window[-1], window[-9]
    if before[NECK, 2] - now[NECK, 2] > 0.6:
        return {"fall": 0.95}
    is_upright = now[NECK, 2] - now[PELVIS, 2] > 0.25
    return {"raise a hand": 0.95} if is_upright and (now[WRISTS, 2] > now[HEAD, 2]).any() else {}


class ScriptedBackend:
    """`opinion` gives a window's probabilities by name. Those not on the list are "unknown"."""

    device = "cpu"

    def __init__(self, vocabulary, opinion):
        self._vocabulary = vocabulary
        self.opinion, self.progress = opinion, 0.9
        self.windows = None  # the last that it was given

    def says(self, probabilities, progress=0.9):
        self.opinion, self.progress = lambda window: probabilities, progress

    def __call__(self, windows, vectors):
        self.windows = windows
        logits, state = np.empty((len(windows), len(vectors))), np.zeros((len(windows), 3))
        for row, window in enumerate(windows):
            said = self.opinion(window)
            listed = np.array([self._probability(said, vector) for vector in vectors])
            acting = sum(said.values())
            logits[row] = np.log((listed + 1e-12) / (max(acting - listed.sum(), 0) + 1e-7))
            state[row, [ACTING, PROGRESS]] = _logit(acting), _logit(self.progress)
        embedding = np.full((len(windows), 4), 0.5)
        return Outputs(*(part.astype(np.float32) for part in (logits, state, embedding)))

    def _probability(self, said, vector):
        return sum(p for name, p in said.items() if np.array_equal(self._vocabulary[name], vector))


def _logit(probability):
    return np.log((probability + 1e-7) / (1 - probability + 1e-7))


@cache
def _model():
    """The released folder for its words and sampling, with nothing between logits and scores."""
    model = read_model(RELEASED)
    changes = {
        "calibration": Calibration(),
        "layout": "body15_hands",
        "hand_actions": ["thumbs up"],
    }
    return replace(model, manifest=model.manifest.model_copy(update=changes), sample=None)


def scripted(actions=None, opinion=lambda window: {}, sampling=None):
    """An `Anticipator` and its backend. By default it has the released model's list."""
    backend = ScriptedBackend(_model().vocabulary, opinion)
    anticipator = Anticipator(_model(), backend, sampling)
    if actions is not None:
        thresholds = actions if isinstance(actions, dict) else None
        anticipator.set_actions({name: [] for name in actions}, thresholds)
    return anticipator, backend
