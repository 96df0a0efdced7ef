import numpy as np
import pytest

from ros2_skaa.errors import InputError
from ros2_skaa.formats.label_csv import read_labels, write_labels
from ros2_skaa.formats.poses import skeleton_csv
from ros2_skaa.formats.poses.conventions import Conventions
from ros2_skaa.skeleton.recording import Label

HEADER = ",".join(["time", "person", *skeleton_csv.COORDINATES])
JOINTS = np.arange(45, dtype=np.float32).reshape(15, 3) / 8
CELLS = ",".join(map(str, JOINTS.flat))
SKELETONS = f"{HEADER}\n0.5,7,{CELLS}\n0.5,8,{CELLS}\n0.625,7,{CELLS}\n"
LABELS = "start,end,action,person\n0.5,1.25,sit down,7\n1.25,3.0,wave,\n"


def read_frames(path, **options):
    return skeleton_csv.read_frames(path, Conventions(**options))


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


SAVED_AS = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "german": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", " , "),
    "quoted": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "title": lambda text: "Take 3, by the door\n\n" + text,
    "capitals": lambda text: text[: text.index("\n")].upper() + text[text.index("\n") :],
    "ids as floats": lambda text: text.replace(",7", ",7.0"),
    "empty rows": each_line(lambda line: f"{line}\n,,,\n"),
    "reversed columns": each_line(lambda line: ",".join(reversed(line.split(",")))),
    "index column": each_line(lambda line: f"0,{line},"),
}


@pytest.fixture
def file_with(tmp_path):
    def write(text):
        (path := tmp_path / "table.csv").write_bytes(text.encode())
        return path

    return write


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_tables_as_people_save_them(file_with, save):
    frames = list(read_frames(file_with(save(SKELETONS))))
    assert [(f.stamp, list(f.people)) for f in frames] == [(0.5, ["7", "8"]), (0.625, ["7"])]
    np.testing.assert_array_equal(frames[1].people["7"], JOINTS)
    assert read_labels(file_with(save(LABELS))) == [
        Label(0.5, 1.25, "sit down", "7"),
        Label(1.25, 3.0, "wave"),
    ]


@pytest.mark.parametrize("end", ["1,200.5", "1.200,5", "1\xa0200,5", "1200,5"])
def test_thousands_separators(file_with, end):
    assert read_labels(file_with(f"start;end;action\n1;{end};wave")) == [Label(1, 1200.5, "wave")]


@pytest.mark.parametrize("missing", ["", " ", "NaN", "NA", "#N/A"])
def test_a_missing_coordinate_is_nan(file_with, missing):
    frames = read_frames(file_with(SKELETONS.replace(",0.125,", f",{missing},")))
    assert np.flatnonzero(np.isnan(next(frames).people["7"])).tolist() == [1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header with the columns time"),
        (HEADER, "holds no frames"),
        (SKELETONS.replace("head_z", "head"), "no header with the columns head_z$"),
        (SKELETONS.replace("person", "time"), "line 1: the column time appears twice"),
        (SKELETONS.replace("0.625,7", "soon,7"), "line 4: time is 'soon', not a number"),
        (SKELETONS.replace("0.625,7", ",7"), "line 4: time is '', not a time"),
        (SKELETONS.replace("0.625,7", '"1,625",7'), "line 4: .* ambiguous"),
        (SKELETONS.replace("0.625,7", "0,625,7"), "line 4: 48 cells"),
        (SKELETONS.replace("0.5,8", "0.5,"), "line 3: the row has joints but no person"),
        (SKELETONS[:-20], "line 4: 44 cells"),
        ("x" * 200_000, "line 1: longer than"),
    ],
    ids=range(11),
)
def test_a_bad_skeleton_file_is_refused_with_the_cause(file_with, text, cause):
    with pytest.raises(InputError, match=f"table.csv: .*{cause}"):
        list(read_frames(file_with(text)))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("2,1,wave,", "line 2: the end, 1.0, is not after"),
        ("1,2,,", "line 2: the action is empty"),
        ("11,12,wave,", "line 2: 11.0 to 12.0 goes outside the recording"),
        ("1,2,wave,\n9,11,wave,", "line 3: 9.0 to 11.0 goes outside"),
        ("-1,2,wave,", "line 2: -1.0 to 2.0 goes outside"),
        ("2,4,wave,7\n1,3,clap,7", "line 2: overlaps the label on line 3"),
        ("1,5,wave,7\n1,2,clap,8\n3,4,fall,", "line 4: overlaps the label on line 2"),
        ("1,5,wave,\n2,3,clap,8", "line 3: overlaps the label on line 2"),
    ],
)
def test_a_bad_label_is_refused_with_its_line(file_with, rows, cause):
    with pytest.raises(InputError, match=cause):
        read_labels(file_with(f"start,end,action,person\n{rows}"), span=(0, 10))


def test_a_label_may_be_rounded_past_the_ends(file_with):
    labels = read_labels(file_with("start,end,action\n0,10,wave"), span=(0.033, 9.967))
    assert labels == [Label(0, 10, "wave")]


@pytest.mark.parametrize("action", ["=1+1", "@home", "'-x", "'tis", 'a "b", c', "挥手"])
def test_text_stays_text(tmp_path, action):
    labels = [Label(0.0, 2.0, action, "-1"), Label(1.0, 2.0, "wave", "2")]
    write_labels(path := tmp_path / "labels.csv", labels)
    assert read_labels(path) == labels
    assert not any(f",{sign}" in path.read_text("utf-8") for sign in "=+-@")
