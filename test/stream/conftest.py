import pytest
import streams
from scripted import RELEASED

from ros2_skaa import Anticipator
from ros2_skaa.stream.thresholds import RULES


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


@pytest.fixture
def rule_for_released(monkeypatch):
    """The bounds on trained actions' thresholds suit the shipped network; these, the released."""
    monkeypatch.setitem(RULES, "trained", RULES["trained"]._replace(lowest=0.45, highest=0.73))
