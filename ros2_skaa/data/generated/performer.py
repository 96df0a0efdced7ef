"""One person, who performs scripts one after another."""

import cmath
import math
from dataclasses import replace

import numpy as np

from ros2_skaa.data.generated import channels as ch
from ros2_skaa.data.generated import hands, whole_body
from ros2_skaa.data.generated.figure import Body, joints_of
from ros2_skaa.data.generated.hand_shapes import Shapes
from ros2_skaa.data.generated.limbs import Limbs
from ros2_skaa.data.generated.notation import (
    ANGLES,
    FEET,
    HANDS,
    HEIGHTS,
    WHOLE_BODY,
    Clause,
    Phrase,
    Reading,
    Step,
    pick,
    scatter_count,
)
from ros2_skaa.data.generated.postures import GAITS, POSTURES
from ros2_skaa.data.generated.timeline import Channels, Timeline
from ros2_skaa.skeleton.convert import mirror
from ros2_skaa.skeleton.recording import Track

_TRUNK = ANGLES | HEIGHTS
_TRAVELS = {"fall": whole_body.fall, "turn": whole_body.turn, "glide": whole_body.glide}
_TRAVELS |= {"wheel": whole_body.wheel, **dict.fromkeys(GAITS, whole_body.walk)}
_RESTS = {
    "stand": ("fold", "clasp", "clasp", "lumbar", "pocket", "pocket", "hip", "lowmid"),
    "sit": ("knee", "knee", "desk", "desk", "desk", "fold", "hang", "lowmid"),
    "lie": ("belly", "chest", "nape", "sidedown"),
    "bed": ("belly", "chest", "nape"),
}
_AXES = {"f": (1, 0, 0), "o": (0, 1, 0), "s": (0, 1, 0), "u": (0, 0, 1)}


