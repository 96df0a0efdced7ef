import numpy as np
import pytest

from ros2_skaa.errors import InputError
from ros2_skaa.formats import utkinect
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Label


def row(number, point="1 2 3"):
    return f"{number}  " + f"{point}  " * 20 + "\n"


def test_frames_are_z_up_in_seconds_and_a_repeated_number_keeps_its_first_row(tmp_path):
    (path := tmp_path / "joints.txt").write_text(row(60) + row(60, "9 9 9") + "\n" + row(90))
    frames = list(utkinect.read_frames(path))
    assert [frame.stamp for frame in frames] == [1.0, 1.5]
    np.testing.assert_array_equal(frames[0].people["1"], [[3, 1, 2]] * 15)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "holds no frames"), (row(1) + row(2)[:50], "line 2: 22 values"), (row("x"), "line 1")],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, text, cause):
    (path := tmp_path / "joints.txt").write_text(text)
    with pytest.raises(InputError, match=f"joints.txt: {cause}"):
        list(utkinect.read_frames(path))


def test_labels_become_words_in_order_of_start(tmp_path):
    text = "s01_e02\nsitDown: 120 180 \ncarry:  NaN NaN\npull: 30 60\n"
    (path := tmp_path / "actionLabel.txt").write_text(text)
    assert utkinect.read_labels(path) == {
        "s01_e02": [Label(0.5, 1.0, "pull"), Label(2.0, 3.0, "sit down")]
    }


def test_the_published_files(shared_data):
    labels = utkinect.read_labels(shared_data / "utkinect" / "actionLabel.txt")
    assert (len(labels), sum(map(len, labels.values()))) == (20, 199)
    frames = utkinect.read_frames(shared_data / "utkinect" / "joints_s01_e01.txt")
    heights = np.median([frame.people["1"][:, 2] for frame in frames], axis=0)
    assert 1.2 < heights[BODY15.index("head")] - heights[BODY15.index("left_ankle")] < 1.8
