"""What `skaa train` and `skaa evaluate` share: recordings with their label files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ros2_skaa.cli.options import InputOptions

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


def is_config(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml") and path.name != "metadata.yaml"


def load_takes(
    inputs: list[Path], labels: list[Path] | None, reading: InputOptions
) -> "list[Take]":
    """Label files and pages among `inputs` are passed over, so that `folder/*` works."""
    from ros2_skaa.cli.progress import with_progress
    from ros2_skaa.evaluation.takes import LABEL_SUFFIX, read_takes
    from ros2_skaa.inputs.reading import located

    recordings = [
        located(path)
        for path in inputs
        if not path.name.endswith((LABEL_SUFFIX, ".html")) and path not in (labels or ())
    ]
    return read_takes(
        recordings,
        labels or [],
        lambda path: with_progress(reading.read(path)),
    )
