"""The accuracy of a model that reads text, on real recordings that it was not trained on.

    python -m benchmarks.accuracy MEASURE... [--model DIR] [--design]

Every figure comes from the `Anticipator`. Settings were chosen on MSRC-12's people 11 to 15 and on
`signals`' 1 and 2, so events are measured on the others; `--design` measures on those.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import permutations, product

import numpy as np

from benchmarks.degradations import DEGRADATIONS
from ros2_skaa import Anticipator
from ros2_skaa.data.clips import Clip
from ros2_skaa.data.generated.lexicon import Entry
from ros2_skaa.data.generated.scenes import perform
from ros2_skaa.data.sets import load_set
from ros2_skaa.data.sets.filmed import SIGNALS, main_track, signal_videos
from ros2_skaa.data.sets.kinect import MSRC_HIT_ALLOWANCE
from ros2_skaa.evaluation.replay import Trace, replay, replay_trimmed
from ros2_skaa.evaluation.stream_metrics import (
    accuracy_at,
    calibration_error,
    confidences,
    score_events,
    timer_f1,
)
from ros2_skaa.evaluation.tables import format_table, summarise
from ros2_skaa.folders import data_folder
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Label, Scene, Track
from ros2_skaa.stream.examples import Shown, checked_examples
from ros2_skaa.stream.sampling import LONGEST_GAP
from ros2_skaa.stream.state import STATE_ACTIONS

Rows = Iterator[tuple[str, dict[str, object]]]

HELD_OUT = ("hdm05", "humanact12", "msrc12")
DESIGN_PEOPLE = {"msrc12": {"11", "12", "13", "14", "15"}, "signals": {"1", "2"}}
TUTORIAL_TEST_PEOPLE = {"2", "4", "6", "8", "10"}
RATIOS = (0.3, 0.5, 0.9)
LEGS = [index for index, name in enumerate(BODY15.joints) if name.endswith(("knee", "ankle"))]
# Model-written, once, before any result.
GESTURES = {
    "lift outstretched arms": "both straight arms are lifted out to the sides",
    "duck": "the knees bend and the body crouches low, then comes up again",
    "push right": "the right hand sweeps horizontally out to the right",
    "hands to the eyes like goggles": "both hands come up to the eyes",
    "wind both arms in circles": "both hands move in circles in front of the body",
    "shoot a pistol": "both arms are extended forward with the hands together",
    "bow": "the torso bends forward at the waist and comes back upright",
    "throw": "one hand goes back over the shoulder and swings forward fast",
    "hands on the head": "both hands go to the top of the head",
    "reach over the shoulder": "one hand reaches behind the shoulder, then comes to the front",
    "beat the air with both hands": "both hands are raised and pump up and down repeatedly",
    "kick": "one leg swings forward fast",
}
# Model-written from the set's own account of each, once, before any result.
OTHER_SIGNALS = {
    "no": "a raised index finger wags from side to side",
    "slowdown": "an open hand pats the air downwards, palm down",
    "back": "both open palms push away from the chest repeatedly",
    "turnback": "a raised index finger draws circles in the air",
    "continue": "one hand sweeps sideways repeatedly, waving someone on",
    "shrug": "the shoulders lift and both forearms turn out with the palms up",
}
# Places of the lexicon, and model-written words for them.
ARM_POSES = {
    "side": "{} arm straight out to the side",
    "up": "{} arm straight up",
    "front": "{} arm held out in front",
    "hip": "{} hand on the hip",
    "crown": "{} hand on top of the head",
}
SIDES = (("left", "L", "R"), ("right", "R", "L"))
NOT_GESTURES = {*STATE_ACTIONS, "sit down", "stand up"}
ARM_GESTURES = [name for name in GESTURES if name not in ("duck", "bow", "kick")]
# Held-out classes whose published labels give the limb or direction: (set, class) -> true, false.
PAIRS = {
    "left, right": {
        ("hdm05", "kick forward"): ("kick with the left leg", "kick with the right leg"),
        ("hdm05", "grab from high up"): ("raise the right arm", "raise the left arm"),
        ("hdm05", "put something on the floor"): (
            "reach down with the right hand",
            "reach down with the left hand",
        ),
        ("msrc12", "push right"): ("move a hand to the right", "move a hand to the left"),
    },
    "arm, leg": {
        ("hdm05", "kick forward"): ("raise a leg", "raise an arm"),
        ("hdm05", "grab from high up"): ("raise an arm", "raise a leg"),
        ("msrc12", "kick"): ("swing a leg", "swing an arm"),
        ("msrc12", "throw"): ("swing an arm", "swing a leg"),
    },
    "up, down": {
        ("hdm05", "grab from high up"): ("reach up", "reach down"),
        ("hdm05", "put something on the floor"): ("reach down", "reach up"),
        ("hdm05", "lie down"): ("the body goes down", "the body goes up"),
    },
}
# Classes of the held-out sets that are none of the default actions, nor a part of one.
UNLISTED = {
    "hdm05": ("elbow to knee", "squat"),
    "humanact12": ("drink", "eat", "make a phone call", "turn a steering wheel", "lift a dumbbell"),
    "msrc12": ("duck", "bow", "hands to the eyes like goggles", "wind both arms in circles"),
}


@cache
def clips_of(name: str) -> list[Clip]:
    return load_set(name, data_folder())


def is_judged(name: str, person: str, design: bool) -> bool:
    return (person in DESIGN_PEOPLE[name]) == design


def streams(design: bool) -> list[Clip]:
    return [clip for clip in clips_of("msrc12") if is_judged("msrc12", clip.subject, design)]


def actions_of(name: str) -> list[tuple[str, Track, Label]]:
    return [(c.subject, c.tracks[0], label) for c in clips_of(name) for label in c.labels]


def classes_of(name: str) -> list[str]:
    return sorted({label.action for _, _, label in actions_of(name)})


def by_ratio(traces: Sequence[Trace]) -> dict[str, float]:
    return {f"at {ratio}": accuracy_at(traces, ratio) for ratio in RATIOS}


def rounded(figures: dict[str, float], digits: int = 1) -> dict[str, object]:
    return {name: round(value, digits) for name, value in figures.items()}


def without_legs(track: Track) -> Track:
    joints = track.joints.copy()
    joints[:, LEGS] = np.nan
    return Track(track.stamps, joints)


def teach_all(
    anticipator: Anticipator,
    shown: Mapping[str, Sequence[Track]],
    words: Mapping[str, Sequence[str]],
) -> None:
    """The list becomes `words`, and the actions that are shown."""
    stored = {
        name: Shown(checked_examples(name, [(track.stamps, track.joints) for track in tracks]))
        for name, tracks in shown.items()
    }
    anticipator.catalogue.set_actions(words, {}, {}, stored=stored)


def unknown_as(name: str) -> str:
    """A name that the model does not store, so that its words add nothing."""
    return f"{name} #"


def renamed(label: Label) -> Label:
    return replace(label, action=unknown_as(label.action))


def is_unbroken(track: Track) -> bool:
    seen = track.stamps[np.isfinite(track.joints).any(axis=(1, 2))]
    return len(seen) > 5 and np.diff(seen).max() < LONGEST_GAP


def from_different_people(
    offered: Sequence[tuple[str, Track]], count: int, rng: np.random.Generator
) -> list[Track]:
    """Someone gives a second example only once everyone has given one."""
    given: dict[str, int] = defaultdict(int)
    ranked = []
    for person, track in (offered[index] for index in rng.permutation(len(offered))):
        if is_unbroken(track):
            given[person] += 1
            ranked.append((given[person], track))
    return [track for _, track in sorted(ranked, key=lambda pair: pair[0])[:count]]


def event_figures(traces: Sequence[Trace]) -> dict[str, float]:
    """Of MSRC-12's streams, in percent but for the rate and the time."""
    figures = score_events(traces, MSRC_HIT_ALLOWANCE).figures()
    errors = {f"ece {k}": calibration_error(*frames) for k, frames in confidences(traces).items()}
    shares = {"f1": figures["f1"], "timer f1": timer_f1(traces, MSRC_HIT_ALLOWANCE)}
    shares |= {name: figures[name] for name in ("recall", "precision")} | errors
    return {name: 100 * share for name, share in shares.items()} | {
        "false a minute": figures["false_triggers_per_minute"],
        "seconds to a hit": figures["time_to_hit"],
    }


