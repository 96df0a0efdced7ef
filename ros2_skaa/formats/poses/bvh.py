"""BVH motion capture, read a block of frames at a time."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.formats.files import naming, read_lines
from ros2_skaa.formats.poses.conventions import Conventions, in_body_frame
from ros2_skaa.formats.table import column_name
from ros2_skaa.skeleton.convert import to_body15
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Frame

_BLOCK = 512  # frames
_MOST_JOINTS = 2000
_CHANNEL = re.compile(r"[xyz](position|rotation)")
_LIMBS = {"hand|wrist": ("wrist", "elbow", "shoulder"), "foot|ankle": ("ankle", "knee", "hip")}

Lines = Iterator[tuple[int, str]]


@dataclass
class _Joint:
    words: list[str]  # of its name; none for an end site
    parent: int
    offset: np.ndarray = field(default_factory=lambda: np.zeros(3))
    columns: dict[str, int] = field(default_factory=dict)  # by channel, in the file's order


def read_frames(path: Path, conventions: Conventions) -> Iterator[Frame]:
    with naming(path):
        lines = ((number, line) for number, line in enumerate(read_lines(path), 1) if line.strip())
        joints, count, seconds = _read_header(lines)
        sources = _body15_sources(joints)
        width = sum(len(joint.columns) for joint in joints)
        bodies = (
            to_body15(_positions(joints, block)[:, sources].mean(axis=2), BODY15)
            for block in _read_motion(lines, width, count)
        )
        rate = conventions.rate or 1 / seconds
        poses = enumerate(itertools.chain.from_iterable(bodies))
        frames = (Frame(index / rate, {"1": pose.astype(np.float32)}) for index, pose in poses)
        yield from in_body_frame(frames, conventions, "y")


def _read_header(lines: Lines) -> tuple[list[_Joint], int, float]:
    """The joints, parents first; the number of frames; and the seconds between them."""
    joints: list[_Joint] = []
    current, count, columns = -1, 0, itertools.count()
    for number, line in lines:
        keyword, *rest = line.split()
        try:
            match keyword.lower().rstrip(":"):
                case "root" if joints:
                    raise ValueError("a second skeleton")
                case "joint" | "end" if len(joints) == _MOST_JOINTS:
                    raise ValueError(f"more joints than the limit of {_MOST_JOINTS}")
                case "root" | "joint" | "end" as kind:
                    joints.append(_Joint([] if kind == "end" else _words(" ".join(rest)), current))
                    current = len(joints) - 1
                case "}":
                    current = joints[current].parent
                case "offset":
                    joints[current].offset = np.array(rest, float).reshape(3)
                case "channels":
                    names = [name.lower() for name in rest[1:]]
                    if len({*names}) != int(rest[0]) or not all(map(_CHANNEL.fullmatch, names)):
                        raise ValueError("unknown channels")
                    joints[current].columns = {name: next(columns) for name in names}
                case "frames":
                    count = int(rest[0])
                case "frame":
                    if not (count > 0 and 0 < float(rest[-1]) < np.inf):
                        raise ValueError("no frames, or no time between them")
                    return joints, count, float(rest[-1])
        except (ValueError, IndexError) as error:
            raise InputError(f"line {number}: cannot use {line.strip()[:60]!r}: {error}") from error
    raise InputError("is not BVH, or is cut off: it has no `Frame Time`")


def _words(name: str) -> list[str]:
    """Of "mixamorig:LeftForeArm": left, fore, arm. Of "lhand" and "Hand_L": l and hand."""
    spaced = column_name(name.split(":")[-1]).replace("_", " ")
    apart = re.sub(r"\b(left|right|l|r)(?=hand|wrist|foot|ankle)", r"\1 ", spaced)
    return re.findall(r"[a-z]+", apart)


def _body15_sources(joints: list[_Joint]) -> list[tuple[int, int]]:
    """For each `body15` joint, the two that it lies midway between.

    One exporter's "shoulder" is another's collarbone, so limbs are followed up from their ends.
    """

    def first_named(pattern: str, side: str = "") -> int:
        for index, joint in enumerate(joints):
            is_on_side = not side or {side, side[0]} & {*joint.words}
            if is_on_side and any(re.fullmatch(pattern, word) for word in joint.words):
                return index
        raise InputError(f"has no joint named like {side} {pattern.replace('|', ' or ')}")

    def above(index: int) -> int:
        while (index := joints[index].parent) >= 0:
            if not {"twist", "roll"} & {*joints[index].words}:
                return index
        raise InputError("has a limb with fewer than three joints")

    # A rig's head joint is the base of the skull, and a tracker's is its middle.
    head = first_named("head")
    is_top = [j.parent == head and (not j.words or "top" in j.words) for j in joints]
    sources = {"head": (head, is_top.index(True) if any(is_top) else head)}
    for side, (pattern, (end, middle, base)) in itertools.product(
        ("left", "right"), _LIMBS.items()
    ):
        tip = first_named(pattern, side)
        for part, index in ((end, tip), (middle, above(tip)), (base, above(above(tip)))):
            sources[f"{side}_{part}"] = (index, index)
    return [sources.get(name, (0, 0)) for name in BODY15.joints]  # pelvis and neck are derived


def _read_motion(lines: Lines, width: int, count: int) -> Iterator[np.ndarray]:
    read = 0
    while chunk := list(itertools.islice(lines, _BLOCK)):
        block = np.empty((len(chunk), width))
        for row, (number, line) in zip(block, chunk, strict=True):
            try:
                row[:] = np.array(line.split(), float).reshape(width)
            except ValueError:
                row[:] = np.nan
            if not np.isfinite(row).all():
                raise InputError(f"line {number}: a frame must be {width} numbers")
        read += len(chunk)
        yield block
    if read < count:
        raise InputError(f"is cut off: it holds {read} of its {count} frames")


def _positions(joints: list[_Joint], motion: np.ndarray) -> np.ndarray:
    """[frames, joints, 3]. A position channel takes the place of the joint's offset."""
    places, turns = {-1: np.zeros((len(motion), 3))}, {-1: np.eye(3)}
    for index, joint in enumerate(joints):
        local = np.tile(joint.offset, (len(motion), 1))
        turn = turns[joint.parent]
        for channel, column in joint.columns.items():
            if channel.endswith("position"):
                local[:, "xyz".index(channel[0])] = motion[:, column]
            else:
                turn = turn @ _turns_about("xyz".index(channel[0]), np.radians(motion[:, column]))
        places[index] = places[joint.parent] + (turns[joint.parent] @ local[..., None])[..., 0]
        turns[index] = turn
    return np.stack([places[index] for index in range(len(joints))], axis=1)


def _turns_about(axis: int, angles: np.ndarray) -> np.ndarray:
    """[N, 3, 3], by Rodrigues' formula."""
    cross, angles = np.cross(np.eye(3), np.eye(3)[axis]), angles[:, None, None]
    return np.eye(3) + np.sin(angles) * cross + (1 - np.cos(angles)) * (cross @ cross)
