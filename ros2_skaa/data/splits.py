"""Which people and which classes of the small sets are kept out of training.

`unseen.json` holds what `draw_splits` drew.
"""

import json
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ros2_skaa.data.clips import Clip
from ros2_skaa.errors import InputError

TRAINING_PEOPLE = {
    "utkinect": ("1", "3", "5", "7", "9"),
    "utd_mhad": ("1", "3", "5", "7"),
    # Every other adult, then every other child, in order of number.
    "kinder_gator": ("565", "604", "876", "921", "970", "103", "169", "337", "474", "644"),
}


def split_people(data_set: str, clips: Sequence[Clip]) -> tuple[list[Clip], list[Clip]]:
    """The training clips and the test clips."""
    if data_set not in TRAINING_PEOPLE:
        raise InputError(f"{data_set} has no split by person; {', '.join(TRAINING_PEOPLE)} have")
    trains = TRAINING_PEOPLE[data_set]
    return [c for c in clips if c.subject in trains], [c for c in clips if c.subject not in trains]


SEED = 0
NAMES = ("1", "2", "3", "development")
_UNSEEN_PER_SPLIT = 5

# Synonyms and mirrored twins (model-labelled): training on one would give the others away.
FAMILIES = {
    "kinder_gator": (
        ("raise your hand", "raise your other hand"),
        ("wave your hand", "wave your other hand"),
        ("raise your arm to one side", "raise your arm to the other side"),
        ("bend your knee while raising your leg", "bend your other knee while raising your leg"),
        (
            "put your hands on your hips and lean to the side",
            "put your hands on your hips and lean to the other side",
        ),
        ("lift your leg to one side", "lift your leg to the other side"),
        (
            "walk in place",
            "walk in place as fast as you can",
            "run in place",
            "run in place as fast as you can",
        ),
        ("jump", "jump as high as you can"),
        ("draw a circle", "draw the letter c"),
        ("make the letter t", "fly like an airplane"),
        (
            "swipe across an imaginary screen in front of you from right to left",
            "swipe across an imaginary screen in front of you from left to right",
        ),
        (
            "kick a ball",
            "kick a ball as far as you can",
            "kick a ball with the other leg",
            "kick a ball as far as you can with the other leg",
        ),
        (
            "throw a ball",
            "throw a ball as far as you can",
            "throw a ball with your other arm",
            "throw a ball as far as you can with the other arm",
        ),
    ),
    "utd_mhad": (
        ("swipe left", "swipe right"),
        ("draw a circle clockwise", "draw a circle counter-clockwise"),
        ("throw", "pick up and throw"),
        ("baseball swing", "tennis swing"),
        ("jog in place", "walk in place"),
    ),
}


@dataclass(frozen=True)
class ClassSplit:
    unseen: tuple[str, ...]  # the classes to tell apart, no two of one family
    withheld: tuple[str, ...]  # those and the rest of their families: none may be trained on


def class_split(data_set: str, name: str) -> ClassSplit:
    splits = json.loads(Path(__file__).with_name("unseen.json").read_text())
    if name not in splits.get(data_set, ()):
        raise InputError(
            f"{data_set} has no split of unseen classes {name!r}; "
            f"{' and '.join(splits)} have {', '.join(NAMES)}"
        )
    return ClassSplit(**{key: tuple(classes) for key, classes in splits[data_set][name].items()})


def draw_splits(data_set: str, classes: Iterable[str]) -> dict[str, ClassSplit]:
    """Deal whole families into disjoint splits, and pick one class of each family to be asked."""
    grouped = FAMILIES[data_set]
    families = sorted([*grouped, *((name,) for name in set(classes).difference(*grouped))])
    chance = random.Random(SEED)
    chance.shuffle(families)
    splits = {}
    for name in NAMES:
        dealt = [families.pop() for _ in range(_UNSEEN_PER_SPLIT)]
        unseen = sorted(chance.choice(family) for family in dealt)
        withheld = sorted(member for family in dealt for member in family)
        splits[name] = ClassSplit(tuple(unseen), tuple(withheld))
    return splits
