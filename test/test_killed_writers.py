"""A process is killed before each file operation of a write in turn."""

import itertools
import multiprocessing
import os
import shutil
import signal
import sys

import pytest

from ros2_skaa import Anticipator, atomic
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.formats.recordings import read_recording, write_recording
from ros2_skaa.model.folder import SHIPPED, read_model
from ros2_skaa.stream import taught_store
from ros2_skaa.stream.actions_file import add_examples, load_actions

OPERATIONS = {"open", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "sqlite3.connect"}

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture(scope="module")
def track():
    return perform_in_turn(["bow"]).tracks[0].between(1, 2)


def states_after_kills(write, read, folder):
    """What `read` finds after each kill, up to the first run that is not killed."""

    def write_until(last):
        count = itertools.count()

        def kill(event, arguments):
            is_ours = str(folder) in str(arguments[:1]) or event != "open"
            if event in OPERATIONS and is_ours and next(count) == last:
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(kill)
        write()

    states = []
    for last in range(100):
        writer = multiprocessing.get_context("fork").Process(target=write_until, args=[last])
        writer.start()
        writer.join(60)
        writer.kill()
        assert writer.exitcode in (0, -signal.SIGKILL)
        states.append(read())
        if writer.exitcode == 0:
            return states
    raise AssertionError("the write never finished")


@pytest.mark.parametrize("name", ["bag", "a.mcap", "a.db3", "a.csv"])
def test_a_recording_is_the_old_one_or_the_new_one(tmp_path, track, name):
    write_recording(path := tmp_path / name, track.frames("old"))
    states = states_after_kills(
        lambda: write_recording(path, track.frames("new"), overwrite=True),
        lambda: [person for frame in read_recording(path) for person in frame.people],
        tmp_path,
    )
    whole = [[person] * len(track.stamps) for person in ("old", "new")]
    assert [state for state, _ in itertools.groupby(states)] == whole


def test_a_taught_action_keeps_its_earlier_examples(tmp_path, track):
    anticipator, path = Anticipator.load(device="cpu"), tmp_path / "actions.yaml"
    example = track.stamps, track.joints
    add_examples(anticipator, path, "halt", [example] * 2)

    def count_examples():
        load_actions(anticipator, path)
        return len(taught_store.read_shown(path, "halt").examples)

    states = states_after_kills(
        lambda: add_examples(anticipator, path, "halt", [example]), count_examples, tmp_path
    )
    assert (states[0], states) == (2, sorted(states)) and states[-1] > 2


def test_a_model_is_the_old_one_or_the_new_one(tmp_path, monkeypatch):
    import torch

    from ros2_skaa.model import export
    from ros2_skaa.model.network import load_network

    old = read_model(path := shutil.copytree(SHIPPED, tmp_path / "model"))
    network, words = load_network(old), {"new": old.vocabulary["wave"]}
    monkeypatch.setattr(export, "graph_of", lambda *_: b"exporting is slow, and writes nothing")

    def write():
        torch.set_num_threads(1)  # OpenMP's threads do not survive a fork
        export.write_model(path, network, old.manifest, words, old.topics)

    states = states_after_kills(write, lambda: list(read_model(path).vocabulary), tmp_path)
    assert [state for state, _ in itertools.groupby(states)] == [list(old.vocabulary), ["new"]]


def test_a_folder_is_replaced_where_folders_cannot_be_swapped(tmp_path, track, monkeypatch):
    monkeypatch.setattr(atomic, "_exchange", lambda *_: False)
    for person in ("old", "new"):
        write_recording(tmp_path / "bag", track.frames(person), overwrite=True)
    assert list(next(read_recording(tmp_path / "bag")).people) == ["new"]
    assert [path.name for path in tmp_path.iterdir()] == ["bag"]
