"""Labelling in Chromium, on pages with scripted content."""

import json
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from pages import ACTIONS, EPOCH, User, events_of, label, scene, standing, write_page

from ros2_skaa.evaluation.stream_metrics import score_events
from ros2_skaa.skeleton.recording import Frame
from ros2_skaa.view.page import Video
from ros2_skaa.view.video import copied_video, original_video

NAMES = ["</script><img src=x>", '=SUM(1,2) "a"; b', "'+1", "$style 挥手"]
BLUE, ORANGE = (0x6C, 0xB6, 0xFF), (0xFF, 0x9D, 0x6C)  # the left side and the right


def screenshot(user, selector):
    user.wait()
    png = np.frombuffer(user.page.locator(selector).screenshot(), np.uint8)
    return cv2.imdecode(png, cv2.IMREAD_COLOR)[..., ::-1].astype(int)


def coloured(picture, colour, tolerance=12):
    return np.abs(picture - colour).max(axis=2) < tolerance


def test_the_mouse_alone_makes_names_resizes_moves_deletes_undoes_and_redoes(user_of):
    user = user_of([])
    user.drag(2, 1)
    user.pick("beckon")
    user.drag(4, 5, "8")
    user.pick("wave")
    assert user.saved() == [(1, 2, "beckon", "7"), (4, 5, "wave", "8")]
    assert user.download.suggested_filename == "take.labels.csv"
    user.drag(1.98, 2.98)
    user.drag(1.02, 0.52)
    user.drag(4.5, 6.5, "8")
    moved = [(0.5, 3, "beckon", "7"), (6, 7, "wave", "8")]
    assert user.saved() == moved
    user.push("#delete")
    assert user.saved() == moved[:1]
    user.push("#undo")
    assert user.saved() == moved
    user.push("#redo")
    user.drag(5, 1)  # stops at the neighbour
    user.pick("bow")
    assert user.saved() == [moved[0], (3, 5, "bow", "7")]
    user.push("#undo")
    assert user.saved() == moved[:1]
    user.push("#play")
    user.page.locator("#clock", has_not_text="0:01.0").wait_for()


def test_the_keyboard_alone_does_too(user_of):
    user = user_of([label(5, 6, "old"), label(7, 8, "wrong")])
    user.press("Second m Second ArrowRight m")
    user.name("  lift   box ")
    user.press("ArrowRight o n ArrowLeft i n Delete Home ArrowDown m Second m Enter")
    expected = [(0, 1, "lift box", "8"), (1, 2.2, "lift box", "7"), (4.9, 6, "old", "7")]
    assert user.saved() == expected
    user.press("1")
    assert user.saved()[0] == (0, 1, "old", "8")


def test_a_name_typed_after_marking_is_the_labels_and_runs_no_shortcut(user_of):
    user = user_of([])
    user.press("m Second m")
    user.name("first")
    user.press("Second m Space")
    user.page.locator("#clock", has_not_text="0:02.0").wait_for()
    user.press("m")
    user.page.keyboard.type("mops zinc 1\n")
    assert [action for _, _, action, _ in user.saved()] == ["first", "mops zinc 1"]


def test_a_typed_name_survives_a_click_elsewhere_and_a_reload(user_of):
    user = user_of([label(5, 6, "other")])
    user.drag(1, 2)
    user.page.keyboard.type("lift")
    user.click(5.5)
    assert user.text("#selection").startswith("other")
    user.drag(7, 8)
    user.page.keyboard.type("carry")
    user.page.reload()
    assert [action for _, _, action, _ in user.saved()] == ["lift", "other", "carry"]


def test_a_label_with_no_name_is_kept_and_holds_up_saving(user_of):
    user = user_of([])
    user.drag(1, 2)
    user.press("Escape Escape s")
    assert "no action yet" in user.text("#status")
    user.pick("wave")
    assert user.saved() == [(1, 2, "wave", "7")]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [("n Second Second Second o", "overlaps"), ("n ArrowLeft o", "end after"), ("i", "Choose")],
)
def test_an_edit_that_would_spoil_the_file_is_refused(user_of, keys, cause):
    user = user_of([label(1, 2, "a"), label(3, 5, "b", None)])
    user.press(keys)
    assert cause in user.text("#status")
    assert user.saved() == [(1, 2, "a", "7"), (3, 5, "b", None)]


