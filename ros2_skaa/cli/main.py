"""The entry point of `skaa`. Commands import what is slow to load only when they run."""

import sys

import typer

from ros2_skaa.cli.convert import convert
from ros2_skaa.cli.demo import demo
from ros2_skaa.cli.evaluate import evaluate
from ros2_skaa.cli.predict import predict
from ros2_skaa.cli.teach import teach
from ros2_skaa.cli.train import train
from ros2_skaa.cli.view import view
from ros2_skaa.errors import InputError

EXAMPLES = """Examples:

\b
  skaa demo
  skaa predict clip.mp4
  skaa predict my_bag --actions actions.yaml
  skaa predict skeletons.csv --json > results.jsonl
  skaa convert skeletons.csv my_bag.mcap
  skaa view my_bag
  skaa train recordings/*/* --output my_model
"""

app = typer.Typer(
    epilog=EXAMPLES,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(demo)
app.command()(predict)
app.command()(convert)
app.command()(teach)
app.command()(view)
app.command()(train)
app.command()(evaluate)


@app.callback()
def skaa() -> None:
    """Tell what each person is starting to do, from 3D skeletons."""


def main() -> None:
    try:
        app(prog_name="skaa")
    except InputError as error:
        sys.exit(f"skaa: {error}")
