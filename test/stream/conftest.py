import pytest
import streams
from scripted import RELEASED

from ros2_skaa import Anticipator


@pytest.fixture
def anticipator():
    """A real network whose opinion never changes: the released one, not the shipped one."""
    return Anticipator.load(RELEASED, device="cpu")


@pytest.fixture(scope="session")
def act():
    return streams.act


@pytest.fixture(scope="session")
def play():
    return streams.play


@pytest.fixture(scope="session")
def started():
    return streams.started
