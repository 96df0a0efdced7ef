"""Verdicts on one model or several: as Markdown that also reads well in a terminal, as JSON, and
as a folder with both and plots."""

import logging
import re
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path

from pydantic import TypeAdapter

from ros2_skaa.atomic import replacing
from ros2_skaa.evaluation.tables import format_table
from ros2_skaa.evaluation.verdict import NOTHING, Mistake, Verdict
from ros2_skaa.formats.files import naming

_SHOWN = 5  # of each kind of mistake; the JSON has them all
_FIGURES = {
    "f1": "event F1",
    "recall": "recall",
    "precision": "precision",
    "false_triggers_per_minute": "false triggers a minute",
    "time_to_hit": "time to a hit (s)",
}


def describe(verdicts: Mapping[str, Verdict], budget: float) -> str:
    columns = {_text(name): _summary(verdict) for name, verdict in verdicts.items()}
    figures = next(iter(columns.values()))
    rows = {row: {name: column[row] for name, column in columns.items()} for row in figures}
    parts = ["# Evaluation", format_table(rows)]
    for name, verdict in verdicts.items():
        parts += [f"## {_text(name)}", _advice(verdict, budget), *_details(verdict)]
    return "\n\n".join(parts) + "\n"


def _summary(verdict: Verdict) -> dict[str, str]:
    errors = verdict.calibration_error
    return {
        "actions on the list": str(len(verdict.actions)),
        "threshold": f"{verdict.threshold:.2f}" if verdict.threshold else "each action's own",
        **{title: f"{verdict.events[key]:.2f}" for key, title in _FIGURES.items()},
        **{f"accuracy at {ratio:.0%}": f"{top:.1f}%" for ratio, top in verdict.accuracy.items()},
        **{f"calibration error, {kind} frames": f"{errors[kind]:.3f}" for kind in errors},
    }


def _advice(verdict: Verdict, budget: float) -> str:
    limit = f"at most {budget:g} false triggers a minute"
    if verdict.suggested_threshold is None:
        return f"No threshold finds an action with {limit}."
    figures = verdict.curve[verdict.suggested_threshold]
    outcome = ", ".join(f"{title} {figures[key]:.2f}" for key, title in _FIGURES.items())
    return f"For {limit}, set the threshold to {verdict.suggested_threshold:g}: {outcome}."


def _details(verdict: Verdict) -> Iterator[str]:
    yield format_table(
        {_text(name): row for name, row in verdict.counts.items() if any(row.values())}
    )
    confused = [
        f"- {_text(labelled)} taken for {_text(said)}: {count}"
        for labelled, said, count in verdict.confusion
        if labelled != said and NOTHING not in (labelled, said)
    ]
    sections = {
        "Most often confused": confused,
        "Surest false triggers": list(map(_line, verdict.false_triggers)),
        "Clearest misses": list(map(_line, verdict.misses)),
    }
    for title, lines in sections.items():
        if lines:
            yield "\n".join([f"### {title}", *lines[:_SHOWN]])


def _line(mistake: Mistake) -> str:
    minutes, seconds = divmod(round(mistake.elapsed, 2), 60)
    where = f"{mistake.recording} at {minutes:.0f}:{seconds:05.2f} (stamp {mistake.stamp:.2f})"
    if mistake.said == NOTHING:
        what = f"{mistake.labelled} reached only {mistake.probability:.0%}"
    else:
        truth = "again" if mistake.said == mistake.labelled else f"during {mistake.labelled}"
        truth = "outside any label" if mistake.labelled == NOTHING else truth
        what = f"{mistake.said} ({mistake.probability:.0%}) {truth}"
    return _text(f"- {where}, person {mistake.person}: {what}")


def _text(words: str) -> str:
    """Names come from files: they must neither steer a terminal nor become markup."""
    printable = "".join(letter if letter.isprintable() else "?" for letter in words)
    return re.sub(r"[\\<\[`*]", r"\\\g<0>", printable)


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