def names(anticipator: Anticipator, design: bool) -> Rows:
    for name in HELD_OUT:
        anticipator.set_actions({action: [] for action in classes_of(name)})
        traces = [replay_trimmed(anticipator, track, label) for _, track, label in actions_of(name)]
        yield name, rounded({"chance": 100 / len(classes_of(name))} | by_ratio(traces))


def taught(anticipator: Anticipator, design: bool) -> Rows:
    """Each of three seeds draws the teachers, three examples a class, and 200 others' actions."""
    for name in HELD_OUT:
        actions, runs = actions_of(name), []
        for seed in range(3):
            rng = np.random.default_rng(seed)
            people = rng.permutation(sorted({person for person, _, _ in actions}))
            teachers = set(people[: (len(people) + 1) // 2])
            shuffled = [actions[index] for index in rng.permutation(len(actions))]
            shown: dict[str, list[Track]] = defaultdict(list)
            for person, track, label in shuffled:
                if person in teachers and len(shown[unknown_as(label.action)]) < 3:
                    shown[unknown_as(label.action)].append(track.between(label.start, label.end))
            teach_all(anticipator, shown, {})
            tested = [
                (t, renamed(label)) for person, t, label in shuffled if person not in teachers
            ]
            runs.append(by_ratio([replay_trimmed(anticipator, *each) for each in tested[:200]]))
        yield name, dict(summarise(runs))


def captions(anticipator: Anticipator, design: bool) -> Rows:
    """Each of 12 draws gives each class one person's sentence on a clip, and tests 150 others."""
    clips, written = clips_of("humanact12"), defaultdict(list)
    action_of = {clip.name: clip.labels[0].action for clip in clips}
    with (data_folder() / "captions" / "humanact12.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            written[action_of[row["clip"]]].append(row)
    runs = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        drawn = {action: rows[rng.integers(len(rows))] for action, rows in written.items()}
        anticipator.set_actions({unknown_as(name): [row["text"]] for name, row in drawn.items()})
        others = [clip for clip in clips if clip.name != drawn[action_of[clip.name]]["clip"]]
        tested = [others[index] for index in rng.permutation(len(others))[:150]]
        traces = [replay_trimmed(anticipator, c.tracks[0], renamed(c.labels[0])) for c in tested]
        runs.append(by_ratio(traces))
    yield "humanact12", dict(summarise(runs))


def pairs(anticipator: Anticipator, design: bool) -> Rows:
    for contrast, cases in PAIRS.items():
        figures = {}
        for (name, action), (true, false) in cases.items():
            anticipator.set_actions({action: [true], "the opposite": [false]})
            chosen = [(t, label) for _, t, label in actions_of(name) if label.action == action]
            figures[action] = accuracy_at([replay_trimmed(anticipator, *c) for c in chosen], 0.9)
        worst = min(figures, key=figures.__getitem__)
        yield (
            contrast,
            {
                "at 0.9": round(np.mean([*figures.values()]), 1),
                "worst": f"{worst}: {figures[worst]:.0f}",
            },
        )


def hidden_legs(anticipator: Anticipator, design: bool) -> Rows:
    anticipator.set_actions({action: [] for action in GESTURES})
    chosen = [(t, label) for _, t, label in actions_of("msrc12") if label.action in ARM_GESTURES][
        ::3
    ]
    for row, change in (("legs seen", lambda track: track), ("legs hidden", without_legs)):
        cuts = [(change(track.between(label.start, label.end)), label) for track, label in chosen]
        yield row, rounded(by_ratio([replay_trimmed(anticipator, *cut) for cut in cuts]))


def gestures(anticipator: Anticipator, design: bool) -> Rows:
    anticipator.set_actions({name: [name, text] for name, text in GESTURES.items()})
    traces = [replay(anticipator, clip.tracks[0], clip.labels) for clip in streams(design)]
    yield "a name and a sentence", rounded(event_figures(traces), 2)


def taught_by_others(
    anticipator: Anticipator, design: bool, count: int, seed: int, with_words: bool
) -> dict[str, float]:
    """Two people at a time are tested, and everyone else may teach."""
    rng, judged, traces = np.random.default_rng(seed), streams(design), []
    people = rng.permutation(sorted({clip.subject for clip in judged})).tolist()
    for tested in np.array_split(people, 5):
        offered = defaultdict(list)
        for clip in judged if design else clips_of("msrc12"):
            for label in clip.labels if clip.subject not in tested else ():
                example = clip.tracks[0].between(label.start, label.end)
                offered[unknown_as(label.action)].append((clip.subject, example))
        shown = {name: from_different_people(each, count, rng) for name, each in offered.items()}
        words = {unknown_as(name): [f"{name}: {text}"] for name, text in GESTURES.items()}
        teach_all(anticipator, shown, words if with_words else {})
        traces += [
            replay(anticipator, clip.tracks[0], list(map(renamed, clip.labels)))
            for clip in judged
            if clip.subject in tested and unknown_as(clip.labels[0].action) in shown
        ]
    return event_figures(traces)


def teaching(anticipator: Anticipator, design: bool) -> Rows:
    runs = [taught_by_others(anticipator, design, 3, seed, False) for seed in range(3)]
    yield "three examples from others", dict(summarise(runs))


def teaching_more(anticipator: Anticipator, design: bool) -> Rows:
    """One draw each. People who teach themselves give their first repeats, and do the rest."""
    yield "three from others, and words", rounded(taught_by_others(anticipator, design, 3, 0, True))
    yield "one from another", rounded(taught_by_others(anticipator, design, 1, 0, False))
    for row, count in (("three of their own", 3), ("one of their own", 1)):
        traces = []
        for person in sorted({clip.subject for clip in streams(design)}):
            theirs = [clip for clip in streams(design) if clip.subject == person]
            shown = {
                unknown_as(clip.labels[0].action): [
                    clip.tracks[0].between(label.start, label.end) for label in clip.labels[:count]
                ]
                for clip in theirs
            }
            teach_all(anticipator, shown, {})
            for clip in theirs:
                trace = replay(anticipator, clip.tracks[0], list(map(renamed, clip.labels)))
                traces.append(after(trace, count))
        yield row, rounded(event_figures(traces))


def after(trace: Trace, repeats: int) -> Trace:
    """What is left of a trace once so many of its labels have closed."""
    start = trace.labels[repeats - 1].end
    first = int(trace.stamps.searchsorted(start))
    return replace(
        trace,
        stamps=trace.stamps[first:],
        predictions=trace.predictions[first:],
        events=[event for event in trace.events if event.stamp > start],
        labels=trace.labels[repeats:],
        seconds=trace.stamps[-1] - start,
    )


def fine_tuned(anticipator: Anticipator, design: bool) -> Rows:
    """For the model that docs/tutorial.md trains, with its own list."""
    people = DESIGN_PEOPLE["msrc12"] if design else TUTORIAL_TEST_PEOPLE
    clips = [clip for clip in clips_of("msrc12") if clip.subject in people]
    traces = [replay(anticipator, clip.tracks[0], clip.labels) for clip in clips]
    yield "msrc12", rounded(event_figures(traces), 2)


def other_signals(anticipator: Anticipator, design: bool) -> Rows:
    """From pixels, beside the default list. For the model of `without_six_signals.yaml`."""
    filmed = [
        (video.subject, video.kind, track)
        for video in signal_videos(data_folder() / "signals")
        if (track := main_track(video.frames()))
    ]
    defaults: dict[str, list[str]] = {name: [] for name in anticipator.default_actions}
    judged = sorted({person for person, _, _ in filmed if is_judged("signals", person, design)})

    def outcomes(person: str) -> Iterator[tuple[str, bool, bool]]:
        for _, kind, track in (each for each in filmed if each[0] == person):
            events = replay(anticipator, track, [], Scene(from_pixels=True)).events
            said = {event.action for event in events} - NOT_GESTURES
            truth = unknown_as(kind) if kind in OTHER_SIGNALS else SIGNALS[kind]
            yield kind, truth in said, bool(said - {truth})

    def figures(found: Sequence[tuple[str, bool, bool]]) -> dict[str, object]:
        kinds, right, wrong = map(np.array, zip(*found, strict=True))
        is_new, is_none = np.isin(kinds, [*OTHER_SIGNALS]), np.isin(kinds, ["random", "static"])
        flags = {"recall": right[is_new], "wrong": wrong[is_new]}
        flags |= {kind: right[kinds == kind] for kind in OTHER_SIGNALS}
        flags["listed signals: recall"] = right[~is_new & ~is_none]
        flags |= {"their wrong": wrong[~is_new & ~is_none], "no signal: wrong": wrong[is_none]}
        return {name: round(100 * each.mean()) for name, each in flags.items()}

    described = {unknown_as(kind): [text] for kind, text in OTHER_SIGNALS.items()}
    for row, words in (("not on the list", {}), ("a sentence", described)):
        anticipator.set_actions(defaults | words)
        yield row, figures([each for person in judged for each in outcomes(person)])
    found: list[tuple[str, bool, bool]] = []
    for seed, person in product(range(3), judged):
        rng = np.random.default_rng(seed)
        shown = {
            unknown_as(kind): from_different_people(
                [(who, track) for who, what, track in filmed if what == kind and who != person],
                3,
                rng,
            )
            for kind in OTHER_SIGNALS
        }
        teach_all(anticipator, shown, defaults)
        found += outcomes(person)
    yield "three examples from others; three draws", figures(found)


def conditions(anticipator: Anticipator, design: bool) -> Rows:
    """Generated poses, against a description of one arm, or two that must both hold."""
    rng, fired = np.random.default_rng(int(design)), defaultdict(list)

    def ask(words: list[str], scripts: dict[str, list[str]]) -> None:
        anticipator.set_actions({unknown_as("pose"): words})
        for row, ways in scripts.items():
            for script in ways:
                track = perform(Entry(("pose",), (f"{script}; hold 2",), side="right"), rng).track
                fired[row].append(bool(replay(anticipator, track, []).events))

    for (place, words), (side, own, other) in product(ARM_POSES.items(), SIDES):
        scripts = {"one arm": f"{own} {place}", "the other arm": f"{other} {place}"}
        ask([words.format(side)], {row: 4 * [script] for row, script in scripts.items()})
    for (left, left_words), (right, right_words) in permutations(ARM_POSES.items(), 2):
        ways = {
            "two, and both hold": 2 * [f"L {left}, R {right}"],
            "two, and one holds": [f"L {left}", f"R {right}"],
            "two, on the other arms": 2 * [f"R {left}, L {right}"],
        }
        ask([left_words.format("left"), right_words.format("right")], ways)
    for row, flags in fired.items():
        yield row, {"poses": len(flags), "with an event, %": round(100 * np.mean(flags))}


def degraded(anticipator: Anticipator, design: bool) -> Rows:
    anticipator.set_actions({name: [name, text] for name, text in GESTURES.items()})
    for name, degrade in ({"as recorded": lambda track: track} | DEGRADATIONS).items():
        traces = [replay(anticipator, degrade(c.tracks[0]), c.labels) for c in streams(design)]
        figures = event_figures(traces)
        yield name, rounded({column: figures[column] for column in ("f1", "timer f1")})


def unlisted(anticipator: Anticipator, design: bool) -> Rows:
    anticipator.set_actions({action: [] for action in anticipator.default_actions})
    for name, classes in UNLISTED.items():
        clips = streams(design) if name == "msrc12" else clips_of(name)
        chosen = [clip for clip in clips if clip.labels[0].action in classes]
        score = score_events(replay(anticipator, clip.tracks[0], []) for clip in chosen)
        minutes = score.seconds / 60
        fired = [event.action for event in score.false_triggers]
        figures = rounded({"minutes": minutes, "triggers a minute": len(fired) / minutes}, 2)
        yield name, figures | {"mostly": max(sorted(fired), key=fired.count, default="")}


def main() -> None:
    ranking = (names, taught, captions, pairs, hidden_legs, conditions)
    events = (gestures, teaching, teaching_more, fine_tuned, other_signals, degraded, unlisted)
    measures = {measure.__name__.replace("_", "-"): measure for measure in (*ranking, *events)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("measures", nargs="+", choices=measures)
    parser.add_argument("--model", help="a model folder; default: the shipped model")
    parser.add_argument("--design", action="store_true")
    arguments = parser.parse_args()
    for name in arguments.measures:
        rows = dict(measures[name](Anticipator.load(arguments.model), arguments.design))
        print(f"{name}\n{format_table(rows)}\n", flush=True)


if __name__ == "__main__":
    main()
