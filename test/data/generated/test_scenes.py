import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ros2_skaa.data.generated import scenes
from ros2_skaa.data.generated.demo import demo_scene
from ros2_skaa.data.generated.lexicon import Entry, entry_named, load_lexicon
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import tracks_of

seeds = st.integers(0, 2**32 - 1)
OTHER = {"left": "right", "right": "left"}


def perform(name, seed, rate=15.0):
    return scenes.perform(entry_named(name), np.random.default_rng(seed), rate)


def path(track, joint):
    return track.joints[:, BODY15.index(joint)]


def own_axes(track):
    """Forward and left in the first frame, given z up and right-handed axes."""
    left = path(track, "left_hip")[0] - path(track, "right_hip")[0]
    left /= np.linalg.norm(left)
    return np.cross(left, (0, 0, 1)), left


@given(seeds, st.sampled_from(load_lexicon()))
def test_the_seed_decides_the_motion_and_the_words(seed, entry):
    first, again, other = (perform(entry.names[0], each) for each in (seed, seed, seed + 1))
    assert np.array_equal(first.track.joints, again.track.joints)
    assert not np.array_equal(first.track.joints[0], other.track.joints[0])
    assert scenes.describe(entry, np.random.default_rng(seed)) == first.description


@given(seeds)
def test_the_rate_changes_only_the_sampling(seed):
    slow, fast = perform("throw", seed, 10).track, perform("throw", seed, 30).track
    np.testing.assert_allclose(fast.joints[::3], slow.joints, atol=1e-5)


@given(seeds, st.sampled_from([("raise a hand", "wrist"), ("wave", "wrist"), ("kick", "ankle")]))
def test_the_side_named_is_the_side_that_moves(seed, case):
    name, joint = case
    done = perform(name, seed)
    lead, other = (path(done.track, f"{side}_{joint}") for side in (done.side, OTHER[done.side]))
    assert lead[:, 2].max() > other[:, 2].max()
    assert any(f"{done.side} {part}" in done.description for part in ("hand", "arm", "leg"))


@given(seeds, st.sampled_from(["left", "right"]), st.sampled_from(["step", "fall", "jump"]))
def test_the_direction_named_is_the_way_the_body_goes(seed, side, verb):
    done = perform(f"{verb} to the {side}", seed)
    moved = done.track.between(done.end - 0.1, done.end).joints[-1, 0] - done.track.joints[0, 0]
    assert (moved @ own_axes(done.track)[1] > 0) == (side == "left")
    assert done.side == side
    assert side in done.description
    assert OTHER[side] not in done.description


def test_either_hand_is_used_but_mostly_the_right():
    sides = [perform("wave", seed).side for seed in range(100)]
    assert 10 < sides.count("left") < 40
    assert perform("clap", 0).side is None


@given(seeds)
def test_nothing_happens_before_the_start_and_the_feet_stay_planted(seed):
    done = perform("raise the right hand", seed)
    assert np.ptp(done.track.between(0, done.start).joints, axis=0).max() < 0.15
    assert np.ptp(path(done.track, "left_ankle"), axis=0).max() < 0.03
    at_end = done.track.between(done.end - 0.1, done.end)
    assert path(at_end, f"{done.side}_wrist")[-1, 2] > path(at_end, "neck")[-1, 2]


@given(seeds)
def test_a_walker_goes_forward_with_a_foot_always_on_its_spot(seed):
    track = scenes.perform(Entry((), ("walk x6",)), np.random.default_rng(seed), 30).track
    assert (track.joints[-1, 0] - track.joints[0, 0]) @ own_axes(track)[0] > 1.3
    slides = [np.diff(path(track, f"{side}_ankle")[:, :2], axis=0) for side in OTHER]
    assert np.linalg.norm(slides, axis=-1).min(0).max() < 0.02


@given(seeds)
def test_a_fall_ends_lying_still(seed):
    done = perform("fall", seed)
    after = done.track.between(done.end + 0.7, np.inf)
    assert path(after, "head")[:, 2].max() < 0.55
    assert np.ptp(after.joints, axis=0).max() < 0.1


@given(seeds)
def test_idle_people_stay_where_they_are(seed):
    track = scenes.idle(np.random.default_rng(seed), 10)
    assert len(track.stamps) == 151
    assert 0 < np.ptp(track.joints, axis=0).max() < 0.35


def test_actions_in_turn_keep_their_order_postures_and_sides():
    actions = ["sit down", 2.0, "raise the left hand", "stand up", "fall", "walk"]
    clip = scenes.perform_in_turn(actions, seed=1)
    (track,), (sit, hand, stand, _, walk) = clip.tracks, clip.labels
    assert [label.action for label in clip.labels] == [actions[0], *actions[2:]]
    assert hand.start >= sit.end + 2

    def height(joint, stamp):
        return np.interp(stamp, track.stamps, path(track, joint)[:, 2])

    assert height("pelvis", stand.start) < 0.7 * height("pelvis", stand.end)
    assert height("left_wrist", hand.end) > height("right_wrist", hand.end) + 0.3
    assert height("pelvis", walk.start) == pytest.approx(height("pelvis", 0), abs=0.05)


def test_the_demo_has_two_people_and_labels_for_both():
    frames, labels = demo_scene()
    assert set(tracks_of(frames)) == {label.person for label in labels} == {"1", "2"}
    assert max(label.end for label in labels) < frames[-1].stamp < 25
