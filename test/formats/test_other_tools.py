"""Files as other tools write them give the motion that they were made from, or name the cause."""

import numpy as np
import pose_files
import pytest
from pose_files import RATE, VIEWS, in_layout, landmarks, named_csv, table

from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.errors import InputError
from ros2_skaa.formats.poses.conventions import Conventions
from ros2_skaa.inputs.reading import read_input
from ros2_skaa.inputs.settings import CameraSettings
from ros2_skaa.skeleton.convert import mirror, to_body15
from ros2_skaa.skeleton.layouts import BLAZEPOSE33, BODY15, COCO17, H36M17

STANDING = perform_in_turn([1.0], heading=180).tracks[0].joints[:24:2]
BODY = (to_body15(STANDING, BODY15) + np.array([3, 0.3, -1])).round(4)
FRAMES = np.arange(len(BODY))
LIMBS = slice(3, 15)
COORDINATES = [f"{joint}_{axis}" for joint in BODY15.joints for axis in "xyz"]


@pytest.fixture
def read(tmp_path):
    def read(text, name="a.csv", settings=None, **options):
        if text is not None:
            (tmp_path / name).write_bytes(text.encode())
        return list(read_input(tmp_path / name, None, settings, Conventions(**options)))

    return read


def assert_motion(frames, body=BODY, joints=slice(0, 15), atol=1e-3):
    stamps = np.array([frame.stamp for frame in frames])
    np.testing.assert_allclose(stamps - stamps[0], FRAMES / RATE, atol=1e-3)
    poses = np.array([pose for frame in frames for pose in frame.people.values()])
    np.testing.assert_allclose(poses[:, joints], body[:, joints], atol=atol)


def two_people(column):
    rows = [[n / RATE, p, *(BODY[n] + np.array([0, p, 0])).flat] for n in FRAMES for p in (0, 1)]
    return table(["time", column, *COORDINATES], rows)


@pytest.mark.parametrize("column", ["person_id", "ID", "Track ID", "bodyId", "Subject", "user"])
def test_people_under_any_usual_name(read, column):
    assert [list(frame.people) for frame in read(two_people(column))] == [["0", "1"]] * len(BODY)


def test_people_under_an_unknown_name_are_not_lost(read):
    with pytest.raises(InputError, match=r"line 3: a second body .* perhaps wer"):
        read(two_people("Wer"))


def test_an_id_that_counts_rows_is_no_person(read):
    frames = read(table(["id", "t", *COORDINATES], [[n, n / RATE, *BODY[n].flat] for n in FRAMES]))
    assert {name for frame in frames for name in frame.people} == {"1"}


