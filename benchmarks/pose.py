"""Pixels to skeletons, beside MediaPipe Tasks: same weights, same frames, one core, in turns.

MediaPipe is no dependency of the project, so this runs in an environment of its own:

    python3 -m venv .venv-pose
    .venv-pose/bin/pip install mediapipe==0.10.33 ai-edge-litert pydantic scipy
    .venv-pose/bin/python -m benchmarks.pose VIDEO...

From 0.10.35 on, MediaPipe sends usage data.
"""

import argparse
import io
import os
import time
import zipfile
from collections import defaultdict
from itertools import islice
from pathlib import Path

import cv2
import flatbuffers
import mediapipe
import numpy as np
from ai_edge_litert import schema_py_generated as model_schema
from mediapipe.tasks.metadata import metadata_schema_py_generated as metadata_schema
from mediapipe.tasks.python import BaseOptions, vision
from scipy.optimize import linear_sum_assignment

from ros2_skaa.camera.blazepose import BlazePose
from ros2_skaa.camera.pipeline import SkeletonCamera
from ros2_skaa.camera.sources.video import read_video
from ros2_skaa.camera.weights import DETECTOR, LANDMARKS, weights_folder
from ros2_skaa.skeleton.convert import to_body15
from ros2_skaa.skeleton.layouts import BLAZEPOSE33, BODY15

_STATURE_PER_CHAIN = 1.11  # body height over the chain from ear to ankle
_CHAIN = [
    ["head"],
    ["neck"],
    ["pelvis"],
    ["left_knee", "right_knee"],
    ["left_ankle", "right_ankle"],
]


def packed(table: object, identifier: bytes) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(table.Pack(builder), file_identifier=identifier)
    return bytes(builder.Output())


def with_input_scale(path: Path, mean: float, deviation: float) -> bytes:
    """Tasks reads how to scale pixels from metadata, which the bare models lack."""
    scale = metadata_schema.NormalizationOptionsT()
    scale.mean, scale.std = [mean], [deviation]
    unit = metadata_schema.ProcessUnitT()
    unit.optionsType, unit.options = metadata_schema.ProcessUnitOptions.NormalizationOptions, scale
    tensor, graph = metadata_schema.TensorMetadataT(), metadata_schema.SubGraphMetadataT()
    tensor.processUnits, graph.inputTensorMetadata = [unit], [tensor]
    metadata = metadata_schema.ModelMetadataT()
    metadata.subgraphMetadata = [graph]
    model = model_schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
    buffer, entry = model_schema.BufferT(), model_schema.MetadataT()
    buffer.data = np.frombuffer(packed(metadata, b"M001"), np.uint8)
    entry.name, entry.buffer = "TFLITE_METADATA", len(model.buffers)
    model.buffers.append(buffer)
    model.metadata = [entry]
    return packed(model, b"TFL3")


def task_bundle() -> bytes:
    folder, bundle = weights_folder(), io.BytesIO()
    with zipfile.ZipFile(bundle, "w") as archive:
        archive.writestr("pose_detector.tflite", with_input_scale(folder / DETECTOR, 127.5, 127.5))
        landmarks = with_input_scale(folder / LANDMARKS, 0, 255)
        archive.writestr("pose_landmarks_detector.tflite", landmarks)
    return bundle.getvalue()


def disagreement(ours: list[np.ndarray], theirs: list[np.ndarray]) -> list[float]:
    """Each joint's distance in percent of body height, over the people that both found."""
    if not (ours and theirs):
        return []
    gaps = np.linalg.norm(np.array(ours)[:, None] - np.array(theirs), axis=-1)
    errors = []
    for row, column in zip(*linear_sum_assignment(gaps.mean(axis=-1)), strict=True):
        chain = [theirs[column][[BODY15.index(j) for j in level]].mean(axis=0) for level in _CHAIN]
        height = _STATURE_PER_CHAIN * np.linalg.norm(np.diff(chain, axis=0), axis=1).sum()
        errors += (100 * gaps[row, column] / height).tolist()
    return errors


def compare(video: Path, bundle: bytes, people: int, frames: int) -> dict[str, list[float]]:
    options = vision.PoseLandmarkerOptions(
        BaseOptions(model_asset_buffer=bundle), vision.RunningMode.VIDEO, num_poses=people
    )
    camera, figures = SkeletonCamera(BlazePose(), people), defaultdict(list)
    with vision.PoseLandmarker.create_from_options(options) as peer:
        for capture in islice(read_video(video, field_of_view=65), frames):
            start = time.process_time()
            camera.see(capture)
            middle = time.process_time()
            image = mediapipe.Image(mediapipe.ImageFormat.SRGB, capture.colour)
            found = peer.detect_for_video(image, round(capture.stamp * 1000)).pose_landmarks
            figures["their ms"].append(1000 * (time.process_time() - middle))
            figures["our ms"].append(1000 * (middle - start))
            size = capture.colour.shape[1::-1]
            theirs = [
                to_body15(np.array([(p.x, p.y) for p in f]) * size, BLAZEPOSE33) for f in found
            ]
            ours = list(camera.poses.values())
            figures["our people"].append(len(ours))
            figures["their people"].append(len(theirs))
            figures["errors"] += disagreement(ours, theirs)
    return figures


def row(name: str, figures: dict[str, list[float]]) -> str:
    ours, theirs = np.mean(figures["our ms"]), np.mean(figures["their ms"])
    return (
        f"| {name} | {len(figures['our ms'])} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.2f} "
        f"| {sum(figures['our people'])} | {sum(figures['their people'])} "
        f"| {np.median(figures['errors'] or [np.nan]):.1f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("videos", nargs="+", type=Path)
    parser.add_argument("--people", type=int, default=4, help="the most that each side looks for")
    parser.add_argument("--frames", type=int, default=200, help="the most to take from a video")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # Tasks has no setting for threads
    cv2.setNumThreads(1)
    bundle, total = task_bundle(), defaultdict(list)
    print("| Video | Frames | Our CPU ms | Tasks' | Speed-up | Our people | Tasks' | Joint gap % |")
    print("| --- " * 8 + "|")
    for video in arguments.videos:
        figures = compare(video, bundle, arguments.people, arguments.frames)
        print(row(video.stem, figures), flush=True)
        for name, values in figures.items():
            total[name] += values
    print(row("all", total))


if __name__ == "__main__":
    main()
