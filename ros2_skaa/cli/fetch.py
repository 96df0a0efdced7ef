"""`skaa fetch`: download now what would be downloaded at first use."""

from importlib.util import find_spec

import typer

from ros2_skaa.cli import options
from ros2_skaa.errors import needs_extra


def fetch(model: options.ModelFolder = None) -> None:
    """Download every model, for a robot with no network.

    Prints the folders to copy to the same places on the robot.
    """
    from ros2_skaa.model.folder import SHIPPED, read_model
    from ros2_skaa.model.text import fetch_text_model

    architecture = read_model(model or SHIPPED).manifest.architecture
    if architecture.reads_text:
        typer.echo(fetch_text_model(architecture.text_model))
    if not find_spec("ai_edge_litert"):
        typer.echo("skaa: the pose and hand models are left out: no `camera` extra", err=True)
        return
    with needs_extra("camera"):
        from ros2_skaa.inputs.footage import fetch_models
    typer.echo(fetch_models())
