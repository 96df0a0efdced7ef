"""From videos to events, under default settings, on people whom the model never saw.

    python -m benchmarks.pixels --train    # once, after `skaa train config/recipes/base.yaml`
    python -m benchmarks.pixels [MEASURE...] [--shipped] [--fold N]

Each fold's model is the shipped recipe without that fold's people. Tune on fold 1 only.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks import pose, state
from benchmarks.accuracy import NOT_GESTURES, without_legs
from benchmarks.state import FALL_LOOKS, Rows, play, share
from ros2_skaa import Anticipator
from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets import load_set
from ros2_skaa.data.sets.filmed import SIGNALS, Video, fall_videos, main_track, signal_videos
from ros2_skaa.data.signals import bodies_in, on_body, rise_of
from ros2_skaa.evaluation.tables import format_table
from ros2_skaa.folders import data_folder
from ros2_skaa.skeleton.convert import mirror
from ros2_skaa.skeleton.layouts import BODY, BODY15
from ros2_skaa.skeleton.recording import Frame, Scene, Track
from ros2_skaa.stream.results import Event
from ros2_skaa.stream.state import LYING_ON_THE_FLOOR, STATE_ACTIONS
from ros2_skaa.training.material import Material, add_set, gather
from ros2_skaa.training.recipe import read_recipe
from ros2_skaa.training.train import train

RECIPE = Path(__file__).parents[1] / "config/recipes/shipped.yaml"
FOLDS = {
    1: {"signals": ["1", "2"], "gmdcsa24": ["1", "2"]},
    2: {"signals": ["3", "4"], "gmdcsa24": ["3"]},
    3: {"signals": ["5", "6"], "gmdcsa24": ["4"]},
}
LISTED = ("wave", "beckon", "signal stop", "point", "raise a hand", "thumbs up")
HELD = ("signal stop", "point", "raise a hand")
HOLD = 8.0  # seconds
NECK = BODY15.index("neck")
WRISTS = [BODY15.index("left_wrist"), BODY15.index("right_wrist")]


@dataclass(frozen=True)
class Judges:
    """Which model judges whom."""

    by_fold: dict[int, Anticipator]
    otherwise: Anticipator  # for the people who are in no model's training

    def of_signals(self) -> Iterator[tuple[Video, Anticipator]]:
        for video in signal_videos(data_folder() / "signals"):
            yield from self._unseen(video, "signals")

    def of_falls(self) -> Iterator[tuple[Video, Anticipator]]:
        for video in fall_videos(data_folder() / "falls"):
            if video.subject == "ur" and len(self.by_fold) == len(FOLDS):
                yield video, self.otherwise
            yield from self._unseen(video, "gmdcsa24")

    def _unseen(self, video: Video, source: str) -> Iterator[tuple[Video, Anticipator]]:
        yield from (
            (video, a) for n, a in self.by_fold.items() if video.subject in FOLDS[n][source]
        )


def events_of(anticipator: Anticipator, frames: Iterable[Frame]) -> list[Event]:
    return [event for result in play(anticipator, frames) for event in result.events]


def starts_of(anticipator: Anticipator, frames: Iterable[Frame]) -> list[Event]:
    return [event for event in events_of(anticipator, frames) if event.kind == "started"]


def filmed(track: Track) -> list[Frame]:
    scene = Scene(from_pixels=True)
    return [Frame(frame.stamp, frame.people, scene=scene) for frame in track.frames()]


def percent(flags: Sequence[object]) -> str:
    return f"{share(flags)} ({100 * np.mean([bool(flag) for flag in flags]):.0f}%)"


def onset(track: Track) -> float:
    """When the signalling wrist is first 10 cm from where it began, or comes into the picture.

    It is measured from the neck, since a single camera's guess at the distance wanders further.
    """
    rise = rise_of(track)
    wrist = track.joints[:, WRISTS[rise.side if rise else 1]] - track.joints[:, NECK]
    has_left = np.linalg.norm(wrist - wrist[0], axis=1) > 0.1
    return track.stamps[np.argmax(np.isfinite(wrist[:, 0]) if np.isnan(wrist[0, 0]) else has_left)]


def signals(judges: Judges) -> Iterator[Rows]:
    right, wrong, delays = defaultdict(list), defaultdict(list), defaultdict(list)
    fired, confusions = defaultdict(list), defaultdict(Counter)
    for video, anticipator in judges.of_signals():
        frames, action = video.frames(), SIGNALS[video.kind]
        starts = [e for e in starts_of(anticipator, frames) if e.action not in NOT_GESTURES]
        names = {event.action for event in starts}
        confusions[action or video.kind].update(names or {"nothing"})
        if action not in LISTED:
            kind = "the six other signals" if action else "random and static"
            fired[kind].append(names.intersection(LISTED))
            continue
        hit = next((event.stamp for event in starts if event.action == action), None)
        track = main_track(frames)
        delay = frames[-1].stamp if hit is None or track is None else max(hit - onset(track), 0)
        fold = next(n for n, people in FOLDS.items() if video.subject in people["signals"])
        for row in (action, f"fold {fold}", "all"):
            right[row, f"{video.distance} m"].append(hit is not None)
            right[row, "right"].append(hit is not None)
            wrong[row].append(names - {action})
            delays[row].append(delay)
    yield {
        row: {column: share(right[row, column]) for column in ("1 m", "4 m", "6 m")}
        | {
            "right": percent(right[row, "right"]),
            "another gesture": percent(wrong[row]),
            "median seconds": f"{np.median(delays[row]):.2f}",
        }
        for row in (*LISTED, *(f"fold {fold}" for fold in judges.by_fold), "all")
    }
    yield {kind: {"with a listed signal's event": percent(flags)} for kind, flags in fired.items()}
    yield {
        truth: {"clips with each event": ", ".join(f"{n} {c}" for n, c in said.most_common())}
        for truth, said in confusions.items()
    }


def holding(judges: Judges) -> Iterator[Rows]:
    """Each clip is played forwards, held by playing its last second to and fro, and backwards."""
    results = defaultdict(lambda: defaultdict(list))
    for video, anticipator in judges.of_signals():
        action = SIGNALS[video.kind]
        track = main_track(video.frames()) if action in HELD else None
        if track is None or (rise := rise_of(track)) is None:
            continue
        # Some people start to lower the arm before their clip ends.
        last = np.flatnonzero(rise.heights > rise.heights[rise.top] - 0.03)[-1]
        period = float(np.median(np.diff(track.stamps)))
        second = np.arange(last, max(last - round(1 / period), rise.top) - 1, -1)
        held = np.tile([*second, *second[::-1]], round(HOLD / period / (2 * len(second))))
        back = np.arange(last, -1, -1)
        order = np.concatenate([np.arange(last), held, back, np.zeros(round(2 / period), int)])
        is_down = (back < rise.top) & (rise.heights[back] < rise.heights[rise.top] - 0.15)
        drop = period * (last + len(held) + np.argmax(is_down | (back == 0)))
        whole = Track(period * np.arange(len(order)), track.joints[order])
        events = [e for e in events_of(anticipator, filmed(whole)) if e.action == action]
        late = Track(whole.stamps[: round(2 / period)], track.joints[held[: round(2 / period)]])
        started_late = [event.action for event in starts_of(anticipator, filmed(late))]
        for row in (action, "all"):
            results[row]["starts when first seen held"].append(action in started_late)
            if events and events[0].stamp < drop:
                closed = events[1].stamp if len(events) > 1 else np.inf
                results[row]["stays open while held"].append(closed >= period * (last + len(held)))
                results[row]["over within 0.5 s of the drop"].append(
                    events[-1].kind != "started" and events[-1].stamp <= drop + 0.5
                )
    yield {
        row: {name: share(flags) for name, flags in results[row].items()} for row in (*HELD, "all")
    }


def bodies(judges: Judges) -> Iterator[Rows]:
    """The signalling arms, on bodies that they were never shown on in training."""
    lenders = [clip for name in ("humanact12", "smartfall") for clip in left_out(name)]
    found, rng = bodies_in(clip.tracks[0] for clip in lenders), np.random.default_rng(0)
    right = defaultdict(lambda: defaultdict(list))
    for video, anticipator in judges.of_signals():
        action = SIGNALS[video.kind]
        if action not in LISTED or (track := main_track(video.frames())) is None:
            continue
        ways = {kind: on_body(track, each[rng.integers(len(each))]) for kind, each in found.items()}
        ways["from the waist up"] = without_legs(track)
        ways["with the other hand"] = Track(track.stamps, mirror(track.joints))
        ways["without hands"] = Track(track.stamps, track.joints[:, BODY])
        for way, changed in ways.items():
            names = [event.action for event in starts_of(anticipator, filmed(changed))]
            right[way][action].append(action in names)
            right[way]["all"].append(action in names)
    yield {
        way: {name: share(each[name]) for name in (*LISTED, "all")} for way, each in right.items()
    }


def falls(judges: Judges) -> Iterator[Rows]:
    results = defaultdict(lambda: defaultdict(list))
    for video, anticipator in judges.of_falls():
        for look in FALL_LOOKS:
            starts, row = starts_of(anticipator, video.frames(look)), results[look]
            names = [event.action for event in starts]
            if video.kind != "fall":
                row["daily life called a fall"].append("fall" in names)
                row["daily life with a signal"].append(set(names).intersection(LISTED))
                continue
            row["UR Fall" if video.subject == "ur" else "GMDCSA24"].append("fall" in names)
            row["neither fall nor lying"].append(not {"fall", LYING_ON_THE_FLOOR} & {*names})
            first = next((name for name in names if name not in STATE_ACTIONS), "fall")
            row["a wrong event first"].append(first != "fall")
            if video.fall_start is not None and "fall" in names:
                row["delay"].append(starts[names.index("fall")].stamp - video.fall_start)
    yield {
        look: {name: share(flags) for name, flags in sorted(row.items()) if name != "delay"}
        | {"median delay": f"{np.median(row['delay']):.2f}"}
        for look, row in results.items()
    }


def daily(judges: Judges) -> Iterator[Rows]:
    """Skeletons, not pixels: the people of two sets whom the recipe leaves out."""
    rows: Rows = {}
    for name, excused in (("smartfall", ""), ("reactidle", "raise a hand")):
        found, seconds, wrong = [], 0.0, Counter[str]()
        for clip in left_out(name):
            actions = [label.action for label in clip.labels]
            if "wave" in actions:
                continue
            names = [event.action for event in starts_of(judges.otherwise, clip.tracks[0].frames())]
            if "fall" in actions:
                found.append("fall" in names)
                continue
            seconds += np.ptp(clip.tracks[0].stamps)
            wrong.update(n for n in names if n in (*LISTED, "fall") and n != excused)
        false_falls = wrong.pop("fall", 0)
        rows[name] = {
            "minutes of daily life": f"{seconds / 60:.0f}",
            "false signals a minute": f"{60 * wrong.total() / seconds:.2f}",
            "which": ", ".join(f"{action} {count}" for action, count in wrong.most_common()),
            "false falls": false_falls,
            "falls found": percent(found) if found else "",
        }
    yield rows


def states(judges: Judges) -> Iterator[Rows]:
    for measure in (state.posture, state.walking, state.floor, state.vanishing):
        yield measure(judges.otherwise, False)
    yield {"empty rooms": {"frames with a person": "{} of {}".format(*pose.empty_room())}}


@cache
def left_out(name: str) -> list[Clip]:
    """All of a set that the recipe does not name."""
    people = [map(str, each.without) for each in read_recipe(RECIPE).sets if each.name == name]
    clips, unseen = load_set(name, data_folder()), set(*people)
    return [clip for clip in clips if not people or clip.subject in unseen]


def train_folds(folder: Path, folds: Sequence[int]) -> None:
    recipe = read_recipe(RECIPE)
    shared = gather(recipe.model_copy(update={"more_sets": []}))
    for fold in folds:
        sets = [
            s.model_copy(update={"without": FOLDS[fold].get(s.name, [])}) for s in recipe.more_sets
        ]
        material = Material(**{name: copy(part) for name, part in vars(shared).items()})
        for source in sets:
            add_set(material, recipe, source)
        train(recipe.model_copy(update={"more_sets": sets, "output": folder / str(fold)}), material)


MEASURES: dict[str, Callable[[Judges], Iterator[Rows]]] = {
    measure.__name__: measure for measure in (signals, holding, bodies, falls, daily, states)
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("measures", nargs="*", default=list(MEASURES), help=", ".join(MEASURES))
    parser.add_argument("--train", action="store_true", help="train the folds' models, and stop")
    parser.add_argument(
        "--folds", type=Path, default=Path("runs/folds"), help="where they are kept"
    )
    parser.add_argument("--fold", type=int, choices=FOLDS, help="this fold alone, for tuning")
    parser.add_argument("--shipped", action="store_true", help="one model in place of the folds'")
    parser.add_argument("--model", type=Path, help="a model folder in place of the shipped one")
    arguments = parser.parse_args()
    folds = [arguments.fold] if arguments.fold else list(FOLDS)
    if arguments.train:
        return train_folds(arguments.folds, folds)
    shipped = Anticipator.load(arguments.model)
    by_fold = dict.fromkeys(folds, shipped)
    if not arguments.shipped:
        by_fold = {n: Anticipator.load(arguments.folds / str(n) / "model") for n in folds}
    note = " (signals and GMDCSA24: seen in training)" * (arguments.shipped and not arguments.model)
    for name in arguments.measures:
        tables = map(format_table, MEASURES[name](Judges(by_fold, shipped)))
        print(name + note, *tables, sep="\n\n", end="\n\n", flush=True)


if __name__ == "__main__":
    main()
