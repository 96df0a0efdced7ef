"""`Anticipator.step` beside DD-Net and ST-GCN over sliding windows.

The peers have random weights, which cost what trained ones do. They only slide a window, compute
their features and classify: they check no input, keep no time and decide on no events.
"""

from argparse import Namespace
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from benchmarks.dd_net import DdNet
from benchmarks.speed.timing import POSES, Step, race
from ros2_skaa import Anticipator
from ros2_skaa.experiments.st_gcn import StGcn
from ros2_skaa.model.backends import open_backend, open_graph
from ros2_skaa.model.export import graph_of
from ros2_skaa.model.folder import read_model
from ros2_skaa.skeleton.layouts import BODY15

ST_GCN_CHANNELS = (64, 64, 64, 64, 128, 128, 128, 256, 256, 256)  # as published
CLASSES = 20
Classify = Callable[[np.ndarray], np.ndarray]


class Peer(nn.Module):
    def __init__(self, encoder: DdNet | StGcn, frames: int) -> None:
        super().__init__()
        self.encoder, self.frames = encoder, frames
        self.classes = nn.Linear(encoder.width, CLASSES)

    def forward(self, windows: Tensor) -> Tensor:
        return self.classes(self.encoder(windows, windows.new_ones(1))).softmax(dim=1)

    def on_onnx_runtime(self) -> Classify:
        example = {"windows": torch.zeros(2, self.frames, 15, 3)}
        session = open_graph(graph_of(self.eval(), example, ("scores",)))
        return lambda windows: session.run(None, {"windows": windows})[0]

    def in_eager_torch(self, device: str) -> Classify:
        self.eval().to(device)
        return torch.inference_mode()(lambda w: self(torch.from_numpy(w).to(device)).cpu().numpy())


def sliding(classify: Classify, frames: int, people: int) -> Step:
    windows = np.zeros((people, frames, 15, 3), np.float32)

    def step(stamp: float, poses: dict[str, np.ndarray]) -> np.ndarray:
        windows[:, :-1] = windows[:, 1:]
        windows[:, -1] = list(poses.values())
        return classify(windows).argmax(axis=1)

    return step


def run(options: Namespace) -> None:
    peers = {
        "DD-Net": Peer(DdNet(BODY15), 32),
        "ST-GCN": Peer(StGcn(BODY15, 300, channels=ST_GCN_CHANNELS), 300),
    }
    runners = {}
    for name, peer in peers.items():
        print(f"  {name} has {sum(w.numel() for w in peer.parameters()) / 1e6:.2f} M parameters")
        runners[f"{name}, ONNX Runtime"] = peer.on_onnx_runtime(), peer.frames
        runners[f"{name}, eager torch"] = peer.in_eager_torch(options.device), peer.frames
    for people in (1, 8, 64):
        steps = {"ours": Anticipator.load(options.model, options.device).step} | {
            name: sliding(*runner, people)
            for name, runner in runners.items()
            if people == 1 or name.startswith("DD-Net")
        }
        steps["our network alone"] = network_alone(options, people)
        times = race(steps, people)
        for name, taken in times.items():
            print(f"  people {people:2}  {name:22} {taken:8.3f} ms {taken / times['ours']:7.2f}x")


def network_alone(options: Namespace, people: int) -> Step:
    model = read_model(options.model)
    backend = open_backend(model, options.device)
    vectors = np.stack(list(model.vocabulary.values())[:CLASSES])
    windows = np.stack([POSES[n : n + model.manifest.sampling.frames] for n in range(people)])
    return lambda *_: backend(windows, vectors)
