"""Times one contender on videos, for `benchmarks.pose`, and prints each frame's figures as JSON.

It is run as a script by each contender's own Python, so it imports only what that one has.
"""

import io
import json
import os
import sys
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

See = Callable[[float, np.ndarray], int]  # a stamp and an RGB image, to the people found


def skaa(**settings: object) -> See:
    from ros2_skaa.camera.capture import Capture, Intrinsics
    from ros2_skaa.inputs.footage import new_camera
    from ros2_skaa.inputs.settings import CameraSettings

    camera = new_camera(CameraSettings(**settings))
    return lambda stamp, image: len(
        camera.see(Capture(stamp, image, Intrinsics.guessed(image, 65))).people
    )


def solutions() -> See:
    """MediaPipe 0.10.21's pose and hands, as they come."""
    import mediapipe

    pose, hands = mediapipe.solutions.pose.Pose(), mediapipe.solutions.hands.Hands()

    def see(_: float, image: np.ndarray) -> int:
        hands.process(image)
        return int(pose.process(image).pose_landmarks is not None)

    return see


def tasks(weights: str) -> See:
    """MediaPipe Tasks, looking for one person, with the weights that we use."""
    import mediapipe
    from mediapipe.tasks.python import BaseOptions, vision

    bundle = io.BytesIO()
    with zipfile.ZipFile(bundle, "w") as archive:
        detector = _with_input_scale(Path(weights, "pose_detection.tflite"), 127.5, 127.5)
        landmarks = _with_input_scale(Path(weights, "pose_landmark_full.tflite"), 0, 255)
        archive.writestr("pose_detector.tflite", detector)
        archive.writestr("pose_landmarks_detector.tflite", landmarks)
    model = BaseOptions(model_asset_buffer=bundle.getvalue())
    peer = vision.PoseLandmarker.create_from_options(
        vision.PoseLandmarkerOptions(model, vision.RunningMode.VIDEO, num_poses=1)
    )

    def see(stamp: float, image: np.ndarray) -> int:
        picture = mediapipe.Image(mediapipe.ImageFormat.SRGB, image)
        return len(peer.detect_for_video(picture, round(stamp * 1000)).pose_landmarks)

    return see


def _with_input_scale(path: Path, mean: float, deviation: float) -> bytes:
    """Tasks reads how to scale pixels from metadata, which the bare models lack."""
    import flatbuffers
    from ai_edge_litert import schema_py_generated as model_schema
    from mediapipe.tasks.metadata import metadata_schema_py_generated as metadata_schema

    def packed(table: object, identifier: bytes) -> bytes:
        builder = flatbuffers.Builder()
        builder.Finish(table.Pack(builder), file_identifier=identifier)
        return bytes(builder.Output())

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


def main() -> None:
    name, settings, cores, videos = json.loads(sys.argv[1])
    # On one core, processor time is the wall's, less what other programs take.
    clock = time.process_time if cores == 1 else time.perf_counter
    cv2.setNumThreads(1)
    figures = []
    for path in videos:
        see = {"skaa": skaa, "solutions": solutions, "tasks": tasks}[name](**settings)
        video = cv2.VideoCapture(path, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        while video.grab():
            stamp = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
            image = cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB)
            start = clock()
            people = see(stamp, image)
            figures.append((1000 * (clock() - start), people))
    print(json.dumps(figures), flush=True)
    os._exit(0)  # MediaPipe's graphs can hang when Python tears them down


if __name__ == "__main__":
    main()
