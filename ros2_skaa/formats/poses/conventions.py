"""What users say of a file's numbers, and the conversion to seconds, metres and z up."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain, islice

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.convert import to_body15
from ros2_skaa.skeleton.layouts import BODY15, LAYOUTS, Layout, stream_layout
from ros2_skaa.skeleton.recording import Frame, Scene

_UNIT_NAMES = {
    **{"m": "metres", "cm": "centimetres", "mm": "millimetres", "in": "inches"},
    **{"ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"},
}
METRES_IN = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
# The source's axes that become x, y and z. Each is a rotation, so left stays left.
ROTATIONS = {
    "x": ([1, 2, 0], [1, 1, 1]),
    "y": ([2, 0, 1], [1, 1, 1]),
    "z": ([0, 1, 2], [1, 1, 1]),
    "-x": ([1, 2, 0], [1, -1, -1]),
    "-y": ([2, 0, 1], [1, -1, -1]),
    "-z": ([0, 1, 2], [1, -1, -1]),
}
_Y_REVERSED = np.array([1, -1, 1], np.float32)
_TRUNK = (0.25, 0.8)  # metres from pelvis to neck, of a small child and of a giant
_NO_TRUNK = (0.15, 1.2)  # beyond these, not even a poor tracker is measuring in metres
# An adult's bones in metres, by the joint at their far end.
_ADULT = {"neck": 0.48, "elbow": 0.27, "wrist": 0.24, "knee": 0.42, "ankle": 0.39}
_LONG_BONES = [bone for bone in BODY15.bones if BODY15.joints[bone[1]].split("_")[-1] in _ADULT]
_ADULT_BONES = np.array([_ADULT[BODY15.joints[end].split("_")[-1]] for _, end in _LONG_BONES])
_SAMPLE = 512  # frames that must bear out what is not given
_QUICKEST = 4e-4  # seconds between frames; motion capture goes up to 2 kHz
_SINCE_1970 = (1e9, 4e9)  # seconds, from 2001 to 2096


@dataclass(frozen=True)
class Conventions:
    """Each is a command's option of the same name. None: take it from the file."""

    layout: str | None = None
    units: str | None = None  # m, cm, mm, in, or the metres in one unit
    up: str | None = None
    rate: float | None = None
    array: str | None = None  # which one of an .npz
    time_unit: str | None = None
    image_size: str | None = None  # WIDTHxHEIGHT, for landmarks that are shares of a picture
    swap_sides: bool = False
    left_handed: bool = False

    def __post_init__(self) -> None:
        if self.up is not None and self.up not in ROTATIONS:
            raise InputError(f"--up is one of {', '.join(ROTATIONS)}, not {self.up!r}")
        if self.rate is not None and not 0 < self.rate < math.inf:
            raise InputError(f"--rate is in frames a second, and cannot be {self.rate}")
        if self.time_unit not in (None, "frames", *TICKS_A_SECOND):
            raise InputError(f"--time-unit is s, ms, us, ns or frames, not {self.time_unit!r}")
        if self.time_unit == "frames" and not self.rate:
            raise InputError("--time-unit frames needs --rate, in frames a second")
        if self.time_unit in TICKS_A_SECOND and self.rate:
            raise InputError("--rate replaces the file's times: give it or --time-unit, not both")
        self.metres_per_unit()
        self.picture()

    def given(self) -> list[str]:
        return [field.name for field in fields(self) if getattr(self, field.name)]

    def or_else(self, units: str | None = None, up: str | None = None) -> "Conventions":
        """With what the file or its format says, where the user said nothing."""
        return replace(self, units=self.units or units, up=self.up or up)

    def metres_per_unit(self) -> float | None:
        if self.units is None:
            return None
        try:
            scale = METRES_IN.get(self.units) or float(self.units)
        except ValueError:
            scale = math.nan
        if not 0 < scale < math.inf:
            raise InputError(
                f"--units is {', '.join(METRES_IN)} or the metres in a unit, not {self.units!r}"
            )
        return scale

    def picture(self) -> tuple[int, int] | None:
        if self.image_size is None:
            return None
        if not (size := re.fullmatch(r"([1-9]\d*) *[xX\u00d7:,] *([1-9]\d*)", self.image_size)):
            raise InputError(f"--image-size is like 640x480, not {self.image_size!r}")
        return int(size[1]), int(size[2])

    def needed_rate(self) -> float:
        if self.rate is None:
            raise InputError("does not say how fast it was recorded: give --rate")
        return self.rate


