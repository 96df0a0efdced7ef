"""A user's labelled recordings, person by person."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.formats.files import naming
from ros2_skaa.formats.label_csv import read_labels
from ros2_skaa.model.vocabulary import plain
from ros2_skaa.skeleton.recording import RESTART, Frame, Label, Scene, Track, tracks_of
from ros2_skaa.stream.action_list import check_names
from ros2_skaa.stream.results import IDLE, UNKNOWN
from ros2_skaa.stream.tracker import checked_pose

LABEL_SUFFIX = ".labels.csv"


@dataclass(frozen=True)
class Take:
    """One person in one recording."""

    recording: Path
    person: str
    track: Track
    labels: tuple[Label, ...]
    began: float  # the recording's first stamp
    scene: Scene | None = None  # when someone was last seen, by when a camera knows the floor best


def label_file_for(recording: Path) -> Path:
    """`walk.mcap` and the bag folder `walk` both have `walk.labels.csv` beside them."""
    recording = recording.resolve() if recording.name in ("", "..") else recording
    name = recording.name if recording.is_dir() else Path(recording.name.removesuffix(".zstd")).stem
    return recording.with_name(name + LABEL_SUFFIX)


def moving_forward(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Drop late frames, as the stream does. A label cannot name a time that comes twice."""
    latest = -np.inf
    for frame in frames:
        if frame.stamp < latest - RESTART:
            raise InputError(
                f"time goes back from {latest:.3f} to {frame.stamp:.3f} s, so labels would be "
                "ambiguous: cut the recording in two there"
            )
        if frame.stamp > latest:
            latest = frame.stamp
            yield frame


def read_takes(
    recordings: Sequence[Path], label_files: Sequence[Path], read: Callable[[Path], Iterable[Frame]]
) -> list[Take]:
    """With no `label_files`, each recording's is beside it. An action keeps its first spelling."""
    if label_files and len(label_files) != len(recordings):
        raise InputError(
            f"{len(recordings)} recordings need as many --labels, not {len(label_files)}"
        )
    if len({path.resolve() for path in recordings}) < len(recordings):
        raise InputError("a recording is named twice")
    pairs = list(zip(recordings, label_files or map(label_file_for, recordings), strict=True))
    for recording, file in pairs:
        if not file.exists():
            raise InputError(
                f"{recording} has no labels at {file}: make them with `skaa view`, or give --labels"
            )
    spellings: dict[str, str] = {}
    takes = []
    for recording, file in pairs:
        stamps: list[float] = []
        scenes = [Scene()]
        with naming(recording):
            tracks = tracks_of(_bodies(moving_forward(read(recording)), stamps, scenes))
            if not tracks:
                raise InputError("no body can be made out in any frame")
        labels = read_labels(file, (stamps[0], stamps[-1]))
        labels = [label for label in labels if plain(label.action) not in (IDLE, UNKNOWN)]
        for label in labels:
            spellings.setdefault(plain(label.action), label.action)
        with naming(file):
            check_names(list(spellings.values()))
            owned = _by_person(labels, tracks)
        takes += [
            Take(recording, p, tracks[p], tuple(owned[p]), stamps[0], scenes[0]) for p in tracks
        ]
    if not spellings:
        raise InputError("no action is labelled in any recording")
    return spelt_as(spellings.values(), takes)


def actions_in(takes: Iterable[Take]) -> list[str]:
    return sorted({label.action for take in takes for label in take.labels})


def spelt_as(names: Iterable[str], takes: Iterable[Take]) -> list[Take]:
    """Give labels the spelling of `names`, where only case or underscores differ."""
    spellings = {plain(name): name for name in names}

    def respelt(label: Label) -> Label:
        return replace(label, action=spellings.get(plain(label.action), label.action))

    return [replace(take, labels=tuple(map(respelt, take.labels))) for take in takes]


def _bodies(frames: Iterable[Frame], stamps: list[float], scenes: list[Scene]) -> Iterator[Frame]:
    """The poses that the stream accepts. Wrong units show from the start; glitches come later."""
    has_seen_one = False
    for frame in frames:
        stamps.append(frame.stamp)
        try:
            poses = {name: checked_pose(at, f"person {name}") for name, at in frame.people.items()}
        except InputError:
            if not has_seen_one:
                raise
            continue
        usable = {name: pose for name, pose in poses.items() if pose is not None}
        if usable:
            has_seen_one, scenes[0] = True, frame.scene
        yield Frame(frame.stamp, usable)


def _by_person(labels: Iterable[Label], tracks: dict[str, Track]) -> dict[str, list[Label]]:
    owned: dict[str, list[Label]] = {person: [] for person in tracks}
    for label in labels:
        person = label.person or _performer(label, tracks)
        if person not in tracks:
            raise InputError(
                f"{label.action!r} at {label.start} s is of person {person!r}, but the "
                f"recording's people are {', '.join(map(repr, list(tracks)[:10]))}"
            )
        owned[person].append(label)
    return owned


def _performer(label: Label, tracks: dict[str, Track]) -> str:
    """Whoever is seen during a label that names nobody. A brief false detection does not count."""
    frames = {
        person: int(np.diff(track.stamps.searchsorted([label.start, label.end]))[0])
        for person, track in tracks.items()
    }
    most = max(frames, key=frames.__getitem__)
    present = [person for person, count in frames.items() if count > 0.75 * frames[most]]
    if len(present) > 1:
        raise InputError(
            f"{label.action!r} at {label.start} s names no person, and "
            f"{' and '.join(map(repr, present))} are in view: fill in the person column"
        )
    return most
