"""Movements of the whole body: changes of posture, falls, gaits, turns and jumps.

Each function takes a clause, its start and its pace, and returns when it ends.
"""

import cmath
import math
from dataclasses import replace

import numpy as np

from ros2_skaa.data.generated import channels as ch
from ros2_skaa.data.generated.limbs import Limbs
from ros2_skaa.data.generated.notation import Clause, pick, scatter_count
from ros2_skaa.data.generated.postures import CHANGES, FALLS, GAITS, POSTURES, Gait, route

_SIDES = (ch.RIGHT, ch.LEFT)
_GRAVITY = 9.81
HALF_STANCE = 0.1


def change_posture(limbs: Limbs, name: str, start: float, pace: float) -> float:
    end = start
    for following in route(limbs.posture, name):
        seconds, bend = CHANGES[limbs.posture, following]
        seconds *= pace * limbs.rng.uniform(0.85, 1.15)
        pushes_off = "sit" in (limbs.posture, following) and limbs.rng.random() < 0.45
        # Rising, the torso swings forward first; sinking, it straightens last.
        rising = POSTURES[following].pelvis[2] > POSTURES[limbs.posture].pelvis[2]
        lead = 0.15 * seconds * (rising and bend > 20)
        bend *= limbs.rng.uniform(0.6, 1.35)
        limbs.timeline.pulse(start, seconds * (1.0 if rising else 1.1), ch.BEND, bend)
        take_posture(limbs, following, start + lead, seconds - lead)
        for side in set(_SIDES) - limbs.busy_hands:
            if pushes_off:
                limbs.hand_to(side, "lap", start, seconds * 0.8)
            limbs.rest_hand(side, start + seconds * (0.5 if pushes_off else 0.15), 1.3 * seconds)
        end = start + seconds
        start += seconds * limbs.rng.uniform(0.7, 0.95)
    return end


def take_posture(
    limbs: Limbs, name: str, start: float, seconds: float, falling: bool = False
) -> None:
    """Move the trunk and legs straight into a posture."""
    timeline, posture, rng = limbs.timeline, POSTURES[name], limbs.rng
    limbs.posture = name
    target = np.array([*np.array(posture.pelvis) / 100, *posture.turned, posture.stoop, 0])
    if name == "stand":
        target[2] += rng.uniform(-0.008, 0.004)
        target[6:] = rng.normal(1, 2.5), 1
    elif name in ("sit", "squat"):
        target[[0, 2, 6]] += rng.normal(0, (0.04, 0.035, 7))
    # A fall gathers speed until the floor stops it.
    skew, eased = (1.9, 0.45) if falling else (1.0, 1.0)
    timeline.move(start, seconds, ch.POSTURE, target, 0.0, skew, eased)
    timeline.move(start, seconds, ch.BALANCE, 0.0)
    timeline.move(start, seconds, ch.AIR, posture.raised / 100)
    limbs.moved_feet.clear()
    for side, foot in enumerate(ch.FEET):
        place, arc = limbs.resting_foot(side), np.zeros(9)
        arc[2] = min(0.12 * abs(place[0] - timeline.pose[foot.planted][0]), 0.08)
        timeline.move(start, seconds, foot.place, place, arc, skew, eased)


def fall(limbs: Limbs, clause: Clause, start: float, pace: float) -> float:
    timeline, rng = limbs.timeline, limbs.rng
    way = clause.target or "limp"
    stages = pick(FALLS[way][1], rng).split()
    guard = {"backward": ("front", "sidedown", "back"), "limp": ("hang",), "seat": ("back",)}
    brace = pick(guard.get(way, ("reach", "frontdown", "ready")), rng)
    for side in _SIDES:
        limbs.hand_to(side, brace, start + rng.uniform(0.05, 0.3), 0.8 * pace)
    for channel in (ch.BEND, ch.CROUCH, ch.LEAN, ch.TOES):
        timeline.move(start + 0.2, 0.8 * pace, channel, 0.0)
    end = start
    resistance = rng.uniform(1, 1.6) if len(stages) > 1 else 1  # of someone who breaks their fall
    for stage in stages:
        drop = abs(timeline.pose[ch.PELVIS][2] - POSTURES[stage].pelvis[2] / 100)
        # Toppling takes two to three times as long as a free fall of the same height.
        seconds = pace**0.7 * rng.uniform(1.6, 2.6) * math.sqrt(2 * max(drop, 0.35) / _GRAVITY)
        seconds *= resistance
        take_posture(limbs, stage, start, seconds, falling=True)
        end = start + seconds
        start += 0.5 * seconds
    _sprawl(limbs, end)
    return end + 0.8  # a fall is surest just after the impact, so it must still be one then


