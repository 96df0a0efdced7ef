"""OpenPose's 3D output: a folder with a JSON file for each frame."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.formats.files import naming
from ros2_skaa.formats.poses.conventions import Conventions, in_body_frame
from ros2_skaa.skeleton.convert import lost_as_missing, to_body15
from ros2_skaa.skeleton.layouts import BODY25, HAND21, OPENPOSE18
from ros2_skaa.skeleton.recording import MOST_PEOPLE, Frame

# A take's name, the frame's number, and with several cameras the view's number.
_NAME = re.compile(r"(?!\.)(.*?)(\d+)(?:_keypoints(?:_\d+)?)?\.json", re.IGNORECASE)
_LAYOUTS = {len(layout.joints): layout for layout in (BODY25, OPENPOSE18)}
_LARGEST_FILE = 16  # MiB


def is_take(folder: Path) -> bool:
    return folder.is_dir() and any(_NAME.fullmatch(file.name) for file in folder.iterdir())


def read_frames(folder: Path, conventions: Conventions) -> Iterator[Frame]:
    with naming(folder):
        if not folder.is_dir():
            raise InputError("is one frame at most: give the folder of OpenPose's JSON files")
        names = [m for file in sorted(folder.iterdir()) if (m := _NAME.fullmatch(file.name))]
        if len(takes := sorted({name[1] for name in names})) > 1:
            raise InputError(f"holds several takes, {', '.join(takes[:3])}: give each a folder")
        files, rate = {int(name[2]): folder / name[0] for name in names}, conventions.needed_rate()
        frames = (Frame(number / rate, _people(files[number])) for number in sorted(files))
        yield from in_body_frame(frames, conventions, "-y")


def _people(file: Path) -> dict[str, np.ndarray]:
    with naming(file):
        if file.stat().st_size > _LARGEST_FILE << 20:
            raise InputError(f"a frame's file may hold at most {_LARGEST_FILE} MiB")
        try:
            people = json.loads(file.read_bytes())["people"]
            ids = [int(np.ravel(person.get("person_id", -1))[0]) for person in people]
            poses = list(map(_pose, people))
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
            raise InputError(f"is not OpenPose's JSON, or is cut off: {error}") from error
        if len({*ids}) < len(ids):
            raise InputError("several people have no ids: run OpenPose with --number_people_max 1")
        if len(ids) > MOST_PEOPLE:
            raise InputError(f"more people at one time than the limit of {MOST_PEOPLE}")
        return {"1" if n < 0 else str(n): pose for n, pose in zip(ids, poses, strict=True)}


def _pose(person: Any) -> np.ndarray:
    body, *hands = (
        np.array(person.get(f"{part}_keypoints_3d", []), np.float32).reshape(-1, 4)
        for part in ("pose", "hand_left", "hand_right")
    )
    if not len(body):
        raise InputError("has only 2D keypoints: run OpenPose with --3d, or give skaa the video")
    if (layout := _LAYOUTS.get(len(body))) is None:
        raise InputError(f"has {len(body)} keypoints, which is neither BODY_25 nor COCO")
    parts = [to_body15(lost_as_missing(body[:, :3], layout, body[:, 3]), layout)]
    for hand in hands if any(map(len, hands)) else ():
        points = hand.reshape(len(HAND21.joints), 4) if len(hand) else np.zeros((21, 4), np.float32)
        parts.append(lost_as_missing(points[:, :3], HAND21, points[:, 3]))
    return np.concatenate(parts)
