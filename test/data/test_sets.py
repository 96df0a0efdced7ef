from functools import cache

import numpy as np
import pytest
from scipy.io import savemat

from ros2_skaa.data.sets import SETS, filmed, jhmdb, load_set
from ros2_skaa.data.sets.mocap import clean_description
from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.layouts import BODY15, JHMDB15, KINECT20

loaded = cache(load_set)

# Clips, actions, subjects, and an action that people do mostly with the right arm.
EXPECTED = {
    "utkinect": (20, 10, 10, "throw"),
    "kinder_gator": (1159, 58, 20, "throw a ball"),
    "cmu": (2139, None, None, "writing on a chalkboard"),
    "kard": (540, 18, 10, "high throw"),
    "utd_mhad": (861, 27, 8, "wave"),
    "nw_ucla": (1388, 10, 10, "throw"),
    "sbu": (282, 8, 21, "shake hands"),
    "hdm05": (287, 11, 5, "grab from high up"),
    "msrc12": (90, 12, 15, "throw"),
    "humanact12": (1191, 12, 12, "throw"),
}
DAILY_AND_FILMED = ("smartfall", "reactidle", "precog", "film_actions", "signals", "gmdcsa24")


def joint(poses, name, layout=BODY15):
    return poses[:, layout.index(name)]


def poses_of(clips, action=None):
    if action is None:
        return np.concatenate([track.joints for clip in clips for track in clip.tracks])
    spans = [(t, at) for c in clips for t in c.tracks for at in c.labels if at.action == action]
    return np.concatenate([track.between(at.start, at.end).joints for track, at in spans])


def test_every_set_is_pinned_here():
    assert set(SETS) == {*EXPECTED, *DAILY_AND_FILMED, "dynamic_handover", "jhmdb"}


def test_a_hand_over_has_two_people_whose_wrists_meet(shared_data):
    clips = {clip.name: clip for clip in loaded("dynamic_handover", shared_data)}
    assert len(clips) == 2 * len({clip.subject for clip in clips.values()}) == 2000
    giver, receiver = clips["normal_1_giver"], clips["normal_1_receiver"]
    assert [clip.labels[0].action for clip in (giver, receiver)] == ["hand over", "take"]
    wrists = [joint(clip.tracks[0].joints, "right_wrist") for clip in (giver, receiver)]
    gap = np.linalg.norm(np.subtract(*wrists), axis=1)
    assert gap[0] > 1 > 0.4 > np.interp(giver.labels[0].end, giver.tracks[0].stamps, gap)


@pytest.mark.parametrize("name", EXPECTED)
def test_counts_stamps_and_words(name, shared_data):
    clips, (count, actions, subjects, _) = loaded(name, shared_data), EXPECTED[name]
    words = {label.action for clip in clips for label in clip.labels}
    assert len({clip.name for clip in clips}) == len(clips) == count
    assert actions in (None, len(words))
    assert subjects in (None, len({clip.subject for clip in clips}))
    assert all(word == word.lower().strip() and "_" not in word for word in words)
    for clip in clips:
        for track in clip.tracks:
            assert track.joints.shape == (len(track.stamps), 15, 3)
            assert track.joints.dtype == np.float32
            assert (np.diff(track.stamps) > 0).all()
            assert not (track.joints == 0).all(-1).any()
            assert all(len(track.between(at.start, at.end).stamps) for at in clip.labels)


@pytest.mark.parametrize("name", EXPECTED)
def test_z_is_up_in_metres(name, shared_data):
    poses = poses_of(loaded(name, shared_data))
    chain = [joint(poses, part) for part in ("left_ankle", "left_knee", "pelvis", "neck", "head")]
    rises = np.nanmedian(np.diff(chain, axis=0)[..., 2], axis=1)
    assert (rises > 0.1).all()
    assert 1.1 < rises.sum() < 1.8


@pytest.mark.parametrize("name", EXPECTED)
def test_axes_are_right_handed_and_sides_are_the_persons_own(name, shared_data):
    clips = loaded(name, shared_data)
    poses = poses_of(clips)
    left = joint(poses, "left_shoulder") - joint(poses, "right_shoulder")
    forward = np.cross(left, joint(poses, "neck") - joint(poses, "pelvis"))
    for side in ("left", "right"):  # hands are more often in front of the body than behind it
        reach = ((joint(poses, f"{side}_wrist") - joint(poses, "pelvis")) * forward).sum(-1)
        assert np.nanmedian(reach) > 0
    hips = joint(poses, "left_hip") - joint(poses, "right_hip")
    assert np.nanmedian((hips * left).sum(-1)) > 0
    poses = poses_of(clips, EXPECTED[name][3])
    heights = {s: joint(poses, f"{s}_wrist") - joint(poses, "pelvis") for s in ("left", "right")}
    assert np.nanquantile(heights["right"][:, 2], 0.9) > np.nanquantile(heights["left"][:, 2], 0.9)


