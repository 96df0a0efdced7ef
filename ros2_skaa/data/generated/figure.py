"""Turning poses into `body15` joints, for all frames at once."""

from dataclasses import dataclass

import numpy as np

from ros2_skaa.data.generated import channels as ch

LEG, ARM, ANKLE_HEIGHT = 0.83, 0.55, 0.08
_CLEARANCE = 0.04  # no joint's centre comes nearer to the floor
_OUTWARD = np.array([[1.0, 1, 1], [1, -1, 1]])  # by side: limb axes to trunk axes
_SIDEWAYS = np.array(ch.LEFTWARD)[:, None]
_FORWARD, _UP = np.array([1.0, 0, 0]), np.array([0.0, 0, 1])
_CHANNELS = np.arange(ch.COUNT)


def _columns(limbs: tuple) -> dict[str, np.ndarray]:
    """For each field of a pair of limbs, the index that reads both sides at once."""
    names = [*vars(limbs[0]), "place"]
    return {name: np.array([_CHANNELS[getattr(limb, name)] for limb in limbs]) for name in names}


_HANDS, _FEET = _columns(ch.HANDS), _columns(ch.FEET)


@dataclass(frozen=True)
class Body:
    """Proportions for legs of length LEG; `size` then scales the whole."""

    size: float
    thigh: float
    torso: float
    head: float
    head_forward: float
    half_shoulders: float
    half_hips: float
    upper_arm: float
    forearm: float
    coupling: float  # how much the torso joins in with the arms

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Body":
        size = rng.uniform(0.65, 0.88) if rng.random() < 0.1 else rng.uniform(0.88, 1.12)
        low = (0.40, 0.45, 0.17, 0.0, 0.155, 0.075, 0.265, 0.24, 0.3)
        high = (0.45, 0.55, 0.26, 0.07, 0.2, 0.125, 0.31, 0.275, 1.5)
        return cls(size, *rng.uniform(low, high).tolist())


def joints_of(poses: np.ndarray, body: Body) -> np.ndarray:
    """[T, channels] to [T, 15, 3]."""
    facing = np.exp(1j * np.radians(poses[:, ch.HEADING]))[:, None]
    ground = poses[:, ch.GROUND] @ (1, 1j)
    reach = poses[:, _HANDS["place"]] @ ch.ROUGH_REACH + poses[:, _HANDS["wiggle"]]
    whole, level, torso, head_turn = _rotations(poses, reach, body)

    # Until the last lines, everything is seen from the figure's own spot and heading.
    across = whole[:, None, :, 1] * _SIDEWAYS * body.half_hips
    planted = _planted_feet(poses, ground, facing, body)
    pelvis = _pelvis(poses, planted - across)
    lift = 0.035 * body.coupling * np.clip(reach[..., 2] / ARM, 0, 1).mean(1) + poses[:, ch.SHRUG]
    spine = torso[..., 2]
    neck = pelvis + spine * (body.torso + lift)[:, None]
    head = pelvis + spine * body.torso + head_turn @ (body.head_forward, 0, body.head)
    shoulders = neck[:, None] + torso[:, None, :, 1] * _SIDEWAYS * body.half_shoulders
    trunk = np.concatenate(
        [np.stack([pelvis, neck, head], 1), shoulders, pelvis[:, None] + across], 1
    )
    trunk[..., 2] += np.maximum(0.07 - trunk[..., 2].min(1, keepdims=True), 0)

    knees, ankles = _legs(poses, trunk[:, 5:], planted, whole, body)
    elbows, wrists = _arms(poses, trunk, knees, ankles, level, torso, body)
    joints = np.empty((len(poses), 15, 3))
    joints[:, [0, 1, 2, 3, 6, 9, 12]] = trunk
    joints[:, [4, 7]], joints[:, [5, 8]] = elbows, wrists
    joints[:, [10, 13]], joints[:, [11, 14]] = knees, ankles
    in_room = (joints[..., 0] + 1j * joints[..., 1]) * facing + ground[:, None]
    joints[..., 0], joints[..., 1] = in_room.real, in_room.imag
    joints[..., 2] += np.maximum(poses[:, ch.AIR, None], 0)
    return joints * body.size