def test_history_outlasts_a_reload_and_clearing_asks_first(user_of):
    user = user_of([label(1, 2, "a"), label(3, 4, "b"), label(5, 6, "c")])
    user.press("n Delete n Delete")
    user.page.reload()
    user.press("z")
    assert user.text("#count") == "2 labels, not saved"
    user.page.reload()
    user.press("y")
    user.page.once("dialog", lambda dialog: dialog.dismiss())
    user.press("Shift+Delete")
    assert user.saved() == [(5, 6, "c", "7")]
    user.page.once("dialog", lambda dialog: dialog.accept())
    user.press("Shift+Delete")
    assert user.text("#count").startswith("0 labels")


def test_two_tabs_edit_the_same_labels(user_of, visit, tmp_path):
    first = user_of([])
    second = User(visit(tmp_path / "take.html", in_new_tab=True))
    first.drag(1, 2)
    first.pick("wave")
    second.page.locator("#list", has_text="wave").wait_for()
    assert "another tab" in second.text("#status")
    second.drag(3, 4)
    second.pick("bow")
    first.page.locator("#list", has_text="bow").wait_for()
    assert first.saved() == second.saved() == [(1, 2, "wave", "7"), (3, 4, "bow", "7")]


def test_a_newer_label_file_is_shown_and_the_draft_is_one_undo_away(user_of, visit, tmp_path):
    original = [label(1, 2, "a"), label(3, 4, "b")]
    older = write_page(tmp_path / "older.html", original)
    user_of(original).press("n Delete")
    user = user_of(original)
    assert "file differs" in user.text("#status")
    assert user.page.is_visible("#use-file")
    assert user.text("#count") == "1 label, not saved"
    user = user_of([label(8, 9, "c")])
    assert "label file has changed" in user.text("#status")
    assert User(visit(older)).saved() == [(8, 9, "c", "7")]
    user.press("z")
    assert user.saved() == [(3, 4, "b", "7")]


def test_a_draft_of_the_first_version_opens(user_of):
    user = user_of([label(1, 2, "a")])
    key = user.page.evaluate("JSON.parse(document.getElementById('data').textContent).fingerprint")
    kept, from_file = ([vars(row)] for row in (label(3, 4, "kept"), label(1, 2, "a")))
    draft = json.dumps({"labels": kept, "isSaved": False, "fromFile": json.dumps(from_file)})
    user.page.evaluate(
        "([k, v]) => localStorage.setItem(k, v)", [f"ros2_skaa/labels/1/{key}", draft]
    )
    user.page.reload()
    assert user.saved() == [(3, 4, "kept", "7")]


def test_a_click_beside_the_chosen_label_keeps_it_chosen(user_of):
    user = user_of([label(1, 2, "a"), label(4, 5, "b")])
    user.click(4.5)
    user.click(3)
    user.push("#set-start")
    user.click(1.5, row="model")
    user.press("i")
    assert "overlaps" in user.text("#status")
    assert user.saved() == [(1, 2, "a", "7"), (3, 5, "b", "7")]


def test_a_label_out_of_view_takes_no_edit(user_of):
    user = user_of([label(1, 2, "a")], scene(100, dict.fromkeys("789ab", (0, 100))))
    user.press("n End")
    user.press("Delete")
    assert "Choose a label" in user.text("#status")
    user.push("#list button")
    user.page.eval_on_selector("#lanes", "(lanes) => lanes.scrollTo(0, 1000)")
    user.page.locator("#status", has_text="no longer chosen").wait_for()
    user.press("Delete")
    assert user.saved() == [(1, 2, "a", "7")]


def test_a_label_stays_where_its_person_is_seen(user_of):
    user = user_of([], scene(people={"7": (0, 10), "8": (5, 8)}))
    user.drag(1, 3, "8")
    assert "not in view" in user.text("#status")
    user.drag(4, 9.5, "8")
    user.pick("wave")
    assert user.saved() == [(5, 8, "wave", "8")]


def test_the_chosen_lane_scrolls_into_view_and_the_stage_holds_everyone(user_of):
    frames = scene(people=dict.fromkeys("abcdefgh", (0, 10)))
    user = user_of([], frames)
    user.press("ArrowUp")
    lane, room = (user.page.locator(name).bounding_box() for name in (".lane.chosen", "#lanes"))
    assert user.text(".chosen .scores") == "Person h"
    assert room["y"] <= lane["y"] <= room["y"] + room["height"] - lane["height"] + 1
    user.page.evaluate("""() => {
        const pen = document.getElementById("stage").getContext("2d");
        const { width, height } = pen.canvas;
        window.heads = {};
        pen.strokeText = (name, x, y) => (heads[name] = [x / width, y / height]);
    }""")
    user.press("ArrowDown")
    heads = np.array(list(user.page.evaluate("heads").values()))
    assert heads.shape == (8, 2)
    assert ((heads > 0) & (heads < 1)).all()


