"""Arguments and options that several commands take."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from enum import Enum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from ros2_skaa.formats.poses.conventions import Conventions
    from ros2_skaa.inputs.settings import CameraSettings
    from ros2_skaa.skeleton.recording import Frame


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


@dataclass(frozen=True)
class InputOptions:
    """How to read a recording. A command with a parameter of this type takes each as an option."""

    topic: Topic = None
    mirror: Annotated[
        bool, typer.Option("--mirror", help="The input is a mirror image, as a selfie video is.")
    ] = False
    no_hands: Annotated[bool, typer.Option("--no-hands", help="Use the body alone.")] = False
    fixed_frame: FixedFrame = None
    mount: Mount = None
    field_of_view: FieldOfView = None
    max_people: MaxPeople = None
    layout: Layout = None
    units: Units = None
    up: Up = None
    rate: Rate = None
    array: Array = None

    @property
    def any_given(self) -> bool:
        return self != InputOptions()

    @property
    def camera(self) -> "CameraSettings":
        from ros2_skaa.inputs.settings import CameraSettings, camera_settings

        given = {name: getattr(self, name, None) for name in CameraSettings.model_fields}
        return camera_settings(**given | {"hands": not self.no_hands})

    @property
    def conventions(self) -> "Conventions":
        from ros2_skaa.formats.poses.conventions import Conventions

        return Conventions(**{f.name: getattr(self, f.name) for f in fields(Conventions)})

    def read(self, path: Path) -> "Iterator[Frame]":
        from ros2_skaa.inputs.reading import read_input

        return read_input(path, self.topic, self.camera, self.conventions)


def with_input_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer an `InputOptions` parameter as its fields."""
    parameters = dict(inspect.signature(command).parameters)
    name = next((n for n, p in parameters.items() if p.annotation is InputOptions), None)
    if name is None:
        return command
    del parameters[name]
    shared = inspect.signature(InputOptions).parameters

    @wraps(command)
    def expanded(**values: Any) -> None:
        reading = InputOptions(**{option: values.pop(option) for option in shared})
        command(**values, **{name: reading})

    listed = [p.replace(kind=p.KEYWORD_ONLY) for p in (*parameters.values(), *shared.values())]
    expanded.__signature__ = inspect.Signature(listed)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in listed}
    return expanded
