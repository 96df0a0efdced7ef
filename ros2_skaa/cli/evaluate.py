"""`skaa evaluate`: rerun one table of the papers."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from ros2_skaa.errors import InputError


class Device(str, Enum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


def evaluate(
    inputs: Annotated[
        list[Path], typer.Argument(help="Experiment files, such as config/experiments/jhmdb.yaml.")
    ],
    data: Annotated[
        Path, typer.Option(envvar="SKAA_DATA", help="The folder that holds the data sets.")
    ] = Path("data"),
    output: Annotated[Path, typer.Option(help="Where tables, plots and checkpoints go.")] = Path(
        "runs/experiments"
    ),
    device: Annotated[Device, typer.Option(help="Where to train.")] = Device.auto,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Cells to run at once. Default: one for each GPU.")
    ] = None,
) -> None:
    """Train and score an experiment, print its table, and write JSON and plots.

    Finished cells are skipped, and an interrupted one resumes.
    """
    _evaluate_experiments(inputs, data, output, device, jobs)


def _evaluate_experiments(
    files: list[Path], data: Path, output: Path, device: Device, jobs: int | None
) -> None:
    try:
        from ros2_skaa.experiments.report import write_report
        from ros2_skaa.experiments.sweep import run_table
        from ros2_skaa.experiments.table_file import read_table
        from ros2_skaa.experiments.workspace import Workspace
    except ModuleNotFoundError as error:
        raise InputError(f"experiments need {error.name}: install ros2_skaa[train]") from error

    tables = [read_table(file) for file in files]
    try:
        (output / "tables").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{output}: {error.strerror}") from error
    for table in tables:
        if outcomes := run_table(table, Workspace(data, output, table.folder, device.value), jobs):
            folder = output / "tables" / table.name
            typer.echo(write_report(table, outcomes, folder))
            typer.echo(f"JSON and plots: {folder}", err=True)
