from pathlib import Path
from types import SimpleNamespace

import numpy as np

from ros2_skaa.experiments.clip_training import OfflineRun
from ros2_skaa.experiments.online import OnlineRun, answers_to
from ros2_skaa.experiments.settings import Offline, Online, Workspace
from ros2_skaa.experiments.table_file import read_table
from ros2_skaa.skeleton.recording import Label

EXPERIMENTS = Path(__file__).parents[2] / "config/experiments"


def test_a_short_offline_run_learns_ut_kinect(shared_data, tmp_path):
    cell = read_table(EXPERIMENTS / "utkinect_offline.yaml").rows["paper's recipe"][0].model_dump()
    cell["encoder_options"], cell["schedule"]["epochs"] = {"filters": 8}, 15
    outcome = OfflineRun(Offline(**cell), Workspace(shared_data, tmp_path)).run(tmp_path)
    assert np.sum(outcome.confusion) == 99
    assert outcome.figures["accuracy"] > 50


def test_a_short_online_run_gives_one_verdict_for_each_action(shared_data, tmp_path):
    cell = [*read_table(EXPERIMENTS / "utkinect_online.yaml").rows.values()][-1][0].model_dump()
    cell["training"]["architecture"] = {"encoder": "mirror_mlp", "head": "closed_set"}
    cell["training"]["loop"] = {"steps": 60, "learning_rate": 0.002, "warmup_steps": 10}
    outcome = OnlineRun(Online(**cell), Workspace(shared_data, tmp_path)).run(tmp_path)
    assert np.sum(outcome.confusion) == 99
    assert outcome.figures["mean of classes"] > 50


def test_a_held_output_counts_once_and_a_late_one_counts():
    values = [0.1, 0.1, 0.2, 0.2, 0.2, 0.3, 0.3, 0.4]
    said = [SimpleNamespace(scores={"wave": value}) for value in values]
    trace = SimpleNamespace(stamps=np.arange(8.0), predictions=said)
    assert answers_to(Label(1, 3, "wave"), trace, ["wave"]).ravel().tolist() == [0.2, 0.3]
    assert answers_to(Label(7.5, 9, "wave"), trace, ["wave"]).ravel().tolist() == [0.4]
