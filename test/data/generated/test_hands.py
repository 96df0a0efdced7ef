import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ros2_skaa.data.captions.facts import facts_of, needs_hands
from ros2_skaa.data.generated import hand_shapes, scenes
from ros2_skaa.data.generated.demo import demo_scene
from ros2_skaa.data.generated.lexicon import entry_named, load_lexicon
from ros2_skaa.data.sets import hand_shapes as real_hands
from ros2_skaa.skeleton.layouts import BODY, BODY15, LEFT_HAND, RIGHT_HAND
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.stream.sampling import interpolate

seeds = st.integers(0, 2**32 - 1)
SHAPES = hand_shapes.nominal_shapes()
HANDS = {"left": LEFT_HAND, "right": RIGHT_HAND}


def perform(name, seed, shapes=SHAPES):
    return scenes.perform(entry_named(name), np.random.default_rng(seed), 15.0, shapes)


def facts(done, track=None):
    track, times = track or done.track, np.linspace(done.start, done.end, 40)
    joints = interpolate(track.stamps, track.joints, times).astype(np.float32)
    found = facts_of(joints[None], np.array([done.end - done.start]))[0]
    return {name for name, holds in found.items() if holds[0] and needs_hands(name)}


@given(seeds, st.sampled_from(load_lexicon()))
def test_hands_join_the_wrists_of_an_unchanged_body(seed, entry):
    joints = perform(entry.names[0], seed).track.joints
    assert np.array_equal(joints[:, BODY], perform(entry.names[0], seed, None).track.joints)
    for side, hand in HANDS.items():
        points = joints[:, hand] - joints[:, BODY15.index(f"{side}_wrist"), None]
        assert np.abs(points[:, 0]).max() < 1e-5
        palm = np.linalg.norm(points[:, 9], axis=-1)
        assert 0.045 < palm.min() <= palm.max() < 0.125


@given(seeds)
def test_each_side_has_its_own_hand(seed):
    """Fingers curl toward the palm: seen from there, a right thumb is on the right."""
    done = perform("make a fist", seed)
    points = done.track.between(0, done.end).joints[-1, HANDS[done.side]]
    points = points - points[0]
    turn = np.cross(points[5], points[17]) @ points[10]
    assert (turn > 0) == (done.side == "right")


@pytest.mark.parametrize(
    ("name", "fact"),
    [
        ("signal stop", "palm_out"),
        ("thumbs up", "thumb_up"),
        ("thumbs down", "thumb_down"),
        ("victory sign", "two"),
        ("hold up four fingers", "four"),
        ("wag a finger", "index"),
        ("make a fist", "fist"),
    ],
)
def test_a_signal_has_its_look_and_everyday_hands_do_not(name, fact):
    signals = [perform(name, seed) for seed in range(20)]
    assert sum(f"{done.side}/fingers_{fact}" in facts(done) for done in signals) >= 16
    rng, bodies = np.random.default_rng(0), [perform(name, seed, None) for seed in range(20)]
    everyday = [facts(done, scenes.add_hands(done.track, rng)) for done in bodies]
    assert sum(f"one/fingers_{fact}" in found for found in everyday) <= 3
    assert not facts(bodies[0])


def test_a_recorded_signal_gets_its_own_hand():
    rng, bodies = np.random.default_rng(0), [perform("stop", seed, None) for seed in range(10)]
    named = [facts(done, scenes.add_hands(done.track, rng, names=["stop"])) for done in bodies]
    assert all({"left/fingers_palm_out", "right/fingers_palm_out"} & found for found in named)


def test_a_hand_is_missing_where_its_wrist_is():
    track = perform("wave", 0, None).track
    track.joints[5:9, BODY15.index("left_wrist")] = np.nan
    track.joints[:, BODY15.index("pelvis")] = np.nan
    joints = scenes.add_hands(Track(track.stamps, track.joints), np.random.default_rng(0)).joints
    assert np.isfinite(joints[:, RIGHT_HAND]).all()
    assert np.flatnonzero(np.isnan(joints[:, LEFT_HAND]).any((1, 2))).tolist() == [5, 6, 7, 8]


def test_the_demo_has_hands_on_request():
    assert demo_scene()[0][0].people["1"].shape == (15, 3)
    assert demo_scene(hands=True)[0][0].people["1"].shape == (57, 3)


def test_fitted_shapes_are_nearer_to_other_peoples_hands(shared_data):
    real = real_hands.read(shared_data / "hand_shapes", shipped=False)
    fitted = hand_shapes.fitted_shapes(shared_data)

    def distance(pictures, hands):
        """To the nearest hand, in its best view."""
        points, pictures = (a - a.mean(1, keepdims=True) for a in (hands, pictures))
        seen = points @ np.linalg.pinv(points) @ pictures[:, None]
        return np.linalg.norm(seen - pictures[:, None], axis=-1).mean(-1).min(1).mean()

    for theirs, ours in {"open": "open", "point": "index", "victory": "two", "ok": "ok"}.items():
        ways = (hand_shapes.landmarks(shapes[ours][:60]) for shapes in (fitted, SHAPES))
        after, before = (distance(real[theirs], hands) for hands in ways)
        assert after < min(0.9 * before, 0.045)
