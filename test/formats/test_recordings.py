import shutil
import sqlite3
import tracemalloc
from contextlib import closing

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Reader, Writer

from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.formats.messages import SKELETON_ARRAY
from ros2_skaa.formats.recordings import read_recording, write_recording
from ros2_skaa.skeleton.recording import Frame, Scene

NAMES = ["out.csv", "out.mcap", "out.db3", "out"]
JOINTS = np.arange(45, dtype=np.float32).reshape(15, 3)
FRAMES = [Frame(1.0 + index / 4, {"7": JOINTS}) for index in range(4)]
STAMPS = [frame.stamp for frame in FRAMES]

any_joints = arrays(
    np.float32, (15, 3), elements=st.floats(width=32).map(lambda x: x or 1)
)  # 0 is lost
any_people = st.dictionaries(st.sampled_from(["1", "007", "-3", "a,b", "é"]), any_joints)
any_stamps = st.lists(st.integers(0, 2 * 10**12), min_size=1, max_size=5, unique=True)


def stamps_in(path, topic=None):
    return [frame.stamp for frame in read_recording(path, topic)]


def record(path, topics, compression=CompressionMode.NONE):
    writer = Writer(path, version=9)
    writer.set_compression(compression, CompressionFormat.ZSTD)
    with writer:
        for topic, frames in topics.items():
            channel = writer.add_connection(topic, SKELETON_ARRAY, typestore=messages.typestore())
            for time, frame in enumerate(frames):
                writer.write(channel, time, messages.encode(messages.frame_to_message(frame)))
    return path


@pytest.mark.parametrize("name", NAMES)
@given(milliseconds=any_stamps, data=st.data())
def test_frames_come_back_in_order_whatever_their_stamps(
    tmp_path_factory, name, milliseconds, data
):
    frames = [Frame(stamp / 1000, data.draw(any_people)) for stamp in milliseconds]
    write_recording(path := tmp_path_factory.mktemp("round") / name, frames)
    for written, read in zip(frames, read_recording(path), strict=True):
        assert read.stamp == written.stamp
        np.testing.assert_equal(read.people, written.people)


def test_a_bag_keeps_confidences_and_the_frame(tmp_path):
    frame = Frame(1.0, {"7": JOINTS}, {"7": np.full(15, 0.5)}, "odom")
    write_recording(tmp_path / "bag", [frame], storage="mcap")
    assert (tmp_path / "bag" / "bag.mcap").exists()
    (read,) = read_recording(tmp_path / "bag")
    assert (read.frame_id, read.confidences["7"].tolist()) == ("odom", [0.5] * 15)


def test_written_metadata_is_what_humble_parses(tmp_path):
    write_recording(tmp_path / "bag", FRAMES)
    text = (tmp_path / "bag" / "metadata.yaml").read_text()
    metadata = yaml.safe_load(text)["rosbag2_bagfile_information"]
    assert metadata["storage_identifier"] == "sqlite3"
    assert metadata["relative_file_paths"] == ["bag.db3"]
    assert metadata["topics_with_message_count"][0]["topic_metadata"]["offered_qos_profiles"] == ""
    with Reader(tmp_path / "bag") as reader:
        assert [time / 1e9 for _, time, _ in reader.messages()] == STAMPS


def test_a_humble_bag_has_no_definitions(tmp_path):
    write_recording(path := tmp_path / "humble.db3", FRAMES)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            "DROP TABLE message_definitions; UPDATE schema SET schema_version = 3;"
            "ALTER TABLE topics DROP COLUMN type_description_hash;"
        )
    assert stamps_in(path) == STAMPS


@pytest.mark.parametrize("mode", [CompressionMode.FILE, CompressionMode.MESSAGE])
def test_a_compressed_bag(tmp_path, mode):
    assert stamps_in(record(tmp_path / "bag", {"/skeletons": FRAMES}, mode)) == STAMPS


