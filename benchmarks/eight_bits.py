"""What running the pose networks in 8 bits gains and costs, and the ranges that it needs.

python -m benchmarks.eight_bits             # on people 3 to 6
python -m benchmarks.eight_bits --ranges    # on people 1 and 2: writes camera/ranges.json
"""

import argparse
import json
import time
from collections import defaultdict
from contextlib import AbstractContextManager
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from benchmarks.pose import videos
from ros2_skaa.camera import blazepose, network
from ros2_skaa.camera.network import CropNetwork, Layers
from ros2_skaa.camera.sources.video import read_video
from ros2_skaa.camera.weights import DETECTOR, HANDS, LANDMARKS, weights_folder
from ros2_skaa.evaluation.tables import format_table
from ros2_skaa.inputs.footage import new_camera
from ros2_skaa.inputs.settings import CameraSettings

# The layers whose outputs are in 8 bits. Rounding in the first few, or in the heads, moves joints
# by several centimetres.
TRUNKS = {DETECTOR: slice(3, 68), LANDMARKS: slice(3, 68), HANDS: slice(4, 56)}
OUTPUTS = {
    DETECTOR: blazepose.DETECTOR_OUTPUTS,
    LANDMARKS: blazepose.LANDMARK_OUTPUTS,
    HANDS: blazepose.HAND_OUTPUTS,
}
BLACK = {DETECTOR: -1.0, LANDMARKS: 0.0, HANDS: 0.0}
CROPS = 150  # for each network


def in_floats() -> AbstractContextManager:
    return patch.object(network, "is_intact", lambda path: False)


def crops_of(signallers: str, at_home: str) -> dict[str, list[np.ndarray]]:
    """What each network is shown, as the camera path follows these people."""
    seen, run = defaultdict(list), CropNetwork.run

    def keeping(self: CropNetwork, crop: np.ndarray, black: float = 0.0) -> list[np.ndarray]:
        seen[DETECTOR if black else LANDMARKS if self.side == 256 else HANDS].append(crop.copy())
        return run(self, crop, black)

    paths = [*videos(f"*/gmdcsa_s[{at_home}]_*.mp4"), *videos(f"signals/p[{signallers}]_*")[::7]]
    with in_floats(), patch.object(CropNetwork, "run", keeping):
        camera = new_camera(CameraSettings())
        for path in paths:
            for capture in islice(read_video(path, 65), 0, None, 8):
                camera.see(capture)
    return {name: crops[:: max(len(crops) // CROPS, 1)] for name, crops in seen.items()}


def ranges_of(path: Path, crops: list[np.ndarray]) -> dict[int, list[int]]:
    layers = Layers(path.read_bytes())
    tensors = [int(layer.outputs[0]) for layer in layers.computing()[TRUNKS[path.name]]]
    interpreter = Interpreter(model_content=layers.packed(tensors))
    black, found = BLACK[path.name], []
    interpreter.allocate_tensors()
    for crop in crops:
        picture = (crop[None] * ((1 - black) / 255) + black).astype(np.float32)
        interpreter.set_tensor(int(layers.graph.inputs[0]), picture)
        interpreter.invoke()
        found.append([(-v.min(), v.max()) for v in map(interpreter.get_tensor, tensors)])
    # Zero is always within the range, as padding needs it.
    limits = np.ceil(np.max(found, axis=0).clip(0)).astype(int) * (-1, 1)
    return dict(zip(tensors, limits.tolist(), strict=True))


def compared(path: Path, crops: list[np.ndarray]) -> dict[str, object]:
    outputs, black = OUTPUTS[path.name], BLACK[path.name]
    with in_floats():
        exact = CropNetwork(path, outputs, 1)
    rounded = CropNetwork(path, outputs, 1)

    def timed(net: CropNetwork, shift: int = 0) -> tuple[list[np.ndarray], float]:
        shifted, start = [np.roll(crop, shift, axis=1) for crop in crops], time.process_time()
        answers = [net.run(crop, black) for crop in shifted]
        taken = 1000 * (time.process_time() - start) / len(crops)
        return list(map(np.array, zip(*answers, strict=True))), taken

    (truth, slow), (answers, quick), (moved, _) = timed(exact), timed(rounded), timed(exact, 2)

    def gap(other: list[np.ndarray]) -> str:
        if path.name == DETECTOR:
            best = (np.tanh(each[1].max(axis=(1, 2)) / 2) / 2 for each in (truth, other))
            gaps, unit = np.abs(np.subtract(*best)), "of the best score"
        else:
            steps = (truth[3] - other[3])[truth[1][:, 0] > 0.5].reshape(-1, 3)
            gaps, unit = 100 * np.linalg.norm(steps, axis=1), "cm"
        return "{:.2f}; {:.2f} ".format(*np.percentile(gaps, [50, 90])) + unit

    return {
        "ms in floats; in 8 bits": f"{slow:.1f}; {quick:.1f}",
        "Change: median; 90th percentile": gap(answers),
        "That of moving the crop by 2 pixels": gap(moved),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--ranges", action="store_true")
    paths = [weights_folder() / name for name in TRUNKS]
    if not parser.parse_args().ranges:
        crops = crops_of("3456", "34")
        return print(format_table({path.name: compared(path, crops[path.name]) for path in paths}))
    crops = crops_of("12", "12")
    known = {path.name: ranges_of(path, crops[path.name]) for path in paths}
    network.RANGES.write_text(json.dumps(known).replace("}, ", "},\n ") + "\n")


if __name__ == "__main__":
    main()
