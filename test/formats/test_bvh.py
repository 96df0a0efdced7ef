import numpy as np
import pytest
from bvh_files import t_pose

from ros2_skaa.errors import InputError
from ros2_skaa.formats.poses.bvh import read_frames
from ros2_skaa.formats.poses.conventions import Conventions
from ros2_skaa.skeleton.layouts import BODY15


def read(path, **options):
    return list(read_frames(path, Conventions(**options)))


def joint(frame, name):
    return frame.people["1"][BODY15.index(name)]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\n\n"])
def test_joints_are_where_the_rotations_put_them(tmp_path, newline):
    path = tmp_path / "arm.bvh"
    # Outermost first: the arm turns forward about y, and then upward about x.
    text = t_pose([0, 90, 0], [0, 90, 100, 0, 0, 0, 0, -90, -90])
    path.write_bytes(text.replace("\n", newline).encode())
    still, moved = read(path)
    assert (still.stamp, moved.stamp) == (0, pytest.approx(0.04))
    assert joint(still, "left_wrist") == pytest.approx([0, 0.75, 1.4])
    assert joint(still, "head") == pytest.approx([0, 0, 1.6])
    assert joint(moved, "left_wrist") == pytest.approx([1, 0.2, 1.95])
    assert joint(moved, "right_ankle") == pytest.approx([1, -0.1, 0.05])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Frames: 2", "Frames: 3", "holds 2 of its 3 frames"),
        ("\n7 90 0 ", "\n7 90 ", r"line \d+: a frame must be 45 numbers"),
        ("\n7 90", "\n7 nan", r"line \d+: a frame must be 45 numbers"),
        ("Time: 0.04", "Time: 0", "no time between"),
        ("OFFSET 0 60 0", "OFFSET 0 60", r"line \d+: cannot use 'OFFSET 0 60'"),
        ("RightHand", "Tool", "no joint named like right hand or wrist"),
        ("20 50 0", "20 9 0", "give --units"),
        ("20 50 0", "20 0 50", "give --up=z"),
    ],
)
def test_a_fault_is_named(tmp_path, old, new, cause):
    (tmp_path / "a.bvh").write_text(t_pose([0, 90, 0], [7, 90, 0]).replace(old, new))
    with pytest.raises(InputError, match=rf"a\.bvh: .*{cause}"):
        read(tmp_path / "a.bvh")


@pytest.mark.parametrize(
    ("name", "count", "units"),
    [
        ("bandai_wave_right_hand", 187, None),
        ("cmu_131_01", 994, "0.056444"),
        ("freebvh", 69, None),
        ("mocapbank", 455, None),
    ],
)
def test_each_exporter_gives_a_rigid_human(shared_data, name, count, units):
    frames = read(shared_data / "bvh" / f"{name}.bvh", units=units)
    assert len(frames) == count
    for limb in ("shoulder elbow", "elbow wrist", "hip knee", "knee ankle"):
        for side in ("left", "right"):
            base, tip = (f"{side}_{part}" for part in limb.split())
            lengths = [np.linalg.norm(joint(f, tip) - joint(f, base)) for f in frames]
            assert 0.17 < min(lengths) <= max(lengths) < min(min(lengths) + 0.002, 0.55)
    assert joint(frames[0], "head")[2] - joint(frames[0], "left_ankle")[2] > 1.1


def test_the_right_hand_is_the_one_that_waves(shared_data):
    frames = read(shared_data / "bvh" / "bandai_wave_right_hand.bvh")
    left, right = (max(joint(f, f"{side}_wrist")[2] for f in frames) for side in ("left", "right"))
    assert right > left + 0.3