def _sprawl(limbs: Limbs, impact: float) -> None:
    """Let the limbs land anyhow, and stay there."""
    timeline, rng = limbs.timeline, limbs.rng
    landings = {
        "prone": ("goal", "goal", "rack", "hang", "over"),
        "lie": ("hang", "sidedown", "side", "belly", "goal"),
        "hook": ("hang", "sidedown", "belly"),
        "flank": ("floor", "palm", "low"),
        "curl": ("floor", "guard", "low"),
    }.get(limbs.posture, ("floor",))
    for side, foot in enumerate(ch.FEET):
        limbs.hand_to(side, pick(landings, rng), impact - 0.25, 0.8)
        timeline.shift(impact - 0.4, 0.6, foot.planted, rng.normal((0, 0.03, 0), (0.05, 0.05, 0)))
        if limbs.posture in ("lie", "hook"):
            timeline.pulse(impact - 0.3, 0.7, foot.planted, (0, 0, rng.uniform(0, 0.25)))
    limbs.busy_hands.clear()
    timeline.shift(impact - 0.8, 0.8, ch.HEADING, rng.normal(0, 6))
    timeline.pulse(impact - 0.05, 0.35, ch.HIPS, (0, 0, rng.uniform(0, 0.03)))


def walk(limbs: Limbs, clause: Clause, start: float, pace: float) -> float:
    gait, rng = GAITS[clause.subject], limbs.rng
    way = complex(clause.offset[0], -clause.offset[3]) or 1
    stride = gait.stride / 100 * limbs.amplitude**0.6 * (0.72 if way.real < 0 else 1)
    if "spot" in clause.flags:
        stride, gait = 0.0, replace(gait, lift=max(gait.lift * 0.85, 13))
    elif abs(way.imag) > abs(way.real):
        stride, gait = min(0.45 * stride, 0.3), replace(gait, uneven=1, arms=3, lift=8)
    steps = scatter_count(clause.count, rng) or (
        1 if clause.subject == "step" else int(rng.integers(4, 9))
    )
    if gait.uneven == 1 and steps == 1:
        stride *= 2
    lead = ch.LEFT if way.imag > 0 else ch.RIGHT
    turn = -(clause.amount or 0) * rng.uniform(0.92, 1.08)
    climb = clause.offset[2] / 100
    if climb:
        stride, gait = 0.28, replace(gait, lift=7)
    along = stride * way / abs(way)
    return _steps(limbs, gait, steps, along, turn, lead, start, pace**0.55, climb)


def turn(limbs: Limbs, clause: Clause, start: float, pace: float) -> float:
    angle = -(clause.amount or 180) * limbs.rng.uniform(0.93, 1.07)
    steps = math.ceil(abs(angle) / limbs.rng.uniform(65, 100))
    lead = ch.LEFT if angle > 0 else ch.RIGHT
    stride = limbs.rng.uniform(0, 0.12)
    return _steps(limbs, GAITS["step"], steps, stride, angle, lead, start, 0.85 * pace**0.7)


def _steps(
    limbs: Limbs,
    gait: Gait,
    steps: int,
    stride: complex,
    turn: float,
    lead: int,
    start: float,
    pace: float,
    climb: float = 0.0,
) -> float:
    """The body glides along its path, and each foot in turn lands where the body will be."""
    timeline, rng = limbs.timeline, limbs.rng
    period = 0.95 * gait.seconds * pace
    seconds = (steps + 1) * period
    swing, lift = gait.swing * period, gait.lift / 100 * rng.uniform(0.75, 1.25)
    # On the spot the knee comes up in front; on the move the heel comes up behind.
    ahead = 0.45 * lift if not stride or gait.knees_up else -0.25 * lift
    if climb < 0:
        timeline.raise_start(ch.AIR, -climb * steps)
    for step in range(steps + 1):
        side, now = (lead + step) % 2, start + step * period
        if step < steps:
            timeline.shift(now, 2 * period, ch.HEADING, turn / steps)
            if climb:
                timeline.shift(now, 2 * period, ch.AIR, climb)
            _travel(
                limbs, [ch.GROUND], stride + gait.stagger / 100 * rng.normal() * 1j, now, 2 * period
            )
        facing = cmath.rect(1, math.radians(timeline.pose[ch.HEADING]))
        overshoot = gait.uneven * stride * (side == lead and step < steps - 1)
        spot = complex(*timeline.pose[ch.GROUND]) + facing * (
            overshoot + HALF_STANCE * ch.LEFTWARD[side] * 1j
        )
        lift_off, foot = (
            max(now + (0.5 if gait.swing > 1 else 0.56) * period - swing / 2, start),
            ch.FEET[side],
        )
        timeline.move(lift_off, swing, foot.ground, (spot.real, spot.imag), skew=1.0, eased=0.8)
        rise = np.array((ahead, 0, lift)) * (0.6 if step == steps else 1)
        if climb:
            # The higher foot is on the next stair while the body is still on the one below.
            bent = now + (0.55 if climb > 0 else -0.35) * period
            timeline.pulse(
                max(bent - 0.3 * period, start), 1.5 * period, foot.planted, (0, 0, abs(climb))
            )
        timeline.move(
            lift_off, swing, foot.planted, timeline.pose[foot.planted].copy(), rise, 0.9, 0.45
        )

    cycles, first = (steps + 1) / 2, ch.LEFTWARD[lead]
    wobble = 1 + 0.25 * (gait.stagger - 1) + 3 * gait.uneven * (gait.uneven < 1)
    timeline.swing(start, seconds, cycles, ch.HIPS, (0, -0.018 * first * wobble, 0))
    timeline.swing(start, seconds, cycles, ch.LEAN, 1.2 * first * wobble)
    if gait.bounce:
        timeline.swing(start, seconds, steps + 1, ch.HIPS, (0, 0, gait.bounce / 100), 0.15)
    for channel, amount in ((ch.CROUCH, gait.crouch / 100), (ch.BEND, gait.bend)):
        timeline.shift(start, period, channel, amount)
        timeline.shift(start + steps * period, period, channel, -amount)
    arms = gait.arms / 100 * rng.uniform(0.55, 1.35)
    for side in set(_SIDES) - limbs.busy_hands:
        bent = gait.carry != "hang"
        if gait.arms > 6 or bent:
            limbs.hand_to(side, gait.carry, start, 0.8, np.array((-0.08, 0, 0.05)) * bent)
            limbs.rest_hand(side, start + (steps + 0.5) * period, 1.0)
        forward = arms * (-1 if side == lead else 1)
        along = (forward, -0.2 * forward * bent, forward * (0.45 if bent else 0.12))
        timeline.swing(start, seconds, cycles, ch.HANDS[side].level, along, -0.22)
    return start + seconds


