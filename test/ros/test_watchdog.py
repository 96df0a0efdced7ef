"""How soon silence is noticed, on a clock that the test turns."""

from types import SimpleNamespace

import pytest


@pytest.mark.parametrize("clock_speed", [1, 0], ids=["clock runs", "clock stands"])
@pytest.mark.parametrize("kind", ["anticipation", "camera"])
def test_by_default_a_stall_is_noticed_within_a_second(workspace, monkeypatch, kind, clock_speed):
    from ros2_skaa.ros import anticipation, health, sending

    default = anticipation.AnticipationParameters().stale_timeout
    timeout, waited = default if kind == "anticipation" else sending.SILENCE, 0.0
    monkeypatch.setattr(health, "time", SimpleNamespace(monotonic=lambda: waited))
    clock = SimpleNamespace(now=lambda: SimpleNamespace(nanoseconds=waited * clock_speed * 1e9))
    dog = health.Watchdog(clock, timeout)
    dog.feed()  # just after a check, which is the worst moment
    while waited < 2 and not dog.barks():
        waited += health.POLL_PERIOD * 1.01
    assert timeout <= waited < 1
