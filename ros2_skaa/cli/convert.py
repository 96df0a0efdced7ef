"""`skaa convert`: rewrite a recording in another format."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from ros2_skaa.cli import options


class Storage(str, Enum):
    sqlite3 = "sqlite3"
    mcap = "mcap"


def convert(
    recording: options.Footage,
    output: Annotated[
        Path,
        typer.Argument(
            metavar="OUTPUT", help="A .csv, .mcap or .db3 file; with no suffix, a bag folder."
        ),
    ],
    topic: options.Topic = None,
    storage: Annotated[Storage, typer.Option(help="What a bag folder holds.")] = Storage.sqlite3,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace OUTPUT if it exists.")
    ] = False,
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
    """Write a recording's skeletons as a bag or a CSV."""
    from ros2_skaa.cli.progress import with_progress
    from ros2_skaa.formats.axes import Conventions
    from ros2_skaa.formats.recordings import write_recording
    from ros2_skaa.inputs.reading import read_input
    from ros2_skaa.inputs.settings import camera_settings

    settings = camera_settings(
        fixed_frame=fixed_frame, mount=mount, field_of_view=field_of_view, max_people=max_people
    )
    conventions = Conventions(layout, units, up, rate, array)
    frames = with_progress(read_input(recording, topic, settings, conventions))
    write_recording(output, frames, storage.value, overwrite)
