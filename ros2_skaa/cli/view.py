"""`skaa view`: a page on which to see and label a recording."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ros2_skaa.cli import options
from ros2_skaa.errors import InputError

if TYPE_CHECKING:
    from ros2_skaa.stream.results import Event


def view(
    recording: options.Footage,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Default: NAME.html, beside INPUT."),
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Labels to start from. Default: NAME.labels.csv, or else the model's events.",
        ),
    ] = None,
    model: options.ModelFolder = None,
    actions: options.ActionsFile = None,
    topic: options.Topic = None,
    device: options.DeviceChoice = options.Device.auto,
    layout: options.Layout = None,
    units: options.Units = None,
    up: options.Up = None,
    rate: options.Rate = None,
    array: options.Array = None,
) -> None:
    """Write a web page that plays and labels a recording."""
    from ros2_skaa.atomic import replacing
    from ros2_skaa.cli.playback import load_anticipator, step_through
    from ros2_skaa.cli.progress import with_progress
    from ros2_skaa.evaluation.takes import LABEL_SUFFIX, label_file_for, moving_forward
    from ros2_skaa.formats.axes import Conventions
    from ros2_skaa.formats.files import naming
    from ros2_skaa.formats.label_csv import read_labels
    from ros2_skaa.inputs.reading import located, read_input
    from ros2_skaa.view.content import Content
    from ros2_skaa.view.page import is_page, render_page

    recording = located(recording)
    beside = label_file_for(recording)
    output = output or beside.with_name(f"{beside.name.removesuffix(LABEL_SUFFIX)}.html")
    with naming(output):
        if output.exists() and not is_page(output):
            raise InputError("is not a page of `skaa view`, so it is not replaced: give --output")
    labels = labels or (beside if beside.exists() else None)
    if labels:
        read_labels(labels)  # most mistakes in it show before the wait
    frames = read_input(recording, topic, None, Conventions(layout, units, up, rate, array))
    anticipator = load_anticipator(model, actions, device.value)
    content = Content([action.name for action in anticipator.actions])
    frames = content.watch(moving_forward(with_progress(frames)))
    for result in step_through(anticipator, frames, str(recording)):
        content.add(result)
    page = render_page(
        content,
        recording.name,
        _recorded_events(recording, topic),
        read_labels(labels, (content.first_stamp, content.last_stamp)) if labels else None,
        (labels or beside).name,
    )
    with naming(output), replacing(output) as draft:
        draft.write_text(page, "utf-8")
    typer.echo(output)


def _recorded_events(recording: Path, topic: str | None) -> "list[Event]":
    from ros2_skaa.formats.bag_events import read_events
    from ros2_skaa.formats.messages import stamp_of
    from ros2_skaa.stream.results import Event

    return [
        Event(
            *(sent.id, stamp_of(sent.header), sent.person, sent.action, sent.kind, sent.reason),
            sent.confidence,
            (sent.position.x, sent.position.y, sent.position.z),
        )
        for sent in read_events(recording, topic)
    ]
