"""NTU's own `.skeleton` files, loose or in the official zips."""

import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ros2_skaa.data.sets.ntu.protocol import CLIP_NAME, Recording, named_recording
from ros2_skaa.errors import InputError
from ros2_skaa.formats.poses.ntu import bodies_by_frame

_JOINTS = 25
_MAX_FRAMES = 10_000  # NTU's longest clip has 300
_MAX_BODIES = 100  # tracking ids in one clip
_GHOST_FRAMES = 11  # a body seen no longer than this, beside one seen longer, is a flicker
_GHOST_WIDTH = 0.8  # furniture taken for a body is wide for its height


def source_files(source: Path) -> list[Path]:
    """Skeleton files, zips and missing-skeleton lists: `source` itself, or those under it."""
    paths = sorted(source.rglob("*")) if source.is_dir() else [source]
    endings = (".skeleton", ".zip", "missing_skeletons.txt")
    return [path for path in paths if path.name.lower().endswith(endings)]


def read_skeleton_files(files: list[Path]) -> Iterator[Recording]:
    """Each clip once, but for those that a list names as missing."""
    lists = (path.read_text(errors="replace") for path in files if path.suffix.lower() == ".txt")
    skipped = {match[0].upper() for text in lists for match in CLIP_NAME.finditer(text)}
    for where, content in _contents(files):
        name = Path(where).stem.upper()
        if name in skipped or name.startswith("."):  # macOS adds hidden twins to what it zips
            continue
        skipped.add(name)
        try:
            yield named_recording(name, parse_skeleton(content))
        except ValueError as error:
            raise InputError(f"{where}: {error}") from error


def parse_skeleton(content: bytes) -> np.ndarray:
    """[up to 2 people, T, 25, 3], zero where not seen. The one who moves most comes first."""
    frames: dict[str, list[int]] = defaultdict(list)  # by body id
    rows: dict[str, list[str]] = defaultdict(list)
    frame_count = 0
    for frame_count, seen in enumerate(
        bodies_by_frame(content.decode("utf-8-sig").splitlines()), 1
    ):
        if frame_count > _MAX_FRAMES:
            raise InputError(f"its frames are over the limit of {_MAX_FRAMES}")
        for body, lines in seen.items():
            frames[body].append(frame_count - 1)
            rows[body] += lines
    if len(rows) > _MAX_BODIES:
        raise InputError(f"{len(rows)} bodies are over the limit of {_MAX_BODIES}")
    bodies = np.zeros((len(rows), frame_count, _JOINTS, 3), np.float32)
    for joints, body in zip(bodies, rows, strict=True):
        points = np.loadtxt(rows[body], np.float32, usecols=(0, 1, 2))
        joints[frames[body]] = np.nan_to_num(points, posinf=0, neginf=0).reshape(-1, _JOINTS, 3)
    return _actors([body for body in bodies if body.any()], frame_count)


def _actors(bodies: list[np.ndarray], frame_count: int) -> np.ndarray:
    """Drop ghosts, and join the pieces of a person whose tracking id changed."""
    real = [body for body in bodies if not _is_ghost(body[_seen(body)])] or bodies
    real.sort(key=lambda body: -body[_seen(body)].var(0).sum())
    actors = np.zeros((2, frame_count, _JOINTS, 3), np.float32)
    for body in real:
        for actor in actors:
            if not (_seen(actor) & _seen(body)).any():
                actor += body
                break
    return actors[actors.any((1, 2, 3))]


def _seen(body: np.ndarray) -> np.ndarray:
    return np.asarray(body.any((1, 2)))


def _is_ghost(poses: np.ndarray) -> bool:
    width, height, _ = np.ptp(poses, axis=1).T
    return len(poses) <= _GHOST_FRAMES or bool(np.mean(width > _GHOST_WIDTH * height) > 0.7)


def _contents(files: list[Path]) -> Iterator[tuple[str, bytes]]:
    for path in files:
        if path.suffix.lower() == ".skeleton":
            yield str(path), path.read_bytes()
        elif path.suffix.lower() == ".zip":
            try:
                with zipfile.ZipFile(path) as archive:
                    for name in sorted(archive.namelist()):
                        if name.lower().endswith(".skeleton"):
                            yield f"{path}/{name}", archive.read(name)
            except zipfile.BadZipFile as error:
                raise InputError(f"{path}: {error}") from error
