"""Processor time and peak memory of the commands, as whole processes, on 30 Hz recordings."""

import runpy
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.speed.timing import HANDED_POSES, LAP, POSES, RATE, crowd
from ros2_skaa.formats.label_csv import write_labels
from ros2_skaa.formats.recordings import write_recording
from ros2_skaa.model.folder import BACKGROUND, read_model
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Frame, Track

LAP_SECONDS = len(POSES) / RATE
JOBS = [
    "convert in.mcap out.csv",
    "convert out.csv out.db3",
    f"convert in.npy from_array.mcap --rate {RATE}",
    "convert cut.mcap from_cut.mcap",
    "predict in.mcap",
    "predict in.mcap --json",
    "predict crowd.db3",
    "convert hands.mcap hands.csv",
    "predict hands.mcap",
    "predict hands.mcap --json",
    "predict mediapipe.csv --rate 15",
    "predict markers.trc",
    "predict ntu.skeleton --rate 15",
    "predict openpose --rate 15",
    "view in.mcap",
    "evaluate in.mcap",
    "teach wave in.mcap --start 1 --end 4",
    "teach wave in.mcap --start 7 --end 10 --not",
    "check actions.yaml",
]
# A child's peak memory starts from its parent's, so a small process starts each command.
LAUNCHER = """import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
"""


def untidy_crowd(count: int) -> Iterator[Frame]:
    """Four people whose ids change, with noise, uneven stamps and a tenth of the joints missing."""
    rng = np.random.default_rng(0)
    for frame in range(count):
        poses = np.array(list(crowd(frame, 4).values())) + rng.normal(0, 0.01, (4, 15, 3))
        poses[rng.random((4, 15)) < 0.1] = np.nan
        people = {f"{n}.{(frame + 100 * n) // 400}": pose for n, pose in enumerate(poses)}
        yield Frame((frame + rng.uniform(0, 0.5)) / RATE, people)


def write_as_other_tools(folder: Path, joints: np.ndarray) -> None:
    """At 15 Hz, with the tests' writers."""
    tools = runpy.run_path(str(Path(__file__).parents[2] / "test/support/pose_files.py"))
    header = [f"{part}{number}" for number in range(33) for part in "xyzv"]
    texts = {
        "mediapipe.csv": tools["table"](
            header, tools["landmarks"](joints).reshape(-1, len(header))
        ),
        "markers.trc": tools["trc"](joints, {name: name for name in BODY15.joints}),
        "ntu.skeleton": tools["ntu"](joints),
    }
    (folder / "openpose").mkdir()
    for number, pose in enumerate(joints):
        texts[f"openpose/take_{number:012}_keypoints.json"] = tools["openpose"](pose)
    for name, text in texts.items():
        (folder / name).write_text(text, newline="")


def write_inputs(folder: Path, minutes: float) -> None:
    count = int(minutes * 60 * RATE)
    joints = np.resize(POSES, (count, *POSES.shape[1:]))
    np.save(folder / "in.npy", joints)
    write_recording(folder / "in.mcap", Track(np.arange(count) / RATE, joints).frames())
    handed = np.resize(HANDED_POSES, (count, *HANDED_POSES.shape[1:]))
    write_recording(folder / "hands.mcap", Track(np.arange(count) / RATE, handed).frames())
    write_as_other_tools(folder, joints[::2].astype(float).round(4))
    write_recording(folder / "crowd.db3", untidy_crowd(count))
    (folder / "cut.mcap").write_bytes((folder / "in.mcap").read_bytes()[:-1000])
    labels = [
        replace(label, start=label.start + lap * LAP_SECONDS, end=label.end + lap * LAP_SECONDS)
        for lap in range(count // len(POSES))
        for label in LAP.labels
    ]
    write_labels(folder / "in.labels.csv", labels)


def run(options: Namespace) -> None:
    has_background = BACKGROUND in read_model(options.model).files
    jobs = [job for job in JOBS if has_background or not job.endswith("--not")]
    for minutes in options.minutes:
        with tempfile.TemporaryDirectory() as scratch:
            write_inputs(Path(scratch), minutes)
            for job in jobs:
                command = [sys.executable, "-c", LAUNCHER, "-m", "ros2_skaa.cli", *job.split()]
                if not job.startswith("convert"):
                    command += ["--model", options.model]
                if not job.startswith(("convert", "teach", "check")):
                    command += ["--device", options.device]
                cost = subprocess.check_output(command, cwd=scratch)
                seconds, megabytes = map(float, cost.split())
                print(
                    f"  {minutes:3g} min  {job:46} {seconds:6.2f} s "
                    f"{minutes * 60 / seconds:5.0f}x real time {megabytes:5.0f} MB"
                )
