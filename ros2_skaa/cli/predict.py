"""`skaa predict`: run a recording through the anticipator."""

import sys
from typing import Annotated

import typer

from ros2_skaa.cli import options


def predict(
    recording: options.Footage,
    reading: options.InputOptions,
    model: options.ModelFolder = None,
    actions: options.ActionsFile = None,
    as_json: options.JsonLines = False,
    device: options.DeviceChoice = options.Device.auto,
    threshold: Annotated[
        float | None,
        typer.Option(help="The probability that starts an event: lower is earlier, higher surer."),
    ] = None,
) -> None:
    """Print what each person in a recording is starting to do."""
    from ros2_skaa.cli.playback import load_anticipator, show, step_through
    from ros2_skaa.cli.progress import with_progress

    frames = reading.read(recording)
    anticipator = load_anticipator(model, actions, device.value, threshold)
    if not sys.stdout.isatty():
        frames = with_progress(frames)
    show(step_through(anticipator, frames, str(recording)), as_json)
