"""NTU's clip names, classes, official partitions and the literature's unseen classes."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ros2_skaa.data.splits import ClassSplit
from ros2_skaa.errors import InputError

CLASS_COUNTS = {"ntu60": 60, "ntu120": 120}
PARTITIONS = {"ntu60": ("xsub", "xview"), "ntu120": ("xsub", "xset")}
CLIP_NAME = re.compile(r"S(\d{3})C(\d{3})P(\d{3})R\d{3}A(\d{3})", re.IGNORECASE)

_TRAINING_PEOPLE = {
    *(1, 2, 4, 5, 8, 9, 13, 14, 15, 16, 17, 18, 19, 25, 27, 28, 31, 34, 35, 38),
    *(45, 46, 47, 49, 50, 52, 53, 54, 55, 56, 57, 58, 59, 70, 74, 78, 80),
    *(81, 82, 83, 84, 85, 86, 89, 91, 92, 93, 94, 95, 97, 98, 100, 103),
}
# Numbered from 0. Splits 1 to 3 are SMIE's, which the paper follows; most others use SynSE's.
_UNSEEN: dict[str, dict[str, tuple[int, ...]]] = {
    "ntu60": {
        "1": (4, 19, 31, 47, 51),
        "2": (12, 29, 32, 44, 59),
        "3": (7, 20, 28, 39, 58),
        "synse": (10, 11, 19, 26, 56),
    },
    "ntu120": {
        "1": (3, 18, 26, 38, 41, 60, 87, 99, 102, 110),
        "2": (5, 12, 14, 15, 17, 42, 67, 82, 100, 119),
        "3": (6, 20, 27, 33, 42, 55, 71, 97, 104, 118),
    },
}


class Recording(NamedTuple):
    label: int  # from 0
    trains: dict[str, bool]  # for each partition that is known, whether it is on the training side
    bodies: np.ndarray  # [people, T, 25, 3] in the Kinect's axes, zero where not seen


def named_recording(name: str, bodies: np.ndarray) -> Recording:
    match = CLIP_NAME.search(name)
    if not match or not 1 <= int(match[4]) <= CLASS_COUNTS["ntu120"]:
        raise InputError(f"{name!r} is not an NTU clip name, such as S001C002P003R002A013")
    setup, camera, person, action = map(int, match.groups())
    trains = {"xsub": person in _TRAINING_PEOPLE, "xview": camera != 1, "xset": setup % 2 == 0}
    return Recording(action - 1, trains, bodies)


def class_names(data_set: str) -> tuple[str, ...]:
    names = Path(__file__).with_name("classes.txt").read_text().splitlines()
    return tuple(names[: CLASS_COUNTS[data_set]])


def class_split(data_set: str, name: str) -> ClassSplit:
    splits, names = _UNSEEN[data_set], class_names(data_set)
    if name not in splits:
        raise InputError(f"unseen: {data_set} has splits {', '.join(splits)}, not {name!r}")
    unseen = tuple(names[label] for label in splits[name])
    return ClassSplit(unseen, withheld=unseen)