def _travel(limbs: Limbs, grounds: list[slice], by: complex, start: float, seconds: float) -> None:
    """`by` is forward + left * 1j."""
    in_room = by * cmath.rect(1, math.radians(limbs.timeline.pose[ch.HEADING]))
    for ground in grounds:
        limbs.timeline.shift(start, seconds, ground, (in_room.real, in_room.imag))


def glide(limbs: Limbs, clause: Clause, start: float, pace: float) -> float:
    """Travel without stepping, as in a crawl or on wheels."""
    by = complex(clause.offset[0], -clause.offset[3]) / 100 * limbs.amplitude
    seconds = pace * (0.8 + 2 * abs(by))
    _travel(limbs, [ch.GROUND, *(foot.ground for foot in ch.FEET)], by, start, seconds)
    return start + seconds


def wheel(limbs: Limbs, clause: Clause, start: float, pace: float) -> float:
    """A cartwheel to the right."""
    timeline, seconds = limbs.timeline, 2.1 * pace**0.5
    timeline.move(start, seconds, ch.ROLL, timeline.pose[ch.ROLL] + 360, skew=1.0)
    # A full turn is no turn, so this is never seen; later postures then need not unwind it.
    timeline.move(start + seconds, 1e-9, ch.ROLL, timeline.pose[ch.ROLL] - 360)
    timeline.pulse(start, seconds, ch.STANDING, -1.0)
    timeline.pulse(start, seconds, ch.HIPS, (0, 0, 0.17))
    grounds = [ch.GROUND, *(foot.ground for foot in ch.FEET)]
    _travel(limbs, grounds, -1.5j, start, seconds)
    for side in _SIDES:
        limbs.foot(side, Clause("BF", "side"), start + 0.15 * seconds, 0.5)
        limbs.rest_foot(side, start + 0.66 * seconds, 0.7)
    return start + seconds


def jump(limbs: Limbs, clause: Clause, start: float, pace: float) -> tuple[float, float]:
    """Returns when the first push-off begins, too: whatever goes with a jump starts then."""
    timeline, rng = limbs.timeline, limbs.rng
    height = (clause.amount or 22) / 100 * limbs.amplitude**1.5
    flight, dip = 2 * math.sqrt(2 * height / _GRAVITY), 0.03 + 0.75 * height
    wind_up, push = (0.06 + 1.5 * height) * pace, 0.13 + 0.3 * height
    by = complex(clause.offset[0], -clause.offset[3]) / 100 * limbs.amplitude
    arms = set(_SIDES) - limbs.busy_hands if height > 0.13 else set()
    thrown = pick(("low", "ready", "guard", "frontdown", "hang", "high"), rng)
    timeline.shift(start, wind_up + 0.05, ch.CROUCH, dip)
    now = first_push = start + wind_up
    for side in arms:
        limbs.hand_to(side, "back", start, wind_up + 0.3, np.array((0.12, 0, -0.05)))
        limbs.hand_to(side, thrown, now, 0.65)
    for _ in range(scatter_count(clause.count or 1, rng)):
        timeline.shift(now, 1.3 * push, ch.CROUCH, -dip)
        timeline.pulse(now + 0.3 * push, flight + 1.4 * push, ch.TOES, 0.05)
        now += 0.8 * push
        timeline.move(now, flight, ch.AIR, 0.0, height, skew=1.0, eased=0.0)
        _travel(limbs, [ch.GROUND], by, now - push, flight + 2 * push)
        _travel(limbs, [foot.ground for foot in ch.FEET], by, now - 0.04, flight + 0.08)
        now += flight
        timeline.shift(now - 0.3 * push, 1.3 * push, ch.CROUCH, dip)
        now += 0.8 * push
    timeline.shift(now, wind_up + 0.15, ch.CROUCH, -dip)
    for side in arms:
        limbs.rest_hand(side, now - push, 0.9)
    return first_push, now + wind_up * (height > 0.13)
