"""The shipped model's signals: from pixels, held, and on other bodies.

It was trained on these videos' people, so this guards the path and is no measure of accuracy.
"""

import numpy as np
import pytest
from streams import play, started

from ros2_skaa import Anticipator
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.data.sets import load_set
from ros2_skaa.data.sets.filmed import SIGNALS, main_track
from ros2_skaa.data.signals import bodies_in, on_body, rise_of
from ros2_skaa.inputs.reading import read_input
from ros2_skaa.skeleton.convert import mirror
from ros2_skaa.skeleton.layouts import BODY

RATE = 20


@pytest.fixture(scope="module")
def filmed(shared_data):
    def track(kind):
        (video,) = (shared_data / "signals").glob(f"p2_{kind}_*_4m.mp4")
        return main_track(list(read_input(video)))

    return {kind: track(kind) for kind in ("greeting", "come", "stop", "left", "attention", "yes")}


def results_of(joints):
    return play(Anticipator.load(device="cpu"), np.arange(len(joints)) / RATE, joints)


def actions_in(joints):
    return [event.action for event in started(results_of(joints))]


def test_each_signal_starts_its_event_and_no_other_with_either_hand(filmed):
    for kind, track in filmed.items():
        for joints in (track.joints, mirror(track.joints)):
            assert set(actions_in(joints)) == {SIGNALS[kind]}


def test_thumbs_up_needs_a_seen_hand(filmed):
    assert "thumbs up" not in actions_in(filmed["yes"].joints[:, BODY])


@pytest.mark.parametrize("kind", ["stop", "left", "attention"])
def test_a_held_signal_is_open_until_the_arm_drops(filmed, kind):
    joints, rise = filmed[kind].joints, rise_of(filmed[kind])
    held = np.concatenate([joints[:-10:-1], joints[-9:]] * 10)
    rest = joints[:1].repeat(RATE, axis=0)
    results = results_of(np.concatenate([joints, held, joints[::-1], rest]))
    start, end = (event for result in results for event in result.events)
    assert (start.action, end.kind) == (SIGNALS[kind], "ended")
    dropping = np.flatnonzero(rise.heights < rise.heights[rise.top] - 0.15)[-1]
    assert end.stamp - (len(joints) + len(held)) / RATE > 0
    assert end.stamp - (2 * len(joints) + len(held) - dropping) / RATE < 0.5
    assert actions_in(held[: 2 * RATE]) == [SIGNALS[kind]]


def test_a_stop_works_on_real_bodies_that_sit_or_walk(filmed, shared_data):
    found = bodies_in(clip.tracks[0] for clip in load_set("humanact12", shared_data))
    for way in ("seated", "walking"):
        said = [actions_in(on_body(filmed["stop"], body).joints) for body in found[way][:5]]
        assert said and all("signal stop" in actions for actions in said), way


@pytest.mark.parametrize(
    ("action", "words"),
    [
        ("thumbs up", "thumb up"),
        ("signal stop", "an open palm facing out"),
        ("make a fist", "a fist"),
        ("peace sign", "two fingers"),
    ],
)
def test_a_hand_shape_in_words_finds_that_hand(action, words):
    shapes = ("thumb up", "an open palm facing out", "a fist", "two fingers")
    anticipator = Anticipator.load(device="cpu")
    anticipator.set_actions({f"shape {n}": [shape] for n, shape in enumerate(shapes)})
    (track,) = perform_in_turn([action], hands=True).tracks
    events = started(play(anticipator, track.stamps, track.joints))
    assert [event.action for event in events] == [f"shape {shapes.index(words)}"]
