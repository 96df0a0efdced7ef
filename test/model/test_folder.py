import json
import shutil

import numpy as np
import pytest
import safetensors.numpy

from ros2_skaa import Anticipator
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.data.sets import SETS
from ros2_skaa.errors import InputError
from ros2_skaa.model.backends import OnnxBackend
from ros2_skaa.model.folder import BACKGROUND, SHIPPED, read_model
from ros2_skaa.model.network import TorchBackend


def cut_off(name):
    return lambda folder: (folder / name).write_bytes((folder / name).read_bytes()[:-200])


def drop_a_tensor(folder):
    tensors = safetensors.numpy.load_file(folder / "weights.safetensors")
    tensors.popitem()
    safetensors.numpy.save_file(tensors, folder / "weights.safetensors")


def make_newer(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99, "new": 1}))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (drop_a_tensor, "weights.safetensors .* lacks a tensor"),
        (make_newer, "version 99 is newer"),
        (cut_off("motion.onnx"), "motion.onnx .* cut off"),
        (cut_off("manifest.json"), "manifest.json"),
        (lambda folder: (folder / "text.onnx").unlink(), "text.onnx: No such file"),
    ],
)
def test_a_damaged_folder_is_refused_with_the_cause(tmp_path, damage, cause):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    damage(folder)
    with pytest.raises(InputError, match=cause):
        Anticipator.load(folder)


def test_the_shipped_model_is_small_and_from_sets_that_may_be_shipped():
    model = read_model(SHIPPED)
    sizes = {file.name: file.stat().st_size for file in SHIPPED.iterdir()}
    assert sizes.pop(BACKGROUND) < 3_000_000
    assert sum(sizes.values()) < 10_000_000
    sources = {source.name for source in model.manifest.training_data} - {"generated"}
    sources -= {"captions", "hand_shapes"}  # their readers leave out the rows that may not be
    assert sources
    assert sources <= {name for name, known in SETS.items() if known.ship}
    assert not any(
        b".py" in content and b"site-packages" in content for content in model.files.values()
    )


@pytest.mark.parametrize(("people", "actions"), [(1, 1), (5, 30)])
def test_torch_and_onnx_runtime_agree(people, actions):
    model = read_model(SHIPPED)
    frames = model.manifest.sampling.frames
    joints = perform_in_turn(["wave", "fall", 5.0]).tracks[0].joints
    windows = joints[40 : 40 + people * frames].reshape(people, frames, 15, 3).copy()
    windows[np.random.default_rng(0).random(windows.shape[:3]) < 0.1] = np.nan
    vectors = np.stack(list(model.vocabulary.values())[:actions])
    on_cpu, in_torch = (
        OnnxBackend(model)(windows, vectors),
        TorchBackend(model, "cpu")(windows, vectors),
    )
    for ours, theirs in zip(on_cpu, in_torch, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-3, equal_nan=False)
