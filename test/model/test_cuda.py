"""The GPU's backend against the CPU's. Without a GPU, all but the capture itself still runs."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from ros2_skaa import Anticipator
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.errors import InputError
from ros2_skaa.model import cuda_backend, devices
from ros2_skaa.model.backends import OnnxBackend
from ros2_skaa.model.folder import SHIPPED, read_model
from ros2_skaa.model.manifest import Architecture
from ros2_skaa.model.network import Network

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
needs_no_gpu = pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
MODEL = read_model(SHIPPED)
TRACK = perform_in_turn(["wave", 2.0, "fall", 3.0]).tracks[0]


def capture_on_the_cpu(compute):
    """Like a graph, it reads the same inputs again and overwrites the same output."""
    output = torch.full_like(compute(), torch.nan)
    return lambda: output.copy_(compute()), output


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def backend(request, monkeypatch):
    if request.param == "cpu":
        monkeypatch.setattr(cuda_backend, "capture", capture_on_the_cpu)
    return cuda_backend.CudaBackend(MODEL, request.param)


def batch(people, actions):
    rng, frames = np.random.default_rng([people, actions]), MODEL.manifest.sampling.frames
    starts = rng.integers(len(TRACK.joints) - frames, size=(people, 1))
    windows = TRACK.joints[starts + np.arange(frames)].astype(np.float32)
    windows[rng.random(windows.shape[:3]) < 0.1] = np.nan
    return windows, rng.choice(np.stack(list(MODEL.vocabulary.values())), actions)


def assert_like_the_cpu(batches, answers):
    on_cpu = OnnxBackend(MODEL)
    for inputs, answer in zip(batches, answers, strict=True):
        for ours, expected in zip(answer, on_cpu(*inputs), strict=True):
            assert ours.shape == expected.shape
            np.testing.assert_allclose(ours, expected, atol=2e-3, equal_nan=False)


def test_any_size_agrees_with_the_cpu_and_later_calls_leave_an_answer_alone(backend):
    sizes = [(4, 64), (1, 1), (3, 20), (5, 65), (64, 200), (17, 200), (70, 300), (1, 20)]
    batches = [batch(*size) for size in sizes]
    assert_like_the_cpu(batches, [backend(*inputs) for inputs in batches])


def test_threads_get_their_own_answers(backend):
    batches = [batch(1 + number % 4, 5 + number) for number in range(40)] + [batch(2, 300)]
    with ThreadPoolExecutor(4) as pool:
        assert_like_the_cpu(batches, list(pool.map(lambda inputs: backend(*inputs), batches)))


def test_the_usual_sizes_are_captured_before_the_first_frame(backend, monkeypatch):
    monkeypatch.setattr(cuda_backend, "capture", lambda _: pytest.fail("captured on a frame"))
    batches = [batch(people, actions) for people in (1, 8, 64) for actions in (1, 200)]
    assert_like_the_cpu(batches, [backend(*inputs) for inputs in batches])


def test_a_stream_gives_the_same_scores_and_events(backend):
    def play(anticipator):
        anticipator.threshold = 0.5  # "topple" and "fall" share their probability
        anticipator.teach("topple", [(TRACK.stamps[-150:], TRACK.joints[-150:])])
        results = [
            anticipator.step(stamp, {str(n): pose + n for n in range(1 + index // 50)})
            for index, (stamp, pose) in enumerate(zip(TRACK.stamps, TRACK.joints, strict=True))
        ]
        scores = [[*p.scores.values(), p.idle] for r in results for p in r.predictions.values()]
        return scores, [(e.person, e.action, e.kind) for r in results for e in r.events]

    scores, events = play(Anticipator(MODEL, backend))
    cpu_scores, cpu_events = play(Anticipator.load(device="cpu"))
    np.testing.assert_allclose(scores, cpu_scores, atol=2e-3)
    assert events == cpu_events != []


class RefuseHostTensors(TorchDispatchMode):
    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        tensors = [x for x in tree_leaves((arguments, options)) if isinstance(x, torch.Tensor)]
        assert all(tensor.is_meta or tensor.ndim == 0 for tensor in tensors), operation
        return operation(*arguments, **options or {})


@pytest.mark.parametrize("encoder", ["mirror_mlp", "kinetic_cnn", "gcn_transformer"])
@pytest.mark.parametrize("head", ["contrastive", "mutual_information"])
def test_no_network_does_what_a_capture_forbids(encoder, head):
    """That is to copy from the host, or to read a value, which a meta tensor does not have."""
    network = Network(Architecture(encoder=encoder, head=head), 24, 384).eval().to("meta")
    vectors = network.head.action_vectors(torch.empty(5, 384, device="meta"))
    with RefuseHostTensors(), torch.no_grad():
        logits, state, _ = network(torch.empty(4, 24, 15, 3, device="meta"), vectors)
    assert (logits.shape, state.shape) == ((4, 5), (4, 3))


@needs_no_gpu
def test_without_a_gpu_cuda_is_an_error_and_auto_is_the_cpu():
    with pytest.raises(InputError, match="no GPU"):
        Anticipator.load(device="cuda")
    assert Anticipator.load(device="auto").device == "cpu"


@pytest.fixture
def auto(monkeypatch, tmp_path):
    """On a machine that has a driver, and where two crowds of 16 repay loading the GPU."""
    monkeypatch.setattr(devices, "_GPU_DEVICE_FILES", [tmp_path])
    monkeypatch.setattr(devices, "_WINDOWS_THAT_REPAY_LOADING", 32)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    return devices.open_backend(MODEL, "auto")


def show(backend, *groups):
    for people in groups:
        inputs = batch(people, 3)
        assert_like_the_cpu([inputs], [backend(*inputs)])
        for thread in threading.enumerate():
            if thread.name == "GPU loader":
                thread.join()


def test_auto_gives_the_gpu_only_lasting_crowds(auto, backend, monkeypatch):
    sizes = []

    def gpu(windows, vectors):
        sizes.append(len(windows))
        return backend(windows, vectors)

    monkeypatch.setattr(cuda_backend, "CudaBackend", lambda _: gpu)
    show(auto, 15, 15, 15, 16)
    assert auto.device == "cpu"
    show(auto, 16, 1, 20)
    assert (auto.device, sizes) == ("cuda", [20])


@pytest.mark.parametrize("fails", ["at loading", "later"])
def test_auto_stays_on_the_cpu_when_cuda_is_present_but_unusable(auto, fails, monkeypatch, caplog):
    def fail(*_):
        raise RuntimeError("CUDA error: no kernel image is available\nand a page of advice")

    monkeypatch.setattr(cuda_backend, "CudaBackend", fail if fails != "later" else lambda _: fail)
    show(auto, 16, 16, 16, 16, 16)
    assert auto.device == "cpu"
    assert caplog.text.count("no kernel image is available)") == 1
