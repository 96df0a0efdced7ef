"""`skaa check`: what to expect of each action on a list, with no recording."""

from pathlib import Path
from typing import Annotated

import typer

from ros2_skaa.cli import options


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
