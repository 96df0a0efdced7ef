"""Recognition in untrimmed streams: table IV of Liu et al., through `Anticipator.step`."""

from pathlib import Path

import numpy as np
from pydantic import ValidationError

from ros2_skaa.errors import InputError, describe_invalid
from ros2_skaa.evaluation.replay import Trace, replay
from ros2_skaa.evaluation.stream_metrics import accuracy_at, score_events
from ros2_skaa.experiments.examples import partition_clips
from ros2_skaa.experiments.settings import Online, Outcome, Workspace, confusion_of, percent_right
from ros2_skaa.model.network import Network
from ros2_skaa.skeleton.recording import Label
from ros2_skaa.stream.anticipator import Anticipator
from ros2_skaa.training.hardware import join_workers
from ros2_skaa.training.recipe import Recipe
from ros2_skaa.training.train import train

_RATIOS = (0.1, 0.3, 0.5, 0.7, 0.9)
_SET_BY_THE_PROTOCOL = {"output", "data_root", "sets"}


class OnlineRun:
    def __init__(self, cell: Online, workspace: Workspace) -> None:
        if taken := _SET_BY_THE_PROTOCOL & set(cell.training):
            raise InputError(f"training.{min(taken)} is set by the protocol, from `data`")
        if (cell.data.layout, cell.data.people) != ("body15", 1):
            raise InputError("data: a stream model takes one person in layout body15")
        training, self.test = partition_clips(cell.data, workspace.data_root)
        people = sorted({clip.subject for clip in training})
        source = {"name": cell.data.set, "labelling": "timed", "subjects": people}
        given = {"output": ".", "data_root": workspace.data_root, "sets": [source]}
        try:
            recipe = Recipe.model_validate(cell.training | given)
        except ValidationError as error:
            raise InputError(f"training: {describe_invalid(error)}") from error
        loop = recipe.loop.model_copy(update={"seed": cell.seed, "device": workspace.device})
        self.recipe = recipe.model_copy(update={"loop": loop})
        Network(recipe.architecture, recipe.sampling.frames, 1)  # wrong options must fail now

    def run(self, folder: Path) -> Outcome | None:
        model = train(self.recipe.model_copy(update={"output": folder}))
        if not join_workers(self.recipe.loop.device).leads:
            return None
        anticipator = Anticipator.load(model, "cpu")
        classes = sorted({label.action for clip in self.test for label in clip.labels})
        anticipator.set_actions({name: [] for name in classes})
        traces = [replay(anticipator, clip.tracks[0], clip.labels) for clip in self.test]
        truth = np.array([classes.index(at.action) for trace in traces for at in trace.labels])
        answers = [answers_to(at, trace, classes) for trace in traces for at in trace.labels]
        verdicts = np.array([scores.sum(0).argmax() for scores in answers])
        figures = {
            name: percent_right(truth[truth == number], verdicts[truth == number])
            for number, name in enumerate(classes)
        }
        figures["mean of classes"] = float(np.mean(list(figures.values())))
        last = np.array([scores[-1].argmax() for scores in answers])
        figures["last answer alone"] = percent_right(truth, last)
        figures |= {str(ratio): accuracy_at(traces, ratio) for ratio in _RATIOS}
        events = score_events(traces).figures()
        figures |= {f"event {name}": 100 * events[name] for name in ("recall", "precision", "f1")}
        figures["false triggers a minute"] = events["false_triggers_per_minute"]
        figures["time to a hit (ms)"] = 1000 * events["time_to_hit"]
        confusion = confusion_of(truth, verdicts, len(classes))
        return Outcome(classes=classes, figures=figures, confusion=confusion)


def answers_to(label: Label, trace: Trace, classes: list[str]) -> np.ndarray:
    """[answers, classes]: the new outputs from the action's start to the first that saw its end.

    The published sampler repeats one output for 16 frames, so its last may come a second late.
    """
    scores = np.array([[said.scores[name] for name in classes] for said in trace.predictions])
    if not len(scores):
        raise InputError("a test stream is too short for the sampler to answer")
    is_new = np.r_[True, (scores[1:] != scores[:-1]).any(1)]
    stamps, scores = trace.stamps[is_new], scores[is_new]
    first, last = np.minimum(stamps.searchsorted([label.start, label.end]), len(stamps) - 1)
    return scores[first : last + 1]
