"""The parts that need ROS: each builds the package, and runs `client` in that workspace."""

import os
import subprocess
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

ROOT = Path(__file__).parents[2]
WORKSPACE = ROOT / "build" / "benchmark"  # kept, so that only the first build is slow


def run_in_workspace(measurement: str, options: Namespace) -> None:
    if not WORKSPACE.exists():
        WORKSPACE.mkdir(parents=True)
        # Only the benchmarks go on the path: the source folder would hide the built messages.
        (WORKSPACE / "benchmarks").symlink_to(ROOT / "benchmarks")
    build = [sys.executable, "-m", "colcon", "--log-level", "error", "build", "--paths", ROOT]
    build += ["--cmake-args", "-DBUILD_TESTING=OFF", f"-DPython3_EXECUTABLE={sys.executable}"]
    subprocess.run(build, cwd=WORKSPACE, check=True, stdout=subprocess.DEVNULL)
    client = [sys.executable, "-m", "benchmarks.speed.client", measurement]
    sourced = ["bash", "-c", 'source install/local_setup.bash && exec "$@"', "bash"]
    environment = os.environ | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    command = [*sourced, *client, options.model, options.device]
    subprocess.run(command, cwd=WORKSPACE, env=environment, check=True)


start = partial(run_in_workspace, "start")
latency = partial(run_in_workspace, "latency")
endurance = partial(run_in_workspace, "endurance")
