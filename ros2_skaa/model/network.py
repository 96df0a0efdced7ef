"""The deployed network: body frame, encoder and head. Training, CUDA and the export all run it."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from ros2_skaa.errors import InputError
from ros2_skaa.model.backends import HAND_FRAMES, Outputs
from ros2_skaa.model.body_frame import BodyFrame
from ros2_skaa.model.encoders.gcn_transformer import GcnTransformer
from ros2_skaa.model.encoders.hands import HandEncoder
from ros2_skaa.model.encoders.kinetic_cnn import KineticCnn
from ros2_skaa.model.encoders.mirror_mlp import MirrorMlp
from ros2_skaa.model.folder import WEIGHTS, ModelFolder
from ros2_skaa.model.heads import (
    CosineHead,
    MutualInformationHead,
    closed_set_head,
    contrastive_head,
)
from ros2_skaa.model.manifest import Architecture
from ros2_skaa.skeleton.layouts import BODY, BODY15

ENCODERS: dict[str, Callable[..., Any]] = {
    "mirror_mlp": MirrorMlp,
    "kinetic_cnn": KineticCnn,
    "gcn_transformer": GcnTransformer,
}
_HEADS: dict[str, Callable[..., Any]] = {
    "contrastive": contrastive_head,
    "mutual_information": MutualInformationHead,
    "closed_set": closed_set_head,
}


class Network(nn.Module):
    def __init__(self, architecture: Architecture, frames: int, text_width: int) -> None:
        super().__init__()
        self.body_frame = BodyFrame(frames)
        self.hands, options = None, architecture.encoder_options
        if architecture.hands:
            if architecture.encoder != "mirror_mlp" or frames < HAND_FRAMES:
                raise InputError(f"hands need mirror_mlp, and {HAND_FRAMES} frames or more")
            self.hands = HandEncoder()
            options = options | {"hand_width": self.hands.width}
        try:
            make_encoder, make_head = ENCODERS[architecture.encoder], _HEADS[architecture.head]
            self.encoder = make_encoder(BODY15, frames, **options)
            self.head = make_head(self.encoder.width, text_width, **architecture.head_options)
        except TypeError as error:
            raise InputError(f"architecture options: {error}") from error
        self.state = nn.Sequential(nn.Linear(self.encoder.width, 64), nn.ReLU(), nn.Linear(64, 3))

    def encode(self, windows: Tensor, hands: Tensor | None = None) -> Tensor:
        """Windows of 15 or 57 joints. A loader gives 15, and the newest frames' `hands` apart."""
        body = windows[:, :, BODY]
        if hands is None and windows.shape[2] > BODY.stop:
            hands = windows[:, -HAND_FRAMES:, BODY.stop :]
        with torch.autocast(windows.device.type, enabled=False) if self.training else nullcontext():
            framed = self.body_frame(body)  # 16 bits lose centimetres
        if self.hands is None or hands is None:
            return self.encoder(*framed)
        return self.encoder(*framed, self.hands(body[:, -HAND_FRAMES:], hands))

    def forward(self, windows: Tensor, vectors: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.answer(self.encode(windows), vectors)

    def answer(self, encoded: Tensor, vectors: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The fields of `Outputs`."""
        is_cosine = isinstance(self.head, CosineHead)
        embedding = self.head.project(encoded) if is_cosine else normalize(encoded, dim=-1)
        return self.head(encoded, vectors), self.state(encoded), embedding


def load_network(model: ModelFolder) -> Network:
    manifest = model.manifest
    network = Network(manifest.architecture, manifest.sampling.frames, manifest.text_width)
    network.load_state_dict(_migrated(safetensors.torch.load(model.files[WEIGHTS])))
    return network.eval()


def _migrated(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """Version 1's `mirror_mlp` kept each vector's x, y and z together; now they come by axis."""
    if (old := weights.pop("encoder.frame.weight", None)) is not None:
        vectors, rest = old.tensor_split([old.shape[1] * 2 // 3], dim=1)
        by_axis = vectors.unflatten(1, (2, -1, 3)).mT.flatten(1)
        weights["encoder.per_frame.weight"] = torch.cat([by_axis, rest], dim=1)
    return weights


class TorchBackend:
    """Runs the weights in eager torch, for a model that has no exported graph yet."""

    def __init__(self, model: ModelFolder | Network, device: str) -> None:
        self.device = device
        self._network = (model if isinstance(model, Network) else load_network(model)).to(device)

    @torch.inference_mode()
    def __call__(self, windows: np.ndarray, vectors: np.ndarray) -> Outputs:
        inputs = (torch.as_tensor(array, device=self.device) for array in (windows, vectors))
        return Outputs(*(output.cpu().numpy() for output in self._network(*inputs)))
