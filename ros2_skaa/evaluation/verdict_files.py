"""Writing verdicts to a folder: Markdown, JSON and plots."""

import logging
from importlib.util import find_spec
from pathlib import Path

from pydantic import TypeAdapter

from ros2_skaa.atomic import replacing
from ros2_skaa.evaluation.verdict import Verdict
from ros2_skaa.evaluation.verdict_text import describe
from ros2_skaa.formats.files import naming


def to_json(verdicts: dict[str, Verdict]) -> str:
    return TypeAdapter(dict[str, Verdict]).dump_json(verdicts, indent=1).decode()


def write_report(verdicts: dict[str, Verdict], budget: float, folder: Path) -> None:
    text = describe(verdicts, budget)
    with naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if find_spec("matplotlib"):
            from ros2_skaa.evaluation.verdict_plots import plot_verdicts

            plots = plot_verdicts(verdicts, budget, folder)
            text += "".join(f"\n![{plot.stem}]({plot.name})\n" for plot in plots)
        else:
            logging.getLogger(__name__).warning("No plots: they need the `train` extra")
        for name, content in (("evaluation.md", text), ("evaluation.json", to_json(verdicts))):
            with replacing(folder / name) as draft:
                draft.write_text(content, "utf-8")
