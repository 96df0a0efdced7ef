import numpy as np
import pytest

from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.skeleton.layouts import BODY15, BODY15_HANDS, KINECT20
from ros2_skaa.skeleton.recording import Frame

# A message carries no field names, so any change to these types makes stored bags unreadable.
STORED_TYPES = {
    "SkeletonArray": "RIHS01_79f5d00e8ed9b48e",
    "PredictionArray": "RIHS01_68085bfcaaec9b39",
    "ActionEvent": "RIHS01_e6886d4e04356830",
    "ActionList": "RIHS01_459335c049c6b955",
    "Scene": "RIHS01_2afccee1830a680a",
    "PersonArray": "RIHS01_679f20f02f672c19",
}


def skeletons(joints, layout="body15"):
    message = messages.frame_to_message(Frame(1.0, {"7": joints}))
    message.layout = layout
    return message


def test_stored_types_never_change():
    store = messages.typestore()
    hashes = {name: store.hash_rihs01(f"ros2_skaa/msg/{name}")[:23] for name in STORED_TYPES}
    assert hashes == STORED_TYPES


def test_another_layout_becomes_body15():
    joints = np.arange(60.0).reshape(20, 3)
    body = messages.message_to_frame(skeletons(joints, "kinect20")).people["7"]
    assert (body[BODY15.index("right_wrist")] == joints[KINECT20.index("right_wrist")]).all()


def test_no_joints_are_missing_joints():
    body = messages.message_to_frame(skeletons(np.empty(0))).people["7"]
    assert body.shape == (15, 3) and np.isnan(body).all()


@pytest.mark.parametrize(
    ("layout", "count", "cause"),
    [
        ("body15", 17, "51 values in joints, but the 15 joints of layout body15 need 45"),
        ("body16", 16, "unknown layout 'body16'"),
        ("jhmdb15", 15, "not 3D"),
    ],
)
def test_wrong_joints_are_refused_with_the_cause(layout, count, cause):
    with pytest.raises(InputError, match=cause):
        messages.message_to_frame(skeletons(np.zeros((count, 3)), layout))


def test_two_people_with_one_id_are_refused():
    message = skeletons(np.zeros((15, 3)))
    message.people *= 2
    with pytest.raises(InputError, match="two people have the id '7'"):
        messages.message_to_frame(message)


def test_a_cut_off_message_is_refused():
    data = messages.encode(skeletons(np.zeros((15, 3))))
    for length in range(len(data)):
        with pytest.raises(InputError, match="damaged"):
            messages.decode(data[:length], messages.SKELETON_ARRAY)


def test_a_stamp_that_rounds_up_carries_into_the_seconds():
    stamp = messages.header_at(4.9999999999, "").stamp
    assert (stamp.sec, stamp.nanosec) == (5, 0)


def test_hands_travel_and_someone_without_them_gets_missing_ones():
    pose = np.random.default_rng(0).random((57, 3), np.float32)
    frame = Frame(1.0, {"a": pose, "b": pose[:15]}, {"a": np.ones(57), "b": np.ones(15)}, "odom")
    message = messages.decode(
        messages.encode(messages.frame_to_message(frame)), messages.SKELETON_ARRAY
    )
    read = messages.message_to_frame(message)
    assert message.layout == "body15_hands" and (read.people["a"] == pose).all()
    assert (read.people["b"][:15] == pose[:15]).all() and np.isnan(read.people["b"][15:]).all()
    assert read.confidences["b"].tolist() == [1] * 15 + [0] * 42


def test_ntu_gives_its_hand_points():
    joints = np.arange(1.0, 76).reshape(25, 3)
    pose = messages.message_to_frame(skeletons(joints, "ntu25")).people["7"]
    names = [f"right_{name}" for name in ("hand_root", "thumb_tip", "middle_mcp", "middle_tip")]
    assert (pose[list(map(BODY15_HANDS.index, names))] == joints[[10, 24, 11, 23]]).all()
    assert np.isfinite(pose[15:, 0]).sum() == 8


def test_zeros_and_no_confidence_are_missing_but_a_centred_pelvis_is_not():
    joints, confidences = np.full((15, 3), 0.3), np.ones(15)
    joints[[0, 10]], confidences[5] = 0, 0
    message = messages.frame_to_message(Frame(1.0, {"7": joints}, {"7": confidences}))
    read = messages.message_to_frame(message).people["7"]
    assert np.flatnonzero(np.isnan(read[:, 0])).tolist() == [5, 10]
    far = np.where(joints == 0, 0, joints + 2)
    assert np.isnan(messages.message_to_frame(skeletons(far)).people["7"][0]).all()


def test_a_lost_hip_does_not_pull_the_derived_pelvis_to_the_origin():
    joints = np.ones((17, 3))
    joints[11] = 0
    assert np.isnan(messages.message_to_frame(skeletons(joints, "coco17")).people["7"][0]).all()
