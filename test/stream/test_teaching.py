"""Teaching a model that has a background."""

import numpy as np
import pytest
from backgrounds import material, with_background
from streams import act, play, started

from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.convert import mirror
from ros2_skaa.stream import taught_store
from ros2_skaa.stream.actions_file import add_examples, load_actions


@pytest.fixture
def anticipator(rule_for_released):
    anticipator = with_background()
    anticipator.set_actions({"sit down": [], "wave": []})
    return anticipator


def examples(action, *seeds):
    return [(track.stamps, track.joints) for track in (act(action, seed=s, rate=15) for s in seeds)]


def mirrored(shown):
    return [(stamps, mirror(joints)) for stamps, joints in shown]


def fired(anticipator, shown):
    names = []
    for stamps, joints in shown:
        anticipator.reset()
        names += [event.action for event in started(play(anticipator, stamps, joints))]
    return names


def test_three_examples_give_an_action_that_fires_on_others_and_a_report(anticipator):
    report = anticipator.catalogue.show("zx9", examples("hands on hips", 1, 2, 3))
    assert (report.examples, report.found, report.confused_with) == (3, 3, ())
    assert 0 <= report.seconds_to_fire < 1.5 and report.rest_trimmed > 1
    assert report.threshold == anticipator.actions[-1].threshold
    assert "3 of 3" in str(report)
    assert fired(anticipator, examples("hands on hips", 4, 5)) == ["zx9"] * 2
    assert fired(anticipator, examples("sit down", 4) + examples("kick", 4)) == ["sit down"]


def test_the_report_names_the_listed_action_that_examples_really_show(anticipator):
    assert anticipator.catalogue.show("zx9", examples("wave", 1, 2)).confused_with == ("wave",)


def test_teaching_a_look_alike_takes_no_events_from_a_listed_action(anticipator):
    waves, alike = examples("wave", 1, 2, 3), examples("signal for help", 1, 2, 3)
    anticipator.teach("zx9", alike)
    assert fired(anticipator, waves) == ["wave"] * 3


def test_an_action_that_loses_its_own_examples_to_another_is_told_the_way_out(anticipator):
    shown = examples("sit down", 1)
    (warning,) = anticipator.teach("zx9", shown)
    assert "'sit down' claims them too" in warning and "zx9" not in fired(anticipator, shown)
    anticipator.catalogue.show("sit down", shown, counter=True)
    assert fired(anticipator, shown) == ["zx9"]


def test_an_odd_example_is_seen_not_to_fire_when_left_out(anticipator):
    report = anticipator.catalogue.show("zx9", examples("bow", 1) + examples("y pose", 1))
    assert report.found == 0 and "only 0 of the 2" in report.warnings[-1]


def test_examples_add_to_what_the_model_knows_of_a_name(anticipator):
    waves, before = examples("wave", 1, 2, 3), anticipator.actions
    assert fired(anticipator, waves + examples("bow", 3)) == ["wave"] * 3
    anticipator.teach("Wave", examples("bow", 1, 2))
    assert fired(anticipator, waves + examples("bow", 3)) == ["wave"] * 4
    assert [a.threshold for a in anticipator.actions] == [a.threshold for a in before]


def test_either_side_counts_unless_said_or_named_or_another_action(anticipator):
    right = examples("right arm out to the side", 1, 2, 3)
    left = mirrored(right)
    anticipator.teach("zx9", right[:2])
    assert fired(anticipator, left[2:]) == ["zx9"]
    anticipator.teach("zx8", left[:2])
    assert fired(anticipator, right[2:] + left[2:]) == ["zx9", "zx8"]
    anticipator.set_actions({})
    anticipator.catalogue.show("zx9", right[:2], replace=True, one_sided=True)
    assert fired(anticipator, right[2:] + left[2:]) == ["zx9"]
    assert anticipator.catalogue.show("to the left", left[:2]).one_sided


def test_an_example_with_nothing_in_it_is_refused(anticipator):
    stamps, joints = examples("wave", 1)[0]
    rng, before = np.random.default_rng(0), anticipator.actions
    resting = joints[:1] + rng.normal(0, 0.004, joints.shape)
    with pytest.raises(InputError, match="example 2 of 'zx9' has nothing in it"):
        anticipator.teach("zx9", [(stamps, joints), (stamps, resting)])
    assert anticipator.actions == before


@pytest.mark.parametrize("is_taught", [False, True])
def test_one_counter_example_removes_a_false_trigger_for_good(anticipator, tmp_path, is_taught):
    path, waves = tmp_path / "a.yaml", examples("wave", 1, 2, 3)
    if is_taught:
        add_examples(anticipator, path, "wave", examples("wave", 4, 5))
    false = examples("signal for help", 1)
    assert fired(anticipator, false) == ["wave"]
    report = add_examples(anticipator, path, "wave", false, counter=True)
    assert (report.counter_examples, report.warnings) == (1, [])
    restarted = with_background()
    load_actions(restarted, path)
    for each in (anticipator, restarted):
        assert (fired(each, false), fired(each, waves)) == ([], ["wave"] * 3)


def test_counter_examples_that_are_the_action_itself_are_warned_of(anticipator):
    (background,) = material().training
    real = [e.track for e in background.episodes if e.acting and "sit down" in e.meaning.names]
    report = anticipator.catalogue.show("sit down", [(t.stamps, t.joints) for t in real], True)
    assert any("misses" in warning or "still fires" in warning for warning in report.warnings)


def test_counter_examples_alone_put_no_action_on_a_list(anticipator, tmp_path):
    path = tmp_path / "a.yaml"
    with pytest.raises(InputError, match="not on the list"):
        add_examples(anticipator, path, "clap", examples("bow", 1), counter=True)
    add_examples(anticipator, path, "wave", examples("bow", 1), counter=True)
    path.write_text("- sit down")
    load_actions(anticipator, path)
    assert [action.name for action in anticipator.actions] == ["sit down"]


def test_examples_outlast_a_change_of_list_and_add_up_without_a_file(anticipator):
    add_examples(anticipator, None, "zx9", examples("bow", 1))
    anticipator.set_actions({"wave": []})
    anticipator.set_actions({"ZX9": []})
    assert fired(anticipator, examples("bow", 1)) == ["ZX9"]
    assert add_examples(anticipator, None, "zx9", examples("bow", 2)).examples == 2


def test_hands_and_sidedness_are_stored(anticipator, tmp_path):
    track, path = perform_in_turn(["thumbs up"], hands=True).tracks[0], tmp_path / "a.yaml"
    add_examples(anticipator, path, "zx9", [(track.stamps, track.joints)], one_sided=True)
    add_examples(anticipator, path, "zx9", examples("thumbs up", 1))
    shown = taught_store.read_shown(path, "zx9")
    assert shown.one_sided and [each.joints.shape[1] for each in shown.examples] == [57, 15]


def test_examples_that_cannot_be_saved_change_nothing(anticipator, tmp_path):
    (tmp_path / "a.taught").write_text("a file, where the folder should be")
    before = anticipator.actions
    with pytest.raises(InputError, match="cannot save"):
        add_examples(anticipator, tmp_path / "a.yaml", "zx9", examples("bow", 1))
    assert anticipator.actions == before
