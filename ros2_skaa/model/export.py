"""Writing a model folder."""

import json
import logging
import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy
import safetensors.torch
import torch
from torch import Tensor, nn

from ros2_skaa.atomic import replacing
from ros2_skaa.errors import InputError
from ros2_skaa.model import folder
from ros2_skaa.model.backends import HAND_FRAMES, Outputs
from ros2_skaa.model.encoders.hands import HandEncoder
from ros2_skaa.model.manifest import FORMAT_VERSION, Manifest
from ros2_skaa.model.network import Network
from ros2_skaa.skeleton.layouts import BODY, BODY15_HANDS


class _TextSide(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.head = network.head

    def forward(self, text: Tensor) -> Tensor:
        return self.head.action_vectors(text)


class _HandSide(nn.Module):
    def __init__(self, hands: HandEncoder) -> None:
        super().__init__()
        self.hands = hands

    def forward(self, windows: Tensor) -> Tensor:
        summaries = self.hands(windows[:, :, BODY], windows[:, :, BODY.stop :])
        return summaries.view(-1, 2 * self.hands.width)


class _BodySide(nn.Module):
    """The network after `_HandSide`."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, windows: Tensor, vectors: Tensor, hands: Tensor) -> tuple[Tensor, ...]:
        framed, each_hand = self.network.body_frame(windows), hands.view(-1, hands.shape[1] // 2)
        return self.network.answer(self.network.encoder(*framed, each_hand), vectors)


def check_replaceable(path: Path) -> None:
    """Refuse to write a model over anything but an earlier model."""
    ours = {folder.MANIFEST, folder.WEIGHTS, folder.MOTION_GRAPH, folder.TEXT_GRAPH}
    ours |= {folder.VOCABULARY, folder.VECTORS, *folder.OPTIONAL}
    if path.is_file() or (path.is_dir() and any(file.name not in ours for file in path.iterdir())):
        raise InputError(f"{path} holds something other than a model, which would be lost")


def write_model(
    path: Path,
    network: Network,
    manifest: Manifest,
    vocabulary: dict[str, np.ndarray],
    topics: np.ndarray,
    extras: Mapping[str, bytes] | None = None,
) -> None:
    """`vocabulary` maps each text that needs no text model later to its action vector.

    `extras` are the optional files that are not made from the network, by name.
    """
    check_replaceable(path)
    network = network.cpu().eval()
    vectors = torch.from_numpy(np.stack(list(vocabulary.values())))
    # Sizes of 0 and 1 would be fixed into the graph.
    windows = torch.zeros(2, manifest.sampling.frames, 15, 3)
    inputs = {"windows": windows, "vectors": vectors[:1].repeat(3, 1)}
    stored = {"vocabulary": vectors.half().numpy(), "topics": topics.astype(np.float16)}
    files = {
        **(extras or {}),
        folder.WEIGHTS: safetensors.torch.save(network.state_dict()),
        folder.VOCABULARY: json.dumps(list(vocabulary), indent=0).encode(),
        folder.VECTORS: safetensors.numpy.save(stored),
    }
    if network.hands is None:
        files[folder.MOTION_GRAPH] = graph_of(network, inputs, Outputs._fields)
    else:
        inputs["hands"] = torch.zeros(2, 2 * network.hands.width)
        files[folder.MOTION_GRAPH] = graph_of(_BodySide(network).eval(), inputs, Outputs._fields)
        newest = {"windows": torch.zeros(2, HAND_FRAMES, len(BODY15_HANDS.joints), 3)}
        files[folder.HANDS_GRAPH] = graph_of(_HandSide(network.hands).eval(), newest, ("hands",))
    if manifest.architecture.reads_text:
        text = {"text": torch.zeros(2, manifest.text_width)}
        files[folder.TEXT_GRAPH] = graph_of(_TextSide(network).eval(), text, ("vectors",))
    write_files(path, manifest, files)


def write_files(path: Path, manifest: Manifest, files: dict[str, bytes]) -> None:
    """The folder appears whole or not at all."""
    checksums = {name: folder.digest(content) for name, content in files.items()}
    manifest = manifest.model_copy(update={"files": checksums, "format_version": FORMAT_VERSION})
    files = files | {folder.MANIFEST: manifest.model_dump_json(indent=1).encode()}
    with replacing(path) as draft:
        draft.mkdir()
        for name, content in files.items():
            (draft / name).write_bytes(content)


def graph_of(module: nn.Module, inputs: dict[str, Tensor], outputs: tuple[str, ...]) -> bytes:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    rows, actions = torch.export.Dim("rows"), torch.export.Dim("actions")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        warnings.filterwarnings("ignore", "# The axis name")  # two inputs share one
        program = torch.onnx.export(
            module,
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_shapes=[{0: actions if name == "vectors" else rows} for name in inputs],
            opset_version=18,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter notes stack traces, which would put the trainer's file paths in the model.
    graph = model.graph
    for item in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        del item.metadata_props[:]
    return model.SerializeToString()
