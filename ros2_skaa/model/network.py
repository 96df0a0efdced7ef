"""The deployed network: body frame, encoder and head. Training, CUDA and the export all run it."""

from collections.abc import Callable
from typing import Any

import safetensors.torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from ros2_skaa.errors import InputError
from ros2_skaa.model.body_frame import BodyFrame
from ros2_skaa.model.encoders.gcn_transformer import GcnTransformer
from ros2_skaa.model.encoders.kinetic_cnn import KineticCnn
from ros2_skaa.model.encoders.mirror_mlp import MirrorMlp
from ros2_skaa.model.folder import WEIGHTS, ModelFolder
from ros2_skaa.model.heads.cosine import CosineHead, closed_set_head, contrastive_head
from ros2_skaa.model.heads.mutual_information import MutualInformationHead
from ros2_skaa.model.manifest import Architecture
from ros2_skaa.skeleton.layouts import BODY15

_ENCODERS: dict[str, Callable[..., Any]] = {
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
        try:
            make_encoder, make_head = _ENCODERS[architecture.encoder], _HEADS[architecture.head]
            self.encoder = make_encoder(BODY15, frames, **architecture.encoder_options)
            self.head = make_head(self.encoder.width, text_width, **architecture.head_options)
        except TypeError as error:
            raise InputError(f"architecture options: {error}") from error
        self.state = nn.Sequential(nn.Linear(self.encoder.width, 64), nn.ReLU(), nn.Linear(64, 3))

    def encode(self, windows: Tensor) -> Tensor:
        return self.encoder(*self.body_frame(windows))

    def forward(self, windows: Tensor, vectors: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The fields of `Outputs`."""
        encoded = self.encode(windows)
        is_cosine = isinstance(self.head, CosineHead)
        embedding = self.head.project(encoded) if is_cosine else normalize(encoded, dim=-1)
        return self.head(encoded, vectors), self.state(encoded), embedding


def load_network(model: ModelFolder) -> Network:
    manifest = model.manifest
    network = Network(manifest.architecture, manifest.sampling.frames, manifest.text_width)
    network.load_state_dict(safetensors.torch.load(model.files[WEIGHTS]))
    return network.eval()
