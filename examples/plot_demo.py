"""Draws the README's picture: the shipped model on the demo's first person.

python examples/plot_demo.py docs/demo.png
"""

import sys

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from ros2_skaa import Anticipator
from ros2_skaa.data.generated.demo import demo_scene
from ros2_skaa.skeleton.layouts import BODY15

PERSON = "1"
POSE_SPACING = 0.9  # seconds
COLOURS = ["#1f6feb", "#c2570c", "#1a7f37"]


def draw_pose(axes: Axes, stamp: float, joints: np.ndarray, colour: str) -> None:
    across = (joints - joints[0]) @ [0.7, -0.7, 0]  # seen half from the side
    points = np.column_stack([stamp + across, joints[:, 2]])
    for bone in BODY15.bones:
        axes.plot(*points[list(bone)].T, color=colour, linewidth=2, solid_capstyle="round")
    axes.plot(*points[BODY15.index("head")], "o", color=colour, markersize=8)


def main(output: str) -> None:
    frames, labels = demo_scene()
    labels = [label for label in labels if label.person == PERSON]
    frames = [frame for frame in frames if frame.stamp < labels[-1].end + 1]
    anticipator = Anticipator.load()
    results = [anticipator.step(frame.stamp, {PERSON: frame.people[PERSON]}) for frame in frames]
    colours = {label.action: colour for label, colour in zip(labels, COLOURS, strict=True)}

    figure = Figure(figsize=(9, 2.7), layout="constrained")
    poses, curves = figure.subplots(2, sharex=True)
    stamps = np.array([frame.stamp for frame in frames])
    for index in stamps.searchsorted(np.arange(0.5, stamps[-1] - 0.4, POSE_SPACING)):
        colour = colours.get(results[index].predictions[PERSON].label, "#aaaaaa")
        draw_pose(poses, stamps[index], frames[index].people[PERSON], colour)
    for label in labels:
        scores = [result.predictions[PERSON].scores[label.action] for result in results]
        curves.plot(stamps, scores, color=colours[label.action])
        curves.axvspan(label.start, label.end, color=colours[label.action], alpha=0.12, linewidth=0)
    for event in (event for result in results for event in result.events):
        if event.kind == "started":
            colour = colours.get(event.action, "black")
            curves.plot(event.stamp, event.confidence, "o", color=colour)
            curves.text(event.stamp, 1.04, f"started: {event.action}", color=colour, ha="center")
    poses.set_axis_off()
    poses.margins(y=0.1)
    curves.set(xlim=(0, stamps[-1]), ylim=(0, 1), yticks=[0, 0.5, 1], ylabel="probability")
    curves.set_xlabel("seconds; each action's true extent is shaded")
    curves.spines[["top", "right"]].set_visible(False)
    figure.savefig(output)
    Image.open(output).convert("RGB").quantize(128).save(output, optimize=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
