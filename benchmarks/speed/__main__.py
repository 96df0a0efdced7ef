"""Times this package and its peers side by side, on one thread, and prints the ratios."""

import argparse
import os
import platform
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from pkgutil import resolve_name

from ros2_skaa.errors import InputError
from ros2_skaa.model.devices import open_backend
from ros2_skaa.model.folder import SHIPPED, read_model

PARTS = {
    "steps": "steps:run",
    "features": "steps:features",
    "lists": "lists:run",
    "start": "nodes:start",
    "node": "nodes:latency",
    "camera": "camera:run",
    "training": "training:run",
    "commands": "commands:run",
    "page": "page:run",
    "endurance": "nodes:endurance",
}
GPU_TESTS = "test/model/test_cuda.py"


def main() -> None:
    parser = argparse.ArgumentParser("scripts/benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default all but the last")
    parser.add_argument("--model", type=lambda name: Path(name).resolve(), default=SHIPPED)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--minutes", type=float, nargs="+", default=[1, 10], help="of recording")
    parser.add_argument("--against", metavar="REVISION", help="also time a step as it was in git")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part is named {', '.join(unknown)}")
    os.environ |= {"OMP_NUM_THREADS": "1", "PYTHONUNBUFFERED": "1"}
    if options.device == "cuda":
        try:
            open_backend(read_model(options.model), "cuda")
        except InputError as error:
            parser.error(str(error))
        subprocess.run([sys.executable, "-m", "pytest", GPU_TESTS], check=True)
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "onnxruntime", "torch"))
    print(f"{platform.machine()}, Python {platform.python_version()}, {libraries}", flush=True)
    for part in options.parts or list(PARTS)[:-1]:
        print(f"\n{part}", flush=True)
        # A process each, so that no part runs among another's objects and threads.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            process.submit(resolve_name(f"benchmarks.speed.{PARTS[part]}"), options).result()


if __name__ == "__main__":
    main()
