"""The GPU's backend. A step is a hundred tiny kernels, so it is replayed as one CUDA graph."""

import threading
from collections.abc import Callable
from itertools import product

import numpy as np
import torch
from torch import Tensor

from ros2_skaa.model.backends import Outputs
from ros2_skaa.model.folder import ModelFolder
from ros2_skaa.model.network import Network, load_network
from ros2_skaa.skeleton.layouts import layout_named

# A graph's shapes are fixed, so a batch is padded to the next of these, or a further power of 4.
_READY_PEOPLE = (4, 16, 64)
_READY_ACTIONS = (64, 256)
_WARM_UP_RUNS = 3
# Guards the buffers. It is shared because a process may capture only one graph at a time.
_GPU = threading.Lock()


class CudaBackend:
    """The usual sizes are captured before the first frame, and a larger one when it first comes."""

    def __init__(self, model: ModelFolder, device: str = "cuda") -> None:
        self.device = device
        self._network = load_network(model).to(device).requires_grad_(False)
        self._batches: dict[tuple[int, int, int], _FixedBatch] = {}
        self._joints = len(layout_named(model.manifest.layout).joints)
        vector = next(iter(model.vocabulary.values()))[None]
        for people, actions, joints in product(_READY_PEOPLE, _READY_ACTIONS, {15, self._joints}):
            windows = np.zeros((people, model.manifest.sampling.frames, joints, 3), np.float32)
            self(windows, vector.repeat(actions, axis=0))

    def __call__(self, windows: np.ndarray, vectors: np.ndarray) -> Outputs:
        windows = windows[:, :, : self._joints]
        people = _padded(len(windows), _READY_PEOPLE[0])
        actions = _padded(len(vectors), _READY_ACTIONS[0])
        size = (people, actions, windows.shape[2])
        with _GPU:
            if size not in self._batches:
                shapes = (people, *windows.shape[1:]), (actions, vectors.shape[1])
                self._batches[size] = _FixedBatch(self._network, shapes, self.device)
            rows = self._batches[size].run(windows, vectors)
        state = slice(actions, actions + 3)
        return Outputs(rows[:, : len(vectors)], rows[:, state], rows[:, state.stop :])


class _FixedBatch:
    """A graph with its buffers. Rows do not affect one another, so the padding may be stale."""

    def __init__(self, network: Network, shapes: tuple[tuple[int, ...], ...], device: str) -> None:
        def on_host(shape: tuple[int, ...]) -> Tensor:
            return torch.zeros(shape, dtype=torch.float32, pin_memory=device == "cuda")

        self._staged = [on_host(shape) for shape in shapes]
        self._inputs = [staged.to(device, copy=True) for staged in self._staged]
        self._replay, self._output = capture(lambda: torch.cat(network(*self._inputs), dim=1))
        self._fetched = on_host(self._output.shape)

    def run(self, windows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """A row for each window: the network's outputs side by side."""
        for array, staged, tensor in zip(
            (windows, vectors), self._staged, self._inputs, strict=True
        ):
            staged.numpy()[: len(array)] = array
            tensor.copy_(staged, non_blocking=True)
        self._replay()
        self._fetched.copy_(self._output)  # blocks until the stream has done all of the above
        return self._fetched.numpy()[: len(windows)].copy()


def capture(compute: Callable[[], Tensor]) -> tuple[Callable[[], None], Tensor]:
    """A function that does `compute`'s work again, and the tensor that it then overwrites."""
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    # Kernels and cuBLAS's workspace load on first use, which must not fall within the capture.
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(_WARM_UP_RUNS):
            compute()
    # The default mode would make CUDA calls fail in the program's other threads.
    with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
        output = compute()
    return graph.replay, output


def _padded(count: int, size: int) -> int:
    while size < count:
        size *= 4
    return size
