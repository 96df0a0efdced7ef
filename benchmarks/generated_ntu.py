"""Generated motion written in NTU RGB+D's three formats, to prove the readers and the protocol.

Each class moves the two wrists along its own directions, which `ATTRIBUTES` holds.
"""

import pickle
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np

ATTRIBUTES = np.random.default_rng(0).normal(size=(120, 6))
_MUTUAL = {*range(49, 60), *range(105, 120)}  # the classes with two people
_WRISTS = (6, 10)
_TRAINING_PEOPLE = (1, 2)


def clip_names(
    classes: int,
    setups: Iterable[int],
    cameras: Iterable[int],
    people: Iterable[int],
    takes: Iterable[int] = (1,),
) -> list[str]:
    numbers = product(setups, cameras, people, takes, range(1, classes + 1))
    return ["S{:03}C{:03}P{:03}R{:03}A{:03}".format(*clip) for clip in numbers]


def label_of(name: str) -> int:
    return int(name[-3:]) - 1


def perform(name: str, frames: int) -> np.ndarray:
    """[1 or 2, frames, 25, 3] in the Kinect's axes."""
    label, chance = label_of(name), np.random.default_rng(list(name.encode()))
    rest = np.random.default_rng(1).uniform([-0.2, -0.9, 2.9], [0.2, 0.8, 3.1], (25, 3))
    bodies = rest + chance.normal(0, 0.003, (1 + (label in _MUTUAL), frames, 25, 3))
    reach = np.linspace(0.03, 0.1, frames)[:, None, None] * ATTRIBUTES[label].reshape(2, 3)
    bodies[0][:, _WRISTS] += reach
    bodies[1:, ..., 0] += 1
    return bodies.astype(np.float32)


def skeleton_text(bodies: np.ndarray) -> str:
    """A body is left out of the frames in which it is all zeros."""
    lines = [str(bodies.shape[1])]
    for frame in bodies.swapaxes(0, 1):
        seen = [(number, pose) for number, pose in enumerate(frame) if pose.any()]
        lines.append(str(len(seen)))
        for number, pose in seen:
            # Neighbouring ids of this size are equal as floats.
            lines += [f"{72057594037931101 + number} 0 1 1 1 1 0 0.02 0.05 2", "25"]
            rest = "277.4 191.8 1036.2 519.1 -0.2059 0.0534 0.9692 -0.1239 2"
            lines += [f"{x:.7f} {y:.7f} {z:.6f} {rest}" for x, y, z in pose.tolist()]
    return "\r\n".join(lines) + "\r\n"


def write_zip(path: Path, clips: Mapping[str, np.ndarray]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, bodies in clips.items():
            archive.writestr(f"nturgb+d_skeletons/{name}.skeleton", skeleton_text(bodies))


def write_pyskl(path: Path, clips: Mapping[str, np.ndarray], protocol: int = 2) -> None:
    annotations = [
        {
            "frame_dir": name,
            "label": label_of(name),
            "total_frames": bodies.shape[1],
            "keypoint": bodies.astype(np.float16),
        }
        for name, bodies in clips.items()
    ]
    split = dict(zip(("xsub_train", "xsub_val"), _by_subject(clips), strict=True))
    with path.open("wb") as file:
        pickle.dump({"split": split, "annotations": annotations}, file, protocol)


def write_ctr_gcn(path: Path, clips: Mapping[str, np.ndarray], frames: int = 300) -> None:
    """Cross-subject, a clip at a time."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for side, names in zip(("train", "test"), _by_subject(clips), strict=True):
            with archive.open(f"y_{side}.npy", "w") as file:
                np.save(file, np.eye(120)[[label_of(name) for name in names]])
            with archive.open(f"x_{side}.npy", "w", force_zip64=True) as file:
                header = {
                    "descr": "<f4",
                    "fortran_order": False,
                    "shape": (len(names), frames, 150),
                }
                np.lib.format.write_array_header_1_0(file, header)
                for name in names:
                    padded, bodies = np.zeros((frames, 2, 25, 3), "<f4"), clips[name].swapaxes(0, 1)
                    padded[: len(bodies), : bodies.shape[1]] = bodies
                    file.write(padded.tobytes())


def _by_subject(names: Iterable[str]) -> tuple[Sequence[str], Sequence[str]]:
    trains = {name: int(name[9:12]) in _TRAINING_PEOPLE for name in names}
    return [name for name in trains if trains[name]], [name for name in trains if not trains[name]]