class Performer:
    """Scripts lead with the right; a `mirrored` performer does everything the other way round."""

    def __init__(
        self,
        rng: np.random.Generator,
        posture: str = "stand",
        mirrored: bool = False,
        heading: float | None = None,
    ) -> None:
        self.rng, self.mirrored, self.now = rng, mirrored, 0.0
        self.body = Body.draw(rng)
        self.timeline = Timeline(rng)
        self.limbs = Limbs(self.timeline, rng)
        self._cues: list[hands.Cue] = []
        self._tempo = math.exp(rng.uniform(-0.15, 0.48))
        self._overlap = rng.uniform(0.05, 0.3)
        heading = rng.uniform(-180, 180) if heading is None else heading
        self.timeline.pose[ch.HEADING] = heading
        for foot, leftward in zip(ch.FEET, ch.LEFTWARD, strict=True):
            spot = cmath.rect(whole_body.HALF_STANCE, math.radians(heading + 90 * leftward))
            self.timeline.pose[foot.ground] = spot.real, spot.imag
        whole_body.take_posture(self.limbs, posture, 0, 1)
        self._rest_hands()

    @property
    def posture(self) -> str:
        return self.limbs.posture

    def vary_rest(self, avoiding: set[str]) -> None:
        """Open the scene with the idle hands somewhere other than their usual place."""
        rest = pick(_RESTS.get(self.posture, ("",)), self.rng)
        if rest and rest not in avoiding:
            self.limbs.rests[self.posture] = rest
            self._rest_hands()

    def _rest_hands(self) -> None:
        for side in (ch.LEFT, ch.RIGHT):
            self.limbs.rest_hand(side, 0, 1)
        self.timeline.begin_here()

    def set_up(self, step: Step, unseen: bool) -> None:
        """Take an action's starting pose; if `unseen`, before the scene opens."""
        if step:
            self.now = self._do(step, self.now)[1]
        if unseen:
            self._cues = [replace(cue, start=cue.start - self.now - 1) for cue in self._cues]
            self.now = 0.0
            self.timeline.begin_here()

    def act(self, reading: Reading) -> tuple[float, float]:
        """Perform and relax. Returns the start and end of the action proper."""
        start = self.now
        if reading.lead_in:
            # The action cuts into the last step, so that a walk does not stop before a trip.
            start = max(self._play(reading.lead_in, start) - 0.55, start)
        end = self._play(reading.phrases, start)
        self.now = end
        if not any(clause.subject == "stay" for clause in reading.clauses):
            self.now = self._relax(end + self.rng.uniform(0, 0.25), 1.15 * self._tempo)
        return float(start), float(end)

    def track(self, seconds: float, rate: float, shapes: Shapes | None = None) -> Track:
        """With hands, if given their shapes."""
        stamps = np.arange(int(seconds * rate) + 1) / rate
        joints = joints_of(self.timeline.sample(stamps), self.body)
        if shapes is not None:
            # Their own generator, so that the body is the same with hands and without.
            rng = np.random.default_rng(hash(self.body.size))
            joints = hands.attached(joints, hands.scripted(stamps, self._cues, shapes, rng), rng)
        return Track(stamps, (mirror(joints) if self.mirrored else joints).astype(np.float32))

    def _play(self, phrases: tuple[Phrase, ...], start: float) -> float:
        following = end = start
        for phrase in phrases:
            rhythm = 0.8 if phrase.times > 1 else 1.0  # people speed up when they repeat
            for step in phrase.steps * phrase.times:
                following, step_end = self._do(step, max(following, end - 0.4), rhythm)
                end = max(end, step_end)
        return end

    def _do(self, step: Step, start: float, rhythm: float = 1.0) -> tuple[float, float]:
        """Returns when the next step may start, and when this one ends."""
        manner = math.prod({clause.pace for clause in step if not clause.repeats})
        pace = self._tempo * rhythm * manner * self.rng.uniform(0.9, 1.1)
        for clause in step:
            self.limbs.busy_hands.update(HANDS.get(clause.subject, ()))
        onset = travel_end = start
        for clause in step:
            if clause.subject in WHOLE_BODY:
                onset, travel_end = self._move_whole_body(clause, start, pace)
        jumping = onset > start
        end, flowing = travel_end, travel_end == start
        for clause in step:
            if clause.subject in WHOLE_BODY:
                continue
            begin = onset + (self.rng.uniform(0, 0.06) * pace if clause is not step[0] else 0)
            seconds = self._move_part(clause, begin, min(pace, 0.55) if jumping else pace)
            end = max(end, begin + seconds)
            for side in HANDS.get(clause.subject, ()):
                look = None if clause.target == "rest" else clause.look
                self._cues.append(hands.Cue(side, begin, max(0.85 * seconds, 0.25), look))
            if clause.repeats:
                end = max(end, self._swing(clause, begin + 0.65 * seconds, travel_end))
            flowing &= not clause.repeats and clause.subject != "hold"
        return end - self._overlap * (end - start if flowing else 0.15), end

    def _move_whole_body(self, clause: Clause, start: float, pace: float) -> tuple[float, float]:
        if clause.subject == "jump":
            return whole_body.jump(self.limbs, clause, start, pace)
        if clause.subject in POSTURES:
            return start, whole_body.change_posture(self.limbs, clause.subject, start, pace)
        return start, _TRAVELS[clause.subject](self.limbs, clause, start, pace)

    def _move_part(self, clause: Clause, start: float, pace: float) -> float:
        """Returns the seconds taken."""
        subject, limbs = clause.subject, self.limbs
        if subject in HANDS:
            sides = HANDS[subject]
            paces = pace * self.rng.uniform(0.93, 1.07, len(sides))  # two hands never quite agree
            return max(limbs.hand(side, clause, start, paces[side % len(sides)]) for side in sides)
        if subject in FEET:
            return max(limbs.foot(side, clause, start, pace) for side in FEET[subject])
        if subject == "hold":
            return (clause.amount or 0.7) * self.rng.uniform(0.5, 1.4)
        if subject == "rest":
            return self._relax(start, pace) - start
        if subject == "hips" and (any(clause.offset) or not clause.swing):
            self.timeline.move(start, 0.6 * pace, ch.HIPS, clause.offset_for(ch.LEFT))
            return 0.6 * pace
        if subject in _TRUNK and clause.amount is not None:
            # Deep bends and crouches vary less, as they have somewhere to reach.
            scale = limbs.amplitude ** (0.4 if abs(clause.amount) > 35 else 1)
            return self._trunk_to(subject, clause.amount * scale, start, pace)
        return 0.0

    def _trunk_to(self, subject: str, amount: float, start: float, pace: float) -> float:
        channel, unit = _TRUNK[subject], 0.01 if subject in HEIGHTS else 1
        change = abs(amount - self.timeline.pose[channel] / unit)
        seconds = pace * (0.42 + change * (0.014 if subject == "crouch" else 0.008))
        self.timeline.move(start, seconds, channel, amount * unit, skew=1.0)
        return seconds

    def _swing(self, clause: Clause, start: float, travel_end: float) -> float:
        """Returns its end. Without a count, a swing lasts as long as the travel it goes with."""
        subject, rng = clause.subject, self.rng
        if subject in HANDS or subject in FEET:
            stroke = max(clause.swing, 6) if clause.look.motion else clause.swing
            period = 0.3 + 0.018 * stroke * (1.3 if len(clause.axes) > 1 else 1)
        else:
            period = 0.5 + clause.swing * (
                0.04 if subject in ("hips", "crouch", "bend", "lean") else 0.015
            )
        period *= self._tempo**0.7 * clause.pace
        cycles: float = scatter_count(clause.count or 3, rng)
        if not clause.count and travel_end > start + period:
            cycles = round((travel_end - start) / period)
        size = clause.swing * self.limbs.amplitude * rng.uniform(0.88, 1.12)
        uneven = rng.uniform(-0.15, 0.15), rng.uniform(-0.4, 0.3)
        for channels, amplitude, phase in self._swung_channels(clause, size):
            self.timeline.swing(start, cycles * period, cycles, channels, amplitude, phase, uneven)
        for side in HANDS[subject] if clause.look.motion else ():
            self._cues.append(hands.Cue(side, start, cycles * period, clause.look, cycles))
        return start + cycles * period

    def _swung_channels(
        self, clause: Clause, size: float
    ) -> list[tuple[Channels, np.ndarray, float]]:
        subject = clause.subject
        if subject in _TRUNK:
            return [(_TRUNK[subject], np.array(size / (100 if subject in HEIGHTS else 1)), 0.0)]
        swung: list[tuple[Channels, np.ndarray, float]] = []
        for side in (HANDS | FEET).get(subject, (ch.LEFT,)):
            hand, foot = ch.HANDS[side], ch.FEET[side]
            if subject in HANDS:
                forearm_only = clause.swing <= 18 and not self.timeline.pose[hand.lock]
                channels = hand.wiggle if forearm_only else hand.level
            elif subject in FEET:
                channels = foot.from_hip if self.timeline.pose[foot.free] else foot.planted
            else:
                channels = ch.HIPS
            late = 0.5 * ("alt" in clause.flags and side == ch.LEFT)
            for quarter, axis in enumerate(clause.axes):
                sign = -ch.LEFTWARD[side] if axis == "s" else 1
                direction = sign * np.array(_AXES[axis]) + self.rng.normal(0, 0.08, 3)
                swung.append((channels, direction * size / 100, late + quarter / 4))
        return swung

    def _relax(self, start: float, pace: float) -> float:
        """Bring back whatever has left the posture's rest pose. Returns when that is done."""
        limbs, pose = self.limbs, self.timeline.pose
        self._cues += [hands.Cue(side, start, 0.55 * pace, None) for side in limbs.busy_hands]
        seconds = [limbs.rest_hand(side, start, pace) for side in sorted(limbs.busy_hands)]
        seconds += [limbs.rest_foot(side, start, pace) for side in sorted(limbs.moved_feet)]
        for subject, channel in _TRUNK.items():
            if abs(pose[channel]) > 1e-9:
                seconds.append(self._trunk_to(subject, 0, start, pace))
        if pose[ch.HIPS].any():
            seconds.append(self._move_part(Clause("hips"), start, pace))
        return start + max(seconds, default=0)
