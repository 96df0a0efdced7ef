"""What `skaa train` and `skaa evaluate` share: recordings with their label files."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ros2_skaa.cli import options
from ros2_skaa.cli.options import InputOptions
from ros2_skaa.errors import InputError

if TYPE_CHECKING:
    from ros2_skaa.evaluation.takes import Take

LabelFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--labels",
        metavar="FILE",
        help="Once for each recording, in order. Default: NAME.labels.csv, beside it.",
    ),
]


_CONFIG_KEY = re.compile(rb"^(sets|output|rows|recipe) *:", re.MULTILINE)
# What lies beside recordings, made by `skaa` or by their owner.
_NO_RECORDINGS = (
    ".html",
    ".html.webm",
    ".yaml",
    ".yml",
    ".taught",
    ".md",
    ".pdf",
    ".png",
    ".jpg",
    ".lock",
)


def is_config(path: Path) -> bool:
    """A recipe or an experiment, and not an actions file."""
    if path.suffix.lower() not in (".yaml", ".yml") or path.name == "metadata.yaml":
        return False
    return not path.is_file() or bool(_CONFIG_KEY.search(path.read_bytes()))


def load_takes(
    inputs: list[Path], labels: list[Path] | None, reading: InputOptions
) -> "list[Take]":
    """Labels, actions, pages and models among `inputs` are passed over, so `folder/*` works."""
    from ros2_skaa.evaluation.takes import LABEL_SUFFIX, read_takes
    from ros2_skaa.formats.recordings import located

    recordings = [
        path
        for path in map(located, inputs)
        if not path.name.lower().endswith((LABEL_SUFFIX, *_NO_RECORDINGS))
        and path not in (labels or ())
        and not (path / "manifest.json").exists()
    ]
    if not recordings:
        raise InputError(
            f"{inputs[0]}: is no recording, nor a recipe (with `sets`) or experiment (with `rows`)"
        )
    return read_takes(
        recordings, labels or [], lambda path: options.with_progress(reading.read(path))
    )
