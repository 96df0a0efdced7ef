"""Processor time and peak memory of `skaa convert` and `skaa predict`, as whole processes.

`python benchmarks/recordings.py [MINUTES ...]` uses one generated person at 30 Hz.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.formats.recordings import write_recording
from ros2_skaa.skeleton.recording import Frame

RATE = 30
JOBS = [
    ("convert", "in.mcap", "out.csv"),
    ("convert", "out.csv", "out.db3"),
    ("convert", "out.db3", "out.mcap"),
    ("predict", "in.mcap", "--json"),
]


def measure(folder: Path, command: str, *arguments: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    given = [name if name.startswith("-") else folder / name for name in arguments]
    skaa = [sys.executable, "-m", "ros2_skaa.cli", command, *given]
    _, status, usage = os.wait4(subprocess.Popen(skaa, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"skaa {command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main(lengths: list[float]) -> None:
    poses = perform_in_turn(["wave", 2.0, "sit down", 2.0, "stand up"]).tracks[0].joints
    for minutes in lengths:
        count = int(minutes * 60 * RATE)
        with tempfile.TemporaryDirectory() as scratch:
            frames = (Frame(i / RATE, {"1": poses[i % len(poses)]}) for i in range(count))
            write_recording(Path(scratch, "in.mcap"), frames)
            for job in JOBS:
                seconds, megabytes = measure(Path(scratch), *job)
                print(
                    f"{minutes:3g} min  {' '.join(job):26} {seconds:6.2f} s  "
                    f"{minutes * 60 / seconds:5.0f}x real time  {megabytes:4.0f} MB",
                    flush=True,
                )


if __name__ == "__main__":
    main([float(minutes) for minutes in sys.argv[1:]] or [1, 60])
