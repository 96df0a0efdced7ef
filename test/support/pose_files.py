"""One motion, written as other tools write theirs. Joints that `body15` lacks are at its head."""

import json

import numpy as np

from ros2_skaa.skeleton.layouts import BLAZEPOSE33, BODY15, BODY25, NTU25

RATE = 15
# Right-handed axes with the named one up, as columns in terms of the body's own.
VIEWS = {
    "z": np.eye(3),
    "x": np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]]),
    "y": np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]]),
    "-y": np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]]),
    "-z": np.diag([1, -1, -1]),
}


def in_layout(body, names):
    return body[:, [BODY15.index(name if name in BODY15.joints else "head") for name in names]]


def table(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [header, *rows])


def named_csv(body, times=None, time="time", spell="{joint}_{axis}".format):
    header = [spell(joint=joint, axis=axis) for joint in BODY15.joints for axis in "xyz"]
    times = np.arange(len(body)) / RATE if times is None else times
    return table([time, *header], ([t, *pose.flat] for t, pose in zip(times, body, strict=True)))


def landmarks(body, picture=None):
    """[T, 33, 4]: MediaPipe's world landmarks, or those of a picture through a 65° lens."""
    points = in_layout(body, BLAZEPOSE33.joints) @ VIEWS["-y"]
    hips = body[:, :1] @ VIEWS["-y"]
    if picture:
        sides_a_metre = 0.5 / np.tan(np.radians(32.5)) / hips[..., 2:]
        points = (points - hips * [0, 0, 1]) * sides_a_metre * [1, picture[0] / picture[1], 1]
    points = points + np.array([0.5, 0.5, 0]) if picture else points - hips
    return np.concatenate([points, np.full((len(body), 33, 1), 0.9)], axis=-1).round(5)


def trc(body, names, units="mm", scale=1000):
    rows = [
        ["PathFileType", 4, "(X/Y/Z)", "a.trc"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        [RATE, RATE, len(body), len(names), units],
        ["Frame#", "Time", *(cell for name in names for cell in (name, "", ""))],
        ["", "", *(f"{axis}{n + 1}" for n in range(len(names)) for axis in "XYZ")],
        [],
    ]
    markers = in_layout(body, names.values()) @ VIEWS["y"] * scale
    rows += [[n + 1, n / RATE, *pose.round(4).flat] for n, pose in enumerate(markers)]
    return "".join("\t".join(map(str, row)).replace("nan", "") + "\n" for row in rows)


def openpose(pose, **more):
    points = in_layout(pose[None], BODY25.joints)[0] @ VIEWS["-y"]
    flat = np.nan_to_num(np.column_stack([points, np.isfinite(points[:, 0])])).ravel().tolist()
    return json.dumps({"people": [{"person_id": [-1], "pose_keypoints_3d": flat, **more}]})


def ntu(body):
    lines = [str(len(body))]
    for pose in in_layout(body, NTU25.joints) @ VIEWS["y"]:
        lines += ["1", "72057594037931101 0 0 0 0 0 0 0 0 2", "25"]
        for joint in pose:
            x, y, z = np.nan_to_num(joint, nan=1)
            lines.append(f"{x} {y} {z} {'0 ' * 8}{0 if np.isnan(joint[0]) else 2}")
    return "\r\n".join(lines) + "\r\n"
