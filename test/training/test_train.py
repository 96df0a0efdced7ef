from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from ros2_skaa import Anticipator
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.data.recorded_episodes import episodes_of
from ros2_skaa.errors import InputError
from ros2_skaa.evaluation.replay import replay
from ros2_skaa.evaluation.stream_metrics import accuracy_at
from ros2_skaa.model.backends import OnnxBackend
from ros2_skaa.model.folder import read_model
from ros2_skaa.model.manifest import Sampling
from ros2_skaa.model.network import TorchBackend
from ros2_skaa.training.batches import Batcher
from ros2_skaa.training.corpus import Corpus, Pool
from ros2_skaa.training.material import Material, add_clips
from ros2_skaa.training.recipe import Augmentation, Recipe, SetSource, read_recipe
from ros2_skaa.training.script import NONE, Script, Wording
from ros2_skaa.training.sensor_effects import SensorEffects
from ros2_skaa.training.train import train

RECIPES = sorted((Path(__file__).parents[2] / "config" / "recipes").glob("*.yaml"))
ACTIONS = ["wave", 1.0, "kick", 1.0, "bow"]
CLIPS = [replace(perform_in_turn(ACTIONS, seed, 15), subject=str(seed)) for seed in range(7)]


def trained(output, clips=CLIPS[:6], **settings):
    recipe = Recipe(**{"output": output, "batch": 32, "loop": {"steps": 4}} | settings)
    material = Material()
    add_clips(material, recipe, SetSource(name="clips", labelling="timed", validation=[5]), clips)
    return train(recipe, material)


def test_a_closed_set_is_learned_and_refuses_descriptions(tmp_path):
    loop = {"steps": 150, "warmup_steps": 10}
    anticipator = Anticipator.load(
        trained(tmp_path, architecture={"head": "closed_set"}, loop=loop)
    )
    assert accuracy_at([replay(anticipator, *CLIPS[6].tracks, CLIPS[6].labels)], 0.7) == 100
    with pytest.raises(InputError, match="reads no descriptions"):
        anticipator.set_actions({"dance": []})


@pytest.mark.parametrize(
    ("encoder", "head"), [("kinetic_cnn", "closed_set"), ("gcn_transformer", "mutual_information")]
)
def test_each_papers_network_trains_and_exports_to_an_equal_graph(tmp_path, encoder, head):
    architecture, sampling = {"encoder": encoder, "head": head}, {"frames": 16, "kind": "paper"}
    model = read_model(trained(tmp_path, architecture=architecture, sampling=sampling))
    windows = CLIPS[6].tracks[0].joints[:48].reshape(3, 16, 15, 3).copy()
    windows[0, :, 5] = np.nan
    vectors = np.stack(list(model.vocabulary.values())[:2])
    for ours, theirs in zip(
        OnnxBackend(model)(windows, vectors),
        TorchBackend(model, "cpu")(windows, vectors),
        strict=True,
    ):
        np.testing.assert_allclose(ours, theirs, atol=1e-3, equal_nan=False)


def test_motion_that_is_left_out_has_no_effect_on_the_model(tmp_path):
    def with_noise_for_the_kick(clip):
        (track,), kick = clip.tracks, clip.labels[1]
        inside = (track.stamps >= kick.start) & (track.stamps <= kick.end)
        noise = np.random.default_rng(0).normal(size=track.joints.shape).astype(np.float32)
        joints = np.where(inside[:, None, None], noise, track.joints)
        return replace(clip, tracks=(replace(track, joints=joints),))

    settings = {"leave_out": ["kick"], "losses": {"captions": 1.0}}
    real = read_model(trained(tmp_path / "real", **settings))
    spoiled = [with_noise_for_the_kick(clip) for clip in CLIPS[:6]]
    noisy = read_model(trained(tmp_path / "noisy", spoiled, **settings))
    assert "kick" not in real.manifest.trained_actions
    assert real.manifest == noisy.manifest


def test_the_start_of_an_alarm_may_be_unknown_but_no_other_listed_action():
    clip, names = perform_in_turn(["fall"], rate=15), ["fall", "stand up"]
    (fall,) = (e for e in episodes_of(clip, "timed", lambda _: False, False) if e.acting == 1)
    corpus = Corpus([Pool([fall], 1.0, "recorded")], 0.0, False)
    script = Script(corpus, None, names, Wording(listed=names, alarms=["fall"]))
    batcher = Batcher(corpus, script, Sampling(), Augmentation(alarms_from=0.4), 1.0)
    batch = batcher.draw(400, np.random.default_rng(0))
    is_early = batch["progress"][::2] < 0.4
    assert 0.25 < is_early.float().mean() < 0.55
    assert torch.equal(batch["action"][:200, 0] == NONE, is_early)
    assert torch.equal(batch["right"][:, 0], is_early) and batch["right"][:, 1].all()
    assert torch.equal(batch["wrong"][:, 0], ~is_early) and batch["wrong"][:, 2].all()


def test_other_files_are_never_replaced_by_a_model(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="would be lost"):
        trained(tmp_path)


def test_augmentation_keeps_missing_joints_missing_and_held_frames_equal():
    windows = torch.from_numpy(CLIPS[0].tracks[0].joints[:64].reshape(4, 16, 15, 3).copy())
    windows[0, :, 5] = torch.nan
    torch.manual_seed(0)
    settings = Recipe(output=".", loop={"steps": 1}, augmentation={"hidden": 0}).augmentation
    result = SensorEffects(settings)(windows, torch.tensor([0, 6, 0, 0]))
    assert torch.equal(result.isnan(), windows.isnan())
    assert torch.equal(result[1, 0], result[1, 5])
    assert not torch.equal(result[1, 5], result[1, 6])


@pytest.mark.parametrize("path", RECIPES, ids=lambda path: path.stem)
def test_a_mistyped_key_in_a_recipe_is_named(path, tmp_path):
    assert read_recipe(path).sets
    (tmp_path / "typo.yaml").write_text(f"extends: {path}\nbatch_sise: 3\n")
    with pytest.raises(InputError, match=r"typo\.yaml: batch_sise"):
        read_recipe(tmp_path / "typo.yaml")
