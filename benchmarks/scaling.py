"""How the commands grow with a recording, and how fast the page draws an hour.

    python -m benchmarks.scaling [MINUTES ...]

Each command is a whole process, on one generated person at 30 Hz. The page needs chromium.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from ros2_skaa import Anticipator
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.formats.label_csv import write_labels
from ros2_skaa.formats.recordings import write_recording
from ros2_skaa.skeleton.recording import Frame, Track
from ros2_skaa.view.content import Content
from ros2_skaa.view.page import render_page

RATE = 30
LAP = perform_in_turn(["wave", 2.0, "sit down", 2.0, "stand up"], rate=RATE)
POSES = LAP.tracks[0].joints
LAP_SECONDS = len(POSES) / RATE
JOBS = [
    f"convert in.npy from_array.mcap --rate {RATE}",
    "convert cut.mcap from_cut.mcap",
    "predict in.mcap --json",
    "view in.mcap",
    "evaluate in.mcap",
]
# A child's peak memory starts from its parent's, so a small process starts each command.
LAUNCHER = """import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"{usage.ru_utime + usage.ru_stime:6.2f} s {usage.ru_maxrss * 1024 / 1e6:5.0f} MB")
"""
FRAME_TIMES = """async () => {
    const times = [];
    while (times.length < 120) times.push(await new Promise(requestAnimationFrame));
    return times;
}"""


def write_inputs(folder: Path, minutes: float) -> None:
    count = int(minutes * 60 * RATE)
    joints = np.resize(POSES, (count, *POSES.shape[1:]))
    np.save(folder / "in.npy", joints)
    write_recording(folder / "in.mcap", Track(np.arange(count) / RATE, joints).frames())
    (folder / "cut.mcap").write_bytes((folder / "in.mcap").read_bytes()[:-1000])
    labels = [
        replace(label, start=label.start + lap * LAP_SECONDS, end=label.end + lap * LAP_SECONDS)
        for lap in range(count // len(POSES))
        for label in LAP.labels
    ]
    write_labels(folder / "in.labels.csv", labels)


def hour_page() -> str:
    """One lap's results are repeated: drawing them costs the same."""
    anticipator = Anticipator.load()
    results = [anticipator.step(frame.stamp, frame.people) for frame in LAP.tracks[0].frames()]
    results[-1].events += anticipator.reset()
    content = Content([action.name for action in anticipator.actions])
    frames = (Frame(index / RATE, {"1": POSES[index % len(POSES)]}) for index in range(3600 * RATE))
    for index, frame in enumerate(content.watch(frames)):
        result = results[index % len(POSES)]
        events = [replace(event, stamp=frame.stamp) for event in result.events]
        content.add(replace(result, stamp=frame.stamp, events=events))
    return render_page(content, "an hour", [], None, "hour.labels.csv")


def time_page(path: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_context(offline=True).new_page()
        began = time.perf_counter()
        page.goto(path.as_uri())
        page.locator("#clock", has_text="of").wait_for()
        seconds = time.perf_counter() - began
        print(f"an hour: {path.stat().st_size / 1e6:.0f} MB, {seconds:.1f} s to open")
        page.keyboard.press("Space")
        for shown in ("30 s", "the whole hour"):
            gaps = np.diff(page.evaluate(FRAME_TIMES))
            print(
                f"playing, with {shown} in the timeline: {1000 / gaps.mean():.0f} frames a second"
            )
            for _ in range(8):
                page.keyboard.press("-")


def main(lengths: list[float]) -> None:
    for minutes in lengths:
        with tempfile.TemporaryDirectory() as scratch:
            write_inputs(Path(scratch), minutes)
            for job in JOBS:
                command = [sys.executable, "-c", LAUNCHER, "-m", "ros2_skaa.cli", *job.split()]
                cost = subprocess.check_output(command, cwd=scratch, text=True)
                print(f"{minutes:3g} min  {job:42} {cost}", end="", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        (page := Path(scratch, "hour.html")).write_text(hour_page(), "utf-8")
        time_page(page)


if __name__ == "__main__":
    main([float(minutes) for minutes in sys.argv[1:]] or [1, 10])
