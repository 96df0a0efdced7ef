"""A model with hands: what it is shown, what it learns, and its graphs."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

from ros2_skaa import Anticipator
from ros2_skaa.data.episodes import Episode, Meaning
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.errors import InputError
from ros2_skaa.evaluation.replay import replay
from ros2_skaa.model.backends import HAND_FRAMES, OnnxBackend
from ros2_skaa.model.encoders.hands import HandEncoder
from ros2_skaa.model.folder import read_model
from ros2_skaa.model.manifest import Sampling
from ros2_skaa.model.network import TorchBackend
from ros2_skaa.skeleton.convert import mirror
from ros2_skaa.skeleton.layouts import LEFT_HAND, RIGHT_HAND
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.stream.sampling import interpolate
from ros2_skaa.training.batches import Batcher
from ros2_skaa.training.corpus import Corpus, Pool
from ros2_skaa.training.material import Material, add_clips
from ros2_skaa.training.motion_bank import MotionBank
from ros2_skaa.training.recipe import Augmentation, Recipe, SetSource
from ros2_skaa.training.script import Script, Wording
from ros2_skaa.training.train import train

TRACK = perform_in_turn(["thumbs up"], hands=True).tracks[0]


def one_body_two_ways(seed):
    """Thumbs up, and the same arm with the hand upside down."""
    clip = replace(perform_in_turn(["thumbs up"], seed, 15, heading=0, hands=True), subject="1")
    joints = clip.tracks[0].joints.copy()
    for hand in (LEFT_HAND, RIGHT_HAND):
        root = joints[:, [hand.start]]
        joints[:, hand] = root + (joints[:, hand] - root) * [1, -1, -1]
    down = (replace(clip.labels[0], action="thumbs down"),)
    return clip, replace(clip, tracks=(Track(clip.tracks[0].stamps, joints),), labels=down)


def trained(output, steps, **settings):
    architecture, loop = {"head": "closed_set", "hands": True}, {"steps": steps, "warmup_steps": 1}
    recipe = Recipe(**{"output": output, "architecture": architecture, "loop": loop} | settings)
    material, clips = Material(), [clip for seed in range(10) for clip in one_body_two_ways(seed)]
    add_clips(material, recipe, SetSource(name="clips", labelling="timed"), clips)
    return train(recipe.model_copy(update={"batch": 32}), material)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("hands"), 150)


def test_actions_that_differ_only_in_the_hand_are_told_apart(folder):
    anticipator = Anticipator.load(folder)
    for clip in (*one_body_two_ways(20), *one_body_two_ways(21)):
        (label,) = clip.labels
        assert replay(anticipator, *clip.tracks, []).best_action_at(label.end - 0.2) == label.action


def test_the_graphs_equal_the_network_and_missing_hands_equal_no_hands(folder):
    model = read_model(folder)
    windows, vectors = TRACK.joints[:96].reshape(4, 24, 57, 3).copy(), np.eye(2, 128, dtype="f4")
    windows[1, :, 15:], windows[2, :, 20], windows[2, :, 40] = np.nan, np.nan, np.nan
    windows[3, -3:, 40] = np.nan
    ours, body_only = (OnnxBackend(model)(each, vectors) for each in (windows, windows[:, :, :15]))
    for graph, network in zip(ours, TorchBackend(model, "cpu")(windows, vectors), strict=True):
        np.testing.assert_allclose(graph, network, atol=1e-3, equal_nan=False)
    gaps = np.abs(ours.embedding - body_only.embedding).max(axis=1)
    assert (gaps < 1e-6).tolist() == [False, True, True, False]


def test_a_second_stage_starts_from_the_first_and_only_from_its_like(folder, tmp_path):
    loop = {"steps": 1, "learning_rate": 1e-9}
    first, second = (
        read_model(folder),
        read_model(trained(tmp_path, 1, start_from=folder, loop=loop)),
    )
    np.testing.assert_allclose(*(m.vocabulary["thumbs up"] for m in (first, second)), atol=1e-3)
    with pytest.raises(InputError, match="another architecture"):
        trained(tmp_path / "other", 1, start_from=folder, architecture={"head": "closed_set"})


def test_a_hand_reads_the_same_wherever_and_however_large_and_as_its_mirror_image():
    torch.manual_seed(0)
    encoder, joints = HandEncoder(), TRACK.joints[None, 50 : 50 + HAND_FRAMES]

    def read(points):
        points = torch.tensor(points, dtype=torch.float32)
        return encoder(points[:, :, :15], points[:, :, 15:]).detach().numpy()

    turn = Rotation.from_euler("z", 100, degrees=True).as_matrix()
    np.testing.assert_allclose(read(0.6 * joints @ turn + 2), read(joints), atol=1e-4)
    np.testing.assert_allclose(read(mirror(joints))[::-1], read(joints), atol=1e-5)
    assert np.abs(np.subtract(*read(joints))).max() > 0.01


def test_the_loader_gives_the_hands_that_the_stream_would():
    joints, times = TRACK.joints.copy(), np.random.default_rng(0).uniform(-1, 6, (1, 200))
    joints[30:40, 15:] = np.nan
    hands = interpolate(TRACK.stamps, joints, times)[:, :, 15:].reshape(200, 2, 21, 3)
    bank = MotionBank([TRACK, Track(TRACK.stamps, joints), TRACK])
    drawn = bank.hands_at(torch.tensor([1]), torch.tensor(times)).view(200, 2, 21, 3)
    np.testing.assert_allclose(drawn, hands - hands[:, :, :1], atol=1e-3)


@pytest.mark.parametrize(
    ("names", "kind", "right", "wrong"),
    [
        (("wave",), "timed", "wave", "unknown kick fall"),
        (("bow",), "timed", "unknown", "wave kick fall"),
        (("wave",), "untimed", "unknown", "fall"),
        (("bow",), "untimed", "unknown", "wave fall"),
        ((), "ordinary", "unknown", "wave fall"),
        ((), "untimed", "unknown", ""),
    ],
)
def test_a_label_rules_out_only_what_it_can(names, kind, right, wrong):
    episode = Episode(TRACK, 1, 2, 1, Meaning(names), (1, 2), kind == "timed", kind == "ordinary")
    corpus, listed = Corpus([Pool([episode], 1, "recorded")], 0, False), ["wave", "kick", "fall"]
    wording = Wording(listed=listed, signals=["wave"], alarms=["fall"])
    script = Script(corpus, None, [*listed, "bow"], wording)
    batch = Batcher(corpus, script, Sampling(), Augmentation(), 1).draw(2, np.random.default_rng(0))
    columns = np.array(["unknown", *listed])
    assert [" ".join(columns[batch[key][0].numpy()]) for key in ("right", "wrong")] == [
        right,
        wrong,
    ]
