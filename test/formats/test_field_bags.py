"""Bags as a power loss leaves them."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages
from ros2_skaa.formats.bags import bag
from ros2_skaa.skeleton.recording import Frame

COUNT = 1500
POSES = np.random.default_rng(0).random((COUNT, 15, 3), np.float32)
ENCODED = [
    messages.encode(messages.frame_to_message(Frame(index, {"7": pose})))
    for index, pose in enumerate(POSES)
]


def record(folder, storage, compression="NONE", indices=range(COUNT)):
    writer = Writer(folder, version=8, storage_plugin=StoragePlugin[storage])
    writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    with writer:
        topic = writer.add_connection("/s", messages.SKELETON_ARRAY, typestore=messages.typestore())
        for index in indices:
            writer.write(topic, index, ENCODED[index])
    return next(folder.glob(f"{folder.name}.*"))


def cut(file, share):
    content = file.read_bytes()
    file.write_bytes(content[: int(len(content) * share)])


def frames_kept(path):
    """Checks that what is read is the recording's beginning, unchanged."""
    poses = [frame.people["7"] for frame in bag.read_frames(path)]
    np.testing.assert_array_equal(poses, POSES[: len(poses)])
    return len(poses)


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        *((kind, mode) for kind in ("SQLITE3", "MCAP") for mode in ("NONE", "FILE", "MESSAGE")),
        ("MCAP", "STORAGE"),
    ],
)
def test_a_cut_bag_gives_its_beginning(tmp_path, caplog, storage, compression):
    file = record(tmp_path / "bag", storage, compression)
    cut(file, 0.7)
    if compression != "NONE":
        (tmp_path / "bag" / "metadata.yaml").unlink()
    before = {path: path.read_bytes() for path in file.parent.iterdir()}
    kept = frames_kept(tmp_path / "bag")
    assert 0.25 * COUNT < kept < 0.8 * COUNT  # zstd's blocks are 128 KB
    assert f"the {kept} messages" in caplog.text
    assert {path: path.read_bytes() for path in file.parent.iterdir()} == before


@pytest.fixture(scope="module", params=["SQLITE3", "MCAP"])
def whole_file(request, tmp_path_factory):
    return record(tmp_path_factory.mktemp("whole") / "bag", request.param, indices=range(100))


@settings(max_examples=20)
@given(share=st.floats(0, 1), is_padded=st.booleans())
def test_a_cut_anywhere_never_invents_a_frame(whole_file, tmp_path_factory, share, is_padded):
    file = tmp_path_factory.mktemp("cut") / whole_file.name
    shutil.copy(whole_file, file)
    cut(file, share)
    if is_padded:  # some file systems keep the length, and lose whole blocks of content
        content = file.read_bytes()
        file.write_bytes(content[: len(content) // 4096 * 4096] + bytes(8192))
    try:
        assert frames_kept(file) > 0
    except InputError as error:
        assert share < 0.8 and "cut off" in str(error)


def test_a_split_compressed_bag_whose_last_part_was_being_written(tmp_path):
    (folder := tmp_path / "run").mkdir()
    for part in range(12):
        mode = "FILE" if part < 11 else "NONE"
        file = record(tmp_path / f"run_{part}", "MCAP", mode, range(10 * part, 10 * part + 10))
        file = file.rename(folder / file.name)
    cut(file, 0.99)
    assert frames_kept(folder) == 120


def test_messages_still_in_sqlites_log_are_read(tmp_path):
    file = record(tmp_path / "bag", "SQLITE3", indices=range(5))
    with closing(sqlite3.connect(file)) as recorder:
        recorder.execute("PRAGMA journal_mode = WAL")
        with recorder:
            rows = [(index, ENCODED[index]) for index in range(5, 20)]
            recorder.executemany("INSERT INTO messages VALUES(NULL, 1, ?, ?)", rows)
        shutil.copytree(file.parent, tmp_path / "died")
    assert frames_kept(tmp_path / "died") == frames_kept(tmp_path / "died" / file.name) == 20


def test_what_is_no_power_loss_is_refused(tmp_path):
    for name in ("a", "b"):
        record(tmp_path / name, "MCAP", indices=[0]).rename(tmp_path / f"{name}.mcap")
    with pytest.raises(InputError, match="a folder of several"):
        frames_kept(tmp_path)
    with pytest.raises(InputError, match="files are missing"):
        frames_kept(tmp_path / "a")