@pytest.mark.parametrize(
    ("column", "times", "options"),
    [
        ("Time (s)", FRAMES / RATE, {}),
        ("timestamp_ms", FRAMES * 1e3 / RATE, {}),
        ("Time [\N{MICRO SIGN}s]", FRAMES * 1e6 / RATE, {}),
        ("stampNs", FRAMES * 1e9 / RATE, {}),
        ("seconds", FRAMES / RATE, {}),
        ("time", 1.7e12 + FRAMES * 1e3 / RATE, {}),
        ("time", 17 * 10**17 + FRAMES * 10**9 // RATE, {}),
        ("time", FRAMES * 1e3 / RATE, {"time_unit": "ms"}),
        ("time", FRAMES * 1e3 / RATE, {"rate": RATE}),
        ("time", FRAMES, {"rate": RATE}),
        ("time", FRAMES * 2, {"rate": 2 * RATE, "time_unit": "frames"}),
        ("time", FRAMES // 5, {"rate": RATE}),
        ("Frame #", FRAMES * 2, {"rate": 2 * RATE}),
        ("note", FRAMES * 0, {"rate": RATE}),
        ("time", [f"0:01:{n / RATE:07.4f}" for n in FRAMES], {}),
        ("datetime", [f"2024-05-01T10:00:{n / RATE:07.4f}Z" for n in FRAMES], {}),
    ],
)
def test_time_in_any_unit(read, column, times, options):
    assert_motion(read(named_csv(BODY, times, column), **options))


@pytest.mark.parametrize(
    ("column", "times", "options", "cause"),
    [
        ("time", FRAMES * 67, {}, "milliseconds, give --time-unit ms"),
        ("time", FRAMES * 66_667, {}, "microseconds, give --time-unit us"),
        ("time", 1.5e12 + FRAMES * 66_666_667, {}, "nanoseconds, give --time-unit ns"),
        ("time", FRAMES * 66_667, {"time_unit": "ms"}, "give --time-unit us"),
        ("time", FRAMES / RATE, {"time_unit": "ms"}, "s apart: give --time-unit"),
        ("time", FRAMES, {}, "frame numbers, give --rate"),
        ("time", FRAMES // 5, {}, "times repeat.* --rate"),
        ("frame", FRAMES, {}, "give --rate"),
    ],
)
def test_time_that_is_not_in_seconds_names_the_option(read, column, times, options, cause):
    with pytest.raises(InputError, match=rf"a\.csv: .*{cause}"):
        read(named_csv(BODY, times, column), **options)


@pytest.mark.parametrize("up", VIEWS)
def test_axes_and_units(read, up):
    text = named_csv(BODY @ VIEWS[up] * 100)
    assert_motion(read(text, up=up, units="cm"))
    with pytest.raises(InputError, match="centimetres, give --units cm"):
        read(text, up=up)


def test_sides(read):
    assert_motion(read(named_csv(BODY[:, list(BODY15.mirrored)]), swap_sides=True))
    assert_motion(read(named_csv(BODY * [1, -1, 1]), left_handed=True))
    assert_motion(read(named_csv(mirror(BODY)), settings=CameraSettings(mirror=True)))


def kinect_name(joint):
    return "".join(word.title() for word in reversed(joint.split("_")))


@pytest.mark.parametrize(
    ("spell", "scale"),
    [
        ("{axis}_{joint}".format, 1),
        ("{joint} {axis} (mm)".format, 1000),
        (lambda joint, axis: f"{kinect_name(joint)}.{axis.upper()}", 1),
        (lambda joint, axis: f"{joint.replace('left_', 'L').replace('right_', 'R')}_{axis}", 1),
    ],
)
def test_joints_in_other_spellings(read, spell, scale):
    assert_motion(read(named_csv(BODY * scale, spell=spell), "a.txt"))


def test_a_row_of_units(read):
    header, *rows = named_csv(BODY * 1000, FRAMES * 1000 / RATE).splitlines()
    assert_motion(read("\n".join([header, "(ms)" + ",[mm]" * 45, *rows])))


def test_zeros_and_no_confidence_are_missing(read):
    zeroed, lost = BODY.copy(), BODY.copy()
    zeroed[3, 10], lost[3, 10], lost[4, 5] = 0, np.nan, np.nan
    rows = [[n / RATE, *zeroed[n].flat, int(n != 4)] for n in FRAMES]
    assert_motion(read(table(["time", *COORDINATES, "left_wrist_score"], rows)), lost)
    assert_motion(read(named_csv(BODY - BODY[:, :1])), BODY - BODY[:, :1])


@pytest.mark.parametrize(
    "spell",
    [
        lambda n, part: f"{BLAZEPOSE33.joints[n].upper()}_{part}",
        lambda n, part: f"{part[0]}{n + 1}",
        lambda n, part: f"landmark_{n}_{part}",
    ],
)
def test_mediapipe_world_landmarks(read, spell):
    header = [spell(n, part) for n in range(33) for part in ("x", "y", "z", "visibility")]
    points, centred = landmarks(BODY), BODY - BODY[:, :1]
    points[2, BLAZEPOSE33.index("left_knee"), 3], centred[2, 10] = 0.1, np.nan
    rows = [[n, n * 1000 / RATE, *points[n].flat] for n in FRAMES]
    assert_motion(read(table(["frame", "timestamp_ms", *header], rows)), centred)


@pytest.mark.parametrize("labels", [range(33), [name.upper() for name in BLAZEPOSE33.joints]])
def test_mediapipe_with_a_row_for_each_landmark(read, labels):
    points = landmarks(BODY)
    rows = [[n, label, *points[n, place]] for n in FRAMES for place, label in enumerate(labels)]
    text = table(["frame", "landmark", "x", "y", "z", "visibility"], rows)
    assert_motion(read(text, rate=RATE), BODY - BODY[:, :1])


@pytest.mark.parametrize("depth", [1, 3.7], ids=["true depth", "as deep as MediaPipe's"])
def test_mediapipe_image_landmarks(read, depth):
    header = [f"{part}{n}" for n in range(33) for part in "xyzv"]
    body = BODY.copy()
    body[:, 5] = body[:, 4] - [0.24, 0, 0]  # a forearm points at the camera
    points = landmarks(body, (640, 360)) * [1, 1, depth, 1]
    text = table(header, points.reshape(len(body), -1))
    poses = np.array([f.people["1"] for f in read(text, rate=RATE, image_size="1280x720")])
    size = poses[0, 0, 0] / BODY[0, 0, 0]  # a picture does not show it
    assert 0.85 < size < 1.15
    np.testing.assert_allclose(poses / size, body, atol=0.03)
    with pytest.raises(InputError, match=r"--image-size .* world landmarks"):
        read(text, rate=RATE)


@pytest.mark.parametrize(("stored", "other"), [(H36M17, COCO17), (COCO17, H36M17)])
def test_seventeen_joints_in_the_wrong_order_are_doubted(read, tmp_path, stored, other):
    np.save(tmp_path / "a.npy", joints := in_layout(BODY, stored.joints))
    header = [f"kp{n}_{axis}" for n in range(17) for axis in "xyz"]
    for name, text in [("a.npy", None), ("a.csv", table(header, joints.reshape(len(BODY), -1)))]:
        assert_motion(read(text, name, layout=stored.name, rate=RATE))
        with pytest.raises(InputError, match=f"give --layout {stored.name}"):
            read(text, name, layout=other.name, rate=RATE)
        with pytest.raises(InputError, match="--layout is one of coco17, h36m17"):
            read(text, name, rate=RATE)


def test_an_array_of_a_fall_is_not_taken_for_another_axis(read, tmp_path):
    np.save(tmp_path / "a.npy", fall := np.concatenate([BODY[:4], BODY[4:] @ VIEWS["y"]]))
    assert_motion(read(None, "a.npy", rate=RATE), fall)


def markers(spell):
    limbs = {spell(*name.split("_")): name for name in BODY15.joints[LIMBS]}
    return {"Nose": "head", "RBigToe": "head", **limbs, "Head": "head"}


@pytest.mark.parametrize(
    "spell",
    [
        lambda side, part: side[0].upper() + part.title(),
        lambda side, part: f"{side[0].upper()}.{part.title()}.Lat",
        lambda side, part: f"Anna:{side}_{part}",
    ],
)
def test_trc(read, spell):
    lost = BODY.copy()
    lost[5, 8] = np.nan
    assert_motion(read(pose_files.trc(lost, markers(spell)), "a.trc"), lost)


def test_a_trc_that_is_cut_off_or_lacks_markers(read):
    text = pose_files.trc(BODY, markers("{}_{}".format))
    with pytest.raises(InputError, match="holds 3 of its 12 frames"):
        read("".join(text.splitlines(keepends=True)[:9]), "a.trc")
    with pytest.raises(InputError, match="no marker for left_knee"):
        read(text.replace("left_knee", "tool"), "a.trc")


def test_openpose(read, tmp_path):
    lost, hand = BODY.copy(), [0.5, 0, 2, 1] * 21
    lost[5, 8] = np.nan
    (tmp_path / "take").mkdir()
    for n, pose in enumerate(lost):
        text = pose_files.openpose(pose, hand_right_keypoints_3d=hand)
        (file := tmp_path / "take" / f"clip2_{n}_keypoints.json").write_text(text)
    assert_motion(frames := read(None, "take", rate=RATE), lost)
    assert np.isnan(frames[0].people["1"][15:36]).all()
    assert frames[0].people["1"][36:].tolist() == [[2, -0.5, 0]] * 21
    with pytest.raises(InputError, match="give --rate"):
        read(None, "take")
    file.write_text(text.replace("pose_keypoints_3d", "pose_keypoints_2d"))
    with pytest.raises(InputError, match=rf"{file.name}: has only 2D"):
        read(None, "take", rate=RATE)


def test_an_ntu_file_with_or_without_its_hands(read):
    lost = BODY.copy()
    lost[5, 10] = np.nan
    assert_motion(frames := read(pose_files.ntu(lost), "a.skeleton", rate=RATE), lost)
    assert frames[0].people["72057594037931101"].shape == (57, 3)
    second = read(None, "a.skeleton", CameraSettings(hands=False))[1]
    assert (second.stamp, second.people["72057594037931101"].shape) == (1 / 30, (15, 3))
