"""What is made of a filmed signal, and the cache of skeletons."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ros2_skaa.data import footage
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.data.signals import bodies_in, held_and_lowered, on_body, rise_of
from ros2_skaa.skeleton.convert import mirror
from ros2_skaa.skeleton.layouts import BODY15, RIGHT_HAND
from ros2_skaa.skeleton.recording import Frame, Label, Scene, Track

SHOULDER, ELBOW, WRIST = (BODY15.index(f"right_{p}") for p in ("shoulder", "elbow", "wrist"))
STILL = perform_in_turn([0.1], heading=180, hands=True).tracks[0].joints[0]


def raising(hidden_above=np.inf):
    """At 20 Hz: a second of rest, the right forearm rises 0.8 m in half a second, and stays."""
    stamps = np.arange(70) / 20
    joints = np.repeat(STILL[None], len(stamps), axis=0)
    rise = np.clip((stamps - 1) / 0.5, 0, 1)[:, None]
    joints[:, [WRIST, *range(RIGHT_HAND.start, RIGHT_HAND.stop)], 2] += 0.8 * rise
    joints[:, [ELBOW], 2] += 0.42 * rise
    joints[joints[:, WRIST, 2] > STILL[WRIST, 2] + hidden_above, WRIST] = np.nan
    return Track(stamps, joints)


@pytest.mark.parametrize("hidden_above", [np.inf, 0.3], ids=["in view", "leaving the picture"])
def test_a_rise_is_found_on_its_own_side(hidden_above):
    track = raising(hidden_above)
    rise = rise_of(track)
    assert (rise.side, rise.start, rise.is_one_armed) == (1, 20, True)
    assert 28 <= rise.top <= 30
    assert rise_of(Track(track.stamps, mirror(track.joints))).side == 0
    assert rise_of(track.between(0, 1)) is None


@given(st.floats(0, 10), st.integers(0, 99))
def test_a_held_signal_keeps_its_label_until_the_wrist_drops(seconds, seed):
    track, rng = raising(), np.random.default_rng(seed)
    longer, label = held_and_lowered(track, Label(1, 3.45, "raise a hand"), seconds, rng)
    heights = longer.joints[:, WRIST, 2] - STILL[WRIST, 2]
    assert (np.diff(longer.stamps) > 0).all()
    assert heights[(longer.stamps > 1.5) & (longer.stamps < label.end)].min() > 0.6
    assert heights[longer.stamps >= label.end].max() < 0.7
    assert heights[-1] == pytest.approx(0, abs=1e-6)
    assert label.end == pytest.approx(3.2 + seconds, abs=1.3)


def test_arms_move_to_another_body_and_turn_with_it():
    seated = perform_in_turn(["sit down", 9.0], heading=90).tracks[0]
    found = bodies_in([seated, raising()])
    assert found["seated"] and not found["walking"]
    arms, body = raising(), found["seated"][0]
    joined = on_body(arms, body, sides=[1]).joints
    np.testing.assert_allclose(joined[0, :6], body.joints[0, :6], atol=1e-5)
    x, y, z = arms.joints[-1, RIGHT_HAND].T - arms.joints[-1, SHOULDER, :, None]
    moved = joined[-1, RIGHT_HAND] - joined[-1, SHOULDER]
    np.testing.assert_allclose(moved, np.transpose([y, -x, z]), atol=0.06)
    assert np.isnan(joined[:, 15 : RIGHT_HAND.start]).all()


def test_pixels_are_paid_for_once_for_each_video_look_and_pipeline(tmp_path, monkeypatch):
    seen = []

    class Camera:
        def see(self, capture):
            seen.append(capture.colour.shape)
            people = {"7": STILL} if capture.stamp else {}
            return Frame(capture.stamp, people, scene=Scene(blind="" if people else "black"))

    def film(brightness):
        video = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), 10, (80, 60))
        for _ in range(2):
            video.write(np.full((60, 80, 3), brightness, np.uint8))
        video.release()

    path = tmp_path / "clip.avi"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(footage, "new_camera", lambda _: Camera())
    film(100)
    for _ in range(2):
        first, second = footage.skeletons_in(path)
        assert (first.people, first.scene.blind, len(seen)) == ({}, "black", 2)
        np.testing.assert_array_equal(second.people["7"], STILL)
    np.testing.assert_array_equal(
        footage.skeletons_in(path, "mirrored")[1].people["7"], mirror(STILL)
    )
    footage.skeletons_in(path, "smaller")
    assert seen[4:] == [(42, 56, 3)] * 2
    film(200)
    footage.skeletons_in(path)
    monkeypatch.setattr(footage, "pipeline_hash", lambda: "another")
    footage.skeletons_in(path)
    assert len(seen) == 10
