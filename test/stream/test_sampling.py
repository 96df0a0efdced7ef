import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ros2_skaa.model.manifest import Sampling
from ros2_skaa.stream.history import History
from ros2_skaa.stream.sampling import Sampler, halving_lags, interpolate, paper_lags


def test_the_published_sampler_mixes_three_queues_25_25_50():
    sampler = Sampler(Sampling(kind="paper", rate=10, frames=16))
    times = [sampler.times(0.0, (i - 1) / 10, i / 10) for i in range(48)]
    assert [i for i, window in enumerate(times) if len(window)] == [15, 31, 47]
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
def test_a_history_forgets_nothing_within_its_horizon(seed, step):
    rng = np.random.default_rng(seed)
    stamps = np.cumsum(rng.uniform(0.2, 1, 400) * step)
    joints = rng.normal(size=(400, 15, 3))
    history = History(horizon=1.0)
    for stamp, pose in zip(stamps, joints, strict=True):
        history.append(stamp, pose)
    times = stamps[-1] - np.linspace(0, 1, 9)
    np.testing.assert_allclose(history.at(times), interpolate(stamps, joints, times), atol=1e-10)
    assert len(history.last(np.inf).stamps) <= max(64, 1.5 * (2 + 5 / step))
