"""Posture, walking and the alarm for someone on the floor, under default settings.

    python -m benchmarks.state [posture walking floor vanishing] [--fitted]

The people are those whom the body reader was not fitted on, or with `--fitted` those it was.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from benchmarks.accuracy import LEGS
from ros2_skaa import Anticipator
from ros2_skaa.data.clips import AS_FILMED, Clip
from ros2_skaa.data.sets import load_set
from ros2_skaa.data.sets.filmed import Video, fall_videos, signal_videos
from ros2_skaa.evaluation.tables import format_table
from ros2_skaa.folders import data_folder
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Frame, Label, Track
from ros2_skaa.stream.anticipator import in_batches
from ros2_skaa.stream.results import StepResult
from ros2_skaa.stream.state import LYING_ON_THE_FLOOR, RUN, WALK
from ros2_skaa.training.state_examples import is_fitted

Rows = dict[str, dict[str, object]]
Recording = Iterable[Frame]

FALL_LOOKS = (AS_FILMED, "mirrored", "smaller", "re-encoded")
SETTLING = 0.5  # seconds in view before a posture is asked for
PELVIS, NECK = BODY15.index("pelvis"), BODY15.index("neck")
THROUGHOUT = {
    "standing": "standing",
    "walking": "standing",
    "walk": "standing",
    "sitting": "sitting",
    "sleeping": "lying",
    LYING_ON_THE_FLOOR: "lying",
}
AT_THE_END = {"sit down": "sitting", "stand up": "standing", "lie down": "lying"}
ON_THE_SPOT = {  # classes in which nobody takes a step
    "humanact12": ("drink", "eat", "lift a dumbbell", "make a phone call", "warm up", "jump"),
    "film_actions": ("brush hair", "clap", "golf", "pour", "pull-up", "shoot a bow", "wave"),
    "smartfall": ("drink water", "wash hands", "wave"),
}


@cache
def clips_of(name: str, fitted: bool) -> list[Clip]:
    return [c for c in load_set(name, data_folder()) if is_fitted(name, c.subject) == fitted]


def videos_of(name: str, fitted: bool) -> list[Video]:
    root = data_folder()
    videos = signal_videos(root / name) if name == "signals" else fall_videos(root / "falls")
    return [video for video in videos if is_fitted(name, video.subject) == fitted]


def play(anticipator: Anticipator, frames: Recording) -> list[StepResult]:
    anticipator.reset()
    return [
        result
        for batch in in_batches(frames)
        for result in anticipator.steps((f.stamp, f.people, f.scene) for f in batch)
    ]


def started(results: Sequence[StepResult]) -> list[str]:
    return [e.action for result in results for e in result.events if e.kind == "started"]


def share(flags: Iterable[bool]) -> str:
    counts = Counter(map(bool, flags))
    return f"{counts[True]} of {counts.total()}"


def without_legs(frames: Recording) -> Iterator[Frame]:
    for frame in frames:
        people = {name: pose.copy() for name, pose in frame.people.items()}
        for pose in people.values():
            pose[LEGS] = np.nan
        yield Frame(frame.stamp, people, scene=frame.scene)


def known_postures(clip: Clip) -> Iterator[Label]:
    """What the published labels say: a walker stands, and sitting down ends seated."""
    track = clip.tracks[0]
    for label in clip.labels:
        if label.action in THROUGHOUT:
            yield Label(label.start, label.end, THROUGHOUT[label.action])
        elif label.action in AT_THE_END:
            yield Label(label.end - 0.1, label.end, AT_THE_END[label.action])
        elif label.action == "squat":
            lowest = track.stamps[np.nanargmin(track.joints[:, PELVIS, 2])]
            yield Label(lowest, lowest + 0.1, "crouching")


def postures_said(results: Sequence[StepResult], spans: Sequence[Label]) -> Counter:
    """How many frames had each (true, said) pair. Of several people, the nearest counts."""
    pairs: Counter = Counter()
    first_seen: dict[str, float] = {}
    for result in results:
        for name in result.predictions:
            first_seen.setdefault(name, result.stamp)
        settled = [
            prediction
            for name, prediction in result.predictions.items()
            if result.stamp - first_seen[name] >= SETTLING
        ]
        truths = {span.action for span in spans if span.start <= result.stamp <= span.end}
        if settled and len(truths) == 1:
            pairs[truths.pop(), min(settled, key=lambda said: said.position[0]).posture] += 1
    return pairs


def posture(anticipator: Anticipator, fitted: bool = False) -> Rows:
    cases: dict[str, list[tuple[list[Frame], list[Label]]]] = defaultdict(list)
    for video in videos_of("gmdcsa24", fitted):
        spans = list(known_postures(Clip("", "", (Track(np.zeros(0), np.zeros(0)),), video.spans)))
        if spans:
            cases["GMDCSA24 videos"].append((video.frames(), spans))
    for video in videos_of("signals", fitted):
        standing = [Label(0, np.inf, "standing")]
        cases[f"signals videos, {video.distance} m"].append((video.frames(), standing))
    for name in ("smartfall", "utkinect", "kard", "utd_mhad", "nw_ucla", "humanact12", "hdm05"):
        for clip in clips_of(name, fitted):
            if spans := list(known_postures(clip)):
                cases[name].append((list(clip.tracks[0].frames()), spans))
    rows: Rows = {}
    for name, recordings in sorted(cases.items()):
        seen, hidden = (
            sum((postures_said(play(anticipator, view(f)), s) for f, s in recordings), Counter())
            for view in (iter, without_legs)
        )
        rows[name] = {"frames": seen.total()}
        for prefix, pairs in (("", seen), ("no legs: ", hidden)):
            right = sum(count for (true, said), count in pairs.items() if true == said)
            unknown = sum(count for (_, said), count in pairs.items() if said == "unknown")
            rows[name][f"{prefix}right %"] = f"{100 * right / pairs.total():.1f}"
            rows[name][f"{prefix}wrong %"] = f"{100 - 100 * (right + unknown) / pairs.total():.1f}"
        for true in sorted({true for true, _ in seen}):
            frames = sum(count for (other, _), count in seen.items() if other == true)
            rows[name][true] = f"{seen[true, true]} of {frames}"
    return rows


def driven_past(frames: Recording) -> Iterator[Frame]:
    """As from a camera that drives towards the person at 0.8 m/s."""
    for frame in frames:
        shift = np.array([-0.8 * frame.stamp, 0, 0])
        people = {name: pose + shift for name, pose in frame.people.items()}
        yield Frame(frame.stamp, people, scene=frame.scene)


def walking(anticipator: Anticipator, fitted: bool = False) -> Rows:
    def clips(name: str, *actions: str) -> list[Recording]:
        return [
            list(clip.tracks[0].frames())
            for clip in clips_of(name, fitted)
            if any(label.action in actions for label in clip.labels)
        ]

    signals = [video.frames() for video in videos_of("signals", fitted) if video.kind != "random"]
    cases: dict[str, Sequence[Recording]] = {
        "walking: GMDCSA24 videos": [
            video.frames()
            for video in videos_of("gmdcsa24", fitted)
            if any(span.action == "walking" for span in video.spans)
        ],
        **{f"walking: {n}": clips(n, "walk") for n in ("film_actions", "humanact12", "smartfall")},
        **{f"running: {n}": clips(n, "run") for n in ("film_actions", "humanact12")},
        **{f"neither: {n}": clips(n, *actions) for n, actions in ON_THE_SPOT.items()},
        "neither: signals videos": signals,
        "neither: those, camera moving": [list(driven_past(frames)) for frames in signals],
    }
    rows: Rows = {}
    for name, recordings in cases.items():
        if recordings:
            events = [started(play(anticipator, frames)) for frames in recordings]
            hidden = [started(play(anticipator, without_legs(frames))) for frames in recordings]
            rows[name] = {
                "walk": share(WALK in actions for actions in events),
                "run": share(RUN in actions for actions in events),
                "walk, no legs": share(WALK in actions for actions in hidden),
                "events a clip": f"{np.mean([e.count(WALK) + e.count(RUN) for e in events]):.2f}",
            }
    return rows


def floor(anticipator: Anticipator, fitted: bool = False) -> Rows:
    cases: dict[str, list[Recording]] = defaultdict(list)
    for video in videos_of("gmdcsa24", fitted):
        source = "UR Fall" if video.subject == "ur" else "GMDCSA24"
        for look in FALL_LOOKS:
            kind = "falls" if video.kind == "fall" else "daily life"
            name = f"{kind}: {source}" + ("" if look == AS_FILMED else ", other looks")
            cases[name].append(video.frames(look))
    for clip in clips_of("smartfall", fitted):
        track, actions = clip.tracks[0], [label.action for label in clip.labels]
        if "fall" not in actions:
            cases["daily life: smartfall"].append(track.frames())
        elif LYING_ON_THE_FLOOR in actions:
            lying = clip.labels[actions.index(LYING_ON_THE_FLOOR)]
            cases["falls: smartfall"].append(track.frames())
            if lying.end - lying.start >= 1:
                already = track.between(lying.start, lying.end)
                cases["already lying: smartfall"].append(already.frames())
    rows: Rows = {}
    for name, recordings in sorted(cases.items()):
        events = [started(play(anticipator, frames)) for frames in recordings]
        rows[name] = {
            LYING_ON_THE_FLOOR: share(LYING_ON_THE_FLOOR in actions for actions in events),
            "that or fall": share({LYING_ON_THE_FLOOR, "fall"} & {*actions} for actions in events),
        }
    return rows


def sinking_out_of_view(track: Track, edge: float) -> list[Frame] | None:
    """Nothing below `edge` metres shows, and the person is lost for good once their neck is."""
    is_below = track.joints[:, NECK, 2] < edge
    lost = int(is_below.argmax())
    if not is_below.any() or np.isnan(track.joints[lost - 1, NECK, 2]) or lost < 10:
        return None
    joints = np.where(track.joints[:lost, :, 2:] < edge, np.nan, track.joints[:lost])
    empty = [Frame(track.stamps[lost] + frame / 30, {}) for frame in range(45)]
    return [*Track(track.stamps[:lost], joints).frames(), *empty]


def vanishing(anticipator: Anticipator, fitted: bool = False) -> Rows:
    """Only someone who is judged to have dropped out in a fall is kept as unseen."""
    rows: Rows = defaultdict(dict)
    for edge in (0.5, 0.7, 0.9, 1.1):
        kept = defaultdict(list)
        for clip in clips_of("smartfall", fitted):
            if frames := sinking_out_of_view(clip.tracks[0], edge):
                action = clip.labels[0].action
                last = play(anticipator, frames)[-1]
                kept[action].append(any(not said.seen for said in last.predictions.values()))
        for action, flags in kept.items():
            rows[action][f"hidden below {edge} m"] = share(flags)
    return dict(rows)


def main(*measures: Callable[[Anticipator, bool], Rows]) -> None:
    named = {measure.__name__: measure for measure in measures}
    parser = argparse.ArgumentParser()
    parser.add_argument("measures", nargs="*", default=list(named), help=", ".join(named))
    parser.add_argument("--fitted", action="store_true")
    arguments = parser.parse_args()
    anticipator = Anticipator.load()
    for name in arguments.measures:
        print(name, format_table(named[name](anticipator, arguments.fitted)), "", sep="\n")


if __name__ == "__main__":
    main(posture, walking, floor, vanishing)
