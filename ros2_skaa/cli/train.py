"""`skaa train`."""

from pathlib import Path
from typing import Annotated

import typer

from ros2_skaa.errors import InputError


def train(config: Annotated[Path, typer.Argument(help="A recipe: see config/recipes.")]) -> None:
    """Train a model, or resume its training, and write the folder that the node loads."""
    try:
        from ros2_skaa.training import train as training
        from ros2_skaa.training.recipe import read_recipe
    except ImportError as error:
        raise InputError(f"{error}: install the `train` extra, pip install '.[train]'") from error
    print(training.train(read_recipe(config)))
