"""Turns a few examples of an action into the prototypes that live motion is compared with."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.model.backends import Backend
from ros2_skaa.model.manifest import Sampling
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.stream.poses import checked_pose
from ros2_skaa.stream.sampling import LONGEST_GAP, interpolate, lags_in_seconds
from ros2_skaa.stream.scoring import sigmoid

MOST_EXAMPLES = 32
LONGEST_EXAMPLE = 60.0  # seconds
_MOST_FRAMES = 20_000
_SHORTEST_EXAMPLE = 0.2  # seconds
_WINDOWS = 36  # looked at in each example
_PHASES = 8  # prototypes kept of each example


def checked_examples(name: str, examples: Sequence[tuple[Any, Any]]) -> list[Track]:
    if not 1 <= len(examples) <= MOST_EXAMPLES:
        raise InputError(f"{name!r} needs 1 to {MOST_EXAMPLES} examples, not {len(examples)}")
    return [
        _checked(example, f"example {number} of {name!r}")
        for number, example in enumerate(examples, start=1)
    ]


def _checked(example: tuple[Any, Any], what: str) -> Track:
    try:
        stamps, joints = (np.asarray(part, dtype=float) for part in example)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be a pair of arrays: (stamps, joints)") from error
    if stamps.ndim != 1 or joints.shape[:1] != stamps.shape or not np.isfinite(stamps).all():
        raise InputError(f"{what} needs one finite stamp for each frame of joints")
    if len(stamps) > _MOST_FRAMES or (len(stamps) and np.ptp(stamps) > LONGEST_EXAMPLE):
        raise InputError(f"{what} is over the limit of {LONGEST_EXAMPLE:.0f} s or 20,000 frames")
    kept: dict[float, np.ndarray] = {}
    for index in np.argsort(stamps, kind="stable"):
        pose = checked_pose(joints[index], what)
        if pose is not None:
            kept.setdefault(stamps[index], pose)
    times = np.array(list(kept))
    if len(times) < 3 or np.ptp(times) < _SHORTEST_EXAMPLE:
        raise InputError(f"{what} shows a person for under {_SHORTEST_EXAMPLE} s or 3 frames")
    if np.diff(times).max() > LONGEST_GAP:
        raise InputError(f"{what} loses the person for {np.diff(times).max():.1f} s")
    poses = np.stack(list(kept.values()))
    return Track(times - times[0], (poses - np.nanmean(poses[0], axis=0)).astype(np.float32))


def prototypes_of(
    examples: Sequence[Track], backend: Backend, sampling: Sampling, filler: np.ndarray
) -> tuple[np.ndarray, float]:
    """[prototypes, D] unit vectors, and the highest probability of acting in the examples.

    Each example gives one prototype for each phase, so that an action is known from its start.
    Phases are equal shares of the acting, which leaves out the rest before and after.
    """
    lags = lags_in_seconds(sampling, group_index=sampling.frames)
    prototypes, liveliest = [], 0.0
    for example in examples:
        times = np.linspace(example.stamps[0], example.stamps[-1], _WINDOWS + 1)[1:]
        windows = interpolate(example.stamps, example.joints, times[:, None] - lags)
        outputs = backend(windows, filler[None])
        acting = sigmoid(outputs.state[:, 0].astype(float)) + 1e-9
        liveliest = max(liveliest, float(acting.max()))
        position = (np.cumsum(acting) - acting / 2) / acting.sum()
        centres = (np.arange(_PHASES)[:, None] + 0.5) / _PHASES
        weights = acting * np.exp(-((_PHASES * (position - centres)) ** 2))
        prototypes.append(weights @ outputs.embedding)
    stacked = np.concatenate(prototypes)
    stacked /= np.linalg.norm(stacked, axis=1, keepdims=True) + 1e-30
    return stacked.astype(np.float32), liveliest
