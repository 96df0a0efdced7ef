import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ros2_skaa.model.manifest import Sampling
from ros2_skaa.stream.sampling import History, Sampler, halving_lags, interpolate, paper_lags


def test_the_published_sampler_mixes_three_queues_25_25_50():
    sampler = Sampler(Sampling(kind="paper", rate=10, frames=16))
    lags = {i: sampler.lags_in_groups(max(i - 1, 0) / 10, i / 10) for i in range(48)}
    times = {i: i / 10 - window for i, window in lags.items() if window is not None}
    assert list(times) == [15, 31, 47]
    queues = [np.bincount(np.rint(times[i] * 10).astype(int) // 16).tolist() for i in (15, 31, 47)]
    assert queues == [[16], [8, 8], [4, 4, 8]]


@pytest.mark.parametrize("frames", [8, 12, 16])
def test_the_lag_table_is_what_the_papers_algorithm_samples(frames):
    memory = []
    for group in range(12):
        queue = list(range(group * frames, (group + 1) * frames))
        memory = memory[1::2] + queue[1::2] if memory else queue
        assert (queue[-1] - paper_lags(group, frames)).tolist() == memory


def test_the_per_frame_table_halves_its_density():
    assert halving_lags(8, 2).tolist() == [22, 14, 10, 6, 4, 2, 1, 0]


def test_interpolation_is_linear_and_holds_the_ends():
    joints = np.array([0.0, 1, 5]).reshape(3, 1, 1)
    result = interpolate(np.array([0.0, 1, 3]), joints, np.array([-1, 0.25, 2, 3, 9]))
    assert result.ravel().tolist() == [0, 0.25, 3, 5, 5]


def test_a_missing_joint_spoils_only_the_times_nearest_to_it():
    joints = np.array([1.0, np.nan, 3]).reshape(3, 1, 1)
    result = interpolate(np.arange(3.0), joints, np.array([0, 0.3, 1, 1.8, 2]))
    np.testing.assert_array_equal(result.ravel(), [1, 1, np.nan, 3, 3])


@given(st.integers(0, 1000), st.floats(0.005, 0.4))
def test_a_history_gives_each_person_their_own_frames_whoever_comes_and_goes(seed, step):
    rng = np.random.default_rng(seed)
    stamps = np.cumsum(rng.uniform(0.2, 1, 200) * step)
    joints = rng.normal(size=(200, 3, 15, 3)) + 1e6
    is_seen = (rng.random((200, 3)) < 0.8) & (np.arange(200)[:, None] >= [0, 5, 90])
    history, pasts, lags = History(horizon=1.0), [], np.linspace(0, 1, 9)
    for frame, stamp in enumerate(stamps):
        seen = rng.permutation(np.flatnonzero(is_seen[frame])).tolist()
        pasts.append((seen, history.append(stamp, seen, joints[frame, seen])))
    # Read only now, since a past must stay as it was.
    for frame in range(0, 200, 7):
        seen, past = pasts[frame]
        for person, poses in zip(seen, past.at(lags), strict=True):
            own = np.flatnonzero(is_seen[: frame + 1, person])
            expected = interpolate(stamps[own], joints[own, person], stamps[frame] - lags)
            np.testing.assert_allclose(poses, expected, rtol=0, atol=1e-4)
    assert len(pasts[-1][1].stamps) <= max(64, 1.5 * (2 + 5 / step))
