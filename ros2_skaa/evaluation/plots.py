"""Accuracy against observation ratio, and confusion matrices, as image files."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from ros2_skaa.evaluation.tables import Summary

_plain_text = matplotlib.rc_context({"text.parse_math": False})  # a name may hold dollar signs


@_plain_text
def plot_accuracy_by_ratio(
    curves: Mapping[str, Mapping[float, Summary]], title: str, path: Path
) -> None:
    """One line for each name, in a band of one standard deviation."""
    figure = Figure(figsize=(7, 5), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        ratios = sorted(curve)
        means, spreads = np.array([(curve[r].mean, curve[r].spread or 0) for r in ratios]).T
        (line,) = axes.plot(ratios, means, marker="o", label=name)
        axes.fill_between(
            ratios, means - spreads, means + spreads, color=line.get_color(), alpha=0.1, linewidth=0
        )
    axes.set(xlabel="share of the action seen", ylabel="top-1 accuracy (%)", ylim=(0, 100))
    axes.set_title(textwrap.fill(title, 70))
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path)


@_plain_text
def plot_confusion(counts: np.ndarray, classes: Sequence[str], title: str, path: Path) -> None:
    """`counts` is [true, predicted]; each row is shown in percent."""
    percent = 100 * counts / np.maximum(counts.sum(1, keepdims=True), 1)
    side = 3.5 + 0.3 * len(classes)
    figure = Figure(figsize=(side, side), layout="constrained")
    axes = figure.subplots()
    axes.imshow(percent, cmap="Blues", vmin=0, vmax=100)
    for row, column in np.argwhere(counts):
        share = percent[row, column]
        colour = "white" if share > 60 else "black"
        axes.text(column, row, f"{share:.0f}", ha="center", va="center", color=colour, size=8)
    names = [textwrap.shorten(name, 32, placeholder="…") for name in classes]
    axes.set_xticks(range(len(names)), names, rotation=60, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="predicted", ylabel="true", title=title)
    figure.savefig(path)
