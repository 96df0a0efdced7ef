"""HumanAct12: twelve everyday actions, as the joints of a fitted SMPL body."""

from collections.abc import Iterator
from pathlib import Path

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets.reading import at_rate, packed_clips, trimmed
from ros2_skaa.skeleton.convert import optical_to_z_up

_IN_WORDS = {
    "lift_dumbbell": "lift a dumbbell",
    "phone": "make a phone call",
    "turn steering wheel": "turn a steering wheel",
    "warm_up": "warm up",
}


def read(folder: Path) -> Iterator[Clip]:
    for row, joints in packed_clips(folder):
        track = at_rate(optical_to_z_up(joints), float(row["fps"]))
        yield trimmed(row["clip"], row["subject"], _IN_WORDS.get(row["label"], row["label"]), track)
