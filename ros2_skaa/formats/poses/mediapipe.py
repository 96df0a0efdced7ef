"""MediaPipe's pose landmarks, of the world or of the image, as a table holds them.

Both have x to the picture's right, y down and z away from the camera, with z = 0 at the hips.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.formats.poses.conventions import Conventions, bone_scales, in_body_frame
from ros2_skaa.skeleton.layouts import BLAZEPOSE33, BODY15, Layout
from ros2_skaa.skeleton.recording import Frame

LEAST_VISIBILITY = 0.2  # it guesses the joints that it cannot see
_PELVIS = BODY15.index("pelvis")
_CENTRED = 0.03  # how near to 0 it puts the hips
_MOST_SHARE = 3  # of the picture's side: a landmark further out is in pixels
_FOCAL_LENGTH = 0.5 / math.tan(math.radians(65) / 2)  # in longer sides, for a usual lens
# Image landmarks' z is meant to be on the scale of x, but beside the world landmarks of the same
# frames it is nearly four times too deep. Tables made in other ways have it true.
_DEPTH_SCALES = (0.27, 1.0)
_SIZE_TIME = 1.0  # seconds over which a body's size in the picture is averaged


def wrote(layout: Layout, header: Sequence[str]) -> bool:
    is_named_so = "nose" in layout.joints and any("visibility" in name for name in header)
    return layout is BLAZEPOSE33 or "left_eye_inner" in layout.joints or is_named_so


def in_metres(frames: Iterable[Frame], conventions: Conventions) -> Iterator[Frame]:
    """The first hips tell the kind. Landmarks that were moved elsewhere are taken as metres."""
    frames = iter(frames)
    for first in frames:
        pelvises = [pose[_PELVIS] for pose in first.people.values()]
        if seen := [pelvis for pelvis in pelvises if np.isfinite(pelvis).all()]:
            break
        yield replace(first, people={})
    else:
        return
    frames, (x, y, z) = chain([first], frames), np.abs(seen[0])
    is_of_image = z < _CENTRED * max(x, y, 1) and max(x, y) > _CENTRED
    if is_of_image and not (conventions.units or conventions.up):
        if max(x, y) > _MOST_SHARE:
            raise InputError("holds landmarks in pixels: save MediaPipe's world landmarks instead")
        if not (picture := conventions.picture()):
            raise InputError(
                "holds MediaPipe's image landmarks, which are shares of the picture: give its "
                "shape, as in --image-size 640x480, or save the world landmarks instead"
            )
        frames = _placed(frames, picture)
    yield from in_body_frame(frames, conventions.or_else("m", "-y"))


def _placed(frames: Iterable[Frame], picture: tuple[int, int]) -> Iterator[Frame]:
    """Put each person as far from the camera as an adult of that size in the picture would be."""
    width, height = np.divide(picture, max(picture))
    sizes: dict[str, tuple[float, float]] = {}  # by person: when, and picture sides a metre
    misfits = np.zeros(len(_DEPTH_SCALES))  # of all bodies so far
    for frame in frames:
        people, earlier, sizes = {}, sizes, {}
        for name, shares in frame.people.items():
            pose = (shares - [0.5, 0.5, 0]) * [width, height, width]
            scales = bone_scales(pose[:, :2])
            is_seen = bone_scales(pose) > 0
            if not is_seen.any() or not np.median(scales[is_seen]) > 0:
                continue
            choices = np.array([pose * [1, 1, depth] for depth in _DEPTH_SCALES])
            misfits += np.log(bone_scales(choices)[:, is_seen]).std(axis=1)
            pose = choices[misfits.argmin()]
            # The bones that look longest are those that the view shortens least.
            size = float(np.percentile(scales[is_seen], 75))
            then, before = earlier.get(name, (frame.stamp, size))
            size += (before - size) * math.exp(-abs(frame.stamp - then) / _SIZE_TIME)
            sizes[name] = frame.stamp, size
            people[name] = (pose + np.array([0, 0, _FOCAL_LENGTH])) / size
        yield replace(frame, people=people)
