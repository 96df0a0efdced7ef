"""The accuracy of a model that reads text, on real recordings that it was not trained on.

    python -m benchmarks.accuracy names taught pairs hidden-legs gestures degraded unlisted

Every figure comes from the `Anticipator`.
"""

import argparse
import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.degradations import DEGRADATIONS
from ros2_skaa import Anticipator
from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets import load_set
from ros2_skaa.data.sets.msrc12 import HIT_ALLOWANCE
from ros2_skaa.evaluation.replay import Trace, replay, replay_trimmed
from ros2_skaa.evaluation.stream_metrics import (
    accuracy_at,
    calibration_error,
    confidences,
    score_events,
    timer_f1,
)
from ros2_skaa.evaluation.tables import format_table, summarise
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Label, Track

Rows = Iterator[tuple[str, dict[str, object]]]

HELD_OUT = ("hdm05", "humanact12", "msrc12")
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
    return load_set(name, Path(os.environ.get("SKAA_DATA", "../shared/data")))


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


def names(anticipator: Anticipator) -> Rows:
    for name in HELD_OUT:
        anticipator.set_actions({action: [] for action in classes_of(name)})
        traces = [replay_trimmed(anticipator, track, label) for _, track, label in actions_of(name)]
        yield name, rounded({"chance": 100 / len(classes_of(name))} | by_ratio(traces))


def taught(anticipator: Anticipator) -> Rows:
    """Each of three seeds draws the teachers, three examples a class, and 200 others' actions."""
    for name in HELD_OUT:
        actions, runs = actions_of(name), []
        for seed in range(3):
            rng = np.random.default_rng(seed)
            people = rng.permutation(sorted({person for person, _, _ in actions}))
            teachers = set(people[: (len(people) + 1) // 2])
            shuffled = [actions[index] for index in rng.permutation(len(actions))]
            anticipator.set_actions({})
            for action in classes_of(name):
                shown = [
                    track.between(label.start, label.end)
                    for person, track, label in shuffled
                    if person in teachers and label.action == action
                ]
                if shown:
                    anticipator.teach(action, [(cut.stamps, cut.joints) for cut in shown[:3]])
            tested = [(track, label) for person, track, label in shuffled if person not in teachers]
            runs.append(by_ratio([replay_trimmed(anticipator, *each) for each in tested[:200]]))
        yield name, dict(summarise(runs))


def pairs(anticipator: Anticipator) -> Rows:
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


def hidden_legs(anticipator: Anticipator) -> Rows:
    anticipator.set_actions({action: [] for action in GESTURES})
    chosen = [(t, label) for _, t, label in actions_of("msrc12") if label.action in ARM_GESTURES][
        ::3
    ]
    for row, change in (("legs seen", lambda track: track), ("legs hidden", without_legs)):
        cuts = [(change(track.between(label.start, label.end)), label) for track, label in chosen]
        yield row, rounded(by_ratio([replay_trimmed(anticipator, *cut) for cut in cuts]))


def gestures(anticipator: Anticipator) -> Rows:
    anticipator.set_actions({name: [name, text] for name, text in GESTURES.items()})
    traces = [replay(anticipator, clip.tracks[0], clip.labels) for clip in clips_of("msrc12")]
    errors = {
        f"ece {kind}": calibration_error(*frames) for kind, frames in confidences(traces).items()
    }
    timer = {"timer f1": timer_f1(traces, HIT_ALLOWANCE)}
    yield "msrc12", rounded(score_events(traces, HIT_ALLOWANCE).figures() | timer | errors, 3)


def degraded(anticipator: Anticipator) -> Rows:
    anticipator.set_actions({name: [name, text] for name, text in GESTURES.items()})
    for name, degrade in ({"as recorded": lambda track: track} | DEGRADATIONS).items():
        traces = (replay(anticipator, degrade(c.tracks[0]), c.labels) for c in clips_of("msrc12"))
        yield name, {"f1": round(score_events(traces, HIT_ALLOWANCE).figures()["f1"], 3)}


def unlisted(anticipator: Anticipator) -> Rows:
    anticipator.set_actions({action: [] for action in anticipator.default_actions})
    for name, classes in UNLISTED.items():
        chosen = [clip for clip in clips_of(name) if clip.labels[0].action in classes]
        score = score_events(replay(anticipator, clip.tracks[0], []) for clip in chosen)
        minutes = score.seconds / 60
        fired = [event.action for event in score.false_triggers]
        figures = rounded({"minutes": minutes, "triggers a minute": len(fired) / minutes}, 2)
        yield name, figures | {"mostly": max(sorted(fired), key=fired.count, default="")}


def main() -> None:
    measures = {
        m.__name__.replace("_", "-"): m
        for m in (names, taught, pairs, hidden_legs, gestures, degraded, unlisted)
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("measures", nargs="+", choices=measures)
    parser.add_argument("--model", help="a model folder; default: the shipped model")
    arguments = parser.parse_args()
    for name in arguments.measures:
        rows = dict(measures[name](Anticipator.load(arguments.model)))
        print(f"{name}\n{format_table(rows)}\n", flush=True)


if __name__ == "__main__":
    main()