def test_a_split_bag(tmp_path):
    bag = record(tmp_path / "bag", {"/skeletons": FRAMES[:2]})
    shutil.move(record(tmp_path / "rest", {"/skeletons": FRAMES[2:]}) / "rest.db3", bag)
    metadata = yaml.safe_load((bag / "metadata.yaml").read_text())
    metadata["rosbag2_bagfile_information"]["relative_file_paths"].append("rest.db3")
    (bag / "metadata.yaml").write_text(yaml.safe_dump(metadata))
    assert stamps_in(bag) == STAMPS


def test_one_of_several_topics_must_be_chosen(tmp_path):
    bag = record(tmp_path / "bag", {"/front": FRAMES[:1], "/rear": FRAMES[1:]})
    assert stamps_in(bag, "rear") == STAMPS[1:]
    with pytest.raises(InputError, match="choose a topic: /front, /rear"):
        stamps_in(bag)
    with pytest.raises(InputError, match="on /side; choose from /front, /rear"):
        stamps_in(bag, "/side")


@pytest.mark.parametrize(
    ("name", "share"),
    [*((name, share) for name in NAMES[:3] for share in (0, 0.01)), ("a.csv", 0.7)],
)
def test_a_cut_off_file_gets_one_line_that_names_it(tmp_path, name, share):
    write_recording(path := tmp_path / name, FRAMES)
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * share)])
    with pytest.raises(InputError, match=rf"^{path}: [^\n]+$"):
        stamps_in(path)


@pytest.mark.parametrize("name", NAMES)
def test_a_failed_write_keeps_what_was_there(tmp_path, name):
    def failing():
        yield Frame(9.0, {})
        raise InputError("the source broke")

    write_recording(path := tmp_path / name, FRAMES)
    with pytest.raises(InputError, match="exists already"):
        write_recording(path, FRAMES[:1])
    with pytest.raises(InputError, match="the source broke"):
        write_recording(path, failing(), overwrite=True)
    assert stamps_in(path) == STAMPS
    assert list(tmp_path.iterdir()) == [path]
    write_recording(path, FRAMES[:1], overwrite=True)
    assert stamps_in(path) == STAMPS[:1]


def test_a_folder_with_other_files_is_never_replaced(tmp_path):
    write_recording(bag := tmp_path / "bag", FRAMES)
    (bag / "labels.csv").write_text("start,end,action")
    with pytest.raises(InputError, match="not replaced"):
        write_recording(bag, FRAMES, overwrite=True)


@pytest.mark.parametrize(
    ("name", "stamp", "cause"),
    [("a.json", 0, "cannot write .json"), ("a#1", 0, "cannot contain"), ("a", 1e12, "ROS time")],
)
def test_what_cannot_be_written_is_refused(tmp_path, name, stamp, cause):
    with pytest.raises(InputError, match=cause):
        write_recording(tmp_path / name, [Frame(stamp, {})])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["out.csv", "out.db3"])
def test_frames_are_not_kept_in_memory(tmp_path, name):
    messages.typestore()
    tracemalloc.start()
    try:
        write_recording(tmp_path / name, (Frame(i, {"7": JOINTS}) for i in range(1500)))
        sizes = [tracemalloc.get_traced_memory()[0] for _ in read_recording(tmp_path / name)]
    finally:
        tracemalloc.stop()
    assert len(sizes) == 1500
    assert sizes[-1] - sizes[10] < 1500 * JOINTS.nbytes / 2


@pytest.mark.parametrize("name", NAMES)
def test_hands_and_the_scene_are_kept(tmp_path, name):
    seen = Scene(-0.9, (0.0, 0.5, 1.0), from_pixels=True)
    frames = [
        Frame(1.0, {}),
        Frame(1.25, {"7": np.arange(1, 172, dtype=np.float32).reshape(57, 3)}, scene=seen),
        Frame(1.5, {}, scene=Scene(from_pixels=True, blind="=black, or covered")),
        Frame(1.75, {}),
    ]
    write_recording(tmp_path / name, frames)
    for written, read in zip(frames, read_recording(tmp_path / name), strict=True):
        assert read.scene == written.scene
        np.testing.assert_equal(read.people, written.people)
