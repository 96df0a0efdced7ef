"""`skaa predict` and `skaa demo`: run a recording, or generated motion, through the anticipator."""

import sys
from pathlib import Path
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

    frames = reading.read(recording)
    anticipator = load_anticipator(model, actions, device.value, threshold)
    if not sys.stdout.isatty():
        frames = options.with_progress(frames)
    show(step_through(anticipator, frames, str(recording)), as_json)


def demo(
    as_json: options.JsonLines = False,
    save: Annotated[
        Path | None,
        typer.Option(metavar="OUTPUT", help="Only write the motion, as `skaa convert` would."),
    ] = None,
) -> None:
    """Show the shipped model at work on generated motion."""
    from ros2_skaa.cli.playback import load_anticipator, show, step_through
    from ros2_skaa.data.generated.demo import demo_scene
    from ros2_skaa.formats.recordings import write_recording

    frames, labels = demo_scene()
    print("What the generated people do:", file=sys.stderr)
    for label in sorted(labels, key=lambda label: label.start):
        line = f"{label.start:8.2f} s  person {label.person}  {label.action}"
        print(f"{line}, until {label.end:.2f} s", file=sys.stderr)
    if save:
        write_recording(save, frames)
        return
    print("\nWhat the model says, seeing one frame at a time:", file=sys.stderr)
    show(step_through(load_anticipator(None, None, "cpu"), frames, "the demo"), as_json)
