"""The sets that are stored in `body15`, z up, with `clips.csv` and perhaps `labels.csv`."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets.reading import at_rate, packed_clips, trimmed
from ros2_skaa.skeleton.recording import Label

_FILM_NAMES = {
    "kick ball": "kick a ball",
    "pick": "pick something up",
    "pullup": "pull-up",
    "shoot ball": "shoot a basketball",
    "shoot bow": "shoot a bow",
    "shoot gun": "shoot a gun",
    "sit": "sit down",
    "stand": "stand up",
    "swing baseball": "baseball swing",
}
_SMARTFALL_NAMES = {
    "get up": "get up from the floor",
    "lie": "lying on the floor",
    "pick up object": "pick something up",
    "timed up and go": "stand up and walk and sit down",
    "wave hand": "wave",
}
_PRECOG_NAMES = {
    "front kick left": "front kick",
    "front kick right": "front kick",
    "left punch": "punch",
    "right punch": "punch",
    "side kick left": "side kick",
    "side kick right": "side kick",
}


def read_film_actions(folder: Path) -> Iterator[Clip]:
    """Our camera path's skeletons on about a second of a film. A subject is a film."""
    for row, joints in packed_clips(folder):
        action = _FILM_NAMES.get(row["action"], row["action"])
        yield trimmed(row["clip"], row["film"], action, at_rate(joints, float(row["rate"])))


def read_smartfall(folder: Path) -> Iterator[Clip]:
    """A fall has timed labels, and a daily activity one label for its whole clip.

    The falls that could not be timed are left out.
    """
    timed = timed_labels(folder, _SMARTFALL_NAMES)
    for row, joints in packed_clips(folder):
        track = at_rate(joints, float(row["rate"]))
        if row["fall_timed"] == "yes":
            yield Clip(row["clip"], row["person"], (track,), timed[row["clip"]])
        elif not row["fall_timed"]:
            action = _SMARTFALL_NAMES.get(row["action"], row["action"])
            yield trimmed(row["clip"], row["person"], action, track)


def read_reactidle(folder: Path) -> Iterator[Clip]:
    """People who stand and wait. Nothing is labelled."""
    for row, joints in packed_clips(folder):
        yield trimmed(row["clip"], row["person"], "", at_rate(joints, float(row["rate"])))


def read_precog(folder: Path) -> Iterator[Clip]:
    timed = timed_labels(folder, _PRECOG_NAMES)
    for row, joints in packed_clips(folder):
        track = at_rate(joints, float(row["rate"]))
        yield Clip(row["clip"], row["person"], (track,), timed[row["clip"]])


def timed_labels(folder: Path, names: Mapping[str, str]) -> dict[str, tuple[Label, ...]]:
    """By clip. `names` says the set's labels in plain words."""
    labels: dict[str, tuple[Label, ...]] = defaultdict(tuple)
    with (folder / "labels.csv").open(newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            action = names.get(row["action"], row["action"])
            labels[row["clip"]] += (Label(float(row["start"]), float(row["end"]), action),)
    return labels


def read_dynamic_handover(folder: Path) -> Iterator[Clip]:
    """Hand-overs to someone who walks past: a clip for the giver, who has no legs, and one for the
    receiver. One pair does them all, so a subject is a take."""
    timed = timed_labels(folder, {})
    for row, joints in packed_clips(folder):
        track = at_rate(joints, float(row["rate"]))
        yield Clip(row["clip"], row["take"], (track,), timed[row["clip"]])
