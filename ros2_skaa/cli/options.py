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
        help="A bag (folder, .mcap or .db3), skeleton CSV, BVH, .npy, .npz or UT-Kinect file.",
        readable=False,  # the reader names the cause in one line
    ),
]
Topic = Annotated[
    str | None, typer.Option(help="The topic to read, if a bag has several to choose from.")
]
Footage = Annotated[
    Path,
    typer.Argument(
        metavar="INPUT",
        help="A recording of skeletons, a video, a RealSense recording or a camera's bag.",
        readable=False,
    ),
]
FixedFrame = Annotated[
    str | None, typer.Option(help="For a camera's bag: a level frame in its /tf, such as odom.")
]
Mount = Annotated[
    str | None,
    typer.Option(help="The camera's pose: 'x y z roll pitch yaw', in metres and degrees."),
]
FieldOfView = Annotated[
    float | None, typer.Option(help="For a video: degrees across its longer side.")
]
MaxPeople = Annotated[int | None, typer.Option(help="The most people to look for in images.")]
Layout = Annotated[
    str | None,
    typer.Option(help="For an array: body15, coco17, blazepose33, kinect20, smpl24 or ntu25."),
]
Units = Annotated[
    str | None, typer.Option(help="For an array or BVH: m, cm, mm, in, or the metres in a unit.")
]
Up = Annotated[
    str | None, typer.Option(help="For an array or BVH: the axis that points up, such as y or -y.")
]
Rate = Annotated[float | None, typer.Option(help="For an array or BVH: frames a second.")]
Array = Annotated[str | None, typer.Option(help="For an .npz: which array holds the joints.")]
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
