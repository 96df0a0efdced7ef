"""The GPU's backend."""

import numpy as np
import torch

from ros2_skaa.model.folder import ModelFolder
from ros2_skaa.model.network import load_network
from ros2_skaa.model.outputs import Outputs


class TorchBackend:
    def __init__(self, model: ModelFolder, device: str) -> None:
        self.device = device
        self._network = load_network(model).to(device)
        # The first call loads CUDA's kernels, which would make the first frame late.
        standing_in = np.zeros((1, model.manifest.sampling.frames, 15, 3), np.float32)
        self(standing_in, next(iter(model.vocabulary.values()))[None])

    @torch.inference_mode()
    def __call__(self, windows: np.ndarray, vectors: np.ndarray) -> Outputs:
        inputs = (torch.as_tensor(array, device=self.device) for array in (windows, vectors))
        return Outputs(*(output.cpu().numpy() for output in self._network(*inputs)))
