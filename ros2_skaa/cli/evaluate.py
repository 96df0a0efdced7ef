"""`skaa evaluate`: judge models on labelled recordings, or rerun a table of the papers."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ros2_skaa.atomic import check_writable
from ros2_skaa.cli import options
from ros2_skaa.cli.labelled import LabelFiles, is_config, load_takes
from ros2_skaa.cli.options import Device
from ros2_skaa.errors import InputError, needs_extra
from ros2_skaa.formats.files import naming

if TYPE_CHECKING:
    from ros2_skaa.evaluation.takes import Take
    from ros2_skaa.stream.anticipator import Anticipator

_SHIPPED = "shipped"


def evaluate(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...",
            help="Labelled recordings; or experiment files, such as config/experiments/jhmdb.yaml.",
            readable=False,
        ),
    ],
    reading: options.InputOptions,
    labels: LabelFiles = None,
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model", metavar="DIR", help=f"A model, or `{_SHIPPED}`. Repeat to compare."
        ),
    ] = None,
    actions: options.ActionsFile = None,
    threshold: Annotated[
        float | None, typer.Option(help="The threshold to judge, in place of the model's own.")
    ] = None,
    budget: Annotated[
        float, typer.Option(min=0, help="False triggers a minute that the suggestion may cost.")
    ] = 1.0,
    early: Annotated[
        float | None,
        typer.Option(
            min=0, help="Seconds before a label from which an event hits it. Default: 0.3."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    output: Annotated[
        Path | None,
        typer.Option(
            *("--output", "-o"),
            metavar="DIR",
            help="Where reports and plots go. Default: runs/evaluation, or runs/experiments.",
        ),
    ] = None,
    device: options.DeviceChoice = Device.auto,
    data: Annotated[
        Path, typer.Option(envvar="SKAA_DATA", help="Experiments: the folder of data sets.")
    ] = Path("data"),
    jobs: Annotated[
        int | None,
        typer.Option(min=1, help="Experiments: cells to run at once. Default: one for each GPU."),
    ] = None,
) -> None:
    """Judge a model on labelled recordings, or run experiments.

    An experiment's finished cells are skipped, and an interrupted one resumes.
    """
    if any(map(is_config, inputs)):
        if not all(map(is_config, inputs)) or any([labels, models, actions, threshold, as_json]):
            raise InputError("experiment files take no recordings, nor options for recordings")
        _evaluate_experiments(inputs, data, output or Path("runs/experiments"), device, jobs)
        return

    from ros2_skaa.cli.playback import load_anticipator
    from ros2_skaa.evaluation.replay import replay
    from ros2_skaa.evaluation.stream_metrics import EARLY_ALLOWANCE
    from ros2_skaa.evaluation.verdict import judge
    from ros2_skaa.evaluation.verdict_text import describe, to_json, write_report

    anticipators = {
        name: load_anticipator(None if name == _SHIPPED else Path(name), actions, device.value)
        for name in models or [_SHIPPED]
    }
    output = output or Path("runs/evaluation")
    with naming(output):
        check_writable(output / "report")
    if not actions and (unused := [path for path in inputs if path.name == "actions.yaml"]):
        typer.echo(f"skaa: to judge the list in {unused[0]}, give it as --actions", err=True)
    takes = load_takes(inputs, labels, reading)
    verdicts = {}
    for name, anticipator in anticipators.items():
        if threshold is not None:
            anticipator.threshold = threshold
        spelt = _match_list(anticipator, takes, is_list_given=actions is not None)
        traces = [
            replay(anticipator, take.track, take.labels, take.scene)
            for take in options.with_progress(spelt, "tracks")
        ]
        first, *others = {action.threshold for action in anticipator.actions}
        allowance = EARLY_ALLOWANCE if early is None else early
        verdicts[name] = judge(spelt, traces, None if others else first, budget, allowance)
    typer.echo(to_json(verdicts) if as_json else describe(verdicts, budget))
    write_report(verdicts, budget, output)
    typer.echo(f"The report, its JSON and its plots: {output}", err=True)


def _match_list(
    anticipator: "Anticipator", takes: "list[Take]", is_list_given: bool
) -> "list[Take]":
    """A model's own list is judged, as it would be deployed, if it has every labelled action."""
    from ros2_skaa.evaluation.takes import actions_in, spelt_as

    takes = spelt_as([action.name for action in anticipator.actions], takes)
    labelled = actions_in(takes)
    unlisted = sorted({*labelled} - {action.name for action in anticipator.actions})
    if unlisted and not is_list_given:
        warnings = anticipator.set_actions({name: [] for name in labelled})
    elif unlisted == labelled:
        raise InputError(f"the actions file has none of the labelled actions: {unlisted}")
    else:
        warnings = [
            f"{name!r} is not on the list, so the model should ignore it" for name in unlisted
        ]
    for warning in warnings:
        typer.echo(f"skaa: warning: {warning}", err=True)
    return takes


def _evaluate_experiments(
    files: list[Path], data: Path, output: Path, device: Device, jobs: int | None
) -> None:
    with needs_extra("train"):
        from ros2_skaa.experiments.report import write_report
        from ros2_skaa.experiments.settings import Workspace
        from ros2_skaa.experiments.sweep import run_table
        from ros2_skaa.experiments.table_file import read_table

    tables = [read_table(file) for file in files]
    with naming(output):
        (output / "tables").mkdir(parents=True, exist_ok=True)
    for table in tables:
        if outcomes := run_table(table, Workspace(data, output, table.folder, device.value), jobs):
            folder = output / "tables" / table.name
            typer.echo(write_report(table, outcomes, folder))
            typer.echo(f"JSON and plots: {folder}", err=True)
