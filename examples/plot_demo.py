"""Draws the README's picture: a model, by default the shipped one, on generated signals.

python examples/plot_demo.py docs/demo.png [MODEL]
"""

import sys

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from ros2_skaa import Anticipator
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.skeleton.layouts import BODY, BODY15_HANDS
from ros2_skaa.stream.results import Prediction

COLOURS = {"wave": "#1f6feb", "point": "#c2570c", "thumbs up": "#1a7f37", "signal stop": "#8250df"}
SEED = 2
VIEW = np.array([(-0.64, 0.77, 0), (0, 0, 1)]).T  # from the front, and a little from the side
POSES_HEIGHT, RAY_LENGTH = 1.1, 0.75  # metres shown above the hips, and of the ray
METRE = 3.0  # in seconds of the time axis


def draw_pose(axes: Axes, stamp: float, joints: np.ndarray, prediction: Prediction) -> None:
    def placed(points: np.ndarray) -> np.ndarray:
        return (points - joints[0]) @ VIEW * METRE + (stamp, 0)

    points, colour = placed(joints), COLOURS.get(prediction.label, "#999999")
    for bone in BODY15_HANDS.bones:
        width = 2.5 if bone[1] < BODY.stop else 1
        axes.plot(*points[list(bone)].T, color=colour, linewidth=width, solid_capstyle="round")
    axes.plot(*points[BODY15_HANDS.index("head")], "o", color=colour, markersize=17)
    if prediction.label == "point" and (ray := prediction.pointing):
        wrist = joints[BODY15_HANDS.index(f"{ray.side}_wrist")]
        beyond = np.linalg.norm(wrist - ray.origin) + np.array([[0.22], [RAY_LENGTH]])
        start, end = placed(ray.origin + beyond * ray.direction)
        arrow = {"arrowstyle": "->", "color": colour, "linestyle": "--"}
        axes.annotate("", end, start, arrowprops=arrow, annotation_clip=False)


def main(output: str, model: str | None = None) -> None:
    actions = [step for action in COLOURS for step in (action, 1.0)]
    clip = perform_in_turn([2.0, *actions], SEED, heading=0, hands=True)
    (track,), anticipator = clip.tracks, Anticipator.load(model)
    results = [anticipator.step(frame.stamp, frame.people) for frame in track.frames()]
    predictions = [result.predictions["1"] for result in results]

    figure = Figure(figsize=(10, 3.7), layout="constrained")
    poses, curves = figure.subplots(2, height_ratios=(2, 1))
    for label in clip.labels:
        colour, index = COLOURS[label.action], track.stamps.searchsorted(label.end - 0.4)
        draw_pose(poses, (label.start + label.end) / 2, track.joints[index], predictions[index])
        scores = [each.scores.get(label.action, 0) for each in predictions]
        curves.plot(track.stamps, scores, color=colour)
        curves.axvspan(label.start, label.end, color=colour, alpha=0.12, linewidth=0)
    for event in (event for result in results for event in result.events):
        if event.kind == "started":
            colour = COLOURS.get(event.action, "black")
            curves.plot(event.stamp, event.confidence, "o", color=colour, clip_on=False)
            curves.text(event.stamp, 1.08, f"started: {event.action}", color=colour, ha="center")
    seconds = (0, track.stamps[-1])
    poses.set(xlim=seconds, ylim=(-0.25 * METRE, POSES_HEIGHT * METRE), aspect="equal")
    poses.set_axis_off()
    curves.set(xlim=seconds, ylim=(0, 1), yticks=[0, 0.5, 1], ylabel="probability")
    curves.set_xlabel("seconds; each action's true extent is shaded")
    curves.spines[["top", "right"]].set_visible(False)
    figure.savefig(output, dpi=120)
    Image.open(output).convert("RGB").quantize(128).save(output, optimize=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
