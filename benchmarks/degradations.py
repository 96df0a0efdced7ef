"""What a worse camera does to a track."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.transform import Rotation

from ros2_skaa.skeleton.recording import Track


def half_rate(track: Track) -> Track:
    return Track(track.stamps[::2], track.joints[::2])


def noisy(track: Track) -> Track:
    return Track(
        track.stamps, track.joints + np.random.default_rng(0).normal(0, 0.02, track.joints.shape)
    )


def tilted(track: Track) -> Track:
    return Track(track.stamps, track.joints @ Rotation.from_euler("y", 15, True).as_matrix())


def with_dropouts(track: Track) -> Track:
    rng = np.random.default_rng(0)
    joints = np.where(rng.random((*track.joints.shape[:2], 1)) < 0.05, np.nan, track.joints)
    kept = rng.random(len(joints)) >= 0.2
    return Track(track.stamps[kept], joints[kept])


DEGRADATIONS: dict[str, Callable[[Track], Track]] = {
    "half the rate": half_rate,
    "2 cm of noise": noisy,
    "15° of tilt": tilted,
    "20% of frames and 5% of joints lost": with_dropouts,
}
