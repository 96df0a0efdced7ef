"""Finding the reaches in a track, with hindsight: what the forecast learns and is tested on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter
from scipy.signal import find_peaks

from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Track

_LEAST_GAIN, _LEAST_EXTENT = 0.15, 0.32  # metres
_HEIGHTS = (-0.42, 0.3)  # of the end, from the shoulder: above a swinging arm, below a raised one
_SECONDS = (0.25, 2.0)
_TOLERANCE = 0.05  # metres; a smaller dip on the way out is not a new start


@dataclass(frozen=True)
class Stretch:
    side: int  # 0 for the left arm
    first: int  # frames
    last: int
    gain: float


def reaches_in(track: Track) -> Iterator[Stretch]:
    """Each time that a wrist goes out from its shoulder, on the level, and stops or returns.

    It lasts from a tenth of the way out to nine tenths.
    """
    rate = (len(track.stamps) - 1) / np.ptp(track.stamps)
    for side, name in enumerate(("left", "right")):
        wrist, shoulder = (BODY15.index(f"{name}_{joint}") for joint in ("wrist", "shoulder"))
        arm = track.joints[:, wrist] - track.joints[:, shoulder]
        extent = median_filter(np.nan_to_num(np.hypot(*arm.T[:2])), 2 * round(rate / 15) + 1)
        # A track may end with the hand still out, but not on its way out.
        is_held = np.ptp(extent[-round(0.3 * rate) :]) < _TOLERANCE
        closed = np.r_[extent, 0] if is_held else extent
        peaks = find_peaks(closed, _LEAST_EXTENT, prominence=_TOLERANCE)[0].tolist()
        for before, peak in zip([0, *peaks], peaks, strict=False):
            lowest = before + int(extent[before:peak].argmin())
            gain = float(extent[peak] - extent[lowest])
            share = (extent[lowest : peak + 1] - extent[lowest]) / max(gain, 1e-6)
            last = lowest + int(np.argmax(share >= 0.9))
            first = lowest + int(np.flatnonzero(share[: last - lowest + 1] <= 0.1)[-1])
            if (
                gain >= _LEAST_GAIN
                and _HEIGHTS[0] < arm[last, 2] < _HEIGHTS[1]
                and _SECONDS[0] <= track.stamps[last] - track.stamps[first] <= _SECONDS[1]
                and np.isfinite(arm[first : last + 1]).all()
            ):
                yield Stretch(side, first, last, gain)
