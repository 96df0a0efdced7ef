"""What can be said of a stretch of motion, computed from its joints. `wordings.yaml` says it."""

import numpy as np

from ros2_skaa.data.captions.measures import (
    FORWARD,
    LEFT,
    UP,
    Motion,
    fall,
    for_a_while,
    length,
    rise,
    swings,
    turns,
)
from ros2_skaa.skeleton.convert import mirror, with_hands

Facts = dict[str, np.ndarray]  # name -> [N] truth


def facts_of(joints: np.ndarray, seconds: np.ndarray) -> tuple[Facts, Facts]:
    """The facts of [N, T, 15 or 57, 3] stretches, and those of their mirror images.

    A limb's facts are named `left/…`, `right/…`, `one/…` (just one of the two) and `both/…`.
    The body must be whole. A fact of the fingers is false where too little of the hand is seen.
    """
    joints = with_hands(joints)
    sides = [Motion(joints, seconds), Motion(mirror(joints), seconds)]
    limbs = [_hand_places(side) | _hand_moves(side) | _fingers(side) | _leg(side) for side in sides]
    both_ways = []
    for motion, left, right in zip(sides, limbs, limbs[::-1], strict=True):
        facts = _two_hands(motion) | _trunk(motion) | _travel(motion)
        for name in left:
            facts[f"left/{name}"], facts[f"right/{name}"] = left[name], right[name]
            facts[f"one/{name}"] = left[name] ^ right[name]
            facts[f"both/{name}"] = left[name] & right[name]
        both_ways.append(facts)
    return both_ways[0], both_ways[1]


def needs_hands(fact: str) -> bool:
    """Whether only the hand's landmarks can show it."""
    return "/fingers_" in fact


def _hand_places(m: Motion) -> Facts:
    forward, out, up = np.moveaxis(m.hand, -1, 0)
    reach, to_head = length(m.hand), length(m.hand_from_head)
    from_middle = m.hand_from_neck[..., LEFT]
    elbow = m.vector("left_elbow", "left_shoulder")
    places = {
        "overhead": (up > 0.33) & (to_head > 0.27),
        "head_high": (up > 0.0) & (up < 0.35) & (to_head > 0.25) & (reach < 0.45),
        "at_face": (to_head < 0.26) & (m.hand_from_head[..., FORWARD] > 0.05) & (up < 0.2),
        "on_head": (to_head < 0.25) & (up > 0.17),
        "out_front": (forward > 0.37) & (np.abs(up) < 0.27),
        "out_side": (out > 0.37) & (np.abs(up) < 0.25),
        "at_chest": (length(m.hand_from_neck) < 0.33) & (up < 0) & (from_middle < 0.14),
        "across": from_middle < -0.07,
        "behind": (forward < -0.17) & (up < -0.1) & m.is_upright,
        "over_shoulder": (forward < 0.03) & (up > 0.03) & (reach < 0.33) & (out < 0.17),
        "on_hip": (length(m.vector("left_wrist", "left_hip")) < 0.22) & (elbow[..., LEFT] > 0.14),
        "waist_front": (forward > 0.25) & (up < -0.2) & m.is_upright,
        "at_floor": (m.vector("left_wrist", "left_ankle")[..., UP] < 0.27) & ~m.is_lying,
        "at_knee": length(m.vector("left_wrist", "left_knee")) < 0.16,
        "bent": reach < 0.3,
        "held": (up > -0.2) & (length(m.hand_velocity) < 0.15),
    }
    facts = {name: for_a_while(frames) for name, frames in places.items()}
    facts["held"] = places["held"].mean(axis=1) > 0.3
    facts["hangs"] = (up < -0.38).all(axis=1)
    return facts


