import numpy as np
import pytest

from ros2_skaa.data.captions.facts import facts_of
from ros2_skaa.data.captions.words import caption_wordings, conjugations
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.model.vocabulary import mirror_words
from ros2_skaa.stream.sampling import interpolate


def true_facts(action):
    clip = perform_in_turn([action])
    (track,), (label,) = clip.tracks, clip.labels
    joints = interpolate(track.stamps, track.joints, np.linspace(label.start, label.end, 40))
    both_ways = facts_of(joints[None], np.array([label.end - label.start]))
    assert both_ways[0].keys() == caption_wordings().keys()
    return [{name for name, holds in facts.items() if holds[0]} for facts in both_ways]


@pytest.mark.parametrize(
    ("action", "true", "false"),
    [
        ("raise a hand", {"right/raises", "one/raises", "in_place"}, {"left/raises", "goes_down"}),
        ("sit down", {"goes_down", "knees_bend"}, {"goes_up", "to_floor"}),
        ("stand up", {"goes_up"}, {"goes_down"}),
        ("fall", {"to_floor", "goes_down"}, {"upright"}),
        ("clap", {"hands_together"}, {"hands_wide"}),
        ("walk", {"forward"}, {"backward", "in_place"}),
        ("kick", {"right/leg_lifts"}, {"left/leg_lifts"}),
    ],
)
def test_facts_are_true_of_the_motion(action, true, false):
    facts, of_the_image = true_facts(action)
    assert true <= facts
    assert not false & facts
    assert of_the_image == {
        mirror_words(fact.replace("_", " ")).replace(" ", "_") for fact in facts
    }


def test_mirrored_words_swap_sides_and_nothing_else():
    text = "upright, the left hand goes rightward and counter-clockwise, then clockwise"
    image = "upright, the right hand goes leftward and clockwise, then counter-clockwise"
    assert mirror_words(text) == image


def test_verbs_are_conjugated():
    assert conjugations("sit down") == ("sit down", "sitting down", "a person sits down")
    assert conjugations("wave")[1:] == ("waving", "a person waves")
    assert conjugations("reach up")[2] == "a person reaches up"
