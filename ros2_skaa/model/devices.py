"""Which backend a device gets, and when `auto` takes the GPU."""

import logging
import sys
import threading
from pathlib import Path
from typing import Literal

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.model.backends import Backend, OnnxBackend, Outputs
from ros2_skaa.model.folder import ModelFolder

Device = Literal["auto", "cpu", "cuda"]

_log = logging.getLogger(__name__)
# A desktop driver, a Jetson, and WSL.
_GPU_DEVICE_FILES = ("/dev/nvidiactl", "/dev/nvmap", "/usr/lib/wsl/lib/libcuda.so.1")
# An H100 saves about 0.07 ms a person, and takes 4.8 s and a gigabyte to load. So `auto` keeps
# small groups on the CPU, and loads the GPU once crowds have cost as much time as loading does.
_CROWD = 16
_WINDOWS_THAT_REPAY_LOADING = 70_000


class AutoBackend:
    """The CPU, joined by the GPU for lasting crowds. Any fault of the GPU leaves the CPU."""

    def __init__(self, model: ModelFolder) -> None:
        self.device = "cpu"
        self._model = model
        self._cpu = OnnxBackend(model)
        self._gpu: Backend | None = None
        self._windows_in_crowds = 0
        self._tried = threading.Lock()  # taken once, and never released

    def __call__(self, windows: np.ndarray, vectors: np.ndarray) -> Outputs:
        if len(windows) >= _CROWD:
            if (gpu := self._gpu) is not None:
                try:
                    return gpu(windows, vectors)
                except RuntimeError as error:
                    self._give_up(_first_line(error))
            self._windows_in_crowds += len(windows)
            if self._windows_in_crowds >= _WINDOWS_THAT_REPAY_LOADING and self._tried.acquire(
                False
            ):
                threading.Thread(target=self._load_gpu, name="GPU loader").start()
        return self._cpu(windows, vectors)

    def _load_gpu(self) -> None:
        try:
            self._gpu = _open_cuda(self._model)
        except InputError as error:
            self._give_up(str(error))
        else:
            self.device = "cuda"
            _log.info("crowds now run on the GPU")

    def _give_up(self, cause: str) -> None:
        self._gpu, self.device = None, "cpu"
        _log.warning("the GPU cannot be used, so crowds stay on the CPU (%s)", cause)


def open_backend(model: ModelFolder, device: Device) -> Backend:
    if device not in ("auto", "cpu", "cuda"):
        raise InputError(f"device must be auto, cpu or cuda, not {device!r}")
    _log.info("running on the %s", "GPU" if device == "cuda" else "CPU")
    if device == "cuda":
        return _open_cuda(model)
    if device == "auto" and any(Path(name).exists() for name in _GPU_DEVICE_FILES):
        return AutoBackend(model)
    return OnnxBackend(model)


def _open_cuda(model: ModelFolder) -> Backend:
    try:
        import torch

        from ros2_skaa.model.cuda_backend import CudaBackend

        if not torch.cuda.is_available():
            raise RuntimeError(f"torch {torch.__version__} finds no GPU that it can use with CUDA")
        # This runs kernels, which shows a GPU that is full, busy or too old for this torch.
        return CudaBackend(model)
    except ModuleNotFoundError as error:
        raise InputError(
            f"device cuda: {error.name} is missing (run `{sys.executable} -m pip install torch`)"
        ) from error
    except Exception as error:  # torch's faults at start-up share no narrower class
        raise InputError(f"device cuda: {_first_line(error)}") from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
