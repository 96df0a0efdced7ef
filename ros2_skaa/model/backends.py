"""What runs the network, and what that gives. The CPU's backend needs no torch."""

from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import onnxruntime

from ros2_skaa.model.folder import HANDS_GRAPH, MOTION_GRAPH, ModelFolder
from ros2_skaa.skeleton.layouts import BODY

ACTING, PROGRESS, REMAINING = range(3)  # the columns of `state`: two logits, and log1p(seconds)
HAND_FRAMES = 10  # the newest of a window, in which hands are read


class Outputs(NamedTuple):
    logits: np.ndarray  # [B, K]: each action against "unknown"
    state: np.ndarray  # [B, 3]
    embedding: np.ndarray  # [B, D], unit length


class Backend(Protocol):
    """Remembers nothing between calls, and is safe to call from several threads."""

    device: str

    def __call__(self, windows: np.ndarray, vectors: np.ndarray) -> Outputs:
        """Score [B, frames, 15 or 57, 3] windows, NaN where missing, against [K, E] vectors."""


def open_graph(graph: bytes | Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # for a program that imported onnxruntime before us
    options = onnxruntime.SessionOptions()
    # The graphs are too small to gain from a thread pool, which would spin on the robot's cores.
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class OnnxBackend:
    device = "cpu"

    def __init__(self, model: ModelFolder) -> None:
        self._session = open_graph(model.files[MOTION_GRAPH])
        self._hands = open_graph(model.files[HANDS_GRAPH]) if HANDS_GRAPH in model.files else None
        self._hands_width = self._session.get_inputs()[-1].shape[1]

    def __call__(self, windows: np.ndarray, vectors: np.ndarray) -> Outputs:
        inputs = {"windows": windows[:, :, BODY], "vectors": vectors}
        if self._hands and windows.shape[2] > BODY.stop:
            (inputs["hands"],) = self._hands.run(None, {"windows": windows[:, -HAND_FRAMES:]})
        elif self._hands:
            inputs["hands"] = np.zeros((len(windows), self._hands_width), np.float32)
        return Outputs(*self._session.run(Outputs._fields, inputs))
