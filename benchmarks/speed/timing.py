"""The motion that every part plays, and timing several contenders against one another."""

import itertools
import time
from collections.abc import Callable, Mapping

import numpy as np

from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.skeleton.layouts import BODY

RATE = 30
LAP = perform_in_turn(["wave", 2.0, "sit down", 2.0, "stand up"], rate=RATE, hands=True)
HANDED_POSES = LAP.tracks[0].joints
POSES = np.ascontiguousarray(HANDED_POSES[:, BODY])

Step = Callable[[float, dict[str, np.ndarray]], object]


def crowd(frame: int, people: int, poses: np.ndarray = POSES) -> dict[str, np.ndarray]:
    return {str(n): poses[(frame + 37 * n) % len(poses)] for n in range(people)}


def race(
    steps: Mapping[str, Step],
    people: int,
    poses: Mapping[str, np.ndarray] | None = None,
    turns: int = 40,
) -> dict[str, float]:
    """Each one's milliseconds a frame. They take short turns, so all meet the same load.

    `poses` has the motion of those that do not play `POSES`. The figure is the median of the turns'
    means: the median of frames would hide work that is done on only some of them.
    """
    means: dict[str, list[float]] = {name: [] for name in steps}
    frames = {name: itertools.count() for name in steps}
    for _ in range(turns):
        for name, step in steps.items():
            end, taken = time.perf_counter() + 0.03, []
            # Whole threes of frames, since the state is read on every third.
            while time.perf_counter() < end or len(taken) % 3:
                frame = next(frames[name])
                seen = crowd(frame, people, (poses or {}).get(name, POSES))
                start = time.perf_counter()
                step(frame / RATE, seen)
                taken.append(time.perf_counter() - start)
            means[name].append(np.mean(taken))
    # The first half warms up, and fills each history.
    return {name: 1e3 * np.median(each[turns // 2 :]) for name, each in means.items()}
