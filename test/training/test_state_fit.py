import numpy as np
import pytest
import torch

from ros2_skaa.data.generated import scenes
from ros2_skaa.skeleton.layouts import BODY
from ros2_skaa.stream.body_reader import POSTURES, BodyReader
from ros2_skaa.training.state_examples import LYING, RATE, STANDING, STEADY, STILL, Example
from ros2_skaa.training.state_fit import Sequences, fit


def test_the_stream_reads_what_was_fitted(tmp_path):
    upright = scenes.perform_in_turn([3.0], rate=RATE, heading=0).tracks[0].joints[:, BODY]
    pools = {
        "generated": [
            Example(joints, np.full(len(joints), posture | STILL | STEADY), np.nan)
            for joints, posture in ((upright, STANDING), (upright[..., [2, 0, 1]], LYING))
        ]
    }
    network = fit(pools, steps=30)
    (tmp_path / "reader").write_bytes(network.stored())
    features, allowed = Sequences(pools, np.random.default_rng(1)).draw(40, 8)
    reader = BodyReader(tmp_path / "reader")
    memory = np.tile(reader.blank_memory, (len(features), 1))
    for tick in features.unbind(1):
        chances, memory = reader(tick.numpy(), memory)
    with torch.no_grad():
        assert chances == pytest.approx(network(features)[:, -1].exp().numpy(), abs=2e-3)
    postures = chances[:, : len(POSTURES)].argmax(axis=1)
    assert allowed[range(len(postures)), -1, postures].float().mean() > 0.9