def test_jhmdb_is_2d_with_y_up_and_three_splits(shared_data):
    clips = load_set("jhmdb", shared_data, JHMDB15)
    assert len(clips) == 609
    poses = poses_of(clips)
    assert np.median(joint(poses, "head", JHMDB15) - joint(poses, "left_hip", JHMDB15), 0)[1] > 0.3
    poses = poses_of(clips, "wave")  # people who wave face the camera: their left is to its right
    across = joint(poses, "left_shoulder", JHMDB15) - joint(poses, "right_shoulder", JHMDB15)
    assert np.median(across[:, 0]) > 0
    assert [len(jhmdb.held_out(shared_data / "jhmdb", n)) for n in (1, 2, 3)] == [176, 176, 175]
    with pytest.raises(InputError, match="jhmdb15, which does not convert to body15"):
        load_set("jhmdb", shared_data)


def test_official_jhmdb_files_load(tmp_path):
    positions = np.random.default_rng(0).normal(size=(2, 15, 9))
    for video in ("Aussie_[1].x_0", "other"):
        folder = tmp_path / "jhmdb/joint_positions/brush_hair" / video
        folder.mkdir(parents=True)
        savemat(folder / "joint_positions.mat", {"pos_world": positions})
    (tmp_path / "jhmdb/splits").mkdir()
    listing = "Aussie_[1].x_0.avi 2 \r\nother.avi 1\r\n\r\n"
    (tmp_path / "jhmdb/splits/brush_hair_test_split1.txt").write_text(listing)
    first, _ = load_set("jhmdb", tmp_path, JHMDB15)
    assert first.labels[0].action == "brush hair"
    assert jhmdb.held_out(tmp_path / "jhmdb", 1) == {first.name}
    np.testing.assert_allclose(first.tracks[0].joints[4, 7], positions[:, 7, 4] * [1, -1], 1e-6)


def test_a_set_comes_in_its_own_layout_too(shared_data):
    assert load_set("utkinect", shared_data, KINECT20)[0].tracks[0].joints.shape[1:] == (20, 3)


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("LeftDrive (right then left) Cleaned GRS", "left drive (right then left)"),
        ("FakeShotBreakRight CleanedGRs", "fake shot break right"),
        ("link arms, walk (2 subjects - subject A)", "link arms, walk"),
        ("bck flp twst fall", "back flip twist fall"),
        ("106_15.amc", ""),
        ("180.0", ""),
        ("", ""),
    ],
)
def test_cmu_descriptions_are_cleaned(raw, clean):
    assert clean_description(raw) == clean


def test_bad_folders_are_named(tmp_path):
    with pytest.raises(InputError, match="unknown data set 'kart'"):
        load_set("kart", tmp_path)
    with pytest.raises(InputError, match="kard: no such folder"):
        load_set("kard", tmp_path)
    (tmp_path / "kard").mkdir()
    with pytest.raises(InputError, match="holds no kard clips"):
        load_set("kard", tmp_path)
    (tmp_path / "kard/original.tar.xz").write_bytes(b"not an archive")
    with pytest.raises(InputError, match=r"^[^\n]*cannot be read as kard[^\n]*$"):
        load_set("kard", tmp_path)


@pytest.mark.parametrize(
    ("name", "clips", "timed"),
    [("smartfall", 1441, 652), ("reactidle", 22, 0), ("precog", 70, 350), ("film_actions", 795, 0)],
)
def test_sets_stored_in_body15_keep_every_timed_label(name, clips, timed, shared_data):
    read = loaded(name, shared_data)
    spans = [(at.end - at.start) / np.ptp(c.tracks[0].stamps) for c in read for at in c.labels]
    assert (len(read), sum(span != 1 for span in spans)) == (clips, timed)


def test_the_videos_have_their_people_distances_and_fall_times(shared_data):
    signals = list(filmed.signal_videos(shared_data / "signals"))
    assert len(signals) == 270
    assert {video.kind for video in signals} == set(filmed.SIGNALS)
    assert {video.distance for video in signals} == {1, 4, 6}
    falls = {video.path.stem: video for video in filmed.fall_videos(shared_data / "falls")}
    assert sum(video.kind == "fall" for video in falls.values()) == 27
    assert sum(video.fall_start is not None for video in falls.values()) == 12
    assert falls["gmdcsa_s1_fall_15"].fall_start == 1.8
