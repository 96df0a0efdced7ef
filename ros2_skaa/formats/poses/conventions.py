"""Options for files that do not say what their numbers mean, and conversion to metres, z up."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.layouts import BODY15

_METRES_IN = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
_TRUNK = (0.25, 0.8)  # metres from pelvis to neck, of a small child and of a giant
# The source's axes that become x, y and z. Each is a rotation, so left stays left.
_ROTATIONS = {
    "x": ([1, 2, 0], [1, 1, 1]),
    "y": ([2, 0, 1], [1, 1, 1]),
    "z": ([0, 1, 2], [1, 1, 1]),
    "-x": ([1, 2, 0], [1, -1, -1]),
    "-y": ([2, 0, 1], [1, -1, -1]),
    "-z": ([0, 1, 2], [1, -1, -1]),
}


@dataclass(frozen=True)
class Conventions:
    """What a user says about an array or a BVH file. None: take it from the file."""

    layout: str | None = None
    units: str | None = None  # m, cm, mm, in, or the metres in one unit
    up: str | None = None
    rate: float | None = None
    array: str | None = None  # which one of an .npz

    def __post_init__(self) -> None:
        if self.up is not None and self.up not in _ROTATIONS:
            raise InputError(f"--up is one of {', '.join(_ROTATIONS)}, not {self.up!r}")
        if self.rate is not None and not 0 < self.rate < math.inf:
            raise InputError(f"--rate is in frames a second, and cannot be {self.rate}")
        self.metres_per_unit()

    def metres_per_unit(self) -> float | None:
        if self.units is None:
            return None
        try:
            scale = _METRES_IN.get(self.units) or float(self.units)
        except ValueError:
            scale = math.nan
        if not 0 < scale < math.inf:
            raise InputError(
                f"--units is {', '.join(_METRES_IN)} or the metres in a unit, not {self.units!r}"
            )
        return scale


def in_body_frame(
    blocks: Iterable[np.ndarray], conventions: Conventions, usual_up: str
) -> Iterator[np.ndarray]:
    """Convert blocks of [..., 15, 3]. The first bodies seen must bear out what is not given."""
    scale, up = conventions.metres_per_unit(), conventions.up
    for block in blocks:
        if scale is None or up is None:
            trunks = block[..., BODY15.index("neck"), :] - block[..., BODY15.index("pelvis"), :]
            trunks = trunks[np.isfinite(trunks).all(axis=-1)]
            if len(trunks):
                scale, up = scale or _evident_scale(trunks), up or _confirmed_up(trunks, usual_up)
            elif np.isnan(block).all():
                yield block
                continue
            else:
                raise InputError("shows no hips and shoulders to judge by: give --units and --up")
        order, signs = _ROTATIONS[up]
        yield (block[..., order] * signs * scale).astype(np.float32)


def _evident_scale(trunks: np.ndarray) -> float:
    length = float(np.median(np.linalg.norm(trunks, axis=1)))
    for unit in ("m", "cm", "mm"):
        if _TRUNK[0] <= length * _METRES_IN[unit] <= _TRUNK[1]:
            return _METRES_IN[unit]
    raise InputError(
        f"the trunk is {length:.3g} units long, which fits neither m, cm nor mm: give --units"
    )


def _confirmed_up(trunks: np.ndarray, usual: str) -> str:
    direction = np.median(trunks, axis=0)
    axis = int(np.abs(direction).argmax())
    seen = "-" * int(direction[axis] < 0) + "xyz"[axis]
    if seen != usual:
        raise InputError(
            f"the trunk points along {seen}: give --up={seen}, or --up={usual} if they lie down"
        )
    return usual
