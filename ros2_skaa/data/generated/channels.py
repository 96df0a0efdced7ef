"""The numbers that pose the figure. A pose is one vector of them, so movements simply add up.

Lengths are metres on a body of standard size, and angles are degrees. Trunk vectors are
(forward, left, up); limb vectors are (forward, outward, up), so that one serves either side.
"""

from dataclasses import dataclass
from itertools import count

import numpy as np

LEFT, RIGHT = 0, 1
LEFTWARD = (1.0, -1.0)  # by side: the sign that turns "outward" into "left"
ANCHORS = ("neck", "head", "hip", "thigh", "knee", "ankle", "far ankle", "floor")

_index = count()


def _one() -> int:
    return next(_index)


def _block(size: int) -> slice:
    taken = [_one() for _ in range(size)]
    return slice(taken[0], taken[-1] + 1)


GROUND = _block(2)  # where in the room the figure is
HEADING = _one()
AIR = _one()  # lifts the whole figure
BALANCE = _block(3)  # moves the pelvis over the feet that bear weight
HIPS = _block(3)  # moves the pelvis on purpose
PELVIS = _block(3)
PITCH, ROLL, SPIN = _one(), _one(), _one()  # of the whole body, as in lying down
STOOP = _one()  # the bend that belongs to the posture
STANDING = _one()
POSTURE = slice(PELVIS.start, STANDING + 1)
BEND, LEAN, TWIST, NOD, TILT, LOOK, SHRUG, CROUCH, TOES = (_one() for _ in range(9))


@dataclass(frozen=True)
class Hand:
    anchors: slice  # weight of each of ANCHORS; the remainder is the shoulder's
    level: slice  # offset that ignores how the torso bends and leans
    torso: slice  # offset that follows the torso
    swivel: int  # 0: elbow down; 90: elbow out
    lock: int  # 1 holds the arm straight
    wiggle: slice  # offset that leaves the elbow where it is, as in a wave

    @property
    def place(self) -> slice:
        return slice(self.anchors.start, self.swivel + 1)


@dataclass(frozen=True)
class Foot:
    ground: slice  # where in the room it last stepped
    planted: slice  # offset from there
    free: int  # 1: it hangs from the hip and ignores the floor
    from_hip: slice
    swivel: int  # 0: knee forward; 90: knee out
    lock: int

    @property
    def place(self) -> slice:
        return slice(self.planted.start, self.lock + 1)


HANDS = tuple(
    Hand(_block(len(ANCHORS)), _block(3), _block(3), _one(), _one(), _block(3)) for _ in LEFTWARD
)
FEET = tuple(Foot(_block(2), _block(3), _one(), _block(3), _one(), _one()) for _ in LEFTWARD)
COUNT = _one()

# Roughly where each anchor lies from the shoulder when it is in use.
_ANCHOR_POSITIONS = [
    (0, -0.18, 0),
    (0.03, -0.18, 0.22),
    (0, -0.08, -0.5),
    (0.12, -0.06, -0.5),
    (0.2, -0.05, -0.48),
    (0.15, -0.05, -0.55),
    (0.15, -0.25, -0.55),
    (0.05, 0, -0.55),
]
# A hand's `place` channels times this give its rough position from the shoulder.
ROUGH_REACH = np.vstack([_ANCHOR_POSITIONS, np.eye(3), np.eye(3), np.zeros(3)])
