"""Trains a recipe with several seeds, and tests it in stream on the people whom it leaves out.

python -m benchmarks.trained_streams config/recipes/utkinect.yaml
"""

import argparse
from pathlib import Path

from benchmarks.degradations import DEGRADATIONS
from ros2_skaa import Anticipator
from ros2_skaa.data.sets import load_set
from ros2_skaa.evaluation.replay import replay
from ros2_skaa.evaluation.stream_metrics import (
    accuracy_at,
    calibration_error,
    confidences,
    score_events,
)
from ros2_skaa.evaluation.tables import format_table, summarise
from ros2_skaa.training.recipe import Recipe, read_recipe
from ros2_skaa.training.train import train


def measure(recipe: Recipe, seed: int) -> dict[str, float]:
    loop = recipe.loop.model_copy(update={"seed": seed})
    seeded = recipe.model_copy(update={"loop": loop, "output": recipe.output / f"seed{seed}"})
    anticipator = Anticipator.load(train(seeded))
    source = recipe.sets[0]
    used = set(map(str, source.subjects))
    clips = [clip for clip in load_set(source.name, recipe.data_root) if clip.subject not in used]
    traces = [replay(anticipator, clip.tracks[0], clip.labels) for clip in clips]
    figures = {f"top-1 at {ratio}": accuracy_at(traces, ratio) for ratio in (0.1, 0.3, 0.5, 0.9)}
    figures |= score_events(traces).figures()
    figures["f1 without walk"] = score_events(traces, ignored=["walk"]).figures()["f1"]
    for kind, frames in confidences(traces).items():
        figures[f"calibration error, {kind} frames"] = calibration_error(*frames)
    for name, degrade in DEGRADATIONS.items():
        worse = (replay(anticipator, degrade(clip.tracks[0]), clip.labels) for clip in clips)
        figures[f"f1 with {name}"] = score_events(worse).figures()["f1"]
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("recipe", type=Path, help="its first set must name `subjects`")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    recipe = read_recipe(arguments.recipe)
    runs = [measure(recipe, seed) for seed in range(arguments.seeds)]
    rows = {
        name: {"mean": f"{summary.mean:.3f}", "spread": f"{summary.spread or 0:.3f}"}
        for name, summary in summarise(runs).items()
    }
    print(format_table(rows))


if __name__ == "__main__":
    main()
