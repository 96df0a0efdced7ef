"""Stepping is the batch computation that training uses, and never looks ahead."""

import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest
import torch
from scipy.special import expit, softmax
from scripted import RELEASED

from ros2_skaa import Anticipator
from ros2_skaa.errors import InputError
from ros2_skaa.model.folder import read_model
from ros2_skaa.model.network import TorchBackend
from ros2_skaa.model.vocabulary import offset_for
from ros2_skaa.skeleton.recording import Frame
from ros2_skaa.stream.anticipator import in_batches
from ros2_skaa.stream.sampling import lags_in_seconds
from ros2_skaa.training.motion_bank import MotionBank


def table(results):
    predictions = [result.predictions["1"] for result in results if result.predictions]
    return np.array([[*p.scores.values(), p.unknown, p.idle] for p in predictions])


def batch_probabilities(track, times):
    """By training's window builder and the torch network, where the stream has its own and ONNX."""
    model = read_model(RELEASED)
    first_track = torch.zeros(len(times), dtype=int)
    windows = MotionBank([track]).poses(first_track, torch.tensor(times)).numpy()
    vectors = np.stack([model.vocabulary[name] for name in model.manifest.default_actions])
    outputs, line = TorchBackend(model, "cpu")(windows, vectors), model.manifest.calibration
    offsets = [offset_for(vector, model.sample) for vector in vectors]
    log_odds = (outputs.logits + offsets) * line.action_scale + line.action_bias
    acting = expit(outputs.state[:, :1] * line.acting_scale + line.acting_bias)
    shares = softmax(np.pad(log_odds, [(0, 0), (0, 1)]), axis=1)  # "unknown" has log-odds 0
    return np.hstack([acting * shares, 1 - acting])


def test_stepping_equals_the_batch_computation(anticipator, act, play):
    track = act("wave", 6.0, "sit down", 4.0, "stand up")
    track.joints[40:60, 5] = np.nan
    manifest = read_model(RELEASED).manifest
    batch = batch_probabilities(track, track.stamps[:, None] - lags_in_seconds(manifest.sampling))
    average, expected = np.eye(batch.shape[1])[-1], []
    for row, elapsed in zip(batch, [1e-3, *np.diff(track.stamps)], strict=True):
        average = row + (average - row) * np.exp(-elapsed / manifest.decision.smoothing)
        expected.append(average)
    stepped = table(play(anticipator, track.stamps + 1.7e9, track.joints))
    assert stepped[:, :-2].max() > 0.5
    np.testing.assert_allclose(stepped, expected, atol=2e-3)


def test_the_published_sampler_answers_by_group_and_averages(act, play):
    sampling = read_model(RELEASED).manifest.sampling.model_copy(update={"kind": "paper"})
    size, track = sampling.frames, act("wave", 3.0, rate=sampling.rate)
    results = play(Anticipator.load(RELEASED, sampling="paper"), track.stamps, track.joints)
    assert not any(result.predictions for result in results[: size - 1])
    ends = [size - 1, 2 * size - 1, 3 * size - 1]
    times = [track.stamps[end] - lags_in_seconds(sampling, group) for group, end in enumerate(ends)]
    first, second, third = batch_probabilities(track, np.array(times))
    expected = [first] * size + [(first + second) / 2] * size + [(first + second + 2 * third) / 4]
    np.testing.assert_allclose(table(results[: 3 * size]), expected, atol=1e-3)


@pytest.mark.parametrize("sampling", ["per_frame", "paper", "sliding"])
def test_no_output_depends_on_a_later_frame(sampling, act, play):
    track = act("wave", 2.0)
    other = track.joints.copy()
    other[70:] = act("fall", 9.0).joints[30 : len(other) - 40]
    first, second = (
        play(Anticipator.load(RELEASED, sampling=sampling), track.stamps, joints)
        for joints in (track.joints, other)
    )
    assert first[:70] == second[:70]
    assert table(first[-1:]).tolist() != table(second[-1:]).tolist()


def test_the_cpu_path_imports_no_torch_and_the_package_alone_no_numpy():
    program = """
import sys, ros2_skaa
assert "numpy" not in sys.modules
from ros2_skaa.data.generated.demo import demo_scene
frame = demo_scene()[0][0]
assert ros2_skaa.Anticipator.load(device="cpu").step(frame.stamp, frame.people).predictions
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)


def assert_close(ours, theirs):
    if isinstance(ours, dict):
        assert list(ours) == list(theirs)
        ours, theirs = list(ours.values()), list(theirs.values())
    if isinstance(ours, list | tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_close(*pair)
    else:
        assert ours == (pytest.approx(theirs, abs=1e-3) if isinstance(ours, float) else theirs)


@pytest.mark.parametrize("sampling", ["per_frame", "paper"])
def test_steps_equals_a_step_at_a_time_through_gaps_restarts_and_a_new_list(sampling, act):
    poses = act("wave", "fall", 3.0, "stand up", "clap", 2.0).joints
    stamps = np.arange(len(poses)) / 30
    stamps[50], stamps[230:], stamps[300:] = stamps[49], stamps[230:] + 2, stamps[300:] - 5
    frames = [
        (stamp, {"1": pose} | ({"2": poses[n - 100]} if 100 < n < 160 else {}))
        for n, (stamp, pose) in enumerate(zip(stamps, poses, strict=True))
    ]
    singly, together = (Anticipator.load(RELEASED, "cpu", sampling=sampling) for _ in range(2))
    expected, results = [], []
    for start in range(0, len(frames), 25):
        for anticipator in (singly, together) if start in (0, 50) else ():
            anticipator.threshold = 0.3
            anticipator.set_actions({"wave": [], "clap" if start else "kick": [], "fall": []})
        expected += [singly.step(*frame) for frame in frames[start : start + 25]]
        results += together.steps(frames[start : start + 25])
    assert any(r.events for r in expected) and any(r.dropped for r in expected)
    assert_close([asdict(r) for r in results], [asdict(r) for r in expected])


def test_steps_takes_no_frame_if_one_is_refused(anticipator, act):
    pose = act("wave").joints[0]
    with pytest.raises(InputError, match="millimetres"):
        anticipator.steps([(0.0, {"1": pose}), (0.1, {"1": pose * 1000})])
    assert not anticipator.step(0.0, {"1": pose}).dropped


def test_batches_are_small_and_lose_no_frame_before_a_fault():
    def frames():
        yield from (Frame(n, dict.fromkeys(range(n % 3))) for n in range(100))
        raise InputError("cut off")

    batches = []
    with pytest.raises(InputError, match="cut off"):
        batches.extend(in_batches(frames()))
    assert [frame.stamp for batch in batches for frame in batch] == list(range(100))
    assert max(map(len, batches)) <= 32
