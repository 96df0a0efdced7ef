import json
import subprocess
import sys
from dataclasses import replace

import pytest
from repository import REPOSITORY

from ros2_skaa import Anticipator
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.formats.recordings import read_recording, write_recording

RELEASED = REPOSITORY / "test" / "fixtures" / "v1"


@pytest.fixture(scope="module")
def frames():
    return list(perform_in_turn([1.0, "wave"]).tracks[0].frames("7"))


def in_millimetres(frame):
    return replace(frame, people={"7": frame.people["7"] * 1000})


def test_json_is_each_step_of_the_anticipator(skaa, frames):
    write_recording("in.csv", frames)
    status, output = skaa("predict", "in.csv", "--json")
    assert (status, output.err) == (0, "")
    anticipator = Anticipator.load()
    for line, frame in zip(output.out.splitlines(), read_recording("in.csv"), strict=True):
        printed, result = json.loads(line), anticipator.step(frame.stamp, frame.people)
        assert printed["stamp"] == frame.stamp
        assert {name: (p["label"], p["scores"]) for name, p in printed["predictions"].items()} == {
            name: (p.label, pytest.approx(p.scores, abs=1e-5))  # a batch rounds differently
            for name, p in result.predictions.items()
        }


def test_json_and_the_transcript_carry_each_persons_state(skaa):
    arguments = "predict", RELEASED / "take.csv", "--model", RELEASED / "model"
    steps = list(map(json.loads, skaa(*arguments, "--json")[1].out.splitlines()))
    waving = steps[30]["predictions"]["7"]
    assert (waving["posture"], waving["locomotion"]) == ("standing", "still")
    assert (waving["open_actions"], waving["seen"]) == (["wave"], True)
    assert waving["speed"] < 0.2 and 0.8 < waving["height"] < 1.1 and waving["facing_robot"] > 0.5
    assert abs(waving["heading"]) > 2.6
    assert steps[5]["predictions"]["7"]["pointing"] is None and "forecast" in waving
    assert "posture standing, locomotion still, open_actions wave, speed" in skaa(*arguments)[1].out


def test_every_format_converts_to_the_next(skaa, frames, tmp_path):
    write_recording("a.csv", [replace(frame, stamp=round(frame.stamp, 6)) for frame in frames])
    for source, target in [
        ("a.csv", "b"),
        ("b", "c.mcap"),
        ("c.mcap", "d.db3"),
        ("d.db3", "e.csv"),
    ]:
        assert skaa("convert", source, target)[0] == 0
    assert (tmp_path / "e.csv").read_text() == (tmp_path / "a.csv").read_text()


@pytest.mark.parametrize("command", [["predict"], ["convert", "out.mcap"]])
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent.csv", "No such file"),
        ("junk.csv", "not UTF-8"),
        ("junk.mcap", "magic"),
        ("junk.db3", "not a database"),
        ("junk.xlsx", "unknown format"),
        ("folder", "no metadata.yaml"),
        ("cut.csv", "line 31"),
    ],
)
def test_an_unreadable_file_gets_one_line_and_no_output_file(
    skaa, frames, tmp_path, command, name, cause
):
    if name.startswith("junk"):
        (tmp_path / name).write_bytes(b"\xff" * 2000)
    (tmp_path / "folder").mkdir()
    write_recording(cut := tmp_path / "cut.csv", frames[:30])
    cut.write_text(cut.read_text()[:-100])
    before = set(tmp_path.iterdir())
    message, _ = skaa(command[0], name, *command[1:])
    assert message.startswith(f"skaa: {name}: ") and cause in message and "\n" not in message
    assert set(tmp_path.iterdir()) == before


def test_millimetres_are_refused_but_one_glitch_is_skipped(skaa, frames):
    write_recording("all.csv", map(in_millimetres, frames))
    message, output = skaa("predict", "all.csv")
    assert "all.csv" in message and "millimetres" in message and not output.out

    write_recording("one.csv", [*frames[:20], in_millimetres(frames[20]), *frames[21:], frames[-2]])
    status, output = skaa("predict", "one.csv")
    assert status == 0 and "person 7" in output.out
    assert "frames refused: 1" in output.err and "repeated stamp: 1" in output.err


def test_the_demo_needs_neither_ros_nor_torch():
    code = "import sys; sys.modules.update(rclpy=None, torch=None); import ros2_skaa.cli.__main__"
    lines = subprocess.check_output([sys.executable, "-c", code, "demo", "--json"], timeout=120)
    steps = list(map(json.loads, lines.splitlines()))
    assert sum(bool(step["predictions"]) for step in steps) > len(steps) / 2
