"""`skaa predict`: run a recording through the anticipator."""

import sys
from typing import Annotated

import typer

from ros2_skaa.cli import options


def predict(
    recording: options.Footage,
    model: options.ModelFolder = None,
    actions: options.ActionsFile = None,
    as_json: options.JsonLines = False,
    topic: options.Topic = None,
    device: options.DeviceChoice = options.Device.auto,
    threshold: Annotated[
        float | None,
        typer.Option(help="The probability that starts an event: lower is earlier, higher surer."),
    ] = None,
    fixed_frame: options.FixedFrame = None,
    mount: options.Mount = None,
    field_of_view: options.FieldOfView = None,
    max_people: options.MaxPeople = None,
    layout: options.Layout = None,
    units: options.Units = None,
    up: options.Up = None,
    rate: options.Rate = None,
    array: options.Array = None,
) -> None:
    """Print what each person in a recording is starting to do."""
    from ros2_skaa.cli.playback import load_anticipator, show, step_through
    from ros2_skaa.cli.progress import with_progress
    from ros2_skaa.formats.axes import Conventions
    from ros2_skaa.inputs.reading import read_input
    from ros2_skaa.inputs.settings import camera_settings

    settings = camera_settings(
        fixed_frame=fixed_frame, mount=mount, field_of_view=field_of_view, max_people=max_people
    )
    conventions = Conventions(layout, units, up, rate, array)
    frames = read_input(recording, topic, settings, conventions)
    anticipator = load_anticipator(model, actions, device.value, threshold)
    if not sys.stdout.isatty():
        frames = with_progress(frames)
    show(step_through(anticipator, frames, str(recording)), as_json)
