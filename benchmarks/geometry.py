"""Pointing, heading and facing the robot.

    python -m benchmarks.geometry [sides idle targets facing headings] [--fitted]

No recording has true pointing targets or headings as a camera sees them, so `targets` and
`headings` add the camera's errors to clean motion. `--fitted` takes the people tuned on.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.state import Rows, clips_of, main, play, share, videos_of
from ros2_skaa import Anticipator
from ros2_skaa.camera.capture import Capture, Intrinsics
from ros2_skaa.data.generated import scenes
from ros2_skaa.data.sets.filmed import SIGNALS, main_track
from ros2_skaa.evaluation.replay import replay
from ros2_skaa.folders import data_folder
from ros2_skaa.inputs.footage import new_camera
from ros2_skaa.inputs.settings import CameraSettings
from ros2_skaa.skeleton.convert import with_hands
from ros2_skaa.skeleton.layouts import BODY, BODY15, HAND21, RIGHT_HAND
from ros2_skaa.skeleton.recording import Scene, Track, tracks_of
from ros2_skaa.stream.geometry import DIRECTED
from ros2_skaa.stream.results import Prediction
from ros2_skaa.stream.sampling import interpolate

HELD = 1.0  # seconds; a signal's clip ends with it still going
PELVIS, NECK, HEAD, SHOULDER, ELBOW, WRIST = map(
    BODY15.index, ("pelvis", "neck", "head", "right_shoulder", "right_elbow", "right_wrist")
)
LEFTS, RIGHTS = (
    [BODY15.index(f"{side}_{part}") for part in ("shoulder", "hip")] for side in ("left", "right")
)
FINGER = {
    "hand_root": 0,
    "index_mcp": 0.09,
    "index_pip": 0.13,
    "index_dip": 0.15,
    "index_tip": 0.17,
}
ARM_BONES = np.array(
    [bone for bone in BODY15.bones if "elbow" in str(np.take(BODY15.joints, bone))]
)


def signal_tracks(fitted: bool, *kinds: str) -> Iterator[tuple[str, int | None, Track]]:
    for video in videos_of("signals", fitted):
        if video.kind in kinds and (track := main_track(video.frames())):
            yield video.kind, video.distance, track


def while_held(anticipator: Anticipator, track: Track, scene: Scene) -> list[Prediction]:
    trace = replay(anticipator, track, [], scene)
    return trace.predictions[trace.stamps.searchsorted(trace.stamps[-1] - HELD) :]


def sides(anticipator: Anticipator, fitted: bool) -> Rows:
    """Over a clip's last second. Jitter is the root mean square angle from the mean ray.

    The clips name the side that is pointed to. People face the camera, so their left is -y.
    """
    clips = defaultdict(list)
    for side, distance, track in signal_tracks(fitted, "left", "right"):
        held = while_held(anticipator, track, Scene(from_pixels=True))
        rays = [said.pointing for said in held if said.pointing]
        directions = np.reshape([ray.direction for ray in rays], (-1, 3))
        to_the_side = np.sum((directions[:, 1] < 0) == (side == "left"))
        by_that_arm = sum(ray.side == side for ray in rays)
        jitter = np.degrees(np.sqrt(directions.var(axis=0).sum())) if rays else np.nan
        for name in (f"{distance} m", "all"):
            clips[name].append((to_the_side, by_that_arm, len(rays), len(held), jitter))
    rows: Rows = {}
    for name, found in sorted(clips.items()):
        to_the_side, by_that_arm, with_ray, frames, jitters = np.transpose(found)
        rows[name] = {
            "clips with a ray to that side": share(to_the_side > frames / 2),
            "with that arm's": share(by_that_arm > frames / 2),
            "frames with a ray %": f"{100 * with_ray.sum() / frames.sum():.1f}",
            "of those, to that side %": f"{100 * to_the_side.sum() / with_ray.sum():.1f}",
            "jitter: median °": f"{np.nanmedian(jitters):.1f}",
            "worst °": f"{np.nanmax(jitters):.1f}",
        }
    return rows


def idle(anticipator: Anticipator, fitted: bool) -> Rows:
    """People who are not pointing."""
    tracks = {"signals: static": [track for *_, track in signal_tracks(fitted, "static")]}
    for action in ("walk", "sit down and stand up", "pick something up", "drink water"):
        clips = [c for c in clips_of("smartfall", fitted) if action in str(c.labels)]
        tracks[f"smartfall: {action}"] = [clip.tracks[0] for clip in clips[:20]]
    rows: Rows = {}
    for name, found in tracks.items():
        results = [result for track in found for result in play(anticipator, track.frames())]
        rays = [bool(said.pointing) for result in results for said in result.predictions.values()]
        rows[name] = {"frames with a ray %": f"{100 * np.mean(rays):.1f}"}
    return rows


def turned(track: Track, degrees: float) -> Track:
    """About the vertical through where the person stands."""
    centre = np.nanmedian(track.joints[:, NECK], axis=0)
    turn = Rotation.from_euler("z", degrees, degrees=True).as_matrix()
    return Track(track.stamps, (track.joints - centre) @ turn.T + centre)


def facing(anticipator: Anticipator, fitted: bool) -> Rows:
    """Judged half a second before each signal's clip ends."""
    tracks = [track for *_, track in signal_tracks(fitted, *filter(SIGNALS.get, SIGNALS))]
    rows: Rows = {}
    for degrees in (0, 60, -60, 90, -90, 180):
        verdicts = []
        for track in tracks:
            end = turned(track, degrees).between(track.stamps[-1] - 1.5, track.stamps[-1] - 0.5)
            chance = while_held(anticipator, end, Scene(from_pixels=True))[-1].facing_robot
            verdicts.append(((chance or 0) >= DIRECTED) == (degrees == 0))
        rows[f"turned {degrees}°"] = {"right": share(verdicts)}
    return rows


