"""Arguments and options that several commands take."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from enum import Enum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from ros2_skaa.errors import InputError

if TYPE_CHECKING:
    from ros2_skaa.formats.poses.conventions import Conventions
    from ros2_skaa.inputs.reading import Read
    from ros2_skaa.inputs.settings import CameraSettings
    from ros2_skaa.skeleton.recording import Frame

T = TypeVar("T")


class Device(str, Enum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


Footage = Annotated[
    Path,
    typer.Argument(
        metavar="INPUT",
        help="A file or bag of skeletons, a video, a RealSense recording or a camera's bag.",
        readable=False,  # the reader names the cause in one line
    ),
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


@dataclass(frozen=True)
class InputOptions:
    """How to read a recording. A command with a parameter of this type takes each as an option."""

    topic: Annotated[
        str | None, typer.Option(help="The topic to read, if a bag has several to choose from.")
    ] = None
    mirror: Annotated[
        bool, typer.Option("--mirror", help="The input is a mirror image, as a selfie video is.")
    ] = False
    no_hands: Annotated[bool, typer.Option("--no-hands", help="Use the body alone.")] = False
    fixed_frame: Annotated[
        str | None, typer.Option(help="For a camera's bag: a level frame in its /tf, such as odom.")
    ] = None
    mount: Annotated[
        str | None,
        typer.Option(help="The camera's pose: 'x y z roll pitch yaw', in metres and degrees."),
    ] = None
    field_of_view: Annotated[
        float | None, typer.Option(help="For a video: degrees across its longer side.")
    ] = None
    max_people: Annotated[
        int | None, typer.Option(help="The most people to look for in images.")
    ] = None
    layout: Annotated[
        str | None, typer.Option(help="The order of unnamed joints, such as coco17 or h36m17.")
    ] = None
    units: Annotated[
        str | None, typer.Option(help="Of skeletons: m, cm, mm, in, or metres a unit.")
    ] = None
    up: Annotated[
        str | None, typer.Option(help="Of skeletons: the axis that is up, such as y or -y.")
    ] = None
    swap_sides: Annotated[
        bool, typer.Option("--swap-sides", help="The skeletons' left and right are named wrongly.")
    ] = False
    left_handed: Annotated[
        bool, typer.Option("--left-handed", help="The skeletons' axes are left-handed, as Unity's.")
    ] = False
    time_unit: Annotated[
        str | None, typer.Option(help="Of a file's times: s, ms, us, ns, or frames with --rate.")
    ] = None
    rate: Annotated[
        float | None, typer.Option(help="Frames a second, in place of a file's times.")
    ] = None
    image_size: Annotated[
        str | None, typer.Option(help="For MediaPipe's image landmarks: such as 640x480.")
    ] = None
    array: Annotated[
        str | None, typer.Option(help="For an .npz: which array holds the joints.")
    ] = None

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

    def read(self, path: Path, only_warn: bool = False) -> "Iterator[Frame]":
        """Skeletons whose axes, sides, joint order or time are evidently wrong are refused."""
        from ros2_skaa.cli.faults import fault_in
        from ros2_skaa.inputs.reading import read_input

        def judge(read: "Read", conventions: "Conventions") -> None:
            if (fault := fault_in(read, conventions)) and not only_warn:
                raise InputError(fault)
            if fault:
                typer.echo(f"skaa: warning: {path}: {fault}", err=True)

        return read_input(path, self.topic, self.camera, self.conventions, judge)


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


def with_progress(items: Iterable[T], unit: str = "frames") -> Iterator[T]:
    """Shown only in a terminal, and only once the work takes a while."""
    from tqdm import tqdm

    return iter(tqdm(items, unit=f" {unit}", delay=1, leave=False, disable=None))
