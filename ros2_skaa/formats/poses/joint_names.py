"""Joints by the names that other tools give them, such as LWrist, WristLeft or R.Knee.Lat."""

import re
from collections.abc import Collection, Iterable

from ros2_skaa.skeleton.layouts import BODY15, BODY15_HANDS, COCO17, HAND21, LAYOUTS, Layout

_SIDES = {"l": "left", "left": "left", "r": "right", "right": "right"}
# The short forms are Vicon's Plug-in Gait markers. The hip's markers are on the bone above it.
_SIDED = {
    **{part: part for part in (*HAND21.joints, "ear", "eye_inner", "hand", "hand_tip", "thumb")},
    **dict.fromkeys(["shoulder", "sho", "acromion", "acromium"], "shoulder"),
    **dict.fromkeys(["elbow", "elb"], "elbow"),
    **dict.fromkeys(["wrist", "wra", "wrb"], "wrist"),
    **dict.fromkeys(["hip", "asis", "asi"], "hip"),
    **dict.fromkeys(["knee", "kne"], "knee"),
    **dict.fromkeys(["ankle", "ank"], "ankle"),
    "fhd": "ear",
    "handtip": "hand_tip",
}
_CENTRAL = {
    **{part: part for part in ("pelvis", "neck", "head", "nose", "head_top")},
    **dict.fromkeys(["top_head", "headtop"], "head_top"),
}
_ASIDES = {"lat", "lateral", "med", "medial", "joint", "pose", "position", "pos", "world"}
_LIMBS = COCO17.joints[5:]


def joint_called(words: Iterable[str]) -> str | None:
    """The name that our layouts give it, or None for a point that none of them uses."""
    words = [word for word in words if word not in _ASIDES]
    part = "_".join(word for word in words if word not in _SIDES)
    side = next((_SIDES[word] for word in words if word in _SIDES), None)
    if side is None and (joined := re.fullmatch(r"(left|right|l|r)(.+)", part)):
        side, part = _SIDES[joined[1]], joined[2]
    if side is None:
        return _CENTRAL.get(part)
    return f"{side}_{_SIDED[part]}" if part in _SIDED else None


def lacking(names: Collection[str]) -> list[str]:
    """What a body needs beyond these joints."""
    has_head = {"head", "nose", "head_top"} & {*names} or {"left_ear", "right_ear"} <= {*names}
    return [name for name in _LIMBS if name not in names] + ([] if has_head else ["head"])


def layout_of(names: Collection[str]) -> Layout:
    """A layout of some or all of `names`. With all of ours among them, nothing is derived."""
    if {*BODY15_HANDS.joints} <= {*names}:
        return BODY15_HANDS
    if {*BODY15.joints} <= {*names} and not any(name.endswith("_tip") for name in names):
        return BODY15
    return Layout("named", tuple(names))


def layouts_with(count: int) -> str:
    """Advice for joints that have no names. Their count alone does not tell their order."""
    known = [layout for layout in LAYOUTS.values() if layout.dimensions == 3]
    fitting = [layout for layout in known if len(layout.joints) == count]
    return f"--layout is one of {', '.join(layout.name for layout in fitting or known)}"
