"""From an image to a prediction, on one core, on the videos of one person in $SKAA_DATA."""

import time
from argparse import Namespace
from pathlib import Path

import cv2
import numpy as np

from ros2_skaa import Anticipator
from ros2_skaa.camera.sources.video import read_video
from ros2_skaa.folders import data_folder
from ros2_skaa.inputs.footage import new_camera
from ros2_skaa.inputs.settings import CameraSettings


def run(options: Namespace) -> None:
    folder = data_folder() / "videos"
    videos = sorted(folder.glob("gmdcsa*.mp4"))
    if not videos:
        print(f"  skipped: no videos in {folder}; set SKAA_DATA")
        return
    cv2.setNumThreads(1)
    for name, settings in (
        ("with hands", CameraSettings()),
        ("body only", CameraSettings(hands=False)),
    ):
        by_video = [_milliseconds(video, settings, options) for video in videos]
        times, slowest = np.concatenate(by_video), max(map(np.mean, by_video))
        print(
            f"  {name}, {len(times)} frames: mean {times.mean():.1f} ms, "
            f"p99 {np.percentile(times, 99):.1f} ms; slowest video {1e3 / slowest:.0f} Hz"
        )


def _milliseconds(video: Path, settings: CameraSettings, options: Namespace) -> list[float]:
    camera, anticipator = new_camera(settings), Anticipator.load(options.model, options.device)
    times = []
    for capture in read_video(video, settings.field_of_view):
        start = time.thread_time()  # the decoder has threads of its own
        if frame := camera.see(capture):
            anticipator.step(frame.stamp, frame.people, frame.scene)
        times.append(1e3 * (time.thread_time() - start))
    return times
