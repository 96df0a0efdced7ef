"""`skaa view`: a page on which to see and label a recording."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ros2_skaa.cli import options
from ros2_skaa.errors import InputError

if TYPE_CHECKING:
    from ros2_skaa.inputs.kinds import Kind
    from ros2_skaa.stream.results import Event
    from ros2_skaa.view.page import Video


def view(
    recording: options.Footage,
    reading: options.InputOptions,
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
    device: options.DeviceChoice = options.Device.auto,
) -> None:
    """Write a web page that plays and labels a recording.

    Pictures that a browser cannot play as they are become a video beside the page.
    """
    from ros2_skaa.atomic import check_writable, replacing
    from ros2_skaa.cli.playback import load_anticipator, step_through
    from ros2_skaa.evaluation.stream_metrics import EARLY_ALLOWANCE
    from ros2_skaa.evaluation.takes import LABEL_SUFFIX, label_file_for, moving_forward
    from ros2_skaa.formats.files import naming
    from ros2_skaa.formats.label_csv import read_labels
    from ros2_skaa.inputs.kinds import Kind, kind_of
    from ros2_skaa.inputs.reading import located
    from ros2_skaa.view.content import Content
    from ros2_skaa.view.page import Job, is_page, render_page

    recording = located(recording)
    beside = label_file_for(recording)
    output = output or beside.with_name(f"{beside.name.removesuffix(LABEL_SUFFIX)}.html")
    with naming(output):
        if output.exists() and not is_page(output):
            raise InputError("is not a page of `skaa view`, so it is not replaced: give --output")
        check_writable(output)
    labels = labels or (beside if beside.exists() else None)
    if labels:
        read_labels(labels)  # most mistakes in it show before the wait
    frames = reading.read(recording)
    anticipator = load_anticipator(model, actions, device.value)
    content = Content([action.name for action in anticipator.actions])
    frames = content.watch(moving_forward(options.with_progress(frames)))
    for result in step_through(anticipator, frames, str(recording)):
        content.add(result)
    if not content.stamps:
        raise InputError(f"{recording}: has no frames")
    kind = Kind.SKELETONS
    with suppress(InputError):  # a damaged bag, whose skeletons were salvaged
        kind = kind_of(recording, reading.topic)
    shared = _as_arguments(asdict(reading) | {"model": model})
    job = Job(
        recording,
        labels or beside,
        read_labels(labels, content.span) if labels else None,
        EARLY_ALLOWANCE,
        teach_options=shared + _as_arguments({"actions": actions}),
        train_options=shared,
        recorded=_recorded_events(recording, reading.topic),
        video=_video(recording, kind, reading, content.stamps, output),
        # Skeletons found in pixels change with the options and the pose model; a draft must not.
        fingerprint="" if kind is Kind.SKELETONS else _digest_of_start(recording),
    )
    with naming(output), replacing(output) as draft:
        draft.write_text(render_page(content, job), "utf-8")
    typer.echo(output)


def _as_arguments(values: dict[str, object]) -> list[str]:
    arguments = []
    for name, value in values.items():
        option = "--" + name.replace("_", "-")
        if value is True:
            arguments.append(option)
        elif value is not None and value is not False:
            arguments.append(f"{option}={value.absolute() if isinstance(value, Path) else value}")
    return arguments


def _digest_of_start(recording: Path) -> str:
    largest = max([recording, *recording.glob("*")], key=lambda p: p.is_file() and p.stat().st_size)
    with largest.open("rb") as file:
        return f"{hashlib.sha256(file.read(1 << 24)).hexdigest()}-{largest.stat().st_size}"


def _video(
    recording: Path,
    kind: "Kind",
    reading: options.InputOptions,
    stamps: Sequence[float],
    page: Path,
) -> "Video | None":
    from ros2_skaa.formats.files import naming
    from ros2_skaa.inputs.kinds import Kind

    topic = reading.topic
    if kind is Kind.SKELETONS:
        if not (_also_has_images(recording) and find_spec("ai_edge_litert")):
            return None
        kind, topic = Kind.CAMERA_BAG, None

    from ros2_skaa.inputs.footage import open_footage
    from ros2_skaa.view.video import copied_video, original_video

    if video := original_video(recording, page):
        return video
    try:
        with naming(recording):
            captures = open_footage(recording, kind, topic, reading.camera).captures
            return copied_video(((c.stamp, c.colour) for c in captures), stamps, page)
    except InputError as error:
        typer.echo(f"skaa: warning: the page has no picture: {error}", err=True)
        return None


def _also_has_images(recording: Path) -> bool:
    from ros2_skaa.formats.bags.bag import STORAGE_OF_SUFFIX, open_bag

    if not (recording.is_dir() or recording.suffix in STORAGE_OF_SUFFIX):
        return False
    with suppress(InputError), open_bag(recording) as reader:
        return any(str(topic.msgtype).endswith("Image") for topic in reader.topics.values())
    return False


def _recorded_events(recording: Path, topic: str | None) -> "list[Event]":
    from ros2_skaa.formats.bags.bag import read_events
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