def _rotations(poses: np.ndarray, reach: np.ndarray, body: Body) -> tuple[np.ndarray, ...]:
    """Of the whole body; of the body and its twist; of the torso; and of the head."""
    left, right = reach[:, 0], reach[:, 1]
    ahead = np.maximum(reach[..., 0].max(1) - 0.35, 0)
    bend = poses[:, ch.STOOP] + poses[:, ch.BEND] + 75 * _sitting_back(poses)
    bend += 18 * body.coupling * ahead
    lean = poses[:, ch.LEAN] + 4 * body.coupling * (left[:, 2] - right[:, 2])
    follow = body.coupling * (17 * (right - left)[:, 0] + 8 * (left - right)[:, 1])
    twist = -poses[:, ch.TWIST]
    about_x = _about(0, [poses[:, ch.ROLL], lean, poses[:, ch.TILT]])
    about_y = _about(1, [poses[:, ch.PITCH], bend, poses[:, ch.NOD]])
    hip_twist = 0.35 * twist * poses[:, ch.STANDING]
    about_z = _about(2, [poses[:, ch.SPIN], twist, twist + follow, -poses[:, ch.LOOK], hip_twist])
    whole = about_x[0] @ about_y[0] @ about_z[0]
    torso = whole @ about_y[1] @ about_x[1] @ about_z[2]
    head = torso @ about_z[3] @ about_y[2] @ about_x[2]
    return whole @ about_z[4], whole @ about_z[1], torso, head


def _sitting_back(poses: np.ndarray) -> np.ndarray:
    """The part of a crouch that sends the hips back and the chest forward: little in a lunge."""
    left, right = poses[:, _FEET["planted"][:, 0]].T
    return poses[:, ch.CROUCH] * np.clip(1.2 - 1.5 * np.abs(left - right), 0.15, 1)


def _about(axis: int, degrees: list[np.ndarray]) -> np.ndarray:
    angles = np.radians(degrees)
    first, second = (axis + 1) % 3, (axis + 2) % 3
    turns = np.zeros((*angles.shape, 3, 3))
    turns[..., axis, axis] = 1
    turns[..., first, first] = turns[..., second, second] = np.cos(angles)
    turns[..., second, first] = np.sin(angles)
    turns[..., first, second] = -turns[..., second, first]
    return turns


def _planted_feet(
    poses: np.ndarray, ground: np.ndarray, facing: np.ndarray, body: Body
) -> np.ndarray:
    spots = (poses[:, _FEET["ground"]] @ (1, 1j) - ground[:, None]) / facing
    feet = poses[:, _FEET["planted"]] * _OUTWARD
    feet[..., 0] += spots.real
    feet[..., 1] += spots.imag
    feet[..., 2] = np.maximum(feet[..., 2], 0) + ANKLE_HEIGHT + poses[:, ch.TOES, None]
    # The heel of a trailing foot comes off the floor.
    behind = poses[:, ch.BALANCE][:, :1] - feet[..., 0] - 0.12
    feet[..., 2] += (
        poses[:, ch.STANDING, None] ** 4 * 0.13 * np.tanh(3 * np.maximum(behind, 0)) ** 2
    )
    return feet


def _pelvis(poses: np.ndarray, under_hips: np.ndarray) -> np.ndarray:
    """Where the posture puts it, sunk as far as the planted feet need."""
    standing, crouch = poses[:, ch.STANDING], poses[:, ch.CROUCH]
    pelvis = poses[:, ch.PELVIS] + poses[:, ch.BALANCE] + poses[:, ch.HIPS]
    pelvis[:, 0] -= standing * (
        0.4 * _sitting_back(poses) + 0.13 * np.sin(np.radians(poses[:, ch.BEND]))
    )
    pelvis[:, 1] += standing * 0.002 * poses[:, ch.LEAN]
    pelvis[:, 2] += poses[:, ch.TOES] - crouch
    spread = ((under_hips - pelvis[:, None])[..., :2] ** 2).sum(-1)
    highest = under_hips[..., 2] + np.sqrt(np.maximum((LEG + 0.01) ** 2 - spread, 0.2))
    bearing = np.clip(1 - 4 * poses[:, _FEET["free"]], 0, 1)
    pelvis[:, 2] -= standing * (np.maximum(pelvis[:, 2:] - highest, 0) * bearing).max(1)
    return pelvis


