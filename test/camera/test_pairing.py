from hypothesis import given
from hypothesis import strategies as st

from ros2_skaa.camera.sources.pairing import Pairing


def pairs_of(arrivals):
    pairing = Pairing()
    return [pair for stamp, is_depth in arrivals for pair in pairing.add(stamp, stamp, is_depth)]


@given(st.permutations([False] * 12 + [True] * 13), st.sampled_from([0, 0.002, -0.012, 0.012]))
def test_pairs_do_not_depend_on_the_order_of_arrival(order, offset):
    streams = {False: (n / 30 for n in range(12)), True: (n / 30 + offset for n in range(13))}
    arrivals = [(next(streams[is_depth]), is_depth) for is_depth in order]
    assert pairs_of(arrivals) == [(n / 30, n / 30 + offset) for n in range(12)]


def test_colour_whose_depth_was_lost_is_left_out():
    arrivals = [(0.0, False), (0.0, True), (0.1, False), (0.2, False), (0.2, True)]
    assert pairs_of(arrivals) == [(0.0, 0.0), (0.2, 0.2)]


@given(st.booleans())
def test_a_looping_bag_pairs_on_every_lap(depth_first):
    lap = [(n / 10, is_depth) for n in range(50) for is_depth in (depth_first, not depth_first)]
    assert pairs_of(lap * 3) == [(n / 10, n / 10) for n in range(50)] * 3
