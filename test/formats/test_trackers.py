"""Each keypoint sits at x = its index / 100, so the results show which ones were taken."""

from types import SimpleNamespace as Message

import numpy as np
import pytest

from ros2_skaa.errors import InputError
from ros2_skaa.formats.messages import header_at, trackers
from ros2_skaa.skeleton.layouts import BODY15, BODY15_HANDS

HEADER = header_at(12.5, "camera")
WRIST = BODY15.index("left_wrist")


def indices(joints):
    return (joints[:15, 0] * 100).round(3).tolist()


def zed_body(body_format=2, label_id=7, tracking_state=1, tracking=True):
    return Message(
        tracking_available=tracking,
        label_id=label_id,
        tracking_state=tracking_state,
        skeleton_available=True,
        body_format=body_format,
        skeleton_3d=Message(keypoints=[Message(kp=[i / 100, 0, 2]) for i in range(70)]),
    )


def zed(*bodies):
    return trackers.zed_frame(Message(header=HEADER, objects=bodies))


def yolo_person(name="3", **moved):
    points = {i: moved.get(f"id{i}", (i / 100, 0, 2)) for i in range(17, 0, -1)}
    data = [
        Message(id=i, score=0.75, point=Message(x=at[0], y=at[1], z=at[2]))
        for i, at in points.items()
        if at
    ]
    return Message(id=name, keypoints3d=Message(frame_id="base_link", data=data))


def yolo(*people):
    return trackers.yolo_frame(Message(header=HEADER, detections=people))


@pytest.mark.parametrize(
    ("body_format", "expected"),
    [
        (0, [9.5, 3.5, 16.5, 5, 6, 7, 2, 3, 4, 11, 12, 13, 8, 9, 10]),
        (1, [20, 8.5, 26, 5, 6, 7, 12, 13, 14, 18, 19, 20, 22, 23, 24]),
        (2, [18.5, 12.5, 8.5, 12, 14, 16, 13, 15, 17, 18, 20, 22, 19, 21, 23]),
    ],
)
def test_zed_joints(body_format, expected):
    frame = zed(zed_body(body_format))
    assert (frame.stamp, frame.frame_id, indices(frame.people["7"])) == (12.5, "camera", expected)


def test_zed_leaves_out_what_it_no_longer_sees():
    body = zed_body()
    body.skeleton_3d.keypoints[16].kp = [np.inf, 0, 0]
    frame = zed(body, zed_body(label_id=8, tracking_state=2))
    assert list(frame.people) == ["7"] and np.isnan(frame.people["7"][WRIST]).all()


def azure_markers(*bodies):
    return Message(
        markers=[
            Message(
                header=HEADER,
                id=100 * body + i,
                pose=Message(position=Message(x=i / 100, y=0, z=body)),
            )
            for body in bodies
            for i in range(32)
        ]
    )


def right_hand(pose):
    seen = zip(BODY15_HANDS.joints[36:], pose[36:, 0], strict=True)
    return {name[6:]: round(x * 100) for name, x in seen if np.isfinite(x)}


def test_trackers_give_the_hand_points_that_they_have():
    palm = {"hand_root": 14, "middle_mcp": 15, "middle_tip": 16, "thumb_tip": 17}
    assert right_hand(trackers.azure_kinect_frame(azure_markers(1), 0).people["1"]) == palm
    assert right_hand(zed(zed_body(1)).people["7"]) == palm
    knuckles = {
        "hand_root": 17,
        "thumb_tip": 31,
        "index_mcp": 33,
        "middle_tip": 35,
        "pinky_mcp": 37,
    }
    assert right_hand(zed(zed_body(2)).people["7"]) == knuckles
    assert zed(zed_body(0)).people["7"].shape == (15, 3)


def test_straight_ahead_of_the_azure_depth_camera_is_six_degrees_below_its_housing():
    _, down, ahead = trackers.azure_kinect_frame(azure_markers(3), 0, True).people["3"][WRIST]
    assert np.degrees(np.arctan2(down, ahead)) == pytest.approx(6)


def test_a_zed_body_waits_for_its_track_unless_tracking_is_off():
    assert not zed(zed_body(tracking_state=0), zed_body(label_id=8, tracking_state=0)).people
    assert list(zed(zed_body(tracking_state=0, tracking=False)).people) == ["untracked"]


def test_azure_kinect_joints_and_empty_arrays():
    frame = trackers.azure_kinect_frame(azure_markers(1, 12), 99)
    assert frame.stamp == 12.5 and list(frame.people) == ["1", "12"]
    assert indices(frame.people["12"]) == [20, 8.5, 26, 5, 6, 7, 12, 13, 14, 18, 19, 20, 22, 23, 24]
    assert trackers.azure_kinect_frame(Message(markers=[]), 99).stamp == 99


def test_yolo_joints_go_by_id():
    frame = yolo(yolo_person(), Message(id="4", keypoints3d=Message(frame_id="", data=[])))
    assert frame.frame_id == "base_link" and list(frame.people) == ["3"]
    assert indices(frame.people["3"]) == [
        12.5,
        6.5,
        4.5,
        6,
        8,
        10,
        7,
        9,
        11,
        12,
        14,
        16,
        13,
        15,
        17,
    ]
    assert frame.confidences["3"].tolist() == [0.75] * 15


@pytest.mark.parametrize("wrist", [None, (0.1, 0, 0.3), (0.1, 0, 4), (0.1, 0, 3)])
def test_a_yolo_wrist_that_is_left_out_or_off_the_body_is_missing(wrist):
    frame = yolo(yolo_person(id10=wrist))
    assert np.flatnonzero(np.isnan(frame.people["3"][:, 0])).tolist() == [WRIST]
    assert frame.confidences["3"][WRIST] == 0


def test_yolo_depth_holes_are_missing_even_when_they_are_the_majority():
    frame = yolo(yolo_person(**{f"id{i}": (0.1, 0, 0.3) for i in range(1, 12)}))
    assert set(frame.people["3"][9:, 2]) == {2} and np.isnan(frame.people["3"][1:9]).all()


def test_without_tracking_only_one_person_will_do():
    assert list(yolo(yolo_person("")).people) == ["untracked"]
    with pytest.raises(InputError, match="turn on tracking"):
        zed(*[zed_body(tracking_state=0, tracking=False)] * 2)