def test_number_keys_keep_their_meaning_and_a_mistyped_name_goes(user_of):
    user = user_of([])

    def keyed():
        return [text for text in user.texts("#names button") if text[0].isdigit()]

    before = keyed()
    for start, name in [(1, "lfit"), (3, "carry")]:
        user.drag(start, start + 1)
        user.name(name)
    assert keyed() == [*before, "6 lfit", "7 carry"]
    user.click(1.5)
    user.press("Enter")
    user.name("lift")
    user.page.reload()
    assert keyed() == [*before, "6 lift", "7 carry"]
    assert "lfit" not in user.text("#names")


def test_the_page_says_saved_only_when_a_file_was_written(user_of):
    user = user_of([label(1, 2, "a"), label(3, 4, "b")])
    user.press("n Delete")
    user.saved()
    assert user.text("#status").startswith("Asked the browser")
    assert user.text("#count") == "1 label, download asked for"
    user.press("n 3")
    user.page.evaluate("""() => {
        showSaveFilePicker = async () => { throw new DOMException("", "AbortError"); };
    }""")
    user.push("#save-as")
    assert (user.text("#status")[:9], user.text("#count")) == ("Not saved", "1 label, not saved")
    user.page.evaluate("""() => {
        const stream = { write: async (blob) => (window.written = await blob.text()), close() {} };
        showSaveFilePicker = async () => ({ name: "x.csv", createWritable: async () => stream });
    }""")
    user.push("#save-as")
    user.page.locator("#status", has_text="Saved x.csv.").wait_for()
    assert user.text("#count") == "1 label"
    assert user.page.evaluate("written").endswith("1700000003,1700000004,wave,7\n")


def test_proposals_are_marked_and_not_saved_until_accepted(user_of):
    said = [label(0, 9, "walk"), *(label(n, n + 1, "wave") for n in (1, 3, 5, 7))]
    user = user_of(None, model_says=said)
    assert all("wave (proposed)" in row for row in user.texts("#list button"))
    assert user.saved() == []
    assert "without 4 proposals" in user.text("#status")
    user.push("#list button >> nth=1")
    assert user.text("#clock").startswith("0:03.00")
    user.push("#accept")
    user.drag(4.5, 6.5)
    user.pick("bow")
    assert user.text("#count") == "2 labels, not saved; 2 proposals"
    user.push("#accept-all")
    assert [row[0] for row in user.saved()] == [1, 3, 4.5, 7]


def test_the_mistakes_stepped_through_are_those_that_evaluation_counts(user_of):
    rng, names = np.random.default_rng(0), ["wave", "bow"]
    labels = [label(n, n + 0.8, str(rng.choice(names))) for n in range(1, 10)]
    starts = np.sort(rng.uniform(0, 9.5, 14)).round(2).tolist()
    said = [label(start, start + 0.01, str(rng.choice(names))) for start in starts]
    actions = [SimpleNamespace(name=name) for name in ACTIONS]
    trace = SimpleNamespace(actions=actions, labels=labels, events=events_of(said), seconds=10)
    score = score_events([trace])
    assert score.hits and score.misses and score.false_triggers
    expected = [(miss.start, "Miss", miss.action) for miss in score.misses]
    expected += [(event.stamp, "False trigger", event.action) for event in score.false_triggers]
    user = user_of(labels, model_says=[label(0, 9, "walk"), *said])
    for stamp, kind, action in sorted(expected):
        user.press("]")
        assert user.text("#status") == f"{kind}: “{action}” at 0:{stamp - EPOCH:05.2f}."
    user.push("#next-mistake")
    assert "no later mistake" in user.text("#status")


def test_names_stay_text_in_the_page_and_in_the_csv(user_of):
    user = user_of([label(index, index + 0.5, text) for index, text in enumerate(NAMES)])
    user.drag(8, 9)
    user.name("@<b>typed</b>")
    assert user.texts("#names button")[:4] == [f"{n + 1} {text}" for n, text in enumerate(NAMES)]
    assert user.page.locator("img, b").count() == 0
    assert [action for _, _, action, _ in user.saved()] == [*NAMES, "@<b>typed</b>"]
    assert ",\"'=SUM" in user.download.path().read_text("utf-8")


