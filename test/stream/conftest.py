import pytest

from ros2_skaa import Anticipator
from ros2_skaa.data.generated.scenes import perform_in_turn


@pytest.fixture
def anticipator():
    return Anticipator.load(device="cpu")


@pytest.fixture(scope="session")
def act():
    """act("wave", 2.0, "sit down") is one person's track; a number is that many idle seconds."""

    def perform(*actions, seed=0, rate=30.0):
        return perform_in_turn(actions, seed, rate, heading=0).tracks[0]

    return perform


@pytest.fixture(scope="session")
def play():
    def step_through(anticipator, stamps, joints):
        return [anticipator.step(t, {"1": pose}) for t, pose in zip(stamps, joints, strict=True)]

    return step_through


@pytest.fixture(scope="session")
def started():
    return lambda results: [e for r in results for e in r.events if e.kind == "started"]
