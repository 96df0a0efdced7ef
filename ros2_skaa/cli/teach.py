"""`skaa teach` and `skaa check`: show an action by examples, and see what to expect of a list."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ros2_skaa.cli import options
from ros2_skaa.errors import InputError

if TYPE_CHECKING:
    from ros2_skaa.skeleton.recording import Label, Track


def teach(
    name: Annotated[str, typer.Argument(help="What to call the action.")],
    recordings: Annotated[
        list[Path], typer.Argument(help="Each gives one example, unless --labels marks several.")
    ],
    reading: options.InputOptions,
    actions: Annotated[
        Path, typer.Option(metavar="FILE", help="The list to add to; examples are saved beside it.")
    ] = Path("actions.yaml"),
    start: Annotated[float | None, typer.Option(help="The stamp at which it starts.")] = None,
    end: Annotated[float | None, typer.Option(help="The stamp at which it ends.")] = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A label CSV: each NAME row is an example.")
    ] = None,
    person: Annotated[str | None, typer.Option(help="Who does it, if several are seen.")] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Discard the examples saved for NAME before.")
    ] = False,
    counter: Annotated[
        bool, typer.Option("--not", help="These are not NAME, though it fires on them.")
    ] = False,
    one_sided: Annotated[
        bool | None,
        typer.Option(
            "--one-sided/--either-side",
            help="Whether only the side that is shown counts. Default: if NAME says left or right.",
            show_default=False,
        ),
    ] = None,
    model: options.ModelFolder = None,
) -> None:
    """Teach an action by showing it, or by showing what is not it.

    The examples are saved beside the actions file.
    """
    from ros2_skaa.skeleton.recording import Label
    from ros2_skaa.stream.actions_file import add_examples, load_actions_to_teach
    from ros2_skaa.stream.anticipator import Anticipator
    from ros2_skaa.stream.taught_store import folder_for

    is_cut = start is not None or end is not None
    if (labels and is_cut) or ((labels or is_cut) and len(recordings) > 1):
        raise InputError("give either --labels or --start and --end, and one recording with them")
    whole = Label(-math.inf if start is None else start, math.inf if end is None else end, name)
    spans = _labelled(labels, name) if labels else [whole]
    tracks = [track for path in recordings for track in _cut(path, reading, spans, person, labels)]
    examples = [(track.stamps, track.joints) for track in tracks]
    anticipator = Anticipator.load(model, "cpu")
    if actions.exists():
        load_actions_to_teach(anticipator, actions, name, examples)
    report = add_examples(anticipator, actions, name, examples, counter, replace, one_sided)
    for warning in report.warnings:
        typer.echo(f"skaa: warning: {warning}", err=True)
    kind = "counter-examples" if counter else "examples"
    typer.echo(f"{kind} of {name!r} saved in {folder_for(actions)}: {len(examples)}\n{report}")


def _labelled(path: Path, name: str) -> "list[Label]":
    from ros2_skaa.formats.label_csv import read_labels
    from ros2_skaa.model.vocabulary import plain

    spans = [label for label in read_labels(path) if plain(label.action) == plain(name)]
    if not spans:
        raise InputError(f"{path}: no row has the action {name!r}")
    return spans


def _cut(
    path: Path,
    reading: options.InputOptions,
    spans: "list[Label]",
    person: str | None,
    labels: Path | None,
) -> "list[Track]":
    from ros2_skaa.formats.label_csv import read_labels
    from ros2_skaa.skeleton.recording import Frame, tracks_of

    inside: list[list[Frame]] = [[] for _ in spans]
    first, last = math.inf, -math.inf
    for frame in options.with_progress(reading.read(path)):
        first, last = min(first, frame.stamp), max(last, frame.stamp)
        for span, frames in zip(spans, inside, strict=True):
            if span.start <= frame.stamp <= span.end:
                frames.append(frame)
    if labels:
        read_labels(labels, (first, last))  # only now is it known which of them lie outside
    examples = []
    for span, frames in zip(spans, inside, strict=True):
        tracks = tracks_of(frames)
        if not tracks:
            raise InputError(
                f"{path}: nobody is seen from {span.start} to {span.end}; "
                f"its stamps run from {first:.3f} to {last:.3f}"
            )
        chosen = span.person or person or (next(iter(tracks)) if len(tracks) == 1 else "")
        if chosen not in tracks:
            raise InputError(f"{path}: choose with --person among {', '.join(tracks)}")
        examples.append(tracks[chosen])
    return examples


def check(
    actions: Annotated[
        Path | None,
        typer.Argument(metavar="ACTIONS", help="An actions file. Default: the model's own list."),
    ] = None,
    model: options.ModelFolder = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
) -> None:
    """Say what to expect of each action on a list.

    False triggers are counted on the background motion that the model stores.
    """
    from pydantic import TypeAdapter

    from ros2_skaa.cli.playback import load_anticipator
    from ros2_skaa.stream.reports import Outlook

    outlooks = load_anticipator(model, actions, "cpu").catalogue.outlook()
    as_text = "\n".join(map(str, outlooks))
    typer.echo(TypeAdapter(list[Outlook]).dump_json(outlooks) if as_json else as_text)
