"""Ordinary inputs that once gave wrong results, beside the data sets where they are to hand.

They are cut from UT-Kinect and GMDCSA24, so they are not in the repository. The model is the
released one, whose opinion of the clean files is known, except in the test that says otherwise.
"""

import json
import re

import pytest
from repository import REPOSITORY

from ros2_skaa.model.folder import SHIPPED

MODEL = REPOSITORY / "test" / "fixtures" / "v1" / "model"
SIT, WAVE = ["sit down", "stand up", "pick up from the floor"], ["wave", "clap"]
LYING = "lying on the floor"
FALL = ["fall", LYING]


@pytest.fixture
def predict(skaa, shared_data, monkeypatch):
    """The exit status or message, the steps, and the warnings."""
    if not (cases := shared_data.parent / "cases").is_dir():
        pytest.skip(f"no cases at {cases}")
    monkeypatch.chdir(cases)

    def run(arguments, model=MODEL):
        status, output = skaa("predict", *arguments.split(), "--json", "--model", model)
        return status, list(map(json.loads, output.out.splitlines())), output.err

    return run


def started(steps):
    actions = [e["action"] for step in steps for e in step["events"] if e["kind"] == "started"]
    return [action for action in actions if action not in ("walk", "run")]


@pytest.mark.parametrize(
    ("arguments", "actions"),
    [
        ("clean_sit.csv", SIT),
        ("clean_wave.csv", WAVE),
        ("clean_fall.csv", FALL),
        ("clean_fall.csv --actions clean_actions.yaml", ["fall"]),
        ("zeros_legs.csv", SIT),
        ("time_ms.csv --time-unit ms", SIT),
        ("time_ns.csv", SIT),
        ("time_frames.csv --rate 15", SIT),
        ("y_up.csv --up y", SIT),
        ("x_up.csv --up x", SIT),
        ("sides_swapped.csv --swap-sides", WAVE),
        ("left_handed.csv --left-handed", WAVE),
        ("sides_flicker.csv", SIT),
        ("id_jump_lying.csv", [*SIT[:2], LYING]),
        ("h36m_order.npy --layout h36m17 --rate 15", SIT),
        ("mediapipe_world.csv", WAVE),
        ("mediapipe_image.csv --rate 15 --image-size 640x480", WAVE),
        ("markers.trc", SIT),
        ("openpose --rate 15", SIT),
        ("kinect_v2.skeleton", SIT),
    ],
)
def test_events_in_order(predict, arguments, actions):
    status, steps, warnings = predict(arguments)
    assert (status, started(steps)) == (0, actions)
    assert not warnings or "hip-centred" in warnings


@pytest.mark.parametrize(
    ("arguments", "actions"),
    [
        ("clean_two_people.csv", SIT + WAVE),
        ("clean_two_people.csv --actions clean_actions.yaml", [*SIT[:2], "wave"]),
        ("column_id.csv", SIT + WAVE),
        ("column_person_id.csv", SIT + WAVE),
        ("ids_swap.csv", SIT + WAVE),
        ("ids_swap_lying.csv", [*SIT, LYING]),
    ],
)
def test_events_of_two_people(predict, arguments, actions):
    status, steps, warnings = predict(arguments)
    assert (status, {*started(steps)}, warnings) == (0, {*actions}, "")


def test_an_id_that_jumps_gives_nothing_false(predict):
    assert started(predict("id_jump.csv")[1]) in (SIT[:2], [*SIT[:2], "clap"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("time_ms.csv", "milliseconds, give --time-unit ms"),
        ("time_frames.csv", "frame numbers, give --rate"),
        ("y_up.csv", "give --up y"),
        ("y_up.csv --up x", "give --up y"),
        ("x_up.csv", "give --up x"),
        ("sides_swapped.csv", "swapped.* --swap-sides"),
        ("left_handed.csv", "mirrored.* --left-handed"),
        ("h36m_order.npy --layout coco17 --rate 15", "give --layout h36m17"),
        ("h36m_order.npy --layout coco17 --rate 15 --units m --up z", "give --layout h36m17"),
        ("mediapipe_image.csv --rate 15", "--image-size"),
        ("openpose", "give --rate"),
        ("video_black.mp4", "black"),
        ("video_cut.mp4", r"ends early.*\d"),
    ],
)
def test_refusals(predict, arguments, cause):
    message, steps, _ = predict(arguments)
    assert re.search(cause, str(message)) and not started(steps)


@pytest.mark.parametrize(
    ("arguments", "actions", "cause"),
    [
        ("hip_centred_sit.csv", SIT, "hip-centred"),
        ("hip_centred_fall.csv", FALL, "hip-centred"),
        ("clean_fall.csv --actions actions_true.yaml", ["fall"], "fall"),
        ("clean_fall.csv --actions actions_german.yaml", ["fall"], "English"),
        ("video_damaged.mp4", FALL, r"damaged.*\d"),
    ],
)
def test_the_right_events_or_a_cause_and_no_wrong_one(predict, arguments, actions, cause):
    status, steps, warnings = predict(arguments)
    is_explained = re.search(cause, f"{status} {warnings}") and {*started(steps)} <= {*actions}
    assert started(steps) == actions or is_explained


def test_a_mirrored_video_gives_the_clean_sides(predict):
    _, steps, _ = predict("video_mirrored.mp4 --mirror")
    hands = [p["hand"] for step in steps for p in step["predictions"].values() if p["hand"]]
    assert started(steps) == FALL
    assert sum(hand["side"] == "left" for hand in hands) > 0.9 * len(hands)


@pytest.mark.parametrize(
    ("name", "actions"),
    [
        ("clean_sit.csv", SIT),
        ("clean_wave.csv", WAVE),
        ("clean_fall.csv", FALL),
        ("clean_video.mp4", FALL),
        ("video_dim.mp4", FALL),
    ],
)
def test_the_shipped_model(predict, name, actions):
    """Only a model that has seen a camera's skeletons is sure of a fall before the landing."""
    assert started(predict(name, SHIPPED)[1]) == actions
