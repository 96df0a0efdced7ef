"""From an image to a prediction, on one core, on the videos of one person in $SKAA_DATA."""

import os
import time
from argparse import Namespace
from pathlib import Path

import cv2
import numpy as np

from ros2_skaa import Anticipator
from ros2_skaa.camera.sources.video import read_video
from ros2_skaa.inputs.footage import new_camera
from ros2_skaa.inputs.settings import CameraSettings


def run(options: Namespace) -> None:
    folder = Path(os.environ.get("SKAA_DATA", "../shared/data"), "videos")
    videos = sorted(folder.glob("gmdcsa*.mp4"))
    if not videos:
        print(f"  skipped: no videos in {folder}; set SKAA_DATA")
        return
    cv2.setNumThreads(1)
    settings, means, times = CameraSettings(), [], []
    for video in videos:
        camera, anticipator = new_camera(settings), Anticipator.load(options.model, options.device)
        first = len(times)
        for capture in read_video(video, settings.field_of_view):
            start = time.thread_time()  # the decoder has threads of its own
            if frame := camera.see(capture):
                anticipator.step(frame.stamp, frame.people)
            times.append(1e3 * (time.thread_time() - start))
        means.append(np.mean(times[first:]))
    print(
        f"  {len(times)} frames: mean {np.mean(times):.1f} ms ({1e3 / np.mean(times):.0f} Hz), "
        f"p99 {np.percentile(times, 99):.1f} ms; slowest video {1e3 / max(means):.0f} Hz"
    )
