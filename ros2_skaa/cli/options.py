"""Arguments and options that several commands take."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer


class Device(str, Enum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


Recording = Annotated[
    Path,
    typer.Argument(
        metavar="INPUT",
        help="A bag (folder, .mcap or .db3), skeleton CSV or UT-Kinect file.",
        readable=False,  # the reader names the cause in one line
    ),
]
Topic = Annotated[
    str | None, typer.Option(help="The topic to read, if a bag has several with skeletons.")
]
ModelFolder = Annotated[
    Path | None, typer.Option("--model", metavar="DIR", help="A model other than the shipped one.")
]
ActionsFile = Annotated[
    Path | None,
    typer.Option("--actions", metavar="FILE", help="Actions to use in place of the model's list."),
]
DeviceChoice = Annotated[Device, typer.Option(help="Where the model runs.")]
JsonLines = Annotated[
    bool, typer.Option("--json", help="Print the result of every step as a line of JSON.")
]
