"""Moving the hands and feet of one performer to places, along natural paths."""

import math

import numpy as np

from ros2_skaa.data.generated import channels as ch
from ros2_skaa.data.generated.notation import Clause
from ros2_skaa.data.generated.places import FOOT_PLACES, HAND_PLACES
from ros2_skaa.data.generated.postures import POSTURES
from ros2_skaa.data.generated.timeline import Timeline

_LEVEL = slice(len(ch.ANCHORS), len(ch.ANCHORS) + 3)  # within a hand's place channels
_NO_OFFSET = np.zeros(3)


class Limbs:
    """Each method starts a move and returns the seconds that it takes."""

    def __init__(self, timeline: Timeline, rng: np.random.Generator) -> None:
        self.timeline, self.rng = timeline, rng
        self.posture = "stand"
        self.rests = {"stand": "hang"}  # by posture: where idle hands go, if not its usual place
        self.busy_hands: set[int] = set()
        self.moved_feet: set[int] = set()
        self.amplitude = rng.uniform(0.8, 1.2)
        # A habit holds for the whole performance, so that hands that should meet still do.
        self._habit = rng.normal(0, (0.03, 0.02, 0.04))
        self._elbows = rng.normal(0, 9)
        self._hang = rng.uniform((-0.04, -0.02, -0.005), (0.06, 0.04, 0.025))
        self._stance = rng.normal((0, 0.015, 0), (0.025, 0.02, 0), (2, 3))
        self._lock = rng.uniform(0.6, 1.0)
        self._liveliness = rng.uniform(0.1, 1.3)
        self._keeps_straight = rng.random() < 0.4

    def hand(self, side: int, clause: Clause, start: float, pace: float) -> float:
        offset = clause.offset_for(side)
        if clause.target == "rest":
            return self.rest_hand(side, start, pace)
        if clause.target:
            return self.hand_to(side, clause.target, start, pace, offset, clause.flags)
        if not offset.any():
            return 0.0
        level = ch.HANDS[side].level
        seconds = pace * (0.3 + 0.7 * math.hypot(*offset))
        self.timeline.shift(start, seconds, level, offset * self.amplitude)
        self.timeline.move(start, seconds, ch.HANDS[side].lock, 0.0)
        return seconds

    def rest_hand(self, side: int, start: float, pace: float) -> float:
        self.busy_hands.discard(side)
        place = self.rests.get(self.posture, POSTURES[self.posture].hands)
        return self.hand_to(side, place, start, pace)

    def hand_to(
        self,
        side: int,
        name: str,
        start: float,
        pace: float,
        offset: np.ndarray = _NO_OFFSET,
        flags: frozenset[str] = frozenset(),
    ) -> float:
        hand, place = ch.HANDS[side], HAND_PLACES[name]
        target = place.hand_channels.copy()
        target[_LEVEL] += offset + self._scatter(name)
        target[-1] += self._elbows + 45 * ("elbow" in flags)
        here, there = self.timeline.pose[hand.place] @ ch.ROUGH_REACH, target @ ch.ROUGH_REACH
        distance = math.dist(here, there)
        seconds = pace * (0.33 + 0.55 * distance)

        # The hand goes round the shoulder and clear of the body, not through them.
        radii = math.hypot(*here), math.hypot(*there)
        behind_back = any(end[0] < -0.08 and end[1] < 0 and end[2] < 0 for end in (here, there))
        way = (
            (0.12, 0.3, 0)
            if behind_back
            else (0.03, 0.16, 0)
            if "outward" in flags
            else (0.14, 0.02, 0)
        )
        clear = np.array(way) * distance
        chord = (here + there) / 2
        halfway = chord + clear * min(distance + 0.3, 1)
        halfway *= max(1, 0.38 * sum(radii) / math.hypot(*halfway))
        arc = np.zeros_like(target)
        arc[_LEVEL] = halfway - chord
        skew = 1.2 if pace < 0.55 else 0.88  # a strike is fastest late; a reach, early
        self.timeline.move(start, seconds, hand.place, target, arc, skew)

        stiff = min(radii) > 0.48 and (self._keeps_straight or flags & {"straight", "outward"})
        lock = self._lock * place.straight
        if stiff:
            self.timeline.move(start, 0.25 * seconds, hand.lock, self._lock)
            self.timeline.move(start + 0.7 * seconds, 0.3 * seconds, hand.lock, lock)
        elif lock:
            self.timeline.move(start + 0.3 * seconds, 0.7 * seconds, hand.lock, lock)
        elif self.timeline.pose[hand.lock]:
            self.timeline.move(start, 0.6 * seconds, hand.lock, 0.0)
        return seconds

    def _scatter(self, name: str) -> np.ndarray:
        place, error = HAND_PLACES[name], self.rng.normal(0, 0.012, 3)
        if name == "hang":
            return self._hang + error * (1, 0.5, 0.2)
        if place.anchor and place.anchor != "neck":
            return error + 0.2 * self._habit
        if place.anchor:
            return error + self._habit * (0.4 if place.follows_torso else 1) * (1, 0, 1)
        return 1.4 * error + self._habit * (1.4 if place.straight else 1)

    def foot(self, side: int, clause: Clause, start: float, pace: float) -> float:
        foot, offset = ch.FEET[side], clause.offset_for(side) * self.amplitude
        if clause.target == "down" and not offset.any():
            return self.rest_foot(side, start, pace)
        target = self.timeline.pose[foot.place].copy()
        if clause.target in FOOT_PLACES:
            place = FOOT_PLACES[clause.target]
            target[3:] = 1, *np.array(place.offset) / 100 + offset, place.swivel, place.straight
            target[4:7] += 1.3 * self._habit
        elif clause.target == "down":
            target = self.resting_foot(side)
            target[:3] += offset
        elif not offset.any():
            return 0.0
        else:
            target[slice(4, 7) if target[3] else slice(0, 3)] += offset
        self.moved_feet.add(side)
        if target[3] and self.posture == "stand":
            self._counter_swing(side, target[4], start, 1.5 * pace**0.5)
        return self._foot_to(side, target, start, pace)

    def _counter_swing(self, leg: int, forward: float, start: float, seconds: float) -> None:
        """Idle arms go out for balance, and against the leg."""
        for side in {ch.LEFT, ch.RIGHT} - self.busy_hands:
            swing = np.array((forward * (-0.2 if side == leg else 0.3), 0.1, 0.07))
            self.timeline.pulse(start, seconds, ch.HANDS[side].level, swing * self._liveliness)

    def rest_foot(self, side: int, start: float, pace: float) -> float:
        self.moved_feet.discard(side)
        return self._foot_to(side, self.resting_foot(side), start, pace)

    def resting_foot(self, side: int) -> np.ndarray:
        posture = POSTURES[self.posture]
        if posture.legs_free:
            return np.array([0, 0, 0, 1, 0.05, 0, -0.82, posture.knees, 0])
        planted = np.array(posture.feet[side]) / 100 + self._stance[side]
        return np.array([*planted, 0, 0, 0, 0, posture.knees, 0])

    def _foot_to(self, side: int, target: np.ndarray, start: float, pace: float) -> float:
        foot = ch.FEET[side]
        here, there = (
            place[4:7] if place[3] else place[:3] - (0, 0, 0.82)
            for place in (self.timeline.pose[foot.place], target)
        )
        distance = math.dist(here, there)
        seconds = pace * (0.38 + 0.45 * distance)
        arc = np.zeros_like(target)
        if not target[3] and not self.timeline.pose[foot.free]:
            arc[2] = min(0.25 * math.dist(here[:2], there[:2]), 0.1)
        self.timeline.move(start, seconds, foot.place, target, arc, skew=1.0)
        if self.posture == "stand":
            self._balance(start, seconds)
        return seconds

    def _balance(self, start: float, seconds: float) -> None:
        """Bring the pelvis over the feet that are on the floor."""
        pose = self.timeline.pose
        spots = [
            (pose[foot.planted][0], leftward * (pose[foot.planted][1] + 0.07), 0)
            for foot, leftward in zip(ch.FEET, ch.LEFTWARD, strict=True)
            if not pose[foot.free] and pose[foot.planted][2] < 0.05
        ]
        if spots:
            self.timeline.move(start, seconds, ch.BALANCE, np.mean(spots, 0), skew=0.8)
