from dataclasses import replace

import numpy as np
import pytest
from rosbags.rosbag2 import Writer
from typer.testing import CliRunner

from ros2_skaa import Anticipator
from ros2_skaa.cli.main import app
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.formats.label_csv import read_labels, write_labels
from ros2_skaa.formats.recordings import read_recording, write_recording
from ros2_skaa.skeleton.recording import Frame, Label
from ros2_skaa.stream.results import Event
from ros2_skaa.view.content import spans_of

EPOCH = 1_700_000_000.0
NAMES = ["</script><img src=x>", '=SUM(1,2) "a"; b', "'+1", "$style 挥手"]


def view(*arguments):
    CliRunner().invoke(app, ["view", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def frames():
    """Person 7 acts; 8 stands by, with no legs in view."""
    track = perform_in_turn([1.0, "sit down", 1.5, "stand up", 1.5, "wave", 4.0], rate=10).tracks[0]
    bystander = track.joints[0] + [0, 1.2, 0]
    bystander[[10, 11, 13, 14]] = np.nan
    return [
        Frame(EPOCH + index / 10, {"7": joints, "8": bystander})
        for index, joints in enumerate(track.joints)
    ]


@pytest.fixture
def page_with(frames, tmp_path, visit):
    def make(labels):
        if not (tmp_path / "take.mcap").exists():
            write_recording(tmp_path / "take.mcap", frames)
        if labels is not None:
            write_labels(tmp_path / "take.labels.csv", labels)
        view(tmp_path / "take.mcap")
        return visit(tmp_path / "take.html")

    return make


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key.replace("Second", "Shift+ArrowRight"))
    page.evaluate("new Promise(requestAnimationFrame)")


def name(page, text):
    page.keyboard.insert_text(text)
    press(page, "Enter")


def saved(page):
    with page.expect_download() as download:
        press(page, "s")
    assert download.value.suggested_filename == "take.labels.csv"
    return [
        (round(label.start - EPOCH, 3), round(label.end - EPOCH, 3), label.action, label.person)
        for label in read_labels(download.value.path())
    ]


def label(start, end, action, person="7"):
    return Label(EPOCH + start, EPOCH + end, action, person)


def picture(page, canvas):
    return page.evaluate(f"document.getElementById('{canvas}').toDataURL()")


def test_labels_start_as_the_models_events_and_scores_are_its_own(page_with, tmp_path):
    page, anticipator = page_with(None), Anticipator.load()
    results = [anticipator.step(f.stamp, f.people) for f in read_recording(tmp_path / "take.mcap")]
    started = [event for result in results for event in result.events if event.kind == "started"]
    assert started
    assert [(start, action, who) for start, _, action, who in saved(page)] == [
        (round(event.stamp - EPOCH, 3), event.action, event.person) for event in started
    ]
    press(page, "n")
    said = next(r for r in results if r.stamp == started[0].stamp).predictions[started[0].person]
    action, percent = page.locator("#scores tr").first.locator("td").all_inner_texts()
    assert action == said.label
    assert float(percent.rstrip("%")) == pytest.approx(100 * said.confidence, abs=1)


def test_marking_adjusting_deleting_and_undoing_by_keyboard(page_with):
    page = page_with([label(5, 6, "old"), label(7, 8, "wrong")])
    press(page, "Second m Second ArrowRight m")
    name(page, "  lift   box ")
    press(page, "ArrowRight o n ArrowLeft i n Delete Home ArrowDown m Second m")
    expected = [(0, 1, "lift box", "8"), (1, 2.2, "lift box", "7"), (4.9, 6, "old", "7")]
    assert saved(page) == expected
    press(page, "2")
    assert saved(page)[0] == (0, 1, "old", "8")
    press(page, "Shift+Delete")
    assert saved(page) == []
    press(page, "z z")
    assert saved(page) == expected


@pytest.mark.parametrize(
    ("keys", "cause"),
    [("n Second Second Second o", "overlaps"), ("n ArrowLeft o", "end after"), ("i", "Choose")],
)
def test_an_edit_that_would_spoil_the_file_is_refused(page_with, keys, cause):
    page = page_with([label(1, 2, "a"), label(3, 5, "b", None)])
    press(page, keys)
    assert cause in page.inner_text("#status")
    assert saved(page) == [(1, 2, "a", "7"), (3, 5, "b", None)]


def test_unsaved_work_survives_a_reload_and_a_new_page(page_with):
    page = page_with([label(1, 2, "a"), label(3, 4, "b")])
    press(page, "n Delete")
    page.reload()
    press(page, "Home")
    assert "1 label, not saved" in page.inner_text("#status")
    page = page_with([label(8, 9, "c")])
    assert saved(page) == [(3, 4, "b", "7")]
    page.reload()
    assert saved(page) == [(3, 4, "b", "7")]
    assert saved(page_with([label(6, 7, "edited since")])) == [(6, 7, "edited since", "7")]


def test_names_stay_text_in_the_page_and_in_the_csv(page_with):
    page = page_with([label(index, index + 0.5, text) for index, text in enumerate(NAMES)])
    press(page, "End m ArrowLeft m")
    name(page, "@<b>typed</b>")
    assert page.locator("#shortcuts li").all_inner_texts()[:5] == ["@<b>typed</b>", *NAMES]
    assert page.locator("img, b").count() == 0
    assert [action for _, _, action, _ in saved(page)] == [*NAMES, "@<b>typed</b>"]
    with page.expect_download() as download:
        page.click("#save")
    assert ",\"'=SUM" in download.value.path().read_text("utf-8")


def test_playing_scrubbing_and_turning(page_with):
    page = page_with([])
    press(page, "Home")
    first = picture(page, "stage")
    press(page, "Space")
    page.locator("#clock", has_not_text="0:00.").wait_for()
    press(page, "Space")
    box = page.locator("#timeline").bounding_box()
    page.mouse.click(box["x"] + 111, box["y"] + 150)
    press(page, "Escape")
    assert page.inner_text("#clock").startswith("0:00.0")
    assert page.inner_text("#person") == "Person 8"
    press(page, "ArrowUp Second Second")
    later = picture(page, "stage")
    page.mouse.move(200, 200)
    page.mouse.down()
    page.mouse.move(300, 200)
    press(page, "Escape")
    assert len({first, later, picture(page, "stage")}) == 3


def test_a_bags_own_events_show_beside_the_recomputed(frames, tmp_path, visit):
    with Writer(tmp_path / "bag", version=8) as writer:
        skeletons, events = (
            writer.add_connection(topic, f"ros2_skaa/msg/{kind}", typestore=messages.typestore())
            for topic, kind in [("/a/skeletons", "SkeletonArray"), ("/a/events", "ActionEvent")]
        )
        for time, frame in enumerate(frames):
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
    page = visit(tmp_path / "bag.html")
    page.evaluate("""() => {
        const pen = document.getElementById("timeline").getContext("2d");
        window.written = [];
        pen.fillText = (text) => written.push(text);
    }""")
    press(page, "Home")
    assert {"model", "bag", "salute"} <= set(page.evaluate("written"))


def test_a_recording_of_nobody_still_opens(tmp_path, visit):
    write_recording(tmp_path / "empty.csv", [Frame(0.0, {})])
    view(tmp_path / "empty.csv")
    page = visit(tmp_path / "empty.html")
    press(page, "ArrowDown ArrowRight + n m")
    assert "nobody to label" in page.inner_text("#status")


def test_only_an_earlier_page_is_replaced(frames, tmp_path):
    write_recording(tmp_path / "take.csv", frames[:5])
    (tmp_path / "take.html").write_text("my notes")
    with pytest.raises(InputError, match="not replaced"):
        view(tmp_path / "take.csv")
    assert (tmp_path / "take.html").read_text() == "my notes"


def test_half_of_an_event_pair_is_kept_only_if_it_is_the_start():
    started = Event(2, 5.0, "7", "wave", "started", "", 0.9, (0, 0, 0))
    orphan = replace(started, id=1, stamp=1.0, kind="ended")
    assert [(span.start, span.end) for span in spans_of([orphan, started], 9.0)] == [(5.0, 9.0)]
