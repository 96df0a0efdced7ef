"""Other trackers' messages as frames, each in the coordinate frame that its tracker names."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ros2_skaa.errors import InputError
from ros2_skaa.formats.messages import stamp_of
from ros2_skaa.skeleton.convert import lost_as_missing, to_body15, to_stream
from ros2_skaa.skeleton.layouts import BODY15, COCO17, Layout
from ros2_skaa.skeleton.recording import Frame

_LIMBS = COCO17.joints[5:]  # left and right shoulder, elbow, wrist, hip, knee and ankle
_EARS = ("nose", "left_ear", "right_ear")


def _on_both_hands(*points: str) -> tuple[str, ...]:
    return tuple(f"{side}_{point}" for point in points for side in ("left", "right"))


_EARS_AND_LIMBS = Layout("ears and limbs", (*_EARS, *_LIMBS))
_WITH_KNUCKLES = Layout(
    "ears, limbs and knuckles",
    (*_EARS, *_LIMBS, *_on_both_hands("thumb_tip", "index_mcp", "middle_tip", "pinky_mcp")),
)
_WITH_PALMS = Layout(
    "head, limbs and palms", ("head", *_LIMBS, *_on_both_hands("hand", "hand_tip", "thumb"))
)
# Where a layout's joints are among a tracker's keypoints. ZED's 34 follow the Azure Kinect's 32.
_AZURE_JOINTS = [26, 5, 12, 6, 13, 7, 14, 18, 22, 19, 23, 20, 24, 8, 15, 9, 16, 10, 17]
_ZED_JOINTS = {  # by `body_format`, for 18, 34 and 38 joints
    0: (_EARS_AND_LIMBS, [0, 17, 16, 5, 2, 6, 3, 7, 4, 11, 8, 12, 9, 13, 10]),
    1: (_WITH_PALMS, _AZURE_JOINTS),
    2: (_WITH_KNUCKLES, [5, 8, 9, *range(12, 24), *range(30, 38)]),
}
_ZED_UNTRACKED, _ZED_TRACKED = 0, 1  # in later states the body is no longer seen
# The Azure Kinect's depth camera looks 6° further down than its housing. Rows: its axes, in those.
_COS, _SIN = np.cos(np.radians(6)), np.sin(np.radians(6))
_DEPTH_TO_HOUSING = np.array([[1, 0, 0], [0, _COS, -_SIN], [0, _SIN, _COS]])
_LONGEST_BONE, _REACH = 0.8, 1.4  # metres; the reach is from the middle of the body


def zed_frame(message: Any) -> Frame:
    """From `zed_msgs/ObjectsStamped`. Axes: x forward, y left, z up, tilted with the camera."""
    bodies = []
    for body in message.objects:
        # The id of an untracked body is no track's. With tracking on, it gets one in a few frames.
        is_tracked = body.tracking_state == _ZED_TRACKED
        is_tracking_off = body.tracking_state == _ZED_UNTRACKED and not body.tracking_available
        if body.skeleton_available and (is_tracked or is_tracking_off):
            if body.body_format not in _ZED_JOINTS:
                raise InputError(f"ZED body format {body.body_format} is not BODY_18, 34 or 38")
            layout, indices = _ZED_JOINTS[body.body_format]
            points = np.array([body.skeleton_3d.keypoints[index].kp for index in indices], float)
            points[~np.isfinite(points).all(axis=1)] = np.nan
            bodies.append((str(body.label_id) if is_tracked else "", _pose(points, layout)))
    return Frame(stamp_of(message.header), dict(_named(bodies)), {}, message.header.frame_id)


def azure_kinect_frame(message: Any, stamp_if_empty: float, in_housing: bool = False) -> Frame:
    """From the driver's `MarkerArray`, in optical axes. An empty array carries no stamp.

    The axes are the depth camera's, as transforms expect, or with `in_housing` those of the
    device's housing, which is what a mount describes.
    """
    if not message.markers:
        return Frame(stamp_if_empty, {})
    bodies: dict[int, np.ndarray] = defaultdict(lambda: np.full((100, 3), np.nan))
    for marker in message.markers:
        body, joint = divmod(marker.id, 100)
        bodies[body][joint] = _xyz(marker.pose.position)
    turn = _DEPTH_TO_HOUSING if in_housing else np.eye(3)
    people = {
        str(body): _pose(at[_AZURE_JOINTS] @ turn, _WITH_PALMS) for body, at in bodies.items()
    }
    header = message.markers[0].header
    return Frame(stamp_of(header), people, {}, header.frame_id)


def yolo_frame(message: Any) -> Frame:
    """From `yolo_msgs/DetectionArray`. The points' frame is their own, not the header's."""
    posed = [detection for detection in message.detections if detection.keypoints3d.data]
    people, confidences = {}, {}
    for name, detection in _named([(detection.id, detection) for detection in posed]):
        rows = np.full((len(COCO17.joints), 4), np.nan)
        for keypoint in detection.keypoints3d.data:
            if not 1 <= keypoint.id <= len(rows):
                raise InputError(f"YOLO keypoint {keypoint.id} is not one of COCO's 17")
            rows[keypoint.id - 1] = *_xyz(keypoint.point), keypoint.score
        rows[_are_strays(rows[:, :3])] = np.nan
        body = to_body15(rows, COCO17)
        for parent, child in BODY15.bones:
            if np.linalg.norm(body[child, :3] - body[parent, :3]) > _LONGEST_BONE:
                body[child] = np.nan
        people[name], confidences[name] = body[:, :3], np.nan_to_num(body[:, 3])
    frame_id = posed[0].keypoints3d.frame_id if posed else ""
    return Frame(stamp_of(message.header), people, confidences, frame_id)


def _pose(points: np.ndarray, layout: Layout) -> np.ndarray:
    return to_stream(lost_as_missing(points, layout), layout)


def _are_strays(points: np.ndarray) -> np.ndarray:
    """yolo_ros reads one depth pixel: in a hole, the joint lands on the camera; at an edge, on
    the wall behind."""
    gaps = np.linalg.norm(points[:, None] - points, axis=-1)
    usable = np.isfinite(points).all(axis=1) & ((gaps == 0).sum(axis=1) < 3)
    if not usable.any():
        return ~usable
    return ~usable | (np.linalg.norm(points - np.median(points[usable], axis=0), axis=1) > _REACH)


def _named(bodies: Sequence[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """Those with an id. Numbering the others in order would swap them, which looks like motion."""
    if len(bodies) == 1:
        return [(bodies[0][0] or "untracked", bodies[0][1])]
    named = [(name, body) for name, body in bodies if name]
    if bodies and not named:
        raise InputError("several people have no ids: turn on tracking in the tracker's node")
    return named


def _xyz(point: Any) -> tuple[float, float, float]:
    return point.x, point.y, point.z
