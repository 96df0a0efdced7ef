"""A short generated scene, for trying the package without a camera or a recording."""

from dataclasses import replace

import numpy as np

from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.skeleton.recording import Frame, Label

_SECONDS = 20.0
# For each person: where they stand, facing the origin, and what they do.
_CAST: dict[str, tuple[tuple[float, float, float], list[str | float]]] = {
    "1": ((3.0, 1.0, 0.0), [1.5, "wave", 2.0, "sit down", 2.5, "stand up"]),
    "2": ((3.2, -1.2, 0.0), [3.5, "raise both hands", 1.5, "clap", 1.5, "fall"]),
}


def demo_scene(seed: int = 0, hands: bool = False) -> tuple[list[Frame], list[Label]]:
    """Two people at 30 Hz for about 20 s, and what each of them does when."""
    joints, labels = {}, []
    for index, (person, (spot, actions)) in enumerate(_CAST.items()):
        clip = perform_in_turn(
            [*actions, _SECONDS], len(_CAST) * seed + index, heading=180, hands=hands
        )
        joints[person] = clip.tracks[0].joints + np.array(spot, np.float32)
        labels += [replace(label, person=person) for label in clip.labels]
    stamps = clip.tracks[0].between(0, max(_SECONDS, *(label.end + 2 for label in labels))).stamps
    frames = [
        Frame(stamp, {person: poses[index] for person, poses in joints.items()})
        for index, stamp in enumerate(stamps.tolist())
    ]
    return frames, sorted(labels, key=lambda label: label.start)