def _legs(
    poses: np.ndarray, hips: np.ndarray, planted: np.ndarray, whole: np.ndarray, body: Body
) -> tuple[np.ndarray, np.ndarray]:
    to_trunk = whole.transpose(0, 2, 1)
    reach = (1 - poses[:, _FEET["free"], None]) * (planted - hips)
    reach += poses[:, _FEET["from_hip"]] * _OUTWARD @ to_trunk
    swivel = np.radians(poses[:, _FEET["swivel"]])
    hint = np.stack([np.cos(swivel), np.sin(swivel), 0 * swivel], -1) * _OUTWARD
    pole = carried(hint, -_UP, unit(reach @ whole)) @ to_trunk
    return _two_bones(hips, reach, pole, poses[:, _FEET["lock"]], body.thigh, LEG - body.thigh)


def _arms(
    poses: np.ndarray,
    trunk: np.ndarray,
    knees: np.ndarray,
    ankles: np.ndarray,
    level: np.ndarray,
    torso: np.ndarray,
    body: Body,
) -> tuple[np.ndarray, np.ndarray]:
    shoulders = trunk[:, 3:5]
    floor = shoulders * (1, 1, 0) + _CLEARANCE * _UP
    necks, heads, hips = trunk[:, [1, 1]], trunk[:, [2, 2]], trunk[:, 5:]
    anchors = [necks, heads, hips, (hips + knees) / 2, knees, ankles, ankles[:, ::-1], floor]
    from_shoulders = np.stack(anchors, 2) - shoulders[:, :, None]
    reach = np.einsum("tsa,tsac->tsc", poses[:, _HANDS["anchors"]], from_shoulders)
    scale = _OUTWARD * (body.upper_arm + body.forearm) / ARM
    from_level, from_torso = level.transpose(0, 2, 1), torso.transpose(0, 2, 1)
    reach += poses[:, _HANDS["level"]] * scale @ from_level
    reach += poses[:, _HANDS["torso"]] * scale @ from_torso

    swivel = np.radians(poses[:, _HANDS["swivel"]])
    hint = np.stack([0 * swivel, np.sin(swivel), -np.cos(swivel)], -1) * _OUTWARD
    pole = carried(hint, _FORWARD, unit(reach @ torso)) @ from_torso
    # Aiming at where the elbow would be without the wiggle makes the forearm do the wiggling.
    resting_elbow = 0.5 * reach + 0.24 * pole
    reach += poses[:, _HANDS["wiggle"]] * scale @ from_level
    lock = poses[:, _HANDS["lock"]]
    return _two_bones(shoulders, reach, resting_elbow, lock, body.upper_arm, body.forearm)


def carried(vector: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """`vector`, square to `start`, after the shortest turn from `start` to `end`."""
    return vector - dot(end, vector) / (1.02 + dot(end, start)) * (start + end)


def _two_bones(
    root: np.ndarray,
    reach: np.ndarray,
    pole: np.ndarray,
    lock: np.ndarray,
    upper: float,
    lower: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The middle and end joints of a limb that reaches from `root` and bends toward `pole`."""
    reach[..., 2] = np.maximum(reach[..., 2], _CLEARANCE - root[..., 2])
    direction = unit(reach)
    longest = 0.996 * (upper + lower)
    length = np.clip(dot(reach, direction), 0.22 * longest, longest)
    length += (longest - length) * np.clip(lock, 0, 1)[..., None]
    along = (length**2 + upper**2 - lower**2) / (2 * length)
    aside = unit(pole - dot(pole, direction) * direction)
    middle = root + along * direction + np.sqrt(np.maximum(upper**2 - along**2, 0)) * aside
    end = root + length * direction
    if min(middle[..., 2].min(), end[..., 2].min()) < _CLEARANCE:
        outward = unit(root - root[:, ::-1])
        middle = _above_floor(root, middle, upper, outward)
        end = _above_floor(middle, middle + lower * unit(end - middle), lower, outward)
    return middle, end


def _above_floor(
    root: np.ndarray, end: np.ndarray, length: float, outward: np.ndarray
) -> np.ndarray:
    """Swing a bone up about its root until its end clears the floor."""
    rise = np.maximum(end[..., 2:], _CLEARANCE) - root[..., 2:]
    # One that points straight down has no way of its own to swing, and would flip about.
    way = end - root + 2 * np.maximum(_CLEARANCE - end[..., 2:], 0) * outward
    flat = unit(way * (1, 1, 0)) * np.sqrt(np.maximum(length**2 - rise**2, 0))
    return root + flat + rise * _UP


def dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("...c,...c->...", first, second)[..., None]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(dot(vectors, vectors) + 1e-18)