def in_body_frame(
    frames: Iterable[Frame], conventions: Conventions, usual_up: str = "z"
) -> Iterator[Frame]:
    """Convert a file's own axes and units. The first bodies must bear out what is not given."""
    scale, up, frames = conventions.metres_per_unit(), conventions.up, iter(frames)
    while scale is None or up is None:
        if not (sample := list(islice(frames, _SAMPLE))):
            return
        if len(trunks := _trunks_in(sample)):
            scale, up = scale or _evident_scale(trunks), up or _confirmed_up(trunks, usual_up)
            frames = chain(sample, frames)
        elif all(np.isnan(pose).all() for frame in sample for pose in frame.people.values()):
            yield from sample
        else:
            raise InputError("shows no hips and shoulders to judge by: give --units and --up")
    order, signs = ROTATIONS[up]
    is_turned = (scale, up) != (1, "z")
    factors = np.multiply(signs, scale)
    for frame in frames:
        if is_turned:
            people = {
                name: (pose[:, order] * factors).astype(np.float32)
                for name, pose in frame.people.items()
            }
            frame = replace(frame, people=people, scene=Scene(blind=frame.scene.blind))
        yield _with_true_sides(frame, conventions)


def _with_true_sides(frame: Frame, conventions: Conventions) -> Frame:
    if conventions.swap_sides:
        people, confidences = (
            {name: at[list(stream_layout(len(at)).mirrored)] for name, at in of.items()}
            for of in (frame.people, frame.confidences)
        )
        frame = replace(frame, people=people, confidences=confidences)
    if conventions.left_handed:
        people = {name: pose * _Y_REVERSED for name, pose in frame.people.items()}
        robot = frame.scene.robot
        scene = replace(frame.scene, robot=robot and (robot[0], -robot[1], robot[2]))
        frame = replace(frame, people=people, scene=scene)
    return frame


def _trunks_in(frames: Iterable[Frame]) -> np.ndarray:
    """[N, 3], from pelvis to neck, wherever both are seen."""
    neck, pelvis = BODY15.index("neck"), BODY15.index("pelvis")
    poses = (pose for frame in frames for pose in frame.people.values())
    trunks = np.reshape([pose[neck] - pose[pelvis] for pose in poses], (-1, 3)).astype(float)
    return trunks[np.isfinite(trunks).all(axis=1)]


def _evident_scale(trunks: np.ndarray) -> float:
    length = float(np.median(np.linalg.norm(trunks, axis=1)))
    for unit in ("m", "cm", "mm"):
        if _TRUNK[0] <= length * METRES_IN[unit] <= _TRUNK[1]:
            return METRES_IN[unit]
    raise InputError(
        f"the trunk is {length:.3g} units long, which fits neither m, cm nor mm: give --units"
    )


def check_metres(frames: Iterable[Frame], conventions: Conventions) -> None:
    """Refuse converted frames whose bodies are of no human size."""
    lengths = np.linalg.norm(_trunks_in(frames), axis=1)
    length = float(np.median(lengths[lengths > 0])) if lengths.any() else _TRUNK[0]
    if _NO_TRUNK[0] < length < _NO_TRUNK[1]:
        return
    stored = length / (conventions.metres_per_unit() or 1)
    fitting = [unit for unit, size in METRES_IN.items() if _TRUNK[0] <= stored * size <= _TRUNK[1]]
    fix = (
        f"if it is in {_UNIT_NAMES[fitting[0]]}, give --units {fitting[0]}"
        if fitting
        else "give --units"
    )
    raise InputError(f"the trunk comes out {length:.3g} m long: {fix}")