@cache
def shaking() -> list[Track]:
    """How each joint strays from its median while a filmed person holds a point or stands still."""
    ends = [
        track.between(track.stamps[-1] - HELD, np.inf)
        for *_, track in signal_tracks(True, "left", "right", "static")
    ]
    return [
        Track(end.stamps - end.stamps[0], np.nan_to_num(body - np.nanmedian(body, axis=0)))
        for end in ends
        if np.isfinite(body := end.joints[:, BODY]).any(axis=0).all()
    ]


@cache
def lasting_error(has_depth: bool) -> np.ndarray:
    """A joint's deviation along the camera's axis and across it, from what should not vary.

    With depth, that is the length of the arms' bones in the RealSense frames. Without, it is their
    length from clip to clip, and the difference in distance of two shoulders that face the camera.
    """

    def lengths(joints: np.ndarray) -> np.ndarray:
        return np.linalg.norm(joints[:, ARM_BONES[:, 0]] - joints[:, ARM_BONES[:, 1]], axis=-1)

    if has_depth:
        tracks = tracks_of(realsense_frames()).values()
        variance = np.mean([np.nanvar(lengths(track.joints), axis=0) for track in tracks])
        return np.full(3, np.sqrt(variance / 2))
    tracks = [track for *_, track in signal_tracks(True, *filter(SIGNALS.get, SIGNALS))]
    poses = np.array([track.joints[-1] for track in tracks])
    sight = poses[:, NECK] / np.linalg.norm(poses[:, NECK], axis=1, keepdims=True)
    apart = ((poses[:, LEFTS[0]] - poses[:, RIGHTS[0]]) * sight).sum(axis=1)
    across = np.nanvar(lengths(poses), axis=0).mean()
    return np.sqrt(np.array([max(np.nanmean(apart**2), across), across, across]) / 2)


def realsense_frames() -> Iterator:
    folder = data_folder() / "realsense_rgbd" / "images_n40"
    camera, lens = new_camera(CameraSettings()), Intrinsics((617.25, 617.55), (317.39, 245.98))
    for number, path in enumerate(sorted((folder / "color").iterdir())):
        colour = cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB)
        depth = cv2.imread(str(folder / "depth" / path.name), cv2.IMREAD_UNCHANGED)
        yield camera.see(Capture(number / 10, colour, lens, depth, depth_unit=0.001))


def as_seen(track: Track, has_depth: bool, rng: np.random.Generator) -> Track:
    """By a camera that looks along x. A hand moves with its wrist, and errs by itself as well."""
    shake = shaking()[rng.integers(len(shaking()))]
    errors = interpolate(shake.stamps, shake.joints, abs(track.stamps % (2 * HELD) - HELD))
    lasting = rng.normal(0, lasting_error(has_depth), track.joints.shape[1:])
    joints = track.joints + lasting
    joints[:, BODY] += errors
    if joints.shape[1] > BODY.stop:
        joints[:, RIGHT_HAND] += (errors[:, WRIST] + lasting[WRIST])[:, None]
    return Track(track.stamps, joints)