def _hand_moves(m: Motion) -> Facts:
    forward, out, up = np.moveaxis(m.hand, -1, 0)
    speed_forward, speed_out, speed_up = np.moveaxis(m.hand_velocity, -1, 0)
    speed = length(m.hand_velocity).max(axis=1)
    is_up = m.hand_is_up
    raised = is_up.mean(axis=1) > 0.3
    moves = length(np.ptp(m.hand, axis=1)) > 0.3
    circling = np.maximum(np.abs(turns(out, up)), np.abs(turns(forward, up)))
    return {
        "moves": moves,
        "ends_higher": (up[:, -1] - up[:, 0] > 0.25) & (swings(up, 0.15) == 1),
        "ends_lower": (up[:, 0] - up[:, -1] > 0.25) & (swings(up, 0.15) == 1),
        "raises": rise(up) > 0.35,
        "goes_high": (rise(up) > 0.35) & (up.max(axis=1) > 0.2),
        "lowers": fall(up) > 0.3,
        "thrusts": ((speed_forward > 1.3) & (forward > 0.25) & is_up).any(axis=1),
        "pulls": ((speed_forward < -0.6) & (np.abs(speed_up) < 0.4) & is_up).any(axis=1),
        "sweeps_out": ((speed_out > 0.9) & (np.abs(speed_up) < 0.4) & is_up).any(axis=1),
        "sweeps_in": ((speed_out < -0.9) & (np.abs(speed_up) < 0.4) & is_up).any(axis=1),
        "chops": ((speed_up < -2.2) & (up > -0.1)).any(axis=1),
        "waves": (swings(out, 0.1) >= 4) & raised,
        "pumps": (swings(up, 0.12) >= 4) & raised,
        "rocks": swings(forward, 0.12) >= 4,
        "circles": circling > 0.9,
        "fast": speed > 3.0,
        "slow": moves & (speed < 1.1),
    }


def _fingers(m: Motion) -> Facts:
    points = m.fingers
    reach = length(points[:, :, 8::4]) / np.maximum(length(points[:, :, 6::4]), 1e-6)
    straight, folded = reach > 1.17, reach < 0.98  # each tip, against its middle joint
    thumb = points[:, :, 4] - points[:, :, 2]
    thumb_gap = length(points[:, :, 4, None] - points[:, :, [6, 10, 14]]).min(axis=2)
    thumb_out, thumb_in = thumb_gap > 0.55, thumb_gap < 0.5
    knuckles = points[:, :, 17] - points[:, :, 5]
    thumb_across = ((points[:, :, 4] - points[:, :, 5]) * knuckles).sum(axis=2) > 0.06
    thumb_rise = thumb[..., UP] / np.maximum(length(thumb), 1e-6)
    palm = np.cross(points[:, :, 17], points[:, :, 5])
    palm_forward, _, palm_up = np.moveaxis(palm / np.maximum(length(palm), 1e-6)[..., None], -1, 0)
    index = points[:, :, 8] - points[:, :, 5]
    index_rise = index[..., UP] / np.maximum(length(index), 1e-6)

    def only(*fingers: int) -> np.ndarray:
        return np.where(np.isin(range(4), fingers), straight, folded).all(axis=2)

    is_open = (reach > 1.26).all(axis=2) & ~thumb_across
    touching = length(points[:, :, 4] - points[:, :, 8]) < 0.35
    looks = {
        "fist": only() & thumb_in,
        "open": is_open,
        "palm_out": is_open & (palm_forward > 0.65),
        "palm_in": is_open & (palm_forward < -0.65),
        "palm_up": is_open & (palm_up > 0.65),
        "palm_down": is_open & (palm_up < -0.65),
        "thumb_up": only() & thumb_out & (thumb_rise > 0.55),
        "thumb_down": only() & thumb_out & (thumb_rise < -0.55),
        "thumb_sideways": only() & thumb_out & (np.abs(thumb_rise) < 0.35),
        "index": only(0),
        "index_up": only(0) & (index_rise > 0.7),
        "index_down": only(0) & (index_rise < -0.6),
        "two": only(0, 1),
        "three": only(0, 1, 2),
        "four": only(0, 1, 2, 3) & thumb_across,
        "ring": straight[..., 1:].all(axis=2) & ~straight[..., 0] & touching,
        "horns": only(0, 3),
        "call": only(3) & thumb_out,
    }
    in_use = m.hand[..., UP] > -0.42  # nobody describes the fingers of a hand that hangs
    facts = {name: (frames & in_use).mean(axis=1) > 0.3 for name, frames in looks.items()}
    facts["curl"] = (swings(reach[..., 0], 0.22) >= 4) & (in_use.mean(axis=1) > 0.5)
    return {f"fingers_{name}": holds for name, holds in facts.items()}


