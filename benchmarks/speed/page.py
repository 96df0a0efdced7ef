"""How fast the page of `skaa view` opens and draws an hour. It needs chromium."""

import shutil
import tempfile
import time
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.speed.timing import LAP, POSES, RATE
from ros2_skaa import Anticipator
from ros2_skaa.skeleton.recording import Frame
from ros2_skaa.view.content import Content
from ros2_skaa.view.page import Job, render_page

FRAME_TIMES = """async () => {
    const times = [];
    while (times.length < 120) times.push(await new Promise(requestAnimationFrame));
    return times;
}"""


def hour_page(model: Path) -> str:
    """One lap's results are repeated: drawing them costs the same."""
    anticipator = Anticipator.load(model)
    results = [anticipator.step(frame.stamp, frame.people) for frame in LAP.tracks[0].frames()]
    results[-1].events += anticipator.reset()
    content = Content([action.name for action in anticipator.actions])
    frames = (Frame(index / RATE, {"1": POSES[index % len(POSES)]}) for index in range(3600 * RATE))
    for index, frame in enumerate(content.watch(frames)):
        result = results[index % len(POSES)]
        events = [replace(event, stamp=frame.stamp) for event in result.events]
        content.add(replace(result, stamp=frame.stamp, events=events))
    return render_page(content, Job(Path("hour.mcap"), Path("hour.labels.csv"), None, 0.3))


def time_page(path: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_context(offline=True).new_page()
        began = time.perf_counter()
        page.goto(path.as_uri())
        page.locator("#clock", has_text="of").wait_for()
        seconds = time.perf_counter() - began
        print(f"  an hour: {path.stat().st_size / 1e6:.0f} MB, {seconds:.1f} s to open")
        page.keyboard.press("Space")
        for shown in ("30 s", "the whole hour"):
            gaps = np.diff(page.evaluate(FRAME_TIMES))
            print(
                f"  playing, with {shown} in the timeline: {1000 / gaps.mean():.0f} frames a second"
            )
            for _ in range(8):
                page.keyboard.press("-")


def run(options: Namespace) -> None:
    if not shutil.which("chromium"):
        print("  skipped: no chromium")
        return
    with tempfile.TemporaryDirectory() as scratch:
        (page := Path(scratch, "hour.html")).write_text(hour_page(options.model), "utf-8")
        time_page(page)
