"""The motion that every part plays, and timing several contenders against one another."""

import itertools
import time
from collections.abc import Callable, Mapping

import numpy as np

from ros2_skaa.data.generated.scenes import perform_in_turn

RATE = 30
LAP = perform_in_turn(["wave", 2.0, "sit down", 2.0, "stand up"], rate=RATE)
POSES = LAP.tracks[0].joints

Step = Callable[[float, dict[str, np.ndarray]], object]


def crowd(frame: int, people: int) -> dict[str, np.ndarray]:
    return {str(n): POSES[(frame + 37 * n) % len(POSES)] for n in range(people)}


def race(steps: Mapping[str, Step], people: int, turns: int = 40) -> dict[str, float]:
    """Each one's median milliseconds a frame. They take short turns, so all meet the same load."""
    times: dict[str, list[float]] = {name: [] for name in steps}
    frames = {name: itertools.count() for name in steps}
    for _ in range(turns):
        for name, step in steps.items():
            end = time.perf_counter() + 0.03
            while time.perf_counter() < end:
                frame = next(frames[name])
                poses = crowd(frame, people)
                start = time.perf_counter()
                step(frame / RATE, poses)
                times[name].append(time.perf_counter() - start)
    # The first half warms up, and fills each history.
    return {name: 1e3 * np.median(taken[len(taken) // 2 :]) for name, taken in times.items()}
