"""Everything that the stream remembers about one person."""

import math
from dataclasses import dataclass

import numpy as np

from ros2_skaa.skeleton.layouts import BODY
from ros2_skaa.stream.belief import Belief
from ros2_skaa.stream.history import History
from ros2_skaa.stream.poses import UpAxisWatch
from ros2_skaa.stream.results import Hand, Vector
from ros2_skaa.stream.sampling import Sampler
from ros2_skaa.stream.whereabouts import HAND_LAGS, active_hand, position_of

TEACHABLE_SECONDS = 10.0
_NEAR = 2.0  # metres that a person may be from the origin of their windows


@dataclass(slots=True)
class Sighting:
    """What one frame shows of a person, which depends on none of the network's answers."""

    belief: Belief
    elapsed: float  # since they were last seen
    position: Vector
    hand: Hand | None
    window: np.ndarray | None  # to be scored, if one is due


class Person:
    def __init__(self, stamp: float, sampler: Sampler, belief: Belief) -> None:
        self.history = History(max(sampler.horizon, TEACHABLE_SECONDS))
        self.belief = belief
        self.up_axis = UpAxisWatch()
        self.last_seen = stamp
        self._sampler = sampler
        self._first_seen = stamp
        self._origin: Vector = (0.0, 0.0, 0.0)

    def observe(self, stamp: float, pose: np.ndarray) -> Sighting:
        self.history.append(stamp, pose)
        poses = self.history.at(self._sampler.times(self._first_seen, self.last_seen, stamp))
        elapsed, self.last_seen = stamp - self.last_seen, stamp
        position, window = position_of(pose[BODY]), None
        if len(poses) > len(HAND_LAGS):
            # The network works in float32, which is too coarse far from the map's origin.
            if math.dist(position, self._origin) > _NEAR:
                self._origin = position
            window = poses[len(HAND_LAGS) :] - self._origin
            if np.isnan(window[:, BODY.stop :]).all():
                window = window[:, BODY]
        hand = active_hand(poses[:, BODY], stamp - self._first_seen)
        return Sighting(self.belief, elapsed, position, hand, window)
