"""`skaa train`: fine-tune on labelled recordings, or follow a recipe."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ros2_skaa.atomic import check_writable
from ros2_skaa.cli import options
from ros2_skaa.cli.labelled import LabelFiles, is_config, load_takes
from ros2_skaa.errors import InputError, needs_extra

if TYPE_CHECKING:
    from ros2_skaa.training.fine_tune_split import Split

_STEPS = 1000


def train(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...",
            help="Labelled recordings, best with a folder for each person; or one recipe (.yaml).",
            readable=False,
        ),
    ],
    reading: options.InputOptions,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="The model to write. Default: model."),
    ] = None,
    labels: LabelFiles = None,
    model: options.ModelFolder = None,
    steps: Annotated[
        int | None, typer.Option(min=2, help=f"How long to train. Default: {_STEPS}.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Another gives another model.")] = 0,
    device: options.DeviceChoice = options.Device.auto,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the model at --output if there is one.")
    ] = False,
) -> None:
    """Fine-tune a model on your recordings, or follow a recipe.

    Whatever has no label counts as idle.
    """
    with needs_extra("train"):
        from ros2_skaa.model.export import check_replaceable
        from ros2_skaa.training import train as training
        from ros2_skaa.training.fine_tune import fine_tune
    from ros2_skaa.formats.files import naming
    from ros2_skaa.model.folder import SHIPPED, read_model
    from ros2_skaa.training.fine_tune_split import split
    from ros2_skaa.training.recipe import read_recipe

    if any(map(is_config, inputs)):
        given = [inputs[1:], output, labels, model, steps, seed, reading.any_given]
        if any(given) or device.value != "auto":
            raise InputError("a recipe holds all of its settings: give it alone")
        recipe = read_recipe(inputs[0])
        with naming(recipe.output):
            check_writable(recipe.output / "model")
        typer.echo(training.train(recipe))
        return
    output = output or Path("model")
    check_replaceable(output)
    with naming(output):
        if output.exists() and any(output.iterdir()) and not overwrite:
            raise InputError("holds a model already; --overwrite replaces it")
        check_writable(output)
    base = read_model(model or SHIPPED)
    parts = split(load_takes(inputs, labels, reading))
    typer.echo(_describe(parts), err=True)
    outcome = fine_tune(base, parts, steps or _STEPS, device.value, seed)
    with naming(output):
        outcome.write(output)
    typer.echo(
        f"In validation, event F1 {outcome.validation['f1']:.2f} and "
        f"{outcome.validation['false_triggers_per_minute']:.1f} false triggers a minute.",
        err=True,
    )
    typer.echo(output)


def _describe(parts: "Split") -> str:
    held, kept = (sum(len(t.labels) for t in takes) for takes in (parts.validation, parts.training))
    where = ", ".join(dict.fromkeys(str(take.recording) for take in parts.validation))
    return f"Split by {parts.by}: {kept} labels train, and {held} validate, from {where}"
