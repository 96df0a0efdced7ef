"""Figures over repeated runs, as a Markdown table."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np


class Summary(NamedTuple):
    mean: float
    spread: float | None  # the sample standard deviation; None for a single run

    def __str__(self) -> str:
        return f"{self.mean:.1f}" + ("" if self.spread is None else f" ± {self.spread:.1f}")


def summarise(runs: Sequence[Mapping[str, float]]) -> dict[str, Summary]:
    """Each figure's mean and spread over the runs that have it."""
    names = dict.fromkeys(name for run in runs for name in run)
    values = {name: [run[name] for run in runs if name in run] for name in names}
    return {
        name: Summary(float(np.mean(found)), float(np.std(found, ddof=1)) if found[1:] else None)
        for name, found in values.items()
    }


def format_table(rows: Mapping[str, Mapping[str, object]]) -> str:
    """Columns come in order of first appearance, and are aligned for a terminal."""
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    body = [[name, *(str(row.get(column, "")) for column in columns)] for name, row in rows.items()]
    lines = [[text.replace("|", r"\|") for text in line] for line in [["", *columns], *body]]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
