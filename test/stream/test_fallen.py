"""Events from a person's state, and people who are lost on the floor."""

import numpy as np
import pytest
from scripted import by_posture, scripted
from streams import act, events_of, play, started, story

from ros2_skaa.skeleton.recording import Scene
from ros2_skaa.stream.people import UNSEEN_ON_THE_FLOOR

LYING = "lying on the floor"
FALL = act("fall", 3.0, rate=15)
ON_THE_FLOOR = FALL.joints[-1]
STANDING = FALL.joints[0] - [*(FALL.joints[0, 0] - ON_THE_FLOOR[0])[:2], 0]  # at the same place


class Room:
    def __init__(self, actions=("fall", LYING), opinion=by_posture):
        self.anticipator, _ = scripted(list(actions), opinion)
        self.results, self.now = [], 0.0

    def shows(self, seconds, people, scene=None, rate=15):
        stamps = self.now + np.arange(1, round(seconds * rate) + 1) / rate
        results = [self.anticipator.step(stamp, people, scene) for stamp in stamps]
        self.results += results
        self.now = stamps[-1]
        return results

    def plays(self, joints):
        return [result for pose in joints for result in self.shows(1 / 15, {"1": pose})]


@pytest.fixture
def room():
    """Person 1 has fallen, and has been unseen for two seconds."""
    room = Room()
    room.plays(FALL.joints)
    room.shows(2, {})
    return room


def test_walking_is_open_beside_a_gesture():
    anticipator, model = scripted(["wave", "walk"])
    model.says({"wave": 0.95})
    track = act("walk")
    results = play(anticipator, track.stamps, track.joints)
    assert {"wave", "walk"} in [set(result.predictions["1"].open_actions) for result in results]
    assert story(results) == [("wave", "started"), ("walk", "started"), ("walk", "finished")]


def test_a_state_that_is_not_listed_gives_no_event_but_is_reported():
    said = Room(["wave"]).shows(1, {"1": ON_THE_FLOOR})
    assert not events_of(said)
    assert said[-1].predictions["1"].posture == "lying"


def test_someone_found_on_the_floor_is_reported_for_as_long_as_they_lie():
    joints = ON_THE_FLOOR + np.random.default_rng(0).normal(0, 0.01, (300, 15, 3))
    assert story(Room().plays(joints)) == [(LYING, "started")]


def test_someone_lost_on_the_floor_stays_until_a_stated_time_passes(room):
    assert all("1" in result.predictions for result in room.results)
    said = room.results[-1].predictions["1"]
    assert (said.seen, said.posture, said.open_actions) == (False, "lying", [LYING])
    assert said.position == pytest.approx(ON_THE_FLOOR[0])
    assert sum(said.scores.values()) + said.idle + said.unknown == 1
    assert not events_of(room.shows(UNSEEN_ON_THE_FLOOR - 3, {}, rate=4))
    assert story(room.shows(2, {})) == [(LYING, "lost")]
    assert not room.results[-1].predictions


def test_the_same_id_back_on_the_floor_keeps_its_event(room):
    assert not events_of(room.shows(3, {"1": ON_THE_FLOOR}))
    said = room.results[-1].predictions["1"]
    assert said.seen and said.open_actions == [LYING]


def test_a_new_id_on_the_floor_there_takes_the_alarm_over_with_no_gap(room):
    results = room.shows(2, {"2": ON_THE_FLOOR})
    assert [(e.person, e.kind) for e in events_of(results)] == [
        ("2", "started"),
        ("1", "cancelled"),
    ]
    assert list(results[-1].predictions) == ["2"]


@pytest.mark.parametrize("name", ["1", "2"])
def test_someone_who_rises_there_ends_it(room, name):
    assert story(room.shows(2, {name: STANDING})) == [(LYING, "finished")]
    assert list(room.results[-1].predictions) == [name]


@pytest.mark.parametrize("name", ["1", "2"])
def test_a_passing_ghost_does_not_end_it(room, name):
    assert not events_of(room.shows(0.4, {name: STANDING}) + room.shows(2, {}))
    assert room.results[-1].predictions["1"].open_actions == [LYING]


def test_someone_who_comes_to_help_does_not_end_it(room):
    for distance in np.arange(3, 0.3, -0.06):
        room.shows(1 / 15, {"helper": STANDING + np.array([distance, 0, 0])})
    said = room.shows(3, {"helper": STANDING + np.array([0.3, 0, 0])})[-1].predictions
    assert said["1"].open_actions == [LYING]


@pytest.mark.parametrize("pause", ["blind", "gap", "reset"])
def test_a_pause_closes_the_event_as_stale_and_it_opens_again_after(room, pause):
    if pause == "reset":
        (closed,) = room.anticipator.reset("stale", keep_fallen=True)
    else:
        room.now += 2 * (pause == "gap")
        closed = room.shows(1 / 15, {}, Scene(blind="black" * (pause == "blind")))[0].events[0]
    assert (closed.action, closed.reason) == (LYING, "stale")
    assert room.shows(1, {})[-1].predictions["1"].open_actions == [LYING]


def test_a_reset_forgets_them(room):
    assert [event.action for event in room.anticipator.reset()] == [LYING]
    assert not room.shows(1, {})[-1].predictions


def sinking(track, metres):
    """The poses until the neck has come down that far."""
    return track.joints[: np.argmax(track.joints[:, 1, 2] < track.joints[0, 1, 2] - metres) + 1]


def test_someone_who_drops_out_of_sight_has_fallen_though_the_network_saw_nothing():
    room = Room(opinion=lambda window: {})
    assert not started(room.plays(sinking(FALL, 0.6)))
    results = room.shows(2, {})
    assert story(results) == [("fall", "started"), ("fall", "finished"), (LYING, "started")]
    assert not results[-1].predictions["1"].seen


def test_a_fall_that_is_open_when_they_are_lost_is_not_cancelled():
    room = Room()
    while not started(room.results):
        room.plays(FALL.joints[len(room.results) :][:1])
    room.shows(2, {})
    assert sorted(story(room.results)) == [
        ("fall", "finished"),
        ("fall", "started"),
        (LYING, "started"),
    ]


def test_someone_who_sits_down_out_of_sight_has_left():
    room = Room()
    room.plays(sinking(act("sit down", rate=15), 0.3))
    assert not room.shows(2, {})[-1].predictions
    assert not events_of(room.results)
