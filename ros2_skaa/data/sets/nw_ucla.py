"""Northwestern-UCLA: ten actions by ten people, seen by three cameras."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets.reading import at_rate, original_files, trimmed
from ros2_skaa.skeleton.convert import y_up_to_z_up

_ACTIONS = (
    "pick up with one hand",
    "pick up with two hands",
    "drop trash",
    "walk around",
    "sit down",
    "stand up",
    "put on a garment",
    "take off a garment",
    "throw",
    "carry",
)
_RATE = 15  # assumed: the files have no times, and the rate is known only to be under 30


def read(folder: Path) -> Iterator[Clip]:
    seen = set()  # 95 clips of view 3 are copies of view 2's
    for match, content in original_files(folder, r"(a\d\d_s(\d\d)_e\d\d_v\d\d)\.json"):
        record = json.loads(content)
        joints = np.array(record["skeletons"], np.float32)
        if len(joints) > 1 and joints.tobytes() not in seen:
            seen.add(joints.tobytes())
            track = at_rate(y_up_to_z_up(joints), _RATE)
            yield trimmed(match[1], str(int(match[2])), _ACTIONS[int(record["label"]) - 1], track)
