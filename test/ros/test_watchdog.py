"""How soon silence is noticed, on a clock that the test turns."""

from types import SimpleNamespace

import pytest


class Node:
    def __init__(self):
        self.seconds = 0.0

    def get_clock(self):
        return self

    def now(self):
        return SimpleNamespace(nanoseconds=self.seconds * 1e9)

    def create_steady_timer(self, period, callback):
        self.period, self.on_timer = period, callback


@pytest.mark.parametrize("clock_speed", [1, 0], ids=["clock runs", "clock stands"])
@pytest.mark.parametrize("kind", ["anticipation", "camera"])
def test_by_default_a_stall_is_noticed_within_a_second(workspace, kind, clock_speed):
    from ros2_skaa.ros import anticipation, live, watchdog

    default = anticipation.AnticipationParameters().stale_timeout
    timeout = default if kind == "anticipation" else live.SILENCE
    node, alarms = Node(), []
    dog = watchdog.Watchdog(node, timeout, lambda: alarms.append(waited))
    dog.feed()  # just after a check, which is the worst moment
    for checks in range(1, 100):
        waited = checks * node.period
        node.seconds = waited * clock_speed
        node.on_timer()
    assert timeout <= alarms[0] < 1
