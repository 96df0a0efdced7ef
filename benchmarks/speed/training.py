"""Samples a second in training, and the loader's share, by the shipped recipe on less motion."""

import io
import tempfile
import time
from argparse import Namespace
from contextlib import redirect_stderr
from pathlib import Path
from unittest.mock import patch

import numpy as np

from ros2_skaa.training.batches import Batcher
from ros2_skaa.training.recipe import GeneratedSource, read_recipe
from ros2_skaa.training.train import train

RECIPE = Path(__file__).parents[2] / "config/recipes/base.yaml"
STEPS = 50


def run(options: Namespace) -> None:
    starts, ends, draw = [], [], Batcher.draw

    def timed_draw(*arguments: object) -> object:
        starts.append(time.perf_counter())
        batch = draw(*arguments)
        ends.append(time.perf_counter())
        return batch

    recipe = read_recipe(RECIPE)
    with tempfile.TemporaryDirectory() as scratch, patch.object(Batcher, "draw", timed_draw):
        changes = {
            "output": Path(scratch),
            "sets": [],
            "background": False,
            "forecast": False,
            "generated": GeneratedSource(repeats=1, improvised=50, idle=50),
            "loop": recipe.loop.model_copy(update={"steps": STEPS, "device": options.device}),
        }
        with redirect_stderr(io.StringIO()):  # the progress bar
            train(recipe.model_copy(update=changes))
    step, loader = np.median(np.diff(starts)), np.median(np.subtract(ends, starts))
    print(
        f"  batch {recipe.batch}: {recipe.batch / step:.0f} samples a second; "
        f"the loader takes {1e3 * loader:.1f} of {1e3 * step:.1f} ms ({loader / step:.0%}), "
        f"and alone would give {recipe.batch / loader:.0f}"
    )
