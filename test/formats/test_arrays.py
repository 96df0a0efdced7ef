import numpy as np
import pose_files
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pose_files import VIEWS
from typer.testing import CliRunner

from ros2_skaa.cli.main import app
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.errors import InputError
from ros2_skaa.formats.poses.arrays import read_frames
from ros2_skaa.formats.poses.conventions import Conventions
from ros2_skaa.formats.recordings import read_recording
from ros2_skaa.skeleton.convert import to_body15
from ros2_skaa.skeleton.layouts import BODY15, LAYOUTS

BODY = to_body15(perform_in_turn([0.3]).tracks[0].joints, BODY15) + 1


def in_layout(name):
    return pose_files.in_layout(BODY, LAYOUTS[name].joints)


def read(path, **options):
    return list(read_frames(path, Conventions(**options)))


@given(
    layout=st.sampled_from(["body15", "coco17", "blazepose33", "kinect20", "smpl24", "ntu25"]),
    up=st.sampled_from(list(VIEWS)),
    unit=st.sampled_from([(None, 1), (None, 1000), ("cm", 100), ("0.5", 2)]),
    order=st.sampled_from("CF"),
    is_flat=st.booleans(),
    suffix=st.sampled_from([".npy", ".npz"]),
)
def test_any_convention_gives_the_same_body(
    tmp_path_factory, layout, up, unit, order, is_flat, suffix
):
    path = tmp_path_factory.mktemp("arrays") / f"a{suffix}"
    stored = in_layout(layout) @ VIEWS[up] * unit[1]
    stored = np.array(stored.reshape(len(stored), -1) if is_flat else stored, order=order)
    (np.save if suffix == ".npy" else np.savez_compressed)(path, stored)
    frames = read(path, layout=layout, units=unit[0], up=up, rate=20)
    assert [frame.stamp for frame in frames] == pytest.approx(np.arange(len(BODY)) / 20)
    np.testing.assert_allclose([frame.people["1"][:15] for frame in frames], BODY, atol=1e-5)


@pytest.mark.parametrize("up", ["x", "y", "z", "-x", "-y", "-z"])
def test_no_up_axis_mirrors_the_body(tmp_path, up):
    np.save(tmp_path / "a.npy", BODY)
    pose = read(tmp_path / "a.npy", up=up, rate=30)[0].people["1"]
    assert pose[:, 2] == pytest.approx(BODY[0, :, "xyz".index(up[-1])] * (-1 if "-" in up else 1))
    assert np.linalg.det(np.linalg.lstsq(BODY[0], pose, rcond=None)[0]) == pytest.approx(
        1, abs=0.01
    )


def test_people_times_and_missing_joints(tmp_path):
    two = np.ones((1200, 2, 15, 4))
    two[..., :3] = BODY[0]
    two[:600], two[700, 1], two[800, 0, 5, 3] = 0, 0, 0
    np.savez(tmp_path / "a.npz", joints=two, times=5 + np.arange(1200) / 8, names=["a", "b"])
    frames = read(tmp_path / "a.npz")
    assert [list(frames[index].people) for index in (0, 699, 700)] == [[], ["1", "2"], ["1"]]
    assert np.isnan(frames[800].people["1"]).any(axis=1).nonzero()[0].tolist() == [5]
    assert frames[-1].stamp == 5 + 1199 / 8


@pytest.mark.parametrize(
    ("arrays", "options", "cause"),
    [
        ({"a": BODY}, {}, "give --rate"),
        ({"a": BODY, "times": np.arange(len(BODY)) * 33}, {}, "hardly seconds"),
        ({"a": BODY, "b": BODY}, {"rate": 30}, "choose the joints with --array"),
        ({"a": in_layout("coco17"), "fps": 30}, {}, "--layout is one of .*coco17"),
        ({"a": BODY @ VIEWS["-y"], "fps": 30}, {}, "give --up=-y"),
        ({"a": BODY * 10, "fps": 30}, {}, "give --units"),
        ({"a": BODY[None], "fps": 30}, {}, "frames come first"),
        ({"a": BODY[:0], "fps": 30}, {}, "no frames"),
        ({"a": BODY.astype(object), "fps": 30}, {}, "not numbers"),
        ({"a": BODY}, {"rate": 0}, "cannot be 0"),
        ({"a": BODY}, {"units": "furlong"}, "not 'furlong'"),
    ],
)
def test_what_cannot_be_known_is_asked_for(tmp_path, arrays, options, cause):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "a.npz", **options)


@pytest.mark.parametrize("name", ["a.npy", "a.npz"])
@pytest.mark.parametrize("size", [0, 20, 500])
def test_a_cut_file_is_refused_by_name(tmp_path, name, size):
    (np.save if name == "a.npy" else np.savez)(tmp_path / name, BODY)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:size])
    with pytest.raises(InputError, match=name):
        read(tmp_path / name, rate=30)


def test_the_command_takes_the_options_only_where_they_apply(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savez("a.npz", pose=in_layout("smpl24") @ VIEWS["-y"] / 0.0254, other=BODY)
    options = "--layout SMPL24 --units in --up -y --rate 10 --array pose"
    CliRunner().invoke(app, f"convert a.npz a.csv {options}", catch_exceptions=False)
    last = list(read_recording("a.csv"))[-1]
    assert last.stamp == (len(BODY) - 1) / 10
    np.testing.assert_allclose(last.people["1"], BODY[-1], atol=1e-5)
    with pytest.raises(InputError, match="--array does not apply"):
        CliRunner().invoke(app, "predict a.csv --array pose", catch_exceptions=False)
