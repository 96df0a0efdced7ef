import numpy as np
import pytest

from ros2_skaa.skeleton.convert import mirror, optical_to_z_up, to_body15, y_up_to_z_up
from ros2_skaa.skeleton.layouts import BODY15, COCO17, LAYOUTS

# Left and right wrist, then left and right hip, as each format's makers number them.
PUBLISHED = {
    "body15": (5, 8, 9, 12),
    "kinect20": (6, 10, 12, 16),
    "ntu25": (6, 10, 12, 16),
    "coco17": (9, 10, 11, 12),
    "blazepose33": (15, 16, 23, 24),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_joints_land_in_their_places_and_the_pelvis_is_derived(name):
    layout, (left_wrist, right_wrist, left_hip, right_hip) = LAYOUTS[name], PUBLISHED[name]
    body = to_body15(np.arange(len(layout.joints), dtype=float)[:, None].repeat(3, 1), layout)
    assert body[[5, 8, 0], 0].tolist() == [left_wrist, right_wrist, (left_hip + right_hip) / 2]


def test_the_nose_stands_in_for_hidden_ears():
    joints = np.arange(17.0)[:, None].repeat(3, 1)
    assert to_body15(joints, COCO17)[2, 0] == 3.5
    joints[3] = np.nan
    assert to_body15(joints, COCO17)[2, 0] == 0


def test_axes_stay_right_handed_with_z_up():
    for convert, up in ((y_up_to_z_up, [0, 1, 0]), (optical_to_z_up, [0, -1, 0])):
        assert np.linalg.det(convert(np.eye(3))) == pytest.approx(1)
        assert convert(np.array(up, float)).tolist() == [0, 0, 1]


def test_mirroring_swaps_the_sides():
    pose = np.zeros((15, 3))
    pose[BODY15.index("left_wrist")] = 1, 2, 3
    assert mirror(pose)[BODY15.index("right_wrist")].tolist() == [1, -2, 3]
