"""Where each wrist and the pelvis will be, and where a reach will end, by a small network."""

import math

import numpy as np
import safetensors.numpy

from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.stream.results import Forecast, Reach, Side, listed_rows

HORIZONS = (0.2, 0.5, 1.0)  # seconds
RATE = 15  # Hz, of the lags
LAG_FRAMES = (0, 1, 2, 3, 4, 6, 8, 10, 13, 16, 20, 26, 34)
LAGS = tuple(frames / RATE for frames in LAG_FRAMES)  # seconds back, newest first
POINTS = [BODY15.index(joint) for joint in ("left_wrist", "right_wrist", "pelvis")]
SIDES: tuple[Side, Side] = ("left", "right")
YOUNGEST = 0.2  # seconds in view before there is any motion to go by

# The network's outputs. Moves are from where the point is now, in the person's own axes.
MOVES = slice(0, 27)  # [point, horizon, 3]
REACH_MOVES = slice(27, 33)  # [side, 3]
LOG_RADII = slice(33, 42)  # [point, horizon]
REACH_LOG_SECONDS = slice(42, 44)
REACH_LOGITS = slice(44, 46)
OUTPUTS = 46

# The lags at which it reads each joint: cost grows with their number.
_READ = {
    "wrist": LAG_FRAMES,
    "elbow": (0, 1, 3, 6, 13),
    "shoulder": (0, 3),
    "pelvis": (0, 1, 3, 6, 10, 20),
    "neck": (1, 2, 4, 8, 16),
    "head": (0, 3),
    "hip": (),
    "knee": (0, 3),
    "ankle": (0, 2, 6),
}
_NECK = BODY15.index("neck")
_LEFT_SHOULDER, _RIGHT_SHOULDER = BODY15.index("left_shoulder"), BODY15.index("right_shoulder")
# A joint's past is taken from where it is now, and its present from the neck.
_TIPS, _BASES = np.array(
    [
        (LAG_FRAMES.index(lag) * len(BODY15.joints) + joint, joint if lag else _NECK)
        for joint, name in enumerate(BODY15.joints)
        for lag in _READ[name.split("_")[-1]]
    ]
).T
_PRESENT = np.flatnonzero(len(BODY15.joints) > _TIPS)
_ORIGINS = np.r_[np.repeat(POINTS, len(HORIZONS)), POINTS[:2]]  # of each move
# The line between the shoulders, times this, is the person's level axes.
_LEVEL_AXES = np.array([(0, -1, 0, 1, 0, 0, 0, 0, 0), (1, 0, 0, 0, 1, 0, 0, 0, 0)], float)
INPUTS = 3 * len(_TIPS) + len(_PRESENT) + 1


def inputs_of(poses: np.ndarray, ages: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[N, LAGS, 15, 3] poses to [N, INPUTS], and [N, (forward, left, up), 3] axes."""
    count = len(poses)
    across = poses[:, 0, _LEFT_SHOULDER, :2] - poses[:, 0, _RIGHT_SHOULDER, :2] + 1e-9
    axes = across / np.hypot(across[:, :1], across[:, 1:]) @ _LEVEL_AXES
    axes[:, 8] = 1
    axes = axes.reshape(count, 3, 3)
    points = poses.reshape(count, -1, 3)
    offsets = (points.take(_TIPS, 1) - points.take(_BASES, 1)) @ axes.transpose(0, 2, 1)
    missing = np.isnan(offsets)
    offsets[missing] = 0
    seen_for = np.minimum(ages, LAGS[-1])[:, None]
    parts = offsets.reshape(count, -1), missing[:, _PRESENT, 0], seen_for
    return np.concatenate(parts, 1, dtype=np.float32), axes


class Forecaster:
    def __init__(self, content: bytes) -> None:
        """`content` is a model folder's forecast file."""
        tensors = safetensors.numpy.load(content)
        *self._hidden, self._last = (
            (tensors[f"{layer}.weight"].astype(np.float32), tensors[f"{layer}.bias"])
            for layer in range(len(tensors) // 2)
        )

    def outputs(self, inputs: np.ndarray) -> np.ndarray:
        for weight, bias in self._hidden:
            inputs = np.maximum(inputs @ weight + bias, 0)
        return inputs @ self._last[0] + self._last[1]

    def __call__(self, poses: np.ndarray, ages: np.ndarray) -> list[Forecast | None]:
        """For [N, LAGS, 15, 3] poses of people in view for [N] seconds.

        None for someone who has only just appeared, or whose shoulders are not seen.
        """
        inputs, axes = inputs_of(poses, ages)
        outputs = self.outputs(inputs)
        moves = outputs[:, : REACH_MOVES.stop].reshape(len(poses), -1, 3) @ axes
        places = listed_rows(moves + poses[:, 0].take(_ORIGINS, 1))
        sizes = np.exp(outputs[:, LOG_RADII.start : REACH_LOG_SECONDS.stop]).tolist()
        logits, necks = outputs[:, REACH_LOGITS].tolist(), poses[:, 0, _NECK, 0].tolist()
        return [
            _forecast(*person) if age >= YOUNGEST and not math.isnan(neck) else None
            for age, neck, *person in zip(ages.tolist(), necks, places, sizes, logits, strict=True)
        ]


def _forecast(
    places: list[list[float]], sizes: list[float], logits: list[float]
) -> Forecast | None:
    points = [(x, y, z) for x, y, z in places]
    left, right, pelvis = (
        (None, None) if math.isnan(points[at][0]) else (points[at : at + 3], sizes[at : at + 3])
        for at in (0, 3, 6)
    )
    if not (left[0] or right[0] or pelvis[0]):
        return None
    side = int(not left[0] or (bool(right[0]) and logits[1] > logits[0]))
    is_reaching = logits[side] > 0 and (left, right)[side][0]
    reach = Reach(SIDES[side], points[9 + side], sizes[9 + side]) if is_reaching else None
    return Forecast(HORIZONS, left[0], right[0], pelvis[0], left[1], right[1], pelvis[1], reach)