def _leg(m: Motion) -> Facts:
    forward, out, up = np.moveaxis(m.foot, -1, 0)
    lifted = (up > 0.14) & ~m.is_lying
    stays = length(m.travel) < 0.8
    from_hip = m.vector("left_ankle", "left_hip")
    knee_up = lifted & (m.thigh[..., UP] > -0.22)
    return {
        "leg_lowers": (up[:, 0] - up[:, -1] > 0.14) & (swings(up, 0.1) == 1) & stays,
        "leg_lifts": for_a_while(lifted) & stays,
        "knee_up": for_a_while(knee_up & (length(from_hip) < 0.68)),
        "leg_front": (lifted & (from_hip[..., FORWARD] > 0.42)).any(axis=1),
        "leg_side": (lifted & (out > 0.55)).any(axis=1),
        "leg_back": (lifted & (from_hip[..., FORWARD] < -0.25)).any(axis=1) & stays,
        "leg_fast": (lifted & (length(m.velocity(from_hip)) > 3.0)).any(axis=1) & stays,
        "leg_lunges": for_a_while((forward > 0.5) & (np.abs(up) < 0.14) & (m.hip_height < 0.7)),
    }


def _two_hands(m: Motion) -> Facts:
    gap, height = length(m.hands_apart), m.hands_apart[..., UP]
    in_front = m.hand[..., FORWARD] > 0.1
    return {
        "hands_together": for_a_while((gap < 0.17) & in_front),
        "hands_wide": for_a_while(gap > 1.05),
        "hands_clap": (swings(gap, 0.08) >= 4) & (gap.min(axis=1) < 0.22),
        "hands_crossed": for_a_while(m.hands_apart[..., LEFT] < -0.05),
        "hands_alternate": (swings(height, 0.2) >= 3)
        & (np.minimum(rise(height), fall(height)) > 0.15),
    }


def _trunk(m: Motion) -> Facts:
    forward, left, up = np.moveaxis(m.spine, -1, 0)
    hips = m.hip_height
    other_thigh = m.vector("right_knee", "right_hip")
    seated = (np.minimum(m.thigh[..., UP], other_thigh[..., UP]) > -0.22) & (up > 0.3)
    twist = m.vector("left_shoulder", "right_shoulder")[..., FORWARD]
    return {
        "upright": (m.is_upright & (hips > 0.68)).all(axis=1),
        "leans_forward": for_a_while((forward > 0.2) & ~m.is_lying),
        "bends_deeply": for_a_while((up < 0.2) & (hips > 0.5)),
        "leans_back": for_a_while((forward < -0.17) & ~m.is_lying),
        "leans_left": for_a_while((left > 0.16) & ~m.is_lying),
        "leans_right": for_a_while((left < -0.16) & ~m.is_lying),
        "straightens": rise(up) > 0.2,
        "twists": np.ptp(twist, axis=1) > 0.13,
        "knees_bend": fall(hips) > 0.15,
        "goes_down": hips[:, 0] - hips[:, -1] > 0.22,
        "goes_up": hips[:, -1] - hips[:, 0] > 0.22,
        "down_and_up": (fall(hips) > 0.2) & (swings(hips, 0.17) >= 2),
        "crouches": for_a_while((hips < 0.42) & (up > 0.2)),
        "seated": seated.mean(axis=1) > 0.8,
        "lying": m.is_lying.mean(axis=1) > 0.8,
        "to_floor": ~m.is_lying[:, 0] & m.is_lying[:, -1],
        "from_floor": m.is_lying[:, 0] & ~m.is_lying[:, -1],
        "drops": (m.velocity(m.pelvis + m.spine)[..., UP] < -1.5).any(axis=1),
        "legs_wide": for_a_while(m.foot[..., LEFT] > 0.6),
    }


def _travel(m: Motion) -> Facts:
    forward, left, _ = m.travel.T
    distance = np.hypot(forward, left)
    speed = length(m.velocity(m.pelvis)[..., :UP]).mean(axis=1)
    rising = m.velocity(m.pelvis)[..., UP].max(axis=1)
    turned = m.heading[:, -1] - m.heading[:, 0]
    return {
        "in_place": (length(np.ptp(m.pelvis[..., :UP], axis=1)) < 0.3),
        "forward": forward > 0.6,
        "backward": forward < -0.5,
        "to_left": (left > 0.4) & (left > np.abs(forward)),
        "to_right": (left < -0.4) & (-left > np.abs(forward)),
        "runs": speed > 2.0,
        "steps_in_place": (swings(m.foot[..., UP], 0.1) >= 4) & (distance < 0.5),
        "jumps": (rise(m.feet_height) > 0.11) & (rising > 0.8) & (speed < 2.0),
        "turns_left": turned > 1.1,
        "turns_right": turned < -1.1,
        "turns_around": np.abs(turned) > 2.4,
    }
