"""Motion labelled with posture and locomotion, tick by tick, for the body reader.

Few sets say either. A clean skeleton does, given the future and a camera that stands still, so the
labels are computed from that and narrowed by what the set publishes. A label is the set of answers
that are not wrong: between two postures it holds both, and where nothing is known it holds all.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.spatial.transform import Rotation

from ros2_skaa.data.clips import AS_FILMED, Clip
from ros2_skaa.data.generated import scenes
from ros2_skaa.data.generated.lexicon import Entry, entry_named, load_lexicon
from ros2_skaa.data.generated.postures import GAITS, POSTURES
from ros2_skaa.data.sets import load_set
from ros2_skaa.data.sets.filmed import Video, fall_videos, main_track, signal_videos
from ros2_skaa.skeleton.layouts import BODY, BODY15
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.stream.sampling import interpolate

RATE = 20.0
STANDING, SITTING, CROUCHING, LYING, STILL, WALKING, RUNNING = (1 << bit for bit in range(7))
ANY_POSTURE, ANY_GAIT = STANDING | SITTING | CROUCHING | LYING, STILL | WALKING | RUNNING
STEADY, FALLING = 1 << 7, 1 << 8
_SKELETON_SETS = ("utkinect", "kard", "utd_mhad", "nw_ucla", "kinder_gator")

_PELVIS, _NECK = BODY15.index("pelvis"), BODY15.index("neck")
_HIPS, KNEES, _ANKLES = (
    [BODY15.index(f"{side}_{part}") for side in ("left", "right")]
    for part in ("hip", "knee", "ankle")
)
_WALKS = re.compile(r"\b(walk|march|carry|stroll|wander|navigate|limp|stair|go$)")
_RUNS = re.compile(r"\b(run|jog|sprint)")
_LEAPS = re.compile(r"jump|hop|leap|danc|roll|kick|cartwheel|flip")
_ON_THE_SPOT = re.compile(r"in place|step up|ladder|marching")
_MAY_STEP = re.compile("^$|walk|run|jog|carry|step|sweep|fall|ladder|swim|fly|trash")
_SITS = re.compile(r"^$|\bsit|stand up|drink|wash")
_CROUCHES = re.compile("pick|squat|lunge|bowling|bend|toes")
_TUMBLES = re.compile("fall|dive|roll|flip|somersault|cartwheel|slip|trip")
_FILMED_GAITS = {"walk": WALKING, "climb stairs": WALKING, "run": RUNNING}
_FILMED_AFOOT = re.compile("push|ball$|catch|jump|throw|gun")  # may or may not take steps
_FILMED_STANDING = re.compile("walk|run|stairs|golf|swing|bow|ball|throw|catch")
_FALL_SECONDS = 2.5
_LOOKS = {"signals": [AS_FILMED], "gmdcsa24": [AS_FILMED, "mirrored", "cropped and dimmed"]}
_PUBLISHED = {
    "standing": STANDING | ANY_GAIT,
    "walking": STANDING | WALKING,
    "sitting": SITTING | STILL,
}


@dataclass(frozen=True)
class Example:
    joints: np.ndarray  # [T, 15, 3] at `RATE`
    labels: np.ndarray  # [T], each a union of the flags above
    floor: float  # NaN if it can't be told


def is_fitted(name: str, subject: str) -> bool:
    """Whether the shipped reader learns from this person. The rest are for measuring it."""
    if name in ("signals", "gmdcsa24"):
        return subject in ("1", "2")
    if name in ("film_actions", "smartfall", "cmu", *_SKELETON_SETS):
        return int(re.sub(r"\D", "", subject)) % (2 if name == "film_actions" else 4) != 1
    return name == "reactidle"


def pools(root: Path, rng: np.random.Generator) -> dict[str, list[Example]]:
    def clips(name: str) -> list[Clip]:
        return [clip for clip in load_set(name, root) if is_fitted(name, clip.subject)]

    return {
        "generated": list(_generated(rng)),
        "mocap": [_recorded(clip, is_varied=True) for clip in clips("cmu") + clips("reactidle")],
        "kinect": [
            _recorded(clip, is_level=False) for name in _SKELETON_SETS for clip in clips(name)
        ],
        "smartfall": [_recorded(clip) for clip in clips("smartfall")],
        "films": list(map(_from_film, clips("film_actions"))),
        "signals": list(_from_videos("signals", signal_videos(root / "signals"))),
        "gmdcsa24": list(_from_videos("gmdcsa24", fall_videos(root / "falls"))),
    }


def _resampled(track: Track) -> tuple[np.ndarray, np.ndarray]:
    times = np.arange(track.stamps[0], max(track.stamps[-1], track.stamps[0] + 0.2), 1 / RATE)
    return times, interpolate(track.stamps, track.joints[:, BODY], times)


def _generated(rng: np.random.Generator) -> Iterator[Example]:
    scripts = [script for entry in load_lexicon() for script in entry.scripts]
    arms = (
        "",
        "",
        "",
        ", B pocket",
        ", B low",
        ", R high ~s14",
        ", B lumbar",
        ", R up",
        ", B fold",
    )
    for _ in range(40):
        for gait in ("walk", "walk", "stride", "shuffle", "jog", "run", "sprint"):
            way = rng.choice(["", "", "", " 90", " slow", " spot"])
            scripts.append(f"{gait} x{rng.integers(4, 12)}{way}{rng.choice(arms)}")
        scripts += [f"{posture}; hold 3; ?stand" for posture in ("sit", "squat", "squat", "kneel")]
        scripts += [f"fall {way}; hold 3" for way in ("forward", "backward", "sideways", "limp")]
        scripts += [f"@sit; BF b{rng.integers(25)}, bend {rng.integers(50)}; hold 3"] * 2
        scripts += [rng.choice(entry_named("fall").scripts) for _ in range(3)]
        scripts += ["@sit; bend 60, R floor o10; hold 1", "@sit; bend 35, B knee; hold 3"]
        scripts += ["@sit; BF f25; bend -15; hold 3", "@sit; BF b18; hold 3", "sit; bed; hold 3"]
    scripts += [f"@{posture}; hold 3" for posture in POSTURES] * 8
    scripts += [*entry_named("pick up").scripts, *entry_named("sit down").scripts] * 10
    for script in scripts:
        _, joints = _resampled(scenes.perform(Entry((), (script,)), rng, RATE).track)
        gaits = set(re.findall(r"\w+", script)) & GAITS.keys()
        labels = _postures(joints, floor=0.0)
        if labels[0] == SITTING and np.ptp(joints[:, _PELVIS, 2]) < 0.08:
            labels[labels & LYING == 0] = SITTING  # however far they lean
        words = "run" if gaits & {"run", "jog", "sprint"} else "walk"
        words = "" if gaits & {"step", "skip"} or "jump" in script else words
        labels |= _gaits(joints, labels, words) if gaits else STILL
        yield Example(joints, labels | (_fall(joints, 0) if "fall" in script else STEADY), 0.0)
    for _ in range(300):
        _, joints = _resampled(scenes.idle(rng, 12.0, RATE))
        labels = _postures(joints, floor=0.0)
        yield Example(joints, labels | _gaits(joints, labels, "") | STEADY, 0.0)


def _recorded(clip: Clip, is_varied: bool = False, is_level: bool = True) -> Example:
    """`is_varied`: a clip may hold much that its words leave out."""
    times, joints = _resampled(clip.tracks[0])
    joints = joints if is_level else _levelled(joints)
    floor = _floor_under(joints)
    words = " ".join(label.action for label in clip.labels)
    postures = _postures(joints, floor)
    if not is_varied:
        is_low = (postures & (SITTING | CROUCHING) > 0) & (postures & STANDING == 0)
        if re.search("^(squat|sit down|stand up)", words):
            # A Kinect straightens thighs that point at it, but sees the pelvis sink.
            pelvis = joints[:, _PELVIS, 2]
            top, bottom = np.nanmax(pelvis), np.nanmin(pelvis)
            is_low |= (top - bottom > 0.15) & (pelvis < 0.75 * bottom + 0.25 * top)
        low = SITTING * bool(_SITS.search(words)) | CROUCHING * bool(_CROUCHES.search(words))
        postures[is_low] = low or postures[is_low]
    gaits = _gaits(joints, postures, words or "walk")
    if not is_varied and not _MAY_STEP.search(words):
        gaits[(_speed(joints) < 0.3) | bool(_LEAPS.search(words))] = STILL
    falls: np.ndarray | int = STEADY | FALLING * bool(_TUMBLES.search(words))
    for label in clip.labels:
        during = (times >= label.start) & (times <= label.end)
        if label.action == "fall" and not is_varied:
            falls = _fall(joints, int(during.argmax()), int(times.searchsorted(label.end)))
        if label.action == "lying on the floor":
            postures[during], gaits[during] = LYING, STILL
        elif label.action in ("fall", "get up from the floor"):
            # The tracker's limbs can't be trusted near the floor.
            is_down = during & (postures != STANDING)
            postures[is_down], gaits[is_down] = ANY_POSTURE, STILL
    return Example(joints, postures | gaits | falls, floor)


def _from_film(clip: Clip) -> Example:
    """Our own camera's errors, often on a camera that moves. Only the clip's name is trusted."""
    _, joints = _resampled(clip.tracks[0])
    action = clip.labels[0].action
    gait = _FILMED_GAITS.get(action, ANY_GAIT if _FILMED_AFOOT.search(action) else STILL)
    posture = STANDING if _FILMED_STANDING.search(action) else ANY_POSTURE & ~LYING
    labels = np.full(len(joints), posture | gait)
    seated = {"sit down": slice(-3, None), "stand up": slice(3)}.get(action, slice(0))
    labels[seated] = SITTING | STILL
    return Example(joints, labels | STEADY, np.nan)


def _from_videos(name: str, videos: Iterable[Video]) -> Iterator[Example]:
    """People who signal stand in one place, and those who fall stay down."""
    for video in (video for video in videos if is_fitted(name, video.subject)):
        for track in filter(None, (main_track(video.frames(look)) for look in _LOOKS[name])):
            times, joints = _resampled(track)
            labels, falls = np.full(len(times), ANY_POSTURE | ANY_GAIT), np.array(STEADY)
            if name == "signals":
                labels[:] = STANDING | (ANY_GAIT if video.kind == "random" else STILL)
            for span in video.spans:
                if span.action in _PUBLISHED:
                    labels[(times >= span.start) & (times <= span.end)] = _PUBLISHED[span.action]
            if (start := video.fall_start) is not None:
                labels[times > start + 0.5] = ANY_POSTURE | STILL
                labels[times > start + _FALL_SECONDS] = LYING | STILL
                began, landed = times.searchsorted([start, start + _FALL_SECONDS / 2]).tolist()
                falls = _fall(joints, began, landed)
            yield Example(joints, labels | falls, _floor_under(joints[: int(RATE / 2)]))


def _floor_under(joints: np.ndarray) -> float:
    feet = joints[:, _ANKLES, 2].min(axis=1)
    return float(np.nanquantile(feet, 0.25)) - 0.08 if np.isfinite(feet).any() else np.nan


def _levelled(joints: np.ndarray) -> np.ndarray:
    """Without the camera's tilt, where the person stands straight at some time."""
    feet = joints[:, _ANKLES].mean(axis=1)
    axis = joints[:, _NECK] - feet
    length = _norm(axis)
    path = _norm(joints[:, _NECK] - joints[:, _PELVIS]) + _norm(joints[:, _PELVIS] - feet)
    is_straight = (length > 0.98 * path) & (axis[:, 2] > 0.88 * length)
    if is_straight.sum() < 5:
        return joints
    up = np.median(axis[is_straight] / length[is_straight, None], axis=0)
    turn = Rotation.from_rotvec(np.cross(up, (0, 0, 1))).as_matrix()
    return joints @ turn.T.astype(np.float32)


