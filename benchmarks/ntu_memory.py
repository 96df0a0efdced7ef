"""Peak memory of `skaa evaluate` on a generated set of NTU-120's size, in one of its formats.

The run unpacks the set, trains for a whole epoch and scores it. Its network is tiny, so the
figure is the data path's. It needs about 7 GB of disk in the temporary folder.

    python benchmarks/ntu_memory.py pyskl
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import generated_ntu
import yaml

SOURCES = {"skeleton": "ntu", "pyskl": "ntu120_3danno.pkl", "ctr_gcn": "NTU120_CSub.npz"}
RECIPE = Path(__file__).resolve().parents[1] / "config/experiments/recipes/zero_shot_ntu.yaml"


def write_set(kind: str, target: Path, count: int) -> None:
    """One performance of each class, of 30 to 149 frames, is repeated under many names."""
    names = generated_ntu.clip_names(120, range(1, 33), (1, 2, 3), (1, 2, 3, 6, 7), (1, 2))[:count]
    takes = [generated_ntu.perform(name, 30 + 37 * n % 120) for n, name in enumerate(names[:120])]
    clips = {name: takes[generated_ntu.label_of(name)] for name in names}
    if kind == "pyskl":
        generated_ntu.write_pyskl(target, clips)
    elif kind == "ctr_gcn":
        generated_ntu.write_ctr_gcn(target, clips)
    else:
        target.mkdir()
        paths = [target / f"{name}.skeleton" for name in names]
        for path, bodies in zip(paths, takes, strict=False):
            path.write_text(generated_ntu.skeleton_text(bodies))
        for number, path in enumerate(paths[120:]):
            path.hardlink_to(paths[number % 120])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("format", choices=SOURCES)
    parser.add_argument("--clips", type=int, default=114_480)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root, source = Path(scratch), SOURCES[options.format]
        # A child starts with its parent's peak, so the parent must never hold the set.
        writer = multiprocessing.Process(
            target=write_set, args=(options.format, root / source, options.clips)
        )
        writer.start()
        writer.join()
        tiny = {
            "data": {"set": "ntu120", "path": source},
            "unseen": 1,
            "ratios": [0.9],
            "encoder_options": {"tokens": "frame", "channels": 2, "token_width": 4, "heads": 1},
            "scorer": [8],
            "keyframe_weight": 0,
            "schedule": {"epochs": 1, "warmup_epochs": 0},
        }
        table = {"title": "Generated NTU", "recipe": str(RECIPE), "rows": {"tiny": tiny}}
        (root / "table.yaml").write_text(yaml.safe_dump(table))
        command = [sys.executable, "-m", "ros2_skaa.cli", "evaluate", root / "table.yaml"]
        child = subprocess.Popen([*command, "--data", root, "--output", root / "runs"])
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("skaa evaluate failed")
    print(
        f"{options.format}, {options.clips} clips: peak {usage.ru_maxrss * 1024 / 1e9:.2f} GB, "
        f"{usage.ru_utime + usage.ru_stime:.0f} CPU seconds"
    )


if __name__ == "__main__":
    main()
