"""The plots of `skaa evaluate` on recordings."""

from collections.abc import Mapping
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from ros2_skaa.evaluation.plots import plot_accuracy_by_ratio, plot_confusion
from ros2_skaa.evaluation.tables import Summary
from ros2_skaa.evaluation.verdict import Verdict


@matplotlib.rc_context({"text.parse_math": False})  # a name may hold dollar signs
def plot_verdicts(verdicts: Mapping[str, Verdict], budget: float, folder: Path) -> list[Path]:
    paths = [folder / f"{name}.png" for name in ("accuracy", "trade_off", "reliability")]
    curves = {
        name: {ratio: Summary(top, None) for ratio, top in verdict.accuracy.items()}
        for name, verdict in verdicts.items()
    }
    plot_accuracy_by_ratio(curves, "Accuracy in stream", paths[0])
    _trade_off(verdicts, budget).savefig(paths[1])
    _reliability(verdicts).savefig(paths[2])
    for number, (name, verdict) in enumerate(verdicts.items(), 1):
        classes = sorted({action for cell in verdict.confusion for action in cell[:2]})
        counts = np.zeros((len(classes), len(classes)), int)
        for labelled, said, count in verdict.confusion:
            counts[classes.index(labelled), classes.index(said)] = count
        paths.append(folder / f"confusion_{number}.png")
        plot_confusion(counts, classes, f"Events of {name}", paths[-1])
    return paths


def _trade_off(verdicts: Mapping[str, Verdict], budget: float) -> Figure:
    figure = Figure(figsize=(7, 5), layout="constrained")
    axes = figure.subplots()
    for name, verdict in verdicts.items():
        points = {
            threshold: (figures["false_triggers_per_minute"], figures["time_to_hit"])
            for threshold, figures in verdict.curve.items()
        }
        (line,) = axes.plot(*np.array(list(points.values())).T, marker=".", label=name)
        for index, (threshold, point) in enumerate(points.items()):
            if index % 3 == 0 or threshold == verdict.suggested_threshold:
                axes.annotate(f"{threshold:g}", point, (7, 5), textcoords="offset points", size=8)
        if verdict.suggested_threshold is not None:
            axes.plot(*points[verdict.suggested_threshold], "*", ms=14, color=line.get_color())
    axes.axvline(budget, color="grey", linestyle=":", label="budget; a star is the suggestion")
    axes.set(xlabel="false triggers a minute", ylabel="time to a hit (s); a miss counts in full")
    axes.set(title="Earliness against false triggers, by threshold")
    axes.grid(alpha=0.3)
    axes.legend()
    return figure


def _reliability(verdicts: Mapping[str, Verdict]) -> Figure:
    figure = Figure(figsize=(10, 5), layout="constrained")
    for axes, kind in zip(figure.subplots(1, 2), ("action", "idle"), strict=True):
        axes.plot([0, 1], [0, 1], color="grey", linestyle=":", label="perfect")
        for name, verdict in verdicts.items():
            if kind in verdict.reliability:
                said, right, frames = np.array(verdict.reliability[kind])
                error = verdict.calibration_error[kind]
                (line,) = axes.plot(said, right, label=f"{name}: error {error:.3f}")
                axes.scatter(said, right, 5 + 400 * frames / frames.sum(), color=line.get_color())
        axes.set(xlabel="confidence", ylabel="share right", title=f"Reliability on {kind} frames")
        axes.grid(alpha=0.3)
        axes.legend()
    return figure
