"""Joint layouts as data. Joints that mean the same thing have the same name in every layout."""

from dataclasses import dataclass
from functools import cached_property

from ros2_skaa.errors import InputError


@dataclass(frozen=True)
class Layout:
    name: str
    joints: tuple[str, ...]
    parents: tuple[int, ...] = ()  # -1 for the root; empty where no model takes the layout
    dimensions: int = 3

    def index(self, joint: str) -> int:
        return self.joints.index(joint)

    @cached_property
    def bones(self) -> tuple[tuple[int, int], ...]:
        """Each bone as (parent, child)."""
        return tuple((parent, child) for child, parent in enumerate(self.parents) if parent >= 0)

    @cached_property
    def mirrored(self) -> tuple[int, ...]:
        """The joint order that swaps left and right."""
        opposite = {"left": "right", "right": "left"}
        parts = (joint.partition("_") for joint in self.joints)
        return tuple(self.index(opposite.get(side, side) + bar + rest) for side, bar, rest in parts)


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _side(side: str, parts: str) -> tuple[str, ...]:
    return tuple(f"{side}_{part}" for part in parts.split())


def _left_then_right(parts: str) -> tuple[str, ...]:
    return _side("left", parts) + _side("right", parts)


def _in_pairs(parts: str, sides: tuple[str, str] = ("left", "right")) -> tuple[str, ...]:
    return tuple(f"{side}_{part}" for part in parts.split() for side in sides)


_ARM, _LEG = "shoulder elbow wrist", "hip knee ankle"

BODY15 = Layout(
    "body15",
    _names("pelvis neck head") + _left_then_right(_ARM) + _left_then_right(_LEG),
    (-1, 0, 1, 1, 3, 4, 1, 6, 7, 0, 9, 10, 0, 12, 13),
)
HAND21 = Layout(
    "hand21",  # MediaPipe's order
    _names("hand_root thumb_cmc thumb_mcp thumb_ip thumb_tip")
    + tuple(
        f"{finger}_{joint}"
        for finger in ("index", "middle", "ring", "pinky")
        for joint in ("mcp", "pip", "dip", "tip")
    ),
    (-1, 0, 1, 2, 3, 0, 5, 6, 7, 0, 9, 10, 11, 0, 13, 14, 15, 0, 17, 18, 19),
)
BODY, LEFT_HAND, RIGHT_HAND = slice(0, 15), slice(15, 36), slice(36, 57)  # of `body15_hands`
BODY15_HANDS = Layout(
    "body15_hands",
    BODY15.joints + _left_then_right(" ".join(HAND21.joints)),
    BODY15.parents
    + tuple(
        BODY15.index(wrist) if parent < 0 else hand.start + parent
        for wrist, hand in (("left_wrist", LEFT_HAND), ("right_wrist", RIGHT_HAND))
        for parent in HAND21.parents
    ),
)
KINECT20 = Layout(
    "kinect20",
    _names("pelvis spine neck head")
    + _left_then_right(f"{_ARM} hand")
    + _left_then_right(f"{_LEG} foot"),
    (-1, 0, 1, 2, 2, 4, 5, 6, 2, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18),
)
NTU25 = Layout(
    "ntu25",
    (*KINECT20.joints, "spine_shoulder", *_left_then_right("hand_tip thumb")),
    (-1, 0, 20, 2, 20, 4, 5, 6, 20, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18, 1, 7, 7, 11, 11),
)
JHMDB15 = Layout(
    "jhmdb15",
    _names("neck pelvis head")
    + _in_pairs("shoulder hip elbow knee wrist ankle", sides=("right", "left")),
    (1, -1, 0, 0, 0, 1, 1, 3, 4, 5, 6, 7, 8, 9, 10),
    dimensions=2,
)
COCO17 = Layout("coco17", ("nose", *_in_pairs(f"eye ear {_ARM} {_LEG}")))
BLAZEPOSE33 = Layout(
    "blazepose33",
    (
        "nose",
        *_left_then_right("eye_inner eye eye_outer"),
        *_in_pairs(f"ear mouth {_ARM} pinky index thumb {_LEG} heel foot"),
    ),
)
SMPL24 = Layout(
    "smpl24",
    _names("pelvis left_hip right_hip spine1 left_knee right_knee spine2 left_ankle right_ankle")
    + _names("spine3 left_foot right_foot neck left_collar right_collar head")
    + _in_pairs(f"{_ARM} hand"),
)
H36M17 = Layout(
    "h36m17",  # Human3.6M's, as 2D-to-3D lifters give it
    _names("pelvis")
    + _side("right", _LEG)
    + _side("left", _LEG)
    + _names("spine neck nose head_top")
    + _left_then_right(_ARM),
)
BODY25 = Layout(
    "body25",  # OpenPose's
    _names("nose neck")
    + _side("right", _ARM)
    + _side("left", _ARM)
    + _names("pelvis")
    + _side("right", _LEG)
    + _side("left", _LEG)
    + _in_pairs("eye ear", sides=("right", "left"))
    + _left_then_right("big_toe small_toe heel"),
)
OPENPOSE18 = Layout("openpose18", tuple(name for name in BODY25.joints[:19] if name != "pelvis"))

LAYOUTS = {
    layout.name: layout
    for layout in (
        *(BODY15, BODY15_HANDS, KINECT20, NTU25, JHMDB15, COCO17, BLAZEPOSE33, SMPL24),
        *(H36M17, BODY25, OPENPOSE18),
    )
}


def layout_named(name: str) -> Layout:
    if name not in LAYOUTS:
        raise InputError(f"unknown layout {name!r}; the layouts are {', '.join(LAYOUTS)}")
    return LAYOUTS[name]


def layout_in_3d(name: str) -> Layout:
    if (layout := layout_named(name)).dimensions != 3:
        raise InputError(f"layout {layout.name} is not 3D")
    return layout


def stream_layout(joints: int) -> Layout:
    """Of the two layouts that a stream takes, the one with this many joints."""
    for layout in (BODY15, BODY15_HANDS):
        if len(layout.joints) == joints:
            return layout
    raise InputError(f"body15 has 15 joints and body15_hands has 57, but got {joints}")
