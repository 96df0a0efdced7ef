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
    reading: options.InputOptions,
    storage: Annotated[Storage, typer.Option(help="What a bag folder holds.")] = Storage.sqlite3,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace OUTPUT if it exists.")
    ] = False,
) -> None:
    """Write a recording's skeletons as a bag or a CSV."""
    from ros2_skaa.formats.recordings import write_recording

    # A copy gives no event, and the same options mend it afterwards.
    frames = options.with_progress(reading.read(recording, only_warn=True))
    write_recording(output, frames, storage.value, overwrite)
