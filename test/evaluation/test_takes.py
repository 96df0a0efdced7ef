from pathlib import Path

import pytest

from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.errors import InputError
from ros2_skaa.evaluation.takes import label_file_for, read_takes
from ros2_skaa.skeleton.recording import Frame

POSE = perform_in_turn([0.1]).tracks[0].joints[0]


def scene(**spans):
    """Ten seconds, with each person in view for their (start, end)."""
    return [
        Frame(tenth / 10, {name: POSE for name, (a, b) in spans.items() if a <= tenth / 10 <= b})
        for tenth in range(100)
    ]


@pytest.fixture
def takes(tmp_path):
    def read(frames, *rows):
        (tmp_path / "a.labels.csv").write_text("\n".join(["start,end,action,person", *rows]))
        return read_takes([tmp_path / "a.mcap"], [], lambda _: frames)

    return read


def test_a_label_goes_to_whoever_is_in_view(takes):
    frames = scene(ann=(0, 4), bob=(5, 9), ghost=(1, 1.2))
    found = takes(frames, "1,2,Sit_Down,", "6,7,sit down,", "2,3,Idle,", "4.2,4.8,wave,bob")
    assert {take.person: [(x.start, x.action) for x in take.labels] for take in found} == {
        "ann": [(1, "Sit_Down")],
        "bob": [(4.2, "wave"), (6, "Sit_Down")],
        "ghost": [],
    }


def test_late_frames_and_glitches_are_dropped(takes):
    frames = scene(ann=(0, 10))
    frames[50:50] = [frames[45], Frame(4.95, {"ann": POSE * 1000})]
    assert takes(frames, "1,2,wave,")[0].track.stamps.tolist() == [n / 10 for n in range(100)]


@pytest.mark.parametrize(
    ("frames", "row", "cause"),
    [
        (scene(ann=(0, 9), bob=(0, 9)), "1,2,wave,", "fill in the person column"),
        (scene(ann=(0, 9)), "1,2,wave,bob", "people are 'ann'"),
        (scene(ann=(0, 9)), "11,12,wave,", "line 2: .*outside the recording"),
        (scene(ann=(0, 9)), "", "no action is labelled"),
        (scene(ann=(0, 9)) * 2, "1,2,wave,", "time goes back"),
        (scene(), "1,2,wave,", "no body"),
        ([Frame(1.0, {"ann": POSE * 1000})], "1,2,wave,", "millimetres"),
    ],
)
def test_what_would_be_scored_wrongly_is_refused(takes, frames, row, cause):
    with pytest.raises(InputError, match=cause):
        takes(frames, row)


def test_where_labels_are_looked_for(tmp_path):
    (tmp_path / "run_1.5").mkdir()
    assert label_file_for(tmp_path / "run_1.5") == tmp_path / "run_1.5.labels.csv"
    assert (
        label_file_for(Path("a.db3.zstd")) == label_file_for(Path("a.csv")) == Path("a.labels.csv")
    )
    with pytest.raises(InputError, match=r"no labels at .*b\.labels\.csv"):
        read_takes([tmp_path / "b.csv"], [], list)