def aimed_at(joints: np.ndarray, target: np.ndarray) -> np.ndarray:
    """With the right arm straight, and its fingertip on the line from the head to the target."""
    joints = with_hands(joints[:, BODY].astype(float))
    head, shoulder = joints[:, HEAD], joints[:, SHOULDER]
    upper, fore = np.linalg.norm(np.diff(joints[0, [SHOULDER, ELBOW, WRIST]], axis=0), axis=1)
    reach = upper + fore + FINGER["index_tip"]
    sight = (target - head) / np.linalg.norm(target - head, axis=1, keepdims=True)
    nearest = head + sight * ((shoulder - head) * sight).sum(axis=1, keepdims=True)
    beyond = np.sqrt(reach**2 - ((nearest - shoulder) ** 2).sum(axis=1, keepdims=True))
    along = (nearest + beyond * sight - shoulder) / reach
    joints[:, ELBOW], joints[:, WRIST] = shoulder + upper * along, shoulder + (upper + fore) * along
    beyond_wrist = np.array([FINGER.get(joint, 0.07) for joint in HAND21.joints])
    joints[:, RIGHT_HAND] = joints[:, WRIST, None] + beyond_wrist[:, None] * along[:, None]
    return joints


def targets(anticipator: Anticipator, _fitted: bool) -> Rows:
    """Generated people who put a fingertip on the line from their eyes to a spot 3 m away."""
    rows: Rows = {}
    for name, has_depth in (("no errors", None), ("with depth", True), ("one camera", False)):
        for has_hand in (True, False):
            rng, misses, covered = np.random.default_rng(0), [], []
            for seed in range(200):
                heading = rng.uniform(-180, 180)
                body = scenes.perform_in_turn([1.2], seed, 15.0, heading).tracks[0]
                bearing = np.radians(heading + rng.uniform(-80, 20))
                target = np.array([3 * np.cos(bearing), 3 * np.sin(bearing), 0])
                track = Track(body.stamps, aimed_at(body.joints, target))
                track = track if has_hand else Track(track.stamps, track.joints[:, BODY])
                track = track if has_depth is None else as_seen(track, has_depth, rng)
                ray = while_held(anticipator, track, Scene(floor=0.0))[-1].pointing
                misses.append(np.linalg.norm(ray.target - target) if ray and ray.target else np.inf)
                if ray:
                    aim = (target - ray.origin) / np.linalg.norm(target - ray.origin)
                    covered.append(aim @ ray.direction > np.cos(ray.uncertainty))
            rows[f"{name}, {'finger seen' if has_hand else 'no hand'}"] = {
                "median miss, m": f"{np.median(misses):.2f}",
                "with a target": share(np.isfinite(misses)),
                "within the uncertainty %": f"{100 * np.mean(covered):.0f}",
                "joint error, cm": ""
                if has_depth is None
                else (100 * lasting_error(has_depth)).round(1),
            }
    return rows


def headings(anticipator: Anticipator, fitted: bool) -> Rows:
    """Against the clean shoulders and hips of the same frame, so that a lag counts as an error."""
    rows: Rows = {}
    for name, has_depth in (("with depth", True), ("one camera", False)):
        rng, misses = np.random.default_rng(0), []
        for clip in clips_of("cmu", fitted)[::2]:
            track = turned(clip.tracks[0].between(0, 8), rng.uniform(0, 360))
            trace = replay(anticipator, as_seen(track, has_depth, rng), [])
            joints = interpolate(track.stamps, track.joints, trace.stamps)
            x, y, _ = (joints[:, LEFTS] - joints[:, RIGHTS]).sum(axis=1).T
            said = np.array([prediction.heading for prediction in trace.predictions], float)
            misses += [*np.nan_to_num(np.arccos(np.cos(said - np.arctan2(-x, y))), nan=np.pi)]
        median, most = np.degrees(np.quantile(misses, [0.5, 0.9]))
        rows[name] = {"frames": len(misses), "median °": f"{median:.1f}", "90% °": f"{most:.1f}"}
    return rows


if __name__ == "__main__":
    main(sides, idle, targets, facing, headings)
