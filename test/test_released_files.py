"""What release d4ce116 wrote, from generated motion, opens whole.

The take is 74 frames of one person who waves and sits down. `run` is a bag of that take with the
model's answers, and `well done` was taught by two claps.
"""

import shutil

import numpy as np
import pytest
from repository import REPOSITORY

from ros2_skaa import Anticipator
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.formats.bags.bag import read_events
from ros2_skaa.formats.label_csv import read_labels
from ros2_skaa.formats.messages import stamp_of
from ros2_skaa.formats.recordings import read_recording
from ros2_skaa.skeleton.recording import Label
from ros2_skaa.stream import taught_store
from ros2_skaa.stream.actions_file import load_actions

RELEASED = REPOSITORY / "test" / "fixtures" / "v1"


def started(anticipator, frames):
    results = [anticipator.step(frame.stamp, frame.people) for frame in frames]
    return [(e.action, e.stamp) for r in results for e in r.events if e.kind == "started"]


@pytest.mark.parametrize("name", ["take.csv", "run"])
def test_skeletons(name):
    rows = np.genfromtxt(RELEASED / "take.csv", delimiter=",", skip_header=1)
    frames = list(read_recording(RELEASED / name))
    assert len(frames) == 74 and not frames[2].people and np.isnan(frames[4].people["7"][11]).all()
    for frame, row in zip(frames, rows, strict=True):
        assert frame.stamp == row[0]
        for pose in frame.people.values():
            np.testing.assert_array_equal(pose, row[2:].astype(np.float32).reshape(15, 3))


def test_a_bag_of_the_camera_node_is_known_to_be_from_pixels():
    frames = list(read_recording(RELEASED / "run"))
    assert all(frame.scene.from_pixels for frame in frames)
    assert frames[0].confidences["7"] == pytest.approx([0.9] * 15)


def test_events():
    events = [(stamp_of(e.header), e.action, e.kind) for e in read_events(RELEASED / "run")]
    assert events == [
        (2.0, "wave", "started"),
        (4.1, "wave", "ended"),
        (6.2, "sit down", "started"),
        (7.1, "sit down", "ended"),
    ]


def test_labels():
    labels = read_labels(RELEASED / "take.labels.csv")
    assert labels == [Label(1.0, 3.79, "wave", "7"), Label(5.73, 6.68, "sit down", "7")]


def test_the_model_gives_the_events_that_it_gave():
    anticipator = Anticipator.load(RELEASED / "model", "cpu")
    assert len({action.threshold for action in anticipator.actions}) == 1
    events = started(anticipator, read_recording(RELEASED / "take.csv"))
    assert events == [
        ("wave", pytest.approx(2, abs=0.11)),
        ("sit down", pytest.approx(6.2, abs=0.11)),
    ]


def test_taught_actions_and_their_list(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "v1", ignore=shutil.ignore_patterns("model"))
    anticipator = Anticipator.load(RELEASED / "model", "cpu")
    load_actions(anticipator, folder / "actions.yaml")
    actions = {action.name: action for action in anticipator.actions}
    assert list(actions) == ["wave", "sit down", "surrender", "well done"]
    assert actions["sit down"].threshold == 0.8 and actions["well done"].origin == "taught"
    assert actions["surrender"].descriptions == ("raise both hands",)
    examples = taught_store.read_shown(folder / "actions.yaml", "well done").examples
    assert [each.joints.shape for each in examples] == [(81, 15, 3), (57, 15, 3)]
    clap = perform_in_turn([0.3, "clap"], 1, heading=180).tracks[0]
    assert "well done" in dict(started(anticipator, clap.frames()))
