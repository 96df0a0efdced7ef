"""`Anticipator.step` beside DD-Net and ST-GCN over sliding windows.

The peers have random weights, which cost what trained ones do. They only slide a window, compute
their features and classify: they check no input, keep no time and decide on no events.
"""

import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Sequence
from importlib import import_module
from operator import attrgetter
from types import ModuleType
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor, nn

from benchmarks.dd_net import DdNet
from benchmarks.speed.timing import HANDED_POSES, POSES, RATE, Step, race
from ros2_skaa import Anticipator
from ros2_skaa.experiments.st_gcn import StGcn
from ros2_skaa.model.backends import open_graph
from ros2_skaa.model.devices import open_backend
from ros2_skaa.model.export import graph_of
from ros2_skaa.model.folder import read_model
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.stream.doubts import judge

ST_GCN_CHANNELS = (64, 64, 64, 64, 128, 128, 128, 256, 256, 256)  # as published
CLASSES = 20
OURS, EVERYTHING = "ours", "ours, hands, every field read"
COSTLY_FIELDS = ("hand", "heading", "facing_robot", "pointing", "forecast")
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
        steps = {OURS: ours(options), EVERYTHING: ours(options, COSTLY_FIELDS)}
        steps |= {
            name: sliding(*runner, people)
            for name, runner in runners.items()
            if people == 1 or name.startswith("DD-Net")
        }
        if options.against:
            steps["ours, its fields read"] = ours(options, ["hand"])
            steps["ours, every field read"] = ours(options, COSTLY_FIELDS)
            steps[options.against] = at_revision(options.against, options.device)
        steps["our network alone"] = network_alone(options, people)
        report(race(steps, people, {EVERYTHING: HANDED_POSES}), people)


def features(options: Namespace) -> None:
    """What each thing that a step can be given, or asked for, adds to it."""
    rng = np.random.default_rng(0)
    untidy = POSES + rng.normal(0, 0.01, POSES.shape)
    untidy[rng.random(POSES.shape[:2]) < 0.1] = np.nan
    flickering = np.where(rng.random((len(POSES), 1, 1)) < 0.1, POSES[:, BODY15.mirrored], POSES)
    poses = {
        "with hands": HANDED_POSES,
        "noise, missing joints": untidy,
        "flickering sides": flickering,
        "hip-centred": POSES - POSES[:, :1],
    }
    for people in (1, 64):
        steps = {name: ours(options) for name in (OURS, *poses)}
        steps |= {
            f"{name} read": ours(options, [name]) for name in ("hand", "pointing", "forecast")
        }
        report(race(steps, people, poses), people)
    for what, joints in (("a right recording", POSES), ("one never settled", POSES[:1])):
        hour = Track(np.arange(3600 * RATE) / RATE, np.resize(joints, (3600 * RATE, 15, 3)))
        start = time.perf_counter()
        judge(hour.frames())
        print(f"  judging an hour, {what}: {time.perf_counter() - start:.3f} s")


def report(times: dict[str, float], people: int) -> None:
    for name, taken in times.items():
        print(f"  people {people:2}  {name:30} {taken:8.3f} ms {taken / times[OURS]:7.2f}x")


def ours(options: Namespace, fields: Sequence[str] = ()) -> Step:
    step = Anticipator.load(options.model, options.device).step
    if not fields:
        return step
    read = attrgetter(*fields)
    return lambda stamp, poses: list(map(read, step(stamp, poses).predictions.values()))


def at_revision(revision: str, device: str) -> Step:
    """The step of the package, and its shipped model, as they were at a git revision."""

    def unload() -> dict[str, ModuleType]:
        return {n: sys.modules.pop(n) for n in list(sys.modules) if n.startswith("ros2_skaa")}

    with tempfile.TemporaryDirectory() as folder, patch.object(sys, "path", [folder, *sys.path]):
        archive = subprocess.check_output(["git", "archive", revision, "ros2_skaa"])
        subprocess.run(["tar", "-xC", folder], input=archive, check=True)
        present = unload()
        try:
            return import_module("ros2_skaa").Anticipator.load(device=device).step
        finally:
            unload()
            sys.modules.update(present)


def network_alone(options: Namespace, people: int) -> Step:
    model = read_model(options.model)
    backend = open_backend(model, options.device)
    vectors = np.stack(list(model.vocabulary.values())[:CLASSES])
    windows = np.stack([POSES[n : n + model.manifest.sampling.frames] for n in range(people)])
    return lambda *_: backend(windows, vectors)
