"""Runs a model's weights in eager torch, for a model that has no exported graph yet."""

import numpy as np
import torch

from ros2_skaa.model.folder import ModelFolder
from ros2_skaa.model.network import Network, load_network
from ros2_skaa.model.outputs import Outputs


class TorchBackend:
    def __init__(self, model: ModelFolder | Network, device: str) -> None:
        self.device = device
        self._network = (model if isinstance(model, Network) else load_network(model)).to(device)

    @torch.inference_mode()
    def __call__(self, windows: np.ndarray, vectors: np.ndarray) -> Outputs:
        inputs = (torch.as_tensor(array, device=self.device) for array in (windows, vectors))
        return Outputs(*(output.cpu().numpy() for output in self._network(*inputs)))