def _postures(joints: np.ndarray, floor: float) -> np.ndarray:
    """Kneeling and all fours count as crouching, and bending over on straight legs as standing."""
    pelvis, neck = joints[:, _PELVIS], joints[:, _NECK]
    hips, knees, ankles = joints[:, _HIPS], joints[:, KNEES], joints[:, _ANKLES]
    leg = (_norm(hips - knees) + _norm(knees - ankles)).mean(axis=1)
    upright = (neck - pelvis)[:, 2] / _norm(neck - pelvis)
    thighs = ((hips - knees)[..., 2] / _norm(hips - knees)).mean(axis=1)
    lowest = np.minimum(knees[..., 2], ankles[..., 2]).min(axis=1)
    raised = (pelvis[:, 2] - lowest) / leg
    off_feet = _norm(((pelvis + neck) / 2 - ankles.mean(axis=1))[:, :2]) / leg
    kneels = (knees[..., 2] - ankles[..., 2]).min(axis=1) < 0.1 * leg
    kneels &= (hips - knees)[..., 2].max(axis=1) > 0.15 * leg
    is_flat = (raised < 0.3) & (abs(upright) < 0.42) & (off_feet > 0.45)
    is_low = (thighs < 0.5) | (raised < 0.6)
    rules = (
        (np.isnan(raised + upright) | (upright < -0.85), ANY_POSTURE),
        (is_flat, LYING),
        ((raised < 0.38) & (upright < 0.62), LYING | SITTING | CROUCHING),
        ((raised > 0.8) & (thighs > 0.76), STANDING),
        (~is_low, STANDING | SITTING | CROUCHING),
        (kneels, CROUCHING),
        (pelvis[:, 2] - floor < 0.22 * leg, SITTING),
        ((upright > 0.7) & (off_feet > 0.33), SITTING),
        ((upright > 0.94) & (raised > 0.45), SITTING),
        (off_feet < 0.17, CROUCHING),
    )
    conditions, labels = zip(*rules, strict=True)
    return np.select(conditions, labels, SITTING | CROUCHING)


