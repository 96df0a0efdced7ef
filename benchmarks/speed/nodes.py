"""The parts that need ROS: each builds the package, and runs `client` in that workspace."""

import os
import subprocess
import sys
import tempfile
from argparse import Namespace
from functools import partial
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run_in_workspace(measurement: str, options: Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        build = [sys.executable, "-m", "colcon", "build", "--paths", ROOT, "--cmake-args"]
        build += ["-DBUILD_TESTING=OFF", f"-DPython3_EXECUTABLE={sys.executable}"]
        subprocess.run(build, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        # Only the benchmarks go on the path: the source folder would hide the built messages.
        Path(folder, "benchmarks").symlink_to(ROOT / "benchmarks")
        client = [sys.executable, "-m", "benchmarks.speed.client", measurement]
        sourced = ["bash", "-c", 'source install/local_setup.bash && exec "$@"', "bash"]
        environment = os.environ | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
        command = [*sourced, *client, options.model, options.device]
        subprocess.run(command, cwd=folder, env=environment, check=True)


latency = partial(run_in_workspace, "latency")
endurance = partial(run_in_workspace, "endurance")