def _confirmed_up(trunks: np.ndarray, usual: str) -> str:
    """Someone who falls is upright only at first, so the start counts as much as the whole."""
    seen, at_first = (_axis_of(np.median(part, axis=0)) for part in (trunks, trunks[:5]))
    if usual not in (seen, at_first):
        raise InputError(
            f"the trunk points along {seen}: give --up={seen}, or --up={usual} if they lie down"
        )
    return usual


def _axis_of(direction: np.ndarray) -> str:
    axis = int(np.abs(direction).argmax())
    return "-" * int(direction[axis] < 0) + "xyz"[axis]


def bone_scales(bodies: np.ndarray) -> np.ndarray:
    """For [..., 15, C]: each long bone's length over an adult's."""
    starts, ends = np.transpose(_LONG_BONES)
    return np.linalg.norm(bodies[..., ends, :] - bodies[..., starts, :], axis=-1) / _ADULT_BONES


def check_order(joints: np.ndarray, layout: Layout) -> None:
    """Refuse [..., joints, 3] that make a far better body in another layout of that size."""

    def misfit(candidate: Layout) -> float:
        scales = bone_scales(to_body15(joints, candidate)).reshape(-1, len(_LONG_BONES))
        scales = scales[np.isfinite(scales).all(axis=1)]
        return float(np.log(scales + 1e-6).std(axis=1).mean()) if len(scales) else math.nan

    for other in LAYOUTS.values():
        is_rival = (len(other.joints), other.dimensions) == (len(layout.joints), 3)
        if is_rival and other is not layout and misfit(layout) > 1.5 * misfit(other) + 0.05:
            raise InputError(
                f"its joints make no human body in layout {layout.name}, but do in "
                f"{other.name}: give --layout {other.name}"
            )


def retimed(frames: Iterable[Frame], conventions: Conventions) -> Iterator[Frame]:
    """For a format whose times should have been seconds, where a user says that they are not."""
    ticks = conventions.rate or TICKS_A_SECOND[conventions.time_unit or "s"]
    for index, frame in enumerate(frames):
        time = index if conventions.rate and not conventions.time_unit else frame.stamp
        yield frame if time / ticks == frame.stamp else replace(frame, stamp=time / ticks)


def evident_time_unit(times: Sequence[float]) -> str:
    """Seconds, unless the times are a date only in another unit."""
    steps = [step for step in np.diff(times) if step > 0]
    for unit, ticks in TICKS_A_SECOND.items():
        if steps and _SINCE_1970[0] < times[0] / ticks < _SINCE_1970[1] and min(steps) < ticks:
            return unit
    return "s"


def check_seconds(steps: Sequence[float], given_unit: str | None) -> None:
    """Refuse times that cannot be seconds, from the steps between one person's frames."""
    if sum(step == 0 for step in steps) > len(steps) / 3:
        raise InputError(
            "its times repeat from frame to frame: give --rate if they are rounded, or name the "
            "people in a `person` column"
        )
    step = float(np.median(steps))
    if 0 < step < _QUICKEST:
        raise InputError(f"its frames come out {step:.3g} s apart: give --time-unit or --rate")
    if step < 1 or given_unit == "s":
        return
    stored = step * TICKS_A_SECOND.get(given_unit or "s", 1)
    if stored < 4:  # as milliseconds, that would be over 250 frames a second
        fix = "if they are frame numbers, give --rate; otherwise --time-unit"
    else:
        unit = next((unit for unit, ticks in TICKS_A_SECOND.items() if stored < ticks), "ns")
        fix = f"if they are {_UNIT_NAMES[unit]}, give --time-unit {unit}; if frame numbers, --rate"
    raise InputError(f"its times are {stored:.6g} apart, so hardly seconds: {fix}")
