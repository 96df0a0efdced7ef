"""The entry point of `skaa`. Commands import what is slow to load only when they run."""

import logging
import os
import signal
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import typer

from ros2_skaa.cli.convert import convert
from ros2_skaa.cli.evaluate import evaluate
from ros2_skaa.cli.fetch import fetch
from ros2_skaa.cli.options import with_input_options
from ros2_skaa.cli.predict import demo, predict
from ros2_skaa.cli.teach import check, teach
from ros2_skaa.cli.train import train
from ros2_skaa.cli.view import view
from ros2_skaa.errors import InputError, without_password

EXAMPLES: dict[Callable[..., None], list[str]] = {
    demo: ["skaa demo", "skaa demo --save demo.csv"],
    predict: [
        "skaa predict my_bag --actions actions.yaml",
        "skaa predict clip.mp4",
        "skaa predict skeletons.csv --json > results.jsonl",
    ],
    convert: [
        "skaa convert skeletons.csv my_bag.mcap",
        "skaa convert poses.npy poses.csv --layout coco17 --units mm --up=-y --rate 30",
    ],
    check: ["skaa check actions.yaml"],
    teach: [
        "skaa teach halt take1.csv take2.csv take3.csv",
        "skaa teach halt my_bag --start 1.5 --end 4",
        "skaa teach wave --not my_bag --start 1.5 --end 4",
    ],
    view: ["skaa view my_bag"],
    train: [
        "skaa train recordings/*/* --output my_model",
        "skaa train config/recipes/utkinect.yaml",
    ],
    evaluate: [
        "skaa evaluate recordings/*/* --model my_model --model shipped",
        "skaa evaluate config/experiments/jhmdb.yaml --data data",
    ],
    fetch: ["skaa fetch"],
}


def _epilog(examples: Iterable[str]) -> str:
    return "\b\nExamples:" + "".join(f"\n  {example}" for example in examples)


app = typer.Typer(
    epilog=_epilog(examples[0] for examples in EXAMPLES.values()),
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command, examples in EXAMPLES.items():
    app.command(epilog=_epilog(examples))(with_input_options(command))


@app.callback()
def skaa() -> None:
    """Tell what each person is starting to do, from 3D skeletons."""


def main() -> None:
    sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115 (it may have been closed)
    logging.basicConfig(format="skaa: %(message)s")
    # Ending by an exception, as on Ctrl-C, lets every draft be removed.
    stops = (signal.SIGTERM, signal.SIGHUP)
    caught = [stop for stop in stops if signal.getsignal(stop) is signal.SIG_DFL]  # not under nohup
    for stop in caught:
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    try:
        try:
            app(prog_name="skaa")
        finally:
            _flush_output()
    except InputError as error:
        sys.exit(without_password(f"skaa: {error}"))
    except BrokenPipeError:
        sys.exit(1)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"skaa: {where}{error.strerror or error}")
    finally:
        for stop in caught:
            signal.signal(stop, signal.SIG_DFL)


def _flush_output() -> None:
    try:
        sys.stdout.flush()
    except OSError as error:
        # Python would try again as it exits, and print the failure as a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        error.filename = "standard output"
        raise
