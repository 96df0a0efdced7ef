"""Runs the shell blocks of docs/tutorial.md, and does its labelling in a browser."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from ros2_skaa import Anticipator
from ros2_skaa.data.sets import load_set
from ros2_skaa.evaluation.replay import replay_trimmed
from ros2_skaa.evaluation.stream_metrics import accuracy_at
from ros2_skaa.formats.label_csv import read_labels
from ros2_skaa.skeleton.recording import Track

REPOSITORY = Path(__file__).parents[2]
COMMANDS = f"""python() {{ "{sys.executable}" "$@"; }}
skaa() {{ python -m ros2_skaa.cli "$@"; }}
"""
LEAST_F1 = 0.75  # guards against a regression; the tutorial gives the measured figure


def accuracy_by_name(model, clips):
    """On another sensor's actions, which neither model was trained on."""
    anticipator = Anticipator.load(model)
    anticipator.set_actions({clip.labels[0].action: [] for clip in clips})
    tracks = [Track(clip.tracks[0].stamps[::3], clip.tracks[0].joints[::3]) for clip in clips]
    pairs = zip(tracks, clips, strict=True)
    return accuracy_at([replay_trimmed(anticipator, t, clip.labels[0]) for t, clip in pairs], 0.7)


def test_from_bags_to_a_deployed_model(shared_data, tmp_path, visit):
    (tmp_path / "examples").symlink_to(REPOSITORY / "examples")
    environment = os.environ | {
        "SKAA_DATA": str(shared_data.resolve()),
        "PYTHONPATH": str(REPOSITORY),
    }

    def run(block):
        command = ["bash", "-ec", COMMANDS + block]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        print(done.stdout, done.stderr[-600:])
        return done.stdout

    tutorial = (REPOSITORY / "docs" / "tutorial.md").read_text("utf-8")
    get_bags, see, train, judge, deploy = re.findall(r"```sh\n(.*?)```", tutorial, re.S)
    run(get_bags)
    page = visit(tmp_path / run(see).strip())

    label_file = tmp_path / "runs/msrc12/train/person1/kick.labels.csv"
    given = read_labels(label_file)
    for key in ("n", "ArrowRight", "i"):
        page.keyboard.press(key)
    with page.expect_download() as download:
        page.keyboard.press("s")
    download.value.save_as(label_file.with_name(download.value.suggested_filename))
    first, *rest = read_labels(label_file)
    assert 0 < first.start - given[0].start < 0.1
    assert rest == given[1:]

    model = tmp_path / run(train).strip()
    run(judge)
    report = json.loads((tmp_path / "runs/evaluation/evaluation.json").read_text())
    assert report["runs/my_model"]["events"]["f1"] >= LEAST_F1
    assert "STARTED kick" in run(deploy)

    clips = load_set("hdm05", shared_data)
    before, after = (accuracy_by_name(folder, clips) for folder in (None, model))
    print(f"HDM05 by name: {before:.1f}% before fine-tuning, {after:.1f}% after")
    assert after >= before - 4
