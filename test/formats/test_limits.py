"""Input past a stated limit is refused with that limit."""

import numpy as np
import pytest
from bvh_files import t_pose

from ros2_skaa import Anticipator
from ros2_skaa.errors import InputError
from ros2_skaa.formats.label_csv import read_labels
from ros2_skaa.formats.poses.conventions import Conventions
from ros2_skaa.formats.recordings import read_recording, write_recording
from ros2_skaa.skeleton.recording import Frame
from ros2_skaa.stream.actions_file import load_actions

CROWD = {str(number): np.ones((15, 3)) for number in range(1001)}


def test_too_many_people_in_a_frame_or_a_csv(tmp_path):
    with pytest.raises(InputError, match="limit of 1000"):
        Anticipator.load().step(0.0, CROWD)
    write_recording(tmp_path / "a.csv", [Frame(0.0, CROWD)])
    with pytest.raises(InputError, match=r"line 1002: .* limit of 1000"):
        next(read_recording(tmp_path / "a.csv"))


def test_too_many_joints_in_a_bvh(tmp_path):
    extra = "JOINT finger\n{\n}\n" * 2000
    (tmp_path / "a.bvh").write_text(t_pose([0]).replace("JOINT Head", f"{extra}JOINT Head"))
    with pytest.raises(InputError, match="limit of 2000"):
        next(read_recording(tmp_path / "a.bvh"))


@pytest.mark.parametrize("is_fortran", [False, True])
def test_an_array_that_claims_more_than_memory_holds(tmp_path, is_fortran):
    header = {"descr": "<f8", "fortran_order": is_fortran, "shape": (10**12, 15, 3)}
    with (tmp_path / "a.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(InputError, match=r"cut off|limit"):
        next(read_recording(tmp_path / "a.npy", conventions=Conventions(rate=30)))


@pytest.mark.parametrize(
    ("read", "mebibytes"),
    [(read_labels, 16), (lambda path: load_actions(Anticipator.load(), path), 1)],
    ids=["labels", "actions"],
)
def test_too_large_a_file(tmp_path, read, mebibytes):
    with (tmp_path / "large").open("wb") as file:
        file.truncate((mebibytes << 20) + 1)
    with pytest.raises(InputError, match=f"at most {mebibytes} MiB"):
        read(tmp_path / "large")


def test_aliases_may_share_descriptions_but_not_multiply(tmp_path):
    anticipator, path = Anticipator.load(), tmp_path / "a.yaml"
    path.write_text("a: &both [wave, clap]\nb: *both\n")
    load_actions(anticipator, path)
    assert anticipator.actions[1].descriptions == ("wave", "clap")
    levels = ", ".join(f"&n{n + 1} [*n{n}, *n{n}]" for n in range(20))
    path.write_text(f"wave: [[&n0 x, {levels}]]")
    with pytest.raises(InputError, match="aliases"):
        load_actions(anticipator, path)
