"""Choosing what runs the network, and the CPU's backend, which needs no torch."""

import logging
import sys
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
import onnxruntime

from ros2_skaa.errors import InputError
from ros2_skaa.model.folder import MOTION_GRAPH, ModelFolder
from ros2_skaa.model.outputs import Outputs

Device = Literal["auto", "cpu", "cuda"]

_log = logging.getLogger(__name__)
# A desktop driver, a Jetson, and WSL.
_GPU_DEVICE_FILES = ("/dev/nvidiactl", "/dev/nvmap", "/usr/lib/wsl/lib/libcuda.so.1")


class Backend(Protocol):
    """Remembers nothing between calls, and is safe to call from several threads."""

    device: str

    def __call__(self, windows: np.ndarray, vectors: np.ndarray) -> Outputs:
        """Score [B, frames, 15 or 57, 3] windows, NaN where missing, against [K, E] vectors."""


def open_graph(graph: bytes) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # The graphs are too small to gain from a thread pool, which would spin on the robot's cores.
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class OnnxBackend:
    device = "cpu"

    def __init__(self, model: ModelFolder) -> None:
        self._session = open_graph(model.files[MOTION_GRAPH])

    def __call__(self, windows: np.ndarray, vectors: np.ndarray) -> Outputs:
        windows = windows[:, :, :15]
        return Outputs(
            *self._session.run(Outputs._fields, {"windows": windows, "vectors": vectors})
        )


def open_backend(model: ModelFolder, device: Device) -> Backend:
    if device not in ("auto", "cpu", "cuda"):
        raise InputError(f"device must be auto, cpu or cuda, not {device!r}")
    # Importing torch takes seconds, so `auto` only asks it when the machine has a driver.
    if device == "cpu" or (device == "auto" and not _has_gpu_driver()):
        _log.info("running on the CPU")
        return OnnxBackend(model)
    obstacle = _cuda_obstacle()
    if obstacle is None:
        from ros2_skaa.model.cuda_backend import CudaBackend

        _log.info("running on the GPU")
        return CudaBackend(model)
    if device == "cuda":
        raise InputError(f"device cuda: {obstacle}")
    _log.warning("this machine has a GPU driver, but %s; running on the CPU", obstacle)
    return OnnxBackend(model)


def _has_gpu_driver() -> bool:
    return any(Path(name).exists() for name in _GPU_DEVICE_FILES)


def _cuda_obstacle() -> str | None:
    try:
        import torch
    except ImportError:
        return f"{sys.executable} has no torch (run `{sys.executable} -m pip install torch`)"
    if not torch.cuda.is_available():
        return f"torch {torch.__version__} finds no GPU that it can use with CUDA"
    return None
