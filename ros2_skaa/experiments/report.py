"""A finished table as text, JSON and plots."""

import json
import re
from pathlib import Path

import numpy as np

from ros2_skaa.atomic import replacing
from ros2_skaa.evaluation.plots import plot_accuracy_by_ratio, plot_confusion
from ros2_skaa.evaluation.tables import Summary, format_table, summarise
from ros2_skaa.experiments.settings import Outcome
from ros2_skaa.experiments.table_file import Table

_RATIO = re.compile(r"[01]\.\d+")
_MOST_COLUMNS = 12


def write_report(table: Table, outcomes: dict[str, list[Outcome]], folder: Path) -> str:
    """Replace `folder` with the table's files, and return its text."""
    rows = {name: summarise([outcome.figures for outcome in row]) for name, row in outcomes.items()}
    published = {f"{name} (published)": summarise([row]) for name, row in table.published.items()}
    text = f"{table.title}\n\n{format_table(_upright(rows | published))}\n"
    record = {
        "title": table.title,
        "published": table.published,
        "rows": {
            name: {
                "figures": {column: figure._asdict() for column, figure in rows[name].items()},
                "cells": [
                    {"settings": cell.model_dump(mode="json"), **outcome.model_dump()}
                    for cell, outcome in zip(table.rows[name], row, strict=True)
                ],
            }
            for name, row in outcomes.items()
        },
    }
    with replacing(folder) as draft:
        draft.mkdir()
        (draft / "table.md").write_text(text, encoding="utf-8")
        (draft / "results.json").write_text(json.dumps(record))
        curves = {name: curve for name, row in (rows | published).items() if (curve := _curve(row))}
        if curves:
            plot_accuracy_by_ratio(curves, table.title, draft / "accuracy.png")
        for number, (name, row) in enumerate(outcomes.items(), 1):
            plot_confusion(*_pooled_confusion(row), name, draft / f"confusion_{number}.png")
    return text


def _upright(rows: dict[str, dict[str, Summary]]) -> dict[str, dict[str, Summary]]:
    """A table too wide for a terminal is turned on its side."""
    columns = dict.fromkeys(column for row in rows.values() for column in row)
    if len(columns) <= _MOST_COLUMNS:
        return rows
    return {c: {name: row[c] for name, row in rows.items() if c in row} for c in columns}


def _curve(row: dict[str, Summary]) -> dict[float, Summary]:
    return {float(column): figure for column, figure in row.items() if _RATIO.fullmatch(column)}


def _pooled_confusion(outcomes: list[Outcome]) -> tuple[np.ndarray, list[str]]:
    """Summed over repeats. Splits with different classes each make a block of the diagonal."""
    classes = list(dict.fromkeys(name for outcome in outcomes for name in outcome.classes))
    counts = np.zeros((len(classes), len(classes)), int)
    for outcome in outcomes:
        places = [classes.index(name) for name in outcome.classes]
        counts[np.ix_(places, places)] += outcome.confusion
    return counts, classes
