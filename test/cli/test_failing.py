"""A command that cannot go on says why in one line, and leaves nothing behind."""

import json
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pose_files
import pytest
import typer
from repository import REPOSITORY

from ros2_skaa.cli.labelled import is_config, load_takes
from ros2_skaa.cli.main import app
from ros2_skaa.cli.options import InputOptions
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.formats.recordings import read_recording, write_recording
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Frame, Scene

RELEASED = REPOSITORY / "test" / "fixtures" / "v1"
WALK = perform_in_turn([0.5, "walk", "walk"], rate=pose_files.RATE).tracks[0].joints


@pytest.mark.parametrize("command", ["predict", "convert", "teach", "view", "train", "evaluate"])
def test_every_command_takes_every_input_option(command):
    taken = {parameter.name for parameter in typer.main.get_command(app).commands[command].params}
    assert taken >= vars(InputOptions()).keys()


@pytest.mark.parametrize(
    ("name", "up", "given"),
    [
        ("a.csv", "y", []),
        ("a.csv", "-z", []),
        ("a.csv", "x", ["--up=-y"]),
        ("a.trc", "y", ["--up=x"]),
    ],
)
def test_a_wrong_up_gives_no_event_and_the_option_that_mends_it(skaa, name, up, given):
    markers = {joint: joint for joint in BODY15.joints}
    csv = pose_files.named_csv(WALK @ pose_files.VIEWS[up])
    Path(name).write_text(csv if name == "a.csv" else pose_files.trc(WALK, markers))
    message, output = skaa("predict", name, *given)
    assert not output.out and message.replace("=", " ").endswith(f"give --up {up}")
    status, output = skaa("convert", name, "b.mcap", *given)
    assert status == 0 and message.removeprefix("skaa: ") in output.err
    assert skaa("predict", name, f"--up={up}")[0] == 0


def test_a_bag_that_was_made_from_milliseconds_can_be_mended(skaa):
    frames = list(read_recording(RELEASED / "take.csv"))
    write_recording("a.mcap", [replace(frame, stamp=frame.stamp * 1000) for frame in frames])
    assert "give --time-unit ms" in skaa("convert", "a.mcap", "new/a.csv")[0]
    assert not Path("new").exists()
    for option in (["--time-unit", "ms"], ["--rate", "10"]):
        skaa("convert", "a.mcap", "a.csv", "--overwrite", *option)
        stamps = [frame.stamp for frame in read_recording("a.csv")]
        assert stamps == pytest.approx([frame.stamp for frame in frames])


@pytest.mark.parametrize("name", ["a.csv", "a.mcap"])
def test_a_blind_camera_is_not_an_empty_room(skaa, name):
    frames = list(read_recording(RELEASED / "take.csv"))
    black = [Frame(frame.stamp, {}, scene=Scene(blind="the picture is black")) for frame in frames]
    write_recording(name, black)
    assert "from 0.00 to 7.30 s: the picture is black" in skaa("predict", name)[0]

    write_recording(name, frames[:50] + black[50:], overwrite=True)
    status, output = skaa("predict", name, "--json")
    assert status == 0 and "24 frames from 5.00 to 7.30 s: the picture is black" in output.err
    assert json.loads(output.out.splitlines()[-1])["faults"] == ["the picture is black"]


def test_a_file_that_breaks_off_still_closes_its_events(skaa):
    lines = (RELEASED / "take.csv").read_text().splitlines()
    Path("a.csv").write_text("\n".join(lines[:35])[:-100])
    message, output = skaa("predict", "a.csv", "--model", RELEASED / "model")
    assert "line 35" in message and "CANCELLED wave (stale)" in output.out


def test_our_own_cameras_skeletons_are_never_refused(skaa):
    track = perform_in_turn([2.0]).tracks[0]
    upside_down = replace(track, joints=track.joints @ pose_files.VIEWS["-z"])
    write_recording("a.csv", upside_down.frames())
    assert "--up=-z" in skaa("predict", "a.csv")[0]
    seen = [replace(frame, scene=Scene(from_pixels=True)) for frame in upside_down.frames()]
    write_recording("b.csv", seen)
    assert skaa("predict", "b.csv")[0] == 0


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_full_disk_behind_the_output(form):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "ros2_skaa.cli", "predict", RELEASED / "take.csv", *form]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, timeout=120)
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert done.stderr.startswith("skaa: ") and "No space left" in done.stderr


def test_a_command_that_is_told_to_stop_removes_its_draft(skaa, monkeypatch, tmp_path):
    def frames(*_, **__):
        yield Frame(1.0, {})
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(InputOptions, "read", frames)
    assert skaa("convert", "any.csv", "new/folder/bag")[0] == 128 + signal.SIGTERM
    assert not list(tmp_path.iterdir())


def test_a_folder_with_its_actions_and_labels_can_be_named_whole():
    inputs = [path for path in RELEASED.iterdir() if path.name != "run"]
    assert not any(map(is_config, inputs)) and is_config(REPOSITORY / "config/recipes/shipped.yaml")
    assert [take.recording.name for take in load_takes(inputs, None, InputOptions())] == [
        "take.csv"
    ]
