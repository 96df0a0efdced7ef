"""`skaa view`, from real files to the page and on to the next command."""

import shlex
import shutil
from dataclasses import replace

import pytest
from camera_drivers import driver_messages, write_bag
from pages import EPOCH, User, scene
from repository import REPOSITORY
from rosbags.rosbag2 import Writer
from typer.main import get_command
from typer.testing import CliRunner

from ros2_skaa import Anticipator
from ros2_skaa.cli.main import app
from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.formats.recordings import read_recording, write_recording
from ros2_skaa.skeleton.recording import Frame
from ros2_skaa.stream.results import Event
from ros2_skaa.view.content import spans_of

V1 = REPOSITORY / "test" / "fixtures" / "v1"
VIDEO_SIZE = """(video) => new Promise((done) => {
    video.onloadeddata = video.onerror = () => done([video.videoWidth, video.videoHeight]);
    if (video.readyState > 1 || video.error) video.onerror();
})"""


def view(*arguments):
    result = CliRunner().invoke(app, ["view", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_the_scores_are_the_models_and_the_commands_shown_run(tmp_path, visit):
    take = shutil.copy(V1 / "take.csv", tmp_path / "Ann's take.csv")
    (tmp_path / "list.yaml").write_text("- wave\n- clap\n")
    view(take, "--model", V1 / "model", "--actions", tmp_path / "list.yaml", "--no-hands")
    user, anticipator = User(visit(take.with_suffix(".html"))), Anticipator.load(V1 / "model")
    anticipator.set_actions({"wave": [], "clap": []})
    frames = list(read_recording(take))
    (said,) = [anticipator.step(f.stamp, f.people) for f in frames][-1].predictions.values()
    user.press("End")
    shown = {row.split("% ")[1]: int(row.split("%")[0]) for row in user.texts("#scores div")}
    expected = {**said.scores, "idle": said.idle, "unknown": said.unknown}
    assert shown == pytest.approx({name: 100 * p for name, p in expected.items()}, abs=1)

    user.press("Home Second m Second Second m")
    user.name("-$(it's)")
    user.saved()
    user.download.save_as(tmp_path / user.download.suggested_filename)
    user.push("#show-commands")
    teach, train = (shlex.split(user.text(name))[1:] for name in ("#teach", "#train"))
    assert "-$(it's)" in CliRunner().invoke(app, teach, catch_exceptions=False).output
    assert any((tmp_path / "list.taught").iterdir())
    given = get_command(app).commands[train[0]].make_context("train", train[1:]).params
    assert given["no_hands"]
    assert [str(path) for path in given["labels"]] == [str(tmp_path / "Ann's take.labels.csv")]


def test_a_video_that_browsers_play_is_used_where_it_lies(shared_data, tmp_path, visit):
    video = shutil.copy(min((shared_data / "signals").glob("p1_stop*1m.mp4")), tmp_path / "a.mp4")
    view(video)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.html", "a.mp4"]
    assert (tmp_path / "a.html").stat().st_size < 300_000
    page = visit(tmp_path / "a.html")
    assert min(page.locator("#video").evaluate(VIDEO_SIZE)) > 0
    User(page).press("Second")
    assert page.locator("#overlay").evaluate(
        "(c) => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)"
    )


@pytest.mark.parametrize("has_skeletons", [False, True])
def test_a_cameras_bag_gets_a_video_beside_its_page(has_skeletons, rgbd, tmp_path, visit):
    instants = [driver_messages(capture) for capture in rgbd[:4]]
    for instant, capture, frame in zip(instants * has_skeletons, rgbd, scene(1), strict=False):
        instant["/skeletons"] = messages.frame_to_message(replace(frame, stamp=capture.stamp))
    view(write_bag(tmp_path / "bag", instants))
    assert visit(tmp_path / "bag.html").locator("#video").evaluate(VIDEO_SIZE) == [640, 480]


def test_a_bags_own_events_show_beside_the_recomputed(tmp_path, visit):
    with Writer(tmp_path / "bag", version=8) as writer:
        skeletons, events = (
            writer.add_connection(topic, f"ros2_skaa/msg/{kind}", typestore=messages.typestore())
            for topic, kind in [("/a/skeletons", "SkeletonArray"), ("/a/events", "ActionEvent")]
        )
        for time, frame in enumerate(scene(5)):
            writer.write(skeletons, time, messages.encode(messages.frame_to_message(frame)))
        for time, kind, reason in [(2, "started", ""), (4, "ended", "finished")]:
            event = messages.build(
                events.msgtype,
                header=messages.header_at(EPOCH + time, "map"),
                **{"id": 1, "person": "7", "action": "salute", "kind": kind, "reason": reason},
                confidence=0.9,
                position=messages.build("geometry_msgs/msg/Point", x=0.0, y=0.0, z=0.0),
            )
            writer.write(events, time, messages.encode(event))
    view(tmp_path / "bag")
    assert User(visit(tmp_path / "bag.html")).texts(".bag .span") == ["salute"]


def test_a_recording_of_nobody_still_opens(tmp_path, visit):
    write_recording(tmp_path / "empty.csv", [Frame(0.0, {})])
    view(tmp_path / "empty.csv")
    user = User(visit(tmp_path / "empty.html"))
    user.press("ArrowDown ArrowRight + n ] m")
    assert "nobody to label" in user.text("#status")


def test_only_an_earlier_page_is_replaced(tmp_path):
    write_recording(tmp_path / "take.csv", scene(1))
    (tmp_path / "take.html").write_text("my notes")
    with pytest.raises(InputError, match="not replaced"):
        view(tmp_path / "take.csv")
    assert (tmp_path / "take.html").read_text() == "my notes"


def test_half_of_an_event_pair_is_kept_only_if_it_is_the_start():
    started = Event(2, 5.0, "7", "wave", "started", "", 0.9, (0, 0, 0))
    orphan = replace(started, id=1, stamp=1.0, kind="ended")
    assert [(span.start, span.end) for span in spans_of([orphan, started], 9.0)] == [(5.0, 9.0)]
