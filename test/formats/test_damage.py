"""Every parser, on a good file with random damage: it is read, or refused in one line."""

import io
import math

import numpy as np
import pose_files
import pytest
from bvh_files import t_pose
from hypothesis import given, settings
from hypothesis import strategies as st

from ros2_skaa import Anticipator
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.errors import InputError
from ros2_skaa.formats import messages, utkinect
from ros2_skaa.formats.label_csv import read_labels
from ros2_skaa.formats.poses.conventions import Conventions
from ros2_skaa.formats.recordings import read_recording, write_recording
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.stream import taught_store
from ros2_skaa.stream.actions_file import load_actions
from ros2_skaa.stream.examples import Shown

TRACK = perform_in_turn([0.1]).tracks[0].between(0, 0.1)
TOKENS = [*"\n\r\t\0 ,;:\"'{}[]()&*!#-.", "nan", "inf", "1e999", "9" * 12, "0", "- ", "\ufeff"]
JUNK = st.one_of(st.sampled_from(TOKENS).map(str.encode), st.binary(max_size=4))
# Each edit is a place, as a share of the file, the bytes cut there, and what is put in.
EDITS = st.lists(
    st.tuples(st.integers(0, 1000), st.sampled_from([0, 1, 2, 8, 10**6]), JUNK),
    min_size=1,
    max_size=3,
)


def damaged(content, edits):
    for thousandths, cut, junk in edits:
        place = len(content) * thousandths // 1000
        content = content[:place] + junk + content[place + cut :]
    return content


def check_frames(frames):
    for frame in frames:
        assert math.isfinite(frame.stamp)
        assert all(joints.shape in ((15, 3), (57, 3)) for joints in frame.people.values())


def check_recording(path):
    rate = 30 if path.suffix in (".npy", ".json") else None
    path = path.parent if path.suffix == ".json" else path
    check_frames(read_recording(path, conventions=Conventions(rate=rate)))


def check_labels(path):
    assert all(-1 < label.start < label.end < 11 for label in read_labels(path, (0, 10)))


def check_utkinect_labels(path):
    labels = [label for stream in utkinect.read_labels(path).values() for label in stream]
    assert all(label.start <= label.end for label in labels)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """By file name: a good file's content, and what reads and checks it."""
    folder, anticipator = tmp_path_factory.mktemp("samples"), Anticipator.load(device="cpu")

    def written(name):
        write_recording(folder / name, TRACK.frames())
        return (folder / name).read_bytes(), check_recording

    def saved(save, *arrays, **named):
        save(file := io.BytesIO(), *arrays, **named)
        return file.getvalue(), check_recording

    def check_actions(path):
        load_actions(anticipator, path)

    def check_taught(path):
        path.replace(examples)
        check_actions(folder / "taught.yaml")

    (folder / "taught.yaml").write_text("[]")
    taught_store.write(
        folder / "taught.yaml", "halt", Shown((Track(TRACK.stamps[:3] * 5, TRACK.joints[:3]),))
    )
    (examples,) = (folder / "taught.taught").iterdir()
    rows = "".join(f"{number} {' 0.5' * 60}\n" for number in (2, 4))
    markers = {name: name for name in BODY15.joints}
    points = enumerate(pose_files.landmarks(TRACK.joints[:1])[0])
    landmarks = pose_files.table(["t", "landmark", *"xyzv"], ([0, n, *at] for n, at in points))
    actions = "wave:\nsit down: [a, b]\nfall:\n  descriptions:\n    - c\n  threshold: 0.9\n"
    return {
        "a.csv": written("a.csv"),
        "a.mcap": written("a.mcap"),
        "a.db3": written("a.db3"),
        "a.npy": saved(np.save, np.asfortranarray(TRACK.joints[:1], np.float16)),
        "a.npz": saved(np.savez_compressed, joints=TRACK.joints[:2], times=TRACK.stamps[:2]),
        "a.bvh": (t_pose([0, 90, 0], [7, 90, 0]).encode(), check_recording),
        "a.trc": (pose_files.trc(TRACK.joints[:2], markers).encode(), check_recording),
        "a.skeleton": (pose_files.ntu(TRACK.joints[:1]).encode(), check_recording),
        "a_0_keypoints.json": (pose_files.openpose(TRACK.joints[0]).encode(), check_recording),
        "landmarks.csv": (landmarks.encode(), check_recording),
        "joints.txt": (rows.encode(), check_recording),
        "actionLabel.txt": (b"s01_e01\nwalk: 2 90\nsitDown: NaN NaN\n", check_utkinect_labels),
        "a.labels.csv": (b"start,end,action,person\n0.5,2,wave,7\n2,3.5,fall,\n", check_labels),
        "a.yaml": (actions.encode(), check_actions),
        "a.safetensors": (examples.read_bytes(), check_taught),
        "a.cdr": (
            messages.encode(messages.frame_to_message(next(TRACK.frames()))),
            lambda path: check_frames(
                [
                    messages.message_to_frame(
                        messages.decode(path.read_bytes(), messages.SKELETON_ARRAY)
                    )
                ]
            ),
        ),
    }


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "name",
    [
        *("a.csv", "a.mcap", "a.db3", "a.npy", "a.npz", "a.bvh", "joints.txt", "a.cdr"),
        *("a.trc", "a.skeleton", "a_0_keypoints.json", "landmarks.csv"),
        *("actionLabel.txt", "a.labels.csv", "a.yaml", "a.safetensors"),
    ],
)
def test_a_damaged_file_is_read_or_refused(samples, tmp_path, name):
    content, check = samples[name]
    (path := tmp_path / name).write_bytes(content)
    check(path)

    @settings(max_examples=100)
    @given(EDITS)
    def try_damage(edits):
        path.write_bytes(damaged(content, edits))
        try:
            check(path)
        except InputError as error:
            assert "\n" not in str(error)

    try_damage()
