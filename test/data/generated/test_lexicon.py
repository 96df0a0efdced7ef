import re
from collections import Counter

import numpy as np
import pytest

from ros2_skaa.data.generated import scenes
from ros2_skaa.data.generated.lexicon import Entry, entry_named, load_lexicon
from ros2_skaa.data.generated.notation import parse_clause
from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.layouts import BODY15

LEXICON = load_lexicon()
RATE = 30.0
PARENTS, CHILDREN = np.array(BODY15.bones).T
FASTEST = 20.0  # m/s, above a sprinter's foot


def assert_plausible(track, name):
    joints = track.joints
    assert np.isfinite(joints).all(), name
    assert joints[..., 2].min() > 0, name
    lengths = np.linalg.norm(joints[:, CHILDREN] - joints[:, PARENTS], axis=-1)
    # The neck is midway between the shoulders, so it rises with them: its two bones do change.
    assert np.ptp(lengths[:, :2], axis=0).max() < 0.13, name
    assert np.ptp(lengths[:, 2:], axis=0).max() < 1e-4, name
    assert np.linalg.norm(np.diff(joints, axis=0), axis=-1).max() * RATE < FASTEST, name


def test_names_are_unique_and_plain():
    names = Counter(name for entry in LEXICON for name in entry.names)
    assert len(LEXICON) > 1000
    assert [name for name, count in names.items() if count > 1] == []
    assert [name for name in names if not re.fullmatch(r"[a-z][a-z' -]*[a-z]", name)] == []
    assert all(2 <= len(entry.names) <= 6 for entry in LEXICON)


def test_every_choice_in_every_script_parses():
    for entry in LEXICON:
        for text in re.split(r"\)x\d+|[;,(>@?]", ";".join(entry.scripts)):
            words = [word.split("/") for word in text.split()]
            for choice in range(max(map(len, words), default=0)):
                chosen = [word[choice % len(word)] for word in words]
                assert parse_clause(" ".join(chosen)).subject == chosen[0]


@pytest.mark.parametrize("theme", sorted({entry.theme for entry in LEXICON}))
def test_every_script_gives_plausible_motion(theme):
    rng = np.random.default_rng(0)
    for entry in (entry for entry in LEXICON if entry.theme == theme):
        for script in entry.scripts:
            done = scenes.perform(Entry(entry.names, (script,)), rng, RATE)
            assert_plausible(done.track, script)
            assert 1 <= done.idle_until <= done.start < done.end <= done.track.stamps[-1] - 1
            assert re.fullmatch(r"[A-Z][A-Za-z ,.-]+\.", done.description), script
            assert done.description.count(".") <= 2


def test_improvised_and_idle_motion_is_plausible():
    rng = np.random.default_rng(0)
    for _ in range(100):
        done = scenes.improvise(rng, RATE)
        assert_plausible(done.track, done.description)
        assert_plausible(scenes.idle(rng, 6, RATE), "idle")


@pytest.mark.parametrize(
    ("clause", "cause"),
    [("tail up", "body part"), ("R moon", "moon"), ("R high ~12", "axes"), ("nod ~u12", "axes")],
)
def test_a_wrong_clause_is_named(clause, cause):
    with pytest.raises(InputError, match=cause):
        parse_clause(clause)


def test_an_unknown_action_is_named():
    with pytest.raises(InputError, match="levitate"):
        entry_named("levitate")
