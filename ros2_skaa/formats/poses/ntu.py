"""`.skeleton` files: the Kinect v2's bodies, in NTU RGB+D's text format."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.formats.files import naming, read_lines
from ros2_skaa.formats.poses.conventions import Conventions, in_body_frame
from ros2_skaa.skeleton.convert import lost_as_missing, to_stream
from ros2_skaa.skeleton.layouts import NTU25
from ros2_skaa.skeleton.recording import MOST_PEOPLE, Frame

_RATE = 30.0
_JOINTS = len(NTU25.joints)
_POSITION_AND_STATE = (0, 1, 2, 11)  # of a joint's line; the state is 0 if it is not tracked


def read_frames(path: Path, conventions: Conventions) -> Iterator[Frame]:
    with naming(path, ValueError):
        frames = (
            Frame(
                index / (conventions.rate or _RATE), {id_: _pose(at) for id_, at in bodies.items()}
            )
            for index, bodies in enumerate(bodies_by_frame(read_lines(path)))
        )
        yield from in_body_frame(frames, conventions.or_else("m", "y"))


def bodies_by_frame(lines: Iterable[str]) -> Iterator[dict[str, list[str]]]:
    """Each frame's bodies: the lines of their joints, by an id that stays text."""
    lines = filter(str.strip, lines)

    def count(what: str) -> int:
        if not (line := next(lines, "").strip()):
            raise InputError("it ends early")
        if not line.isdecimal():
            raise InputError(f"expected a count of {what}, not {line[:40]!r}")
        return int(line)

    for frame in range(count("frames")):
        bodies = {}
        if (people := count("bodies")) > MOST_PEOPLE:
            raise InputError(f"more people at one time than the limit of {MOST_PEOPLE}")
        for _ in range(people):
            body, stated = next(lines, "").split()[:1], count("joints")
            bodies[body[0]] = joints = list(islice(lines, _JOINTS))
            if stated != _JOINTS or len(joints) < _JOINTS:
                raise InputError(f"a body in frame {frame + 1} does not have {_JOINTS} joints")
        yield bodies


def _pose(lines: list[str]) -> np.ndarray:
    rows = np.loadtxt(lines, np.float32, usecols=_POSITION_AND_STATE, comments=None)
    return to_stream(lost_as_missing(rows[:, :3], NTU25, rows[:, 3]), NTU25)
