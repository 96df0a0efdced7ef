"""A small recurrent network that reads posture, gait and falling from the directions of the limbs.

It is the same for every model folder. `ros2_skaa.training.state_fit` fits it.
"""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.stream.results import Locomotion, Posture

WEIGHTS = Path(__file__).with_suffix(".safetensors")
TICK = 0.1  # seconds between the poses that it takes
POSTURES: tuple[Posture, ...] = ("standing", "sitting", "crouching", "lying")
LOCOMOTIONS: tuple[Locomotion, ...] = ("still", "walking", "running")
QUESTIONS = (len(POSTURES), len(LOCOMOTIONS), 2)  # their answers; the last: steady or falling

_ACROSS = [("right_shoulder", "left_shoulder"), ("right_hip", "left_hip")]
_LIMBS = [*_ACROSS, ("pelvis", "neck"), ("neck", "head")] + [
    (f"{side}_{start}", f"{side}_{end}")
    for side in ("left", "right")
    for start, end in (
        ("shoulder", "elbow"),
        ("elbow", "wrist"),
        ("hip", "knee"),
        ("knee", "ankle"),
    )
]
_STARTS, _ENDS = np.array([[BODY15.index(joint) for joint in limb] for limb in _LIMBS]).T
TRUNK = slice(0, 3)  # pelvis, neck and head
_LARGEST = 3.0  # of any feature, so that a glitch is no louder than a sprint
_BELOW_ANY_FLOOR = 0.5  # metres added to a height, which keeps a known one apart from 0


def features_of(pairs: np.ndarray, floors: np.ndarray) -> np.ndarray:
    """From [N, 2, 15, 3] poses, a tick ago and now, and [N] floors, which may be NaN.

    Free of position and heading. What is missing is 0.
    """
    limbs = pairs.take(_ENDS, 2) - pairs.take(_STARTS, 2)
    lengths = np.sqrt(np.einsum("ntlc,ntlc->ntl", limbs, limbs))
    limbs /= lengths[..., None] + 1e-6
    vectors = np.concatenate([limbs, pairs[:, :, TRUNK]], axis=2)
    changes = (vectors[:, 1] - vectors[:, 0]) * (0.6 / TICK)
    vectors = np.concatenate([limbs[:, 1], changes], axis=1, dtype=np.float32)
    vectors[np.isnan(vectors)] = 0
    level = vectors[..., :2].view(np.complex64)[..., 0]  # a view: turning it turns `vectors`
    across = level[:, 0] + level[:, 1]
    level *= (across.conj() / (abs(across) + 1e-6))[:, None]
    heights = pairs[:, 1, TRUNK, 2] - (floors[:, None] - _BELOW_ANY_FLOOR)
    sizes = np.fmax(np.concatenate([2 * lengths[:, 1], heights], axis=1), 0)
    features = np.concatenate([vectors.reshape(len(pairs), -1), sizes], axis=1, dtype=np.float32)
    return np.minimum(np.maximum(features, -_LARGEST), _LARGEST)


class BodyReader:
    """A dense layer, a gated recurrent unit as torch has it, and a softmax for each question."""

    def __init__(self, weights: Path) -> None:
        stored = load_file(weights)
        self._layers = [
            (stored[f"{name}.weight"].T.astype("f4", "C"), stored[f"{name}.bias"].astype("f4"))
            for name in ("entry", "from_input", "from_memory", "exit")
        ]
        self.blank_memory = np.zeros(len(self._layers[-1][0]), np.float32)
        question = np.repeat(range(len(QUESTIONS)), QUESTIONS)
        self._rivals = np.equal.outer(question, question).astype(np.float32)

    def __call__(self, features: np.ndarray, memory: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The chance of each answer to the `QUESTIONS`, and the memory for the next tick."""
        size = memory.shape[1]
        news = self._dense(1, np.maximum(self._dense(0, features), 0))
        recalled = self._dense(2, memory)
        gates = 0.5 + 0.5 * np.tanh(0.5 * (news + recalled))
        proposal = np.tanh(news[:, 2 * size :] + gates[:, :size] * recalled[:, 2 * size :])
        memory = proposal + gates[:, size : 2 * size] * (memory - proposal)
        odds = np.exp(self._dense(3, memory))
        return odds / odds.dot(self._rivals), memory

    def _dense(self, layer: int, values: np.ndarray) -> np.ndarray:
        weight, bias = self._layers[layer]
        return values.dot(weight) + bias


@cache
def shipped_reader() -> BodyReader:
    return BodyReader(WEIGHTS)