def _gaits(joints: np.ndarray, postures: np.ndarray, words: str) -> np.ndarray:
    speed = _speed(joints)
    feet = np.nan_to_num(joints[:, _ANKLES[0]] - joints[:, _ANKLES[1]])
    stepping = uniform_filter1d(_norm(np.gradient(feet, axis=0)) * RATE, int(0.6 * RATE))
    walks, runs = bool(_WALKS.search(words)), bool(_RUNS.search(words))
    gait = np.where(speed > 2.1, RUNNING, np.where(speed < 1.5, WALKING, WALKING | RUNNING))
    if walks != runs:
        gait[:] = WALKING if walks else RUNNING
    if _ON_THE_SPOT.search(words) or ((walks or runs) and speed.max() < 0.2):
        is_afoot = stepping > 0.45
        is_still = stepping < 0.1
    else:
        is_afoot = (speed > (0.3 if walks or runs else 0.55)) & (stepping > 0.4)
        is_still = (speed < 0.12) & (stepping < 0.5)
    is_afoot &= (postures & STANDING > 0) & (not _LEAPS.search(words))
    is_afoot &= walks or runs or "ladder" not in words
    if not (walks or runs):
        gait |= STILL * (speed < 0.9)
    is_still |= (postures == SITTING) | (postures == LYING)
    return np.select([is_afoot, is_still], [gait, STILL], ANY_GAIT)


def _fall(joints: np.ndarray, start: int, end: int | None = None) -> np.ndarray:
    """It shows once the neck has dropped 20 cm. With no `end`, that is where the neck lands."""
    labels, frames = np.full(len(joints), STEADY), np.arange(len(joints))
    neck = np.where(frames >= start, joints[:, _NECK, 2], np.nan)
    drop = np.nan_to_num(np.fmax.accumulate(neck) - neck)
    end = int(np.argmax(drop > drop.max() - 0.1)) if end is None else end
    labels[(drop > 0.05) & (frames < end + 1.5 * RATE)] = STEADY | FALLING
    labels[(drop > 0.2) & (frames < end + 0.3 * RATE)] = FALLING
    return labels


def _speed(joints: np.ndarray) -> np.ndarray:
    """Over the ground, through the second around each frame. NaN where the pelvis is missing."""
    frames, half = np.arange(len(joints)), int(RATE / 2)
    before, after = np.maximum(frames - half, 0), np.minimum(frames + half, len(joints) - 1)
    return _norm((joints[after] - joints[before])[:, _PELVIS, :2]) * RATE / (after - before)


def _norm(vectors: np.ndarray) -> np.ndarray:
    return np.linalg.norm(vectors, axis=-1) + 1e-9
