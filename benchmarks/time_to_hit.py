"""Time to a right decision on UT-Kinect's streams, beside two peers, at equal false triggers.

    python -m benchmarks.time_to_hit

Each of three runs trains on four odd-numbered people. The threshold is the lowest that gives at
most one false trigger a minute on the three people left out. The even-numbered people test.
"""

from pathlib import Path
from unittest.mock import patch

from benchmarks.accuracy import clips_of
from benchmarks.dd_net import DdNet
from ros2_skaa import Anticipator
from ros2_skaa.data.splits.people import TRAINING_PEOPLE, split_people
from ros2_skaa.evaluation.replay import replay
from ros2_skaa.evaluation.tables import format_table, summarise
from ros2_skaa.evaluation.verdict import figures_at
from ros2_skaa.model import network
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
VALIDATION_PEOPLE = ("3", "5", "9")
THRESHOLDS = [step / 50 for step in range(10, 50)] + [0.99, 0.995]


def trained(contender: str, seed: int, without: str) -> Anticipator:
    settings = CONTENDERS[contender]
    people = [person for person in TRAINING_PEOPLE["utkinect"] if person != without]
    recipe = Recipe.model_validate(
        settings
        | {
            "output": Path("runs/time_to_hit", contender, str(seed)),
            "sets": [settings["sets"][0] | {"subjects": people}],
            "loop": settings["loop"] | {"seed": seed},
        }
    )
    # DD-Net is no part of the package, so it borrows the slot of the encoder that grew out of it.
    with patch.dict(network._ENCODERS, {"kinetic_cnn": DdNet} if contender == "DD-Net" else {}):
        return Anticipator.load(train(recipe), "cpu")


def measure(contender: str) -> dict[str, object]:
    training, test = split_people("utkinect", clips_of("utkinect"))
    validation, runs = [], []
    for seed, person in enumerate(VALIDATION_PEOPLE):
        anticipator = trained(contender, seed, person)
        left_out = [clip for clip in training if clip.subject == person]
        validation += [replay(anticipator, clip.tracks[0], clip.labels) for clip in left_out]
        runs.append([replay(anticipator, clip.tracks[0], clip.labels) for clip in test])
    quiet = (t for t in THRESHOLDS if figures_at(validation, t)["false_triggers_per_minute"] <= 1)
    threshold = next(quiet, THRESHOLDS[-1])
    summary = summarise([figures_at(traces, threshold) for traces in runs])
    return {"threshold": threshold} | {
        name: f"{summary[name].mean:.2f} ± {summary[name].spread:.2f}"
        for name in ("time_to_hit", "recall", "false_triggers_per_minute")
    }


if __name__ == "__main__":
    print(format_table({contender: measure(contender) for contender in CONTENDERS}))
