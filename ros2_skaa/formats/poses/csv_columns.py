"""What the columns of a skeleton CSV mean, whichever tool named them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ros2_skaa.formats.poses import joint_names
from ros2_skaa.formats.table import PERSON_COLUMNS, Table

SCENE_COLUMNS = tuple(
    f"scene_{part}" for part in ("floor", "robot_x", "robot_y", "robot_z", "from_pixels", "blind")
)
CONFIDENCE = "c"
ROW_JOINT = ""  # the label of a bare x, y and z, whose joint is named in each row
_VALUES = {
    **{axis: axis for axis in "xyz"},
    **dict.fromkeys(["c", "conf", "confidence", "score", "v", "vis", "visibility"], CONFIDENCE),
}
_JOINT_WORD = r"(?:landmark|lm|keypoint|kpt?|joint|point|pose|marker|j|p)s?"
_NUMBERED = re.compile(rf"(?:(?:{_JOINT_WORD}|world)_)*(\d+)(?:_world)?")
_JOINT_COLUMN = re.compile(rf"{_JOINT_WORD}(?:_(?:name|id|index|idx|number))?|name")
_FEWEST_NUMBERED = 13  # the limbs and a head
_TIME_UNITS = {
    "s": "s|secs?|seconds?",
    "ms": "ms|msecs?|millis|milliseconds?",
    "us": "us|usecs?|micros|microseconds?",
    "ns": "ns|nsecs?|nanos|nanosecs?|nanoseconds?",
}
_TIME_UNIT = "|".join(f"(?P<{unit}>{spellings})" for unit, spellings in _TIME_UNITS.items())
_TIME = re.compile(
    r"(?:(?:capture|date|elapsed|frame|header|rel|relative|ros|unix|video)_?)?"
    rf"(?:(?:time_?stamp|time|stamp|t)s??|elapsed|^(?=[mnsu]))(?:_in)?_?(?:{_TIME_UNIT})?"
)
_FRAME = re.compile(r"frames?(?:_?(?:number|num|no|nr|index|idx|id|count))?")


@dataclass(frozen=True)
class Columns:
    """Places in a row; None for a column that the file lacks."""

    time: int | None
    time_unit: str | None  # if the column's name says it
    nanoseconds: int | None  # to add to the time, as a ROS header has them
    frame: int | None
    person: int | None
    joints: dict[str, dict[str, int]]  # by name or number, the places of x, y, z and a confidence
    joint: int | None  # where each row is one joint: its name or number
    units: str | None  # if the columns' names say them
    scene: list[int | None]  # in the order of SCENE_COLUMNS

    def used(self) -> list[int | None]:
        values = (place for at in self.joints.values() for place in at.values())
        return [self.time, self.frame, self.person, self.joint, *self.scene, *values]


def lacking(header: Sequence[str]) -> list[str]:
    """The columns that a line would need to be the header."""
    joints = _joint_columns(header)
    is_whole = {label for label, places in joints.items() if {*"xyz"} <= places.keys()}
    if sum(map(str.isdigit, is_whole)) >= _FEWEST_NUMBERED:
        return []
    if ROW_JOINT in is_whole:
        return [] if any(map(_JOINT_COLUMN.fullmatch, header)) else ["joint"]
    labels = [label for label in joints if label.isdigit()]
    labels = labels if len(labels) >= _FEWEST_NUMBERED else joint_names.lacking(is_whole)
    absent = [f"{j}_{axis}" for j in labels for axis in "xyz" if axis not in joints.get(j, ())]
    return absent if joints else ["time", *absent]


def columns_of(table: Table) -> Columns:
    header = table.header
    times = [match for name in header if name and (match := _TIME.fullmatch(name))]
    # A plain `time` is ours. Otherwise, seconds come before the nanoseconds that go with them.
    times.sort(key=lambda match: (match[0] != "time", match.lastgroup == "ns"))
    time = times[0] if times else None
    rest = [time[0].removesuffix("sec") + end for end in ("nanosec", "nsec")] if time else []
    found = _joint_columns(header)
    joints = {label: at for label, at in found.items() if {*"xyz"} <= at.keys()}
    for at in joints.values():
        table.place([header[at["x"]]])  # refuses a column that appears twice
    is_by_row = joints.keys() == {ROW_JOINT}
    if not is_by_row:
        joints.pop(ROW_JOINT, None)
    units = {header[at["x"]].rpartition("_")[2] for at in joints.values()} & {"m", "cm", "mm"}
    return Columns(
        time=table.place([time[0]] if time else []),
        time_unit=time and time.lastgroup,
        nanoseconds=table.place(rest),
        frame=table.place(list(filter(_FRAME.fullmatch, header))),
        person=table.place(PERSON_COLUMNS),
        joints=joints,
        joint=table.place(list(filter(_JOINT_COLUMN.fullmatch, header)) if is_by_row else []),
        units=units.pop() if len(units) == 1 else None,
        scene=[table.place([name]) for name in SCENE_COLUMNS],
    )


def label_of(name: str) -> str | None:
    """A joint's number, or our name for it, from a column's or a cell's words."""
    if numbered := _NUMBERED.fullmatch(name):
        return str(int(numbered[1]))
    return joint_names.joint_called(name.split("_"))


def _joint_columns(header: Sequence[str]) -> dict[str, dict[str, int]]:
    joints: dict[str, dict[str, int]] = defaultdict(dict)
    # Where MediaPipe's world landmarks stand beside its image landmarks, they are the ones used.
    for place, name in sorted(enumerate(header), key=lambda column: "world" not in column[1]):
        words = re.sub(r"_(m|cm|mm)$", "", name).split("_")
        words = [word for word in words if word != "world"] or [""]
        end = -1 if words[-1] in _VALUES else 0
        if value := _VALUES.get(words.pop(end)):
            label = label_of("_".join(words)) if words else ROW_JOINT
            if label is not None:
                joints[label].setdefault(value, place)
    return dict(joints)
