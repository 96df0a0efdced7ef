"""Time to a right decision, beside two peers, at equal false triggers.

    python -m benchmarks.time_to_hit [msrc12 signals]

A set's people are cut into three groups, and each run leaves one out. All contenders learn the
set's classes from the same clips. A group is scored at the lowest threshold that gave at most one
false trigger a minute on the other two groups, when those were left out.
"""

import argparse
from functools import cache
from pathlib import Path
from unittest.mock import patch

from benchmarks.dd_net import DdNet
from ros2_skaa import Anticipator
from ros2_skaa.data.clips import Clip
from ros2_skaa.data.sets import SETS, load_set
from ros2_skaa.data.sets.kinect import MSRC_HIT_ALLOWANCE
from ros2_skaa.evaluation.replay import replay
from ros2_skaa.evaluation.stream_metrics import EARLY_ALLOWANCE, EventScore, score_events
from ros2_skaa.evaluation.tables import format_table, summarise
from ros2_skaa.folders import data_folder
from ros2_skaa.model.network import ENCODERS
from ros2_skaa.skeleton.layouts import BODY15, BODY15_HANDS
from ros2_skaa.training.recipe import Recipe, read_recipe
from ros2_skaa.training.train import train

OURS = read_recipe(Path(__file__).parents[1] / "config/recipes/utkinect.yaml").model_dump()
# The peers get our data, augmentation and idle class, and about our training time.
PEER = {
    "architecture": {"encoder": "kinetic_cnn", "head": "closed_set"},
    "batch": 64,
    "loop": {"steps": 800, "learning_rate": 0.003, "warmup_steps": 50, "weight_decay": 0.05},
}
THE_PAPERS = {"encoder": "kinetic_cnn", "encoder_options": {"filters": 32}, "head": "closed_set"}
CONTENDERS = {
    "ros2_skaa": OURS,
    "paper's sampler": OURS
    | PEER
    | {"architecture": THE_PAPERS, "sampling": {"kind": "paper", "frames": 16}},
    "DD-Net": OURS | PEER | {"sampling": {"kind": "sliding", "frames": 32}},
}
LABELLING = {
    "msrc12": {"labelling": "timed"},
    "signals": {"labelling": "daily", "held": True, "looks": ["as filmed", "mirrored"]},
}
ALLOWANCES = {"msrc12": MSRC_HIT_ALLOWANCE, "signals": EARLY_ALLOWANCE}
GROUPS = 3
THRESHOLDS = [step / 20 for step in range(4, 18)] + [0.9, 0.92, 0.94, 0.96, 0.98, 0.99, 0.995]


def trained(contender: str, name: str, seed: int, without: list[str]) -> Anticipator:
    """Only our network reads hands."""
    settings = CONTENDERS[contender]
    hands = contender == "ros2_skaa" and SETS[name].layout == BODY15_HANDS
    recipe = Recipe.model_validate(
        settings
        | {
            "output": Path("runs/time_to_hit", name, contender, str(seed)),
            "sets": [{"name": name, "without": without} | LABELLING[name]],
            "architecture": settings["architecture"] | {"hands": hands},
            "loop": settings["loop"] | {"seed": seed},
        }
    )
    # DD-Net is no part of the package, so it borrows the slot of the encoder that grew out of it.
    with patch.dict(ENCODERS, {"kinetic_cnn": DdNet} if contender == "DD-Net" else {}):
        return Anticipator.load(train(recipe), "cpu")


def measure(contender: str, name: str, clips: list[Clip]) -> dict[str, object]:
    people, runs = sorted({clip.subject for clip in clips}, key=int), []
    for group in range(GROUPS):
        left_out = people[group * len(people) // GROUPS : (group + 1) * len(people) // GROUPS]
        anticipator = trained(contender, name, group, left_out)
        unseen = [clip for clip in clips if clip.subject in left_out]
        runs.append([replay(anticipator, clip.tracks[0], clip.labels) for clip in unseen])

    @cache
    def scored(group: int, threshold: float) -> EventScore:
        decided = [trace.at_threshold(threshold) for trace in runs[group]]
        return score_events(decided, ALLOWANCES[name])

    def is_quiet(threshold: float, but: int) -> bool:
        others = [scored(group, threshold) for group in range(GROUPS) if group != but]
        return sum(len(s.false_triggers) for s in others) <= sum(s.seconds for s in others) / 60

    chosen = [
        next((t for t in THRESHOLDS if is_quiet(t, group)), 1 - 1e-6) for group in range(GROUPS)
    ]
    summary = summarise([scored(*each).figures() for each in enumerate(chosen)])
    return {"thresholds": ", ".join(f"{threshold:.3g}" for threshold in chosen)} | {
        figure: f"{summary[figure].mean:.2f} ± {summary[figure].spread:.2f}"
        for figure in ("time_to_hit", "recall", "false_triggers_per_minute")
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sets", nargs="*", default=list(LABELLING))
    for name in parser.parse_args().sets:
        layout = BODY15_HANDS if SETS[name].layout == BODY15_HANDS else BODY15
        clips = load_set(name, data_folder(), layout)
        rows = {contender: measure(contender, name, clips) for contender in CONTENDERS}
        print(name, format_table(rows), "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