FAULTS_OF_LAYOUT = """() => {
    const luminance = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
        .map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4)
        .reduce((sum, value, axis) => sum + value * [0.2126, 0.7152, 0.0722][axis], 0.05);
    const ground = (node) => {
        const colour = getComputedStyle(node).backgroundColor;
        return colour === "rgba(0, 0, 0, 0)" ? ground(node.parentElement) : colour;
    };
    return [...document.body.querySelectorAll("*")].flatMap((node) => {
        const box = node.getBoundingClientRect();
        if (!box.width) return [];
        const isCut = box.bottom > innerHeight + 1 || box.right > innerWidth + 1;
        if (isCut && !node.closest(".lane")) return [`cut: ${node.id}`]; // the lanes scroll
        if (![...node.childNodes].some((child) => child.data?.trim())) return [];
        const ratio = luminance(getComputedStyle(node).color) / luminance(ground(node));
        if (Math.max(ratio, 1 / ratio) < 4.5) return [`faint: ${node.textContent}`];
        const isClipped = node.matches(".span") && node.scrollWidth > node.clientWidth + 6;
        return isClipped ? [`clipped: ${node.textContent}`] : [];
    });
}"""


def test_on_a_small_laptop_all_is_in_view_readable_and_unclipped(user_of):
    short = [label(9.5 + n / 7, 9.6 + n / 7, f"a long name, number {n}") for n in range(3)]
    said = [label(n, n + 0.9, action, "8") for n, action in enumerate(ACTIONS[:9])]
    user = user_of([label(1, 3, "wave"), *short], model_says=said[:8])
    user.press("n")
    assert user.page.evaluate(FAULTS_OF_LAYOUT) == []
    assert user.texts(".labels .caption") == [row.action for row in short]


def test_hands_are_drawn_and_the_stage_turns(user_of):
    hand = standing()[5] + np.random.default_rng(0).uniform(-0.08, 0.08, (21, 3))
    with_left = np.concatenate([standing(), hand, np.full((21, 3), np.nan)])
    user = user_of([], [Frame(EPOCH, {"7": standing()}), Frame(EPOCH + 0.1, {"7": with_left})])
    without = screenshot(user, "#stage")
    user.press("End")
    shown = screenshot(user, "#stage")
    assert coloured(shown, BLUE).sum() > coloured(without, BLUE).sum() + 300
    assert coloured(shown, ORANGE).sum() == coloured(without, ORANGE).sum()
    user.page.mouse.move(200, 200)
    user.page.mouse.down()
    user.page.mouse.move(300, 200)
    assert (screenshot(user, "#stage") != shown).any()


def moving_square(stamps):
    """Pictures of a green square, and frames whose right forearm crosses its middle."""
    pictures, frames = [], []
    for index, stamp in enumerate(stamps):
        x, picture = 20 + 14 * index, np.zeros((120, 320, 3), np.uint8)
        picture[30:50, x - 6 : x + 6, 1] = 255
        pixels = np.full((15, 2), np.nan)
        pixels[[7, 8]] = np.array([[x, 20], [x, 60]]) / [320, 120]
        pictures.append((stamp, picture))
        frames.append(Frame(stamp, {"7": standing()}, pixels={"7": pixels}))
    return pictures, frames


def assert_in_step(user):
    user.page.locator("#video").evaluate("""(video) => new Promise((done) => {
        const check = () => video.readyState > 1 && !video.seeking ? done() : setTimeout(check);
        check();
    })""")
    picture = screenshot(user, "#picture")
    square, arm = coloured(picture, (0, 255, 0), 70), coloured(picture, ORANGE, 40)
    np.testing.assert_allclose(np.argwhere(square).mean(0), np.argwhere(arm).mean(0), atol=4)
    return np.argwhere(square)[:, 1].mean()


def test_the_skeleton_lies_over_the_picture_of_its_frame(user_of, tmp_path):
    stamps = EPOCH + np.array([0, 0.11, 0.19, 0.3, 0.4, 0.8, 0.92, 1, 1.1, 1.2])
    pictures, frames = moving_square(stamps.tolist())
    video = copied_video(pictures, stamps, tmp_path / "a #1?.html")
    assert original_video(tmp_path / "a #1?.html.webm", tmp_path / "take.html").url == video.url
    user = user_of([], frames, video=video)
    places = [assert_in_step(user)]
    for keys in ("ArrowRight ArrowRight", "ArrowRight ArrowRight ArrowRight ArrowRight"):
        user.press(keys)
        places.append(assert_in_step(user))
    user.press("Space")
    user.page.locator("#clock", has_text="0:01.20 of").wait_for()
    places.append(assert_in_step(user))
    assert places == sorted(set(places))


def test_a_missing_video_is_named_and_the_page_still_plays(user_of):
    user = user_of([], scene(1), video=Video("my%20clip.mp4", 0))
    user.page.locator("#no-video", has_text="my clip.mp4").wait_for()
    user.press("Space")
    user.page.locator("#clock", has_text="0:01.00 of").wait_for()
