import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from ros2_skaa import Anticipator
from ros2_skaa.cli.main import app
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.errors import InputError
from ros2_skaa.evaluation.replay import replay
from ros2_skaa.evaluation.stream_metrics import score_events
from ros2_skaa.formats.label_csv import write_labels
from ros2_skaa.formats.recordings import write_recording
from ros2_skaa.model.folder import SHIPPED

CLIP = perform_in_turn([1.0, "sit down", 2.0, "stand up", 2.0, "clap", 1.0], rate=15)


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_recording("a.mcap", CLIP.tracks[0].frames())
    write_labels(Path("a.labels.csv"), [replace(x, action=x.action.title()) for x in CLIP.labels])

    def run(*arguments):
        return CliRunner().invoke(app, ["evaluate", *arguments], catch_exceptions=False)

    return run


def test_two_models_are_judged_as_they_would_be_deployed(evaluate):
    shutil.copytree(SHIPPED, "timid")
    manifest = json.loads(Path("timid/manifest.json").read_text())
    manifest["calibration"]["acting_bias"] = -50
    Path("timid/manifest.json").write_text(json.dumps(manifest))
    printed = evaluate("a.labels.csv", "a.mcap", "--model", "shipped", "--model", "timid").stdout
    folder = Path("runs/evaluation")
    report = json.loads((folder / "evaluation.json").read_text())
    expected = score_events([replay(Anticipator.load(), CLIP.tracks[0], CLIP.labels)]).figures()
    assert expected["f1"] > 0
    assert report["shipped"]["events"] == pytest.approx(expected)
    assert (report["timid"]["events"]["f1"], report["timid"]["suggested_threshold"]) == (0, None)
    assert f"| event F1 | {expected['f1']:.2f} | 0.00 |" in " ".join(printed.split())
    plots = {"accuracy", "trade_off", "reliability", "confusion_1", "confusion_2"}
    assert {file.stem for file in folder.glob("*.png")} == plots


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a.mcap table.yaml", "take no recordings"),
        ("a.mcap a.mcap", "named twice"),
        ("a.mcap --labels a.labels.csv --labels a.labels.csv", "as many --labels"),
        ("a.mcap --threshold 2", "between 0 and 1"),
    ],
)
def test_a_wrong_command_is_refused(evaluate, arguments, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(*arguments.split())
