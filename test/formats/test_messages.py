import numpy as np
import pytest

from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.skeleton.layouts import BODY15, KINECT20
from ros2_skaa.skeleton.recording import Frame

# A message carries no field names, so any change to these types makes stored bags unreadable.
STORED_TYPES = {
    "SkeletonArray": "RIHS01_79f5d00e8ed9b48e",
    "PredictionArray": "RIHS01_68085bfcaaec9b39",
    "ActionEvent": "RIHS01_e6886d4e04356830",
    "ActionList": "RIHS01_459335c049c6b955",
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
