"""Retrains a recipe without each split's unseen classes, and asks for them in words.

    python -m benchmarks.zero_shot config/recipes/base.yaml --steps 1500

One model serves the split of the same number in both sets, and is trained on neither's classes.
The test clips are those of the papers' protocol: the unseen classes, by the other people.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
import yaml

from benchmarks.accuracy import RATIOS, by_ratio, classes_of, clips_of
from ros2_skaa import Anticipator
from ros2_skaa.data.captions.words import class_notes
from ros2_skaa.data.splits import TRAINING_PEOPLE, class_split, split_people
from ros2_skaa.evaluation.replay import Trace, replay_trimmed
from ros2_skaa.evaluation.tables import format_table, summarise
from ros2_skaa.training.recipe import Recipe, read_recipe
from ros2_skaa.training.train import train

WORDS = yaml.safe_load(Path(__file__).with_name("unseen_words.yaml").read_bytes())
SPLITS = ("1", "2", "3")


def without_split(recipe: Recipe, split: str, steps: int) -> Recipe:
    sets = [
        source.model_copy(update={"subjects": [*TRAINING_PEOPLE[source.name]], "validation": []})
        if source.name in WORDS
        else source
        for source in recipe.sets
        if source.labelling != "partial"  # what lies between its labels could be anything
    ]
    withheld = [name for data_set in WORDS for name in class_split(data_set, split).withheld]
    return recipe.model_copy(
        update={
            "output": recipe.output / f"without_split{split}",
            "sets": sets,
            "forecast": False,
            "leave_out": withheld + [word for words in WORDS.values() for word in words[split]],
            "loop": recipe.loop.model_copy(update={"steps": steps}),
        }
    )


def label_accuracy(traces: list[Trace], ratio: float) -> float:
    """As a robot hears it: idle and unknown are wrong answers."""
    right = []
    for trace in traces:
        (label,) = trace.labels
        said = trace.prediction_at(label.start + ratio * (label.end - label.start))
        right.append(said is not None and said.label == label.action)
    return 100 * float(np.mean(right))


def measure(anticipator: Anticipator, data_set: str, split: str) -> dict[str, dict[str, float]]:
    unseen = class_split(data_set, split).unseen
    _, clips = split_people(data_set, clips_of(data_set))
    tested = [(clip.tracks[0], clip.labels[0]) for clip in clips if clip.labels[0].action in unseen]

    def ask(actions: dict[str, list[str]]) -> list[Trace]:
        anticipator.set_actions(actions)
        return [replay_trimmed(anticipator, *each) for each in tested]

    def described(names: list[str] | tuple[str, ...]) -> dict[str, list[str]]:
        return {name: [name, class_notes()[name][1]] for name in names}

    among_all = ask(described(classes_of(data_set)))
    return {
        "by name": by_ratio(ask({name: [] for name in unseen})),
        "name and sentence": by_ratio(ask(described(unseen))),
        "among all, with idle": {f"at {r}": label_accuracy(among_all, r) for r in RATIOS},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("recipe", type=Path)
    parser.add_argument("--steps", type=int, help="default: the recipe's")
    arguments = parser.parse_args()
    recipe, runs = read_recipe(arguments.recipe), defaultdict(list)
    for split in SPLITS:
        model = train(without_split(recipe, split, arguments.steps or recipe.loop.steps))
        for data_set in WORDS:
            for row, figures in measure(Anticipator.load(model), data_set, split).items():
                runs[f"{data_set}, {row}"].append(figures)
    print(format_table({row: dict(summarise(figures)) for row, figures in runs.items()}))


if __name__ == "__main__":
    main()
