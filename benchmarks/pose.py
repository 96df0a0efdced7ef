"""The speed of the path from pixels to skeletons, beside MediaPipe and an earlier checkout.

MediaPipe is no dependency of the project, so each version of it has an environment of its own:

    python3 -m venv runs/tasks && runs/tasks/bin/pip install mediapipe==0.10.33 ai-edge-litert
    python3 -m venv runs/hands && runs/hands/bin/pip install mediapipe==0.10.21
    python -m benchmarks.pose --tasks runs/tasks --solutions runs/hands --earlier CHECKOUT

A row whose peer is not given is left out. From 0.10.35 on, MediaPipe sends usage data.
The videos are of people whom the camera path was not tuned on.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, cycle, islice
from pathlib import Path

import cv2
import numpy as np

from ros2_skaa.camera.capture import Capture, Intrinsics
from ros2_skaa.camera.sources.video import read_video
from ros2_skaa.camera.weights import weights_folder
from ros2_skaa.data.footage import LOOKS
from ros2_skaa.folders import data_folder
from ros2_skaa.inputs.footage import new_camera
from ros2_skaa.inputs.settings import CameraSettings

_HERE = Path(__file__).resolve().parent
_PASSING = "videos/intel_one-by-one-person-detection.mp4"
# Its frames with nobody in them, model-labelled.
_EMPTY = [(0, 56), (198, 224), (448, 498), (698, 742), (868, 918), (1198, 1230), (1360, 1394)]
_LEAD_IN = 20  # frames, in which someone leaves
_SIGNALS = ("greeting", "come", "stop", "left", "attention", "yes")
Row = tuple[str, float, float, str]  # the measure, our figure, the other's, and the people found


def empty_room() -> tuple[int, int]:
    """The frames of an empty room that have a person, and all its frames, in every look: after
    each of six people has left, and in the furnished sides of two other rooms."""
    passing = [
        capture.colour if any(a - _LEAD_IN <= number < b for a, b in _EMPTY) else None
        for number, capture in enumerate(read_video(data_folder() / _PASSING, 65))
    ]
    scenes = [(passing[max(a - _LEAD_IN, 0) : b], b - a) for a, b in _EMPTY]
    for path in videos("signals/p[12]_stop_*_6m.mp4"):
        images = list(islice(_images(path), 45))
        scenes += [
            ([image[:, side] for image in images], 45) for side in (np.s_[:270], np.s_[390:])
        ]
    camera, found = new_camera(CameraSettings(hands=False)), []
    for look in LOOKS.values():
        for images, empty in scenes:  # each starts at 0, so the camera starts afresh
            frames = [
                camera.see(Capture(number / 10, image, Intrinsics.guessed(image, 65)))
                for number, image in enumerate(map(look.of, images))
            ]
            found += [bool(frame.people) for frame in frames[-empty:]]
    return sum(found), len(found)


def videos(pattern: str) -> tuple[Path, ...]:
    if not (paths := tuple(sorted(data_folder().resolve().glob(pattern)))):
        sys.exit(f"no {pattern} in {data_folder()}: set SKAA_DATA")
    return paths


def _images(path: Path) -> Iterator[np.ndarray]:
    return (capture.colour for capture in read_video(path, 65))


def _to_and_fro(images: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    forwards = list(images)
    return cycle(forwards + forwards[-2:0:-1])


def _written(path: Path, images: Iterator[np.ndarray], rate: float) -> tuple[Path]:
    first = next(images)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), rate, first.shape[1::-1])
    for image in chain([first], images):
        writer.write(cv2.cvtColor(image, cv2.COLOR_RGB2BGR))
    writer.release()
    return (path,)


def _run(command: list[str], cores: int, checkout: Path = _HERE.parent) -> str:
    chosen = sorted(os.sched_getaffinity(0))[:cores]
    return subprocess.run(
        command,
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout)},
        preexec_fn=lambda: os.sched_setaffinity(0, chosen),
        capture_output=True,
        text=True,
        check=True,
    ).stdout


@cache
def _timed(
    name: str,
    paths: tuple[Path, ...],
    cores: int = 1,
    environment: Path = Path(sys.prefix),
    checkout: Path = _HERE.parent,
    **settings: object,
) -> np.ndarray:
    """[frames, 2]: milliseconds, and people found."""
    job = json.dumps([name, settings, cores, list(map(str, paths))])
    command = [str(environment / "bin" / "python"), str(_HERE / "pose_contenders.py"), job]
    return np.array(json.loads(_run(command, cores, checkout).splitlines()[-1]))


def _row(measure: str, ours: np.ndarray, other: np.ndarray, statistic=np.mean) -> Row:
    people = f"{ours[:, 1].mean():.2f}; {other[:, 1].mean():.2f}"
    return measure, statistic(ours[:, 0]), statistic(other[:, 0]), people


def _at_home() -> tuple[Path, ...]:
    return videos("*/gmdcsa_s[34]_*.mp4")


def _signalling() -> tuple[Path, ...]:
    """Each signal at each distance, by four people in turn."""
    takes = [(signal, distance) for signal in _SIGNALS for distance in ("1m", "4m", "6m")]
    return tuple(
        videos(f"signals/p{person}_{signal}_*_{distance}.mp4")[0]
        for person, (signal, distance) in zip(cycle("3456"), takes)
    )


def body(options: argparse.Namespace) -> Iterator[Row]:
    if options.tasks:
        ours = _timed("skaa", _at_home(), hands=False, max_people=1)
        peer = _timed("tasks", _at_home(), 1, options.tasks, weights=str(weights_folder()))
        yield _row("One person, body only; MediaPipe Tasks", ours, peer)


def hands(options: argparse.Namespace) -> Iterator[Row]:
    if options.solutions:
        ours = _timed("skaa", _signalling(), max_people=1)
        peer = _timed("solutions", _signalling(), 1, options.solutions)
        yield _row("One person signalling; MediaPipe's pose and hands", ours, peer)


def slowest(options: argparse.Namespace) -> Iterator[Row]:
    if options.earlier:
        earlier = _timed("skaa", _at_home(), checkout=options.earlier)
        for what, settings in (("with hands", {}), ("body only", {"hands": False})):
            ours = _timed("skaa", _at_home(), **settings)
            yield _row(f"One person at home, {what}; the earlier checkout", ours, earlier)
            yield _row("Its slowest 1% of frames", ours, earlier, lambda ms: np.percentile(ms, 99))


def four(options: argparse.Namespace) -> Iterator[Row]:
    if options.earlier:
        clips = [
            _to_and_fro(_images(videos(f"signals/p{person}_{signal}_*_4m.mp4")[0]))
            for person, signal in zip("3456", ("greeting", "come", "stop", "yes"), strict=True)
        ]
        side_by_side = (
            np.hstack([image[:, 200:440] for image in row]) for row in zip(*clips, strict=True)
        )
        video = _written(options.scratch / "four.mp4", islice(side_by_side, 300), 20)
        ours, earlier = _timed("skaa", video, 2), _timed("skaa", video, 2, checkout=options.earlier)
        yield _row("Four people signalling, two cores; the earlier checkout", ours, earlier)


def empty(options: argparse.Namespace) -> Iterator[Row]:
    room = _to_and_fro(islice(_images(data_folder() / _PASSING), _EMPTY[0][1]))
    video = _written(options.scratch / "empty.mp4", islice(room, 1800), 30)
    yield _row(
        "An empty room; one with a person", _timed("skaa", video), _timed("skaa", _at_home())
    )


def predict(options: argparse.Namespace) -> Iterator[Row]:
    images = chain.from_iterable(map(_images, 3 * _signalling()))
    (video,), seconds = _written(options.scratch / "long.mp4", images, 20), []
    for cores in (2, 1):
        start = time.perf_counter()
        _run([sys.executable, "-m", "ros2_skaa.cli", "predict", str(video)], cores)
        seconds.append(time.perf_counter() - start)
    frames = cv2.VideoCapture(str(video)).get(cv2.CAP_PROP_FRAME_COUNT)
    two, one = 1000 * np.array(seconds) / frames
    yield f"`skaa predict` on {frames / 1200:.0f} minutes, two cores; one", two, one, ""


def main() -> None:
    rows = {row.__name__: row for row in (body, hands, slowest, four, empty, predict)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rows", nargs="*", choices=[*rows, "ghosts"], default=[*rows, "ghosts"])
    for name, what in (
        ("tasks", "an environment with mediapipe 0.10.33"),
        ("solutions", "an environment with mediapipe 0.10.21"),
        ("earlier", "a checkout of an earlier release"),
    ):
        parser.add_argument(f"--{name}", type=lambda text: Path(text).absolute(), help=what)
    options = parser.parse_args()
    print("| Ours; the other | Our ms a frame | The other's | Speed-up | People in a frame |")
    print("| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        for name in filter(rows.__contains__, options.rows):
            for measure, ours, other, people in rows[name](options):
                figures = f"{ours:.2f} | {other:.2f} | {other / ours:.2f}"
                print(f"| {measure} | {figures} | {people} |", flush=True)
    if "ghosts" in options.rows:
        print("\nFrames of an empty room with a person: {} of {}".format(*empty_room()))


if __name__ == "__main__":
    main()
