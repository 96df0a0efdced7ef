import copy
import json
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from typer.testing import CliRunner

from ros2_skaa.cli.main import app
from ros2_skaa.data.sets.ntu import class_names
from ros2_skaa.errors import InputError
from ros2_skaa.experiments import zero_shot
from ros2_skaa.experiments.clip_encoder import ClipEncoder
from ros2_skaa.experiments.examples import Examples, load_examples
from ros2_skaa.experiments.settings import ClipCell, Data, Workspace
from ros2_skaa.experiments.table_file import read_table
from ros2_skaa.skeleton.layouts import layout_named
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.training import text_cache

EXPERIMENTS = Path(__file__).parents[2] / "config/experiments"
SCHEDULE = {"epochs": 8, "batch_size": 32, "learning_rate": 0.01, "warmup_epochs": 1}
TABLE = {
    "title": "Generated $NTU",
    "recipe": str(EXPERIMENTS / "recipes/zero_shot_ntu.yaml"),
    "base": {
        "data": {"set": "ntu60"},
        "unseen": 1,
        "frames": 6,
        "keyframes": 2,
        "ratios": [0.3, 0.9],
        "encoder_options": {"tokens": "frame", "token_width": 32, "width": 32},
        "scorer": [64, 32],
        "negatives": 4,
        "schedule": SCHEDULE,
    },
    "rows": {"joint": {}},
}


@pytest.fixture(scope="module")
def data_root(generated_ntu, tmp_path_factory):
    root = tmp_path_factory.mktemp("data")
    (root / "ntu").mkdir()
    names = generated_ntu.clip_names(60, [1], (1, 2), (1, 2, 3))
    generated_ntu.write_zip(root / "ntu/all.zip", {n: generated_ntu.perform(n, 12) for n in names})
    return root


@pytest.fixture
def evaluate(data_root, generated_ntu, tmp_path, monkeypatch):
    """Runs `skaa evaluate`, with a text model for which a class's name means its motion."""
    meanings = dict(zip(class_names("ntu120"), generated_ntu.ATTRIBUTES.astype("f"), strict=True))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for module, function in ((zero_shot, "cached_embeddings"), (text_cache, "embed_texts")):
        monkeypatch.setattr(
            module, function, lambda _, names: np.array([meanings[n] for n in names])
        )

    def run(rows, *options, output="runs"):
        (tmp_path / "table.yaml").write_text(
            yaml.safe_dump(TABLE | {"rows": rows}, sort_keys=False)
        )
        paths = [tmp_path / "table.yaml", "--data", data_root, "--output", tmp_path / output]
        result = CliRunner().invoke(
            app, ["evaluate", *map(str, paths), *options], catch_exceptions=False
        )
        assert all(name in result.stdout for name in rows)
        return json.loads((tmp_path / output / "tables/table/results.json").read_text())["rows"]

    return run


def weights_in(folder):
    return [torch.load(path)["weights"] for path in sorted(folder.rglob("checkpoint.pt"))]


def test_unseen_classes_are_named_and_finished_cells_are_skipped(evaluate, tmp_path):
    rows = {"joint": {"schedule": {"epochs": 25}}}
    first = evaluate(rows)
    (cell,) = first["joint"]["cells"]
    assert cell["classes"] == [class_names("ntu60")[n] for n in (4, 19, 31, 47, 51)]
    assert np.sum(cell["confusion"]) == 10  # one test person, two cameras
    assert cell["figures"]["0.9"] >= 60
    assert weights_in(tmp_path)[0]["seen_text"].shape[0] == 60 - 5 - 5
    files = {path.name for path in (tmp_path / "runs/tables/table").iterdir()}
    assert files == {"table.md", "results.json", "accuracy.png", "confusion_1.png"}
    next(tmp_path.rglob("checkpoint.pt")).unlink()
    assert evaluate(rows) == first
    assert not weights_in(tmp_path)


def test_smie_keeps_its_encoder_frozen(evaluate, tmp_path):
    brief = SCHEDULE | {"epochs": 2}
    smie = {"encoder": "st_gcn", "encoder_options": {"channels": [4, 8]}, "pretraining": brief}
    evaluate({"SMIE": smie | {"schedule": brief}})
    final, pretrained = weights_in(tmp_path)
    shared = [name for name in pretrained if name.startswith("encoder.")]
    assert shared
    assert all(torch.equal(final[name], pretrained[name]) for name in shared)


def test_the_ablated_encodings_are_not_learnt(evaluate, tmp_path):
    evaluate(
        {"none": {"encoder_options": {"positional_encodings": False}, "schedule": {"epochs": 1}}}
    )
    (weights,) = weights_in(tmp_path)
    assert not weights["encoder.encoder.spatial"].any()
    assert not weights["encoder.encoder.temporal"].any()


def test_parallel_jobs_give_what_one_gives(evaluate, tmp_path, monkeypatch):
    # Only the cache takes the stand-in text model to other processes.
    monkeypatch.setattr(zero_shot, "cached_embeddings", text_cache.cached_embeddings)
    brief = {"schedule": {"epochs": 2}}
    rows = {
        "each ratio": brief | {"model_per_ratio": True, "data": {"people": 1}},
        "cross-view": brief | {"keyframe_weight": 0, "data": {"partition": "xview"}},
    }
    one, two = evaluate(rows, output="one"), evaluate(rows, "--jobs", "2", output="two")
    assert np.sum(two["cross-view"]["cells"][0]["confusion"]) == 15  # three people, one camera
    assert one.keys() == two.keys()
    assert len(weights_in(tmp_path / "two")) == 3
    torch.testing.assert_close(
        weights_in(tmp_path / "one"), weights_in(tmp_path / "two"), atol=0.02, rtol=0
    )


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ({"schedule": {"epoch": 3}}, "row 'wrong'.*schedule.epoch: Extra"),
        ({"encoder_options": {"token_widht": 8}}, "token_widht"),
        ({"encoder": "nowhere.py:Net"}, r"nowhere\.py"),
        ({"data": {"path": "ntu_60.pkl"}}, r"ntu_60\.pkl: no such file"),
        ({"data": {"partition": "xset"}}, "ntu60 has xsub and xview, not xset"),
        ({"data": {"set": "ntu120"}}, "60 classes of ntu120 have no clips"),
        ({"unseen": 4}, "has splits 1, 2, 3, synse"),
        ({"keyframes": 6}, "keyframes"),
    ],
)
def test_a_mistake_in_any_row_is_named_before_training(mistake, named, evaluate, tmp_path):
    with pytest.raises(InputError, match=named):
        evaluate({"right": {}, "wrong": mistake})
    assert not weights_in(tmp_path)


@pytest.mark.parametrize("ratio", [0.01, 0.1, 0.35, 0.9])
def test_a_prefix_holds_nothing_of_the_future(ratio):
    stamps = np.arange(21) / 30
    track = Track(stamps, np.random.default_rng(0).normal(size=(21, 15, 3)).astype("f"))
    changed = copy.deepcopy(track)
    last = int(ratio * 20 + 1e-6)
    changed.joints[last + 1 :] = 9
    examples = Examples(("a",), np.zeros(2), np.arange(2), [[track], [changed]].__getitem__)
    prefix, other = examples.resized(np.arange(2), np.array([[0, ratio]] * 2), 16, 2)
    np.testing.assert_array_equal(prefix, other)
    np.testing.assert_allclose(prefix[0, [0, -1]], track.joints[[0, last]], atol=1e-6)
    assert np.isnan(prefix[1]).all()


@pytest.mark.parametrize("path", sorted(EXPERIMENTS.glob("*.yaml")), ids=lambda path: path.stem)
def test_every_shipped_table_builds_its_networks(path):
    table = read_table(path)
    assert len({cell.model_dump_json() for row in table.rows.values() for cell in row}) == 3 * len(
        table.rows
    )
    for cell, *_ in table.rows.values():
        if isinstance(cell, ClipCell):
            layout, encoder = layout_named(cell.data.layout), ClipEncoder(cell, table.folder).eval()
            clips = torch.randn(2, 2, cell.frames, len(layout.joints), layout.dimensions)
            clips[:, 1] = torch.nan
            alone, beside_nobody = (encoder(*encoder.prepare(c)) for c in (clips[:, :1], clips))
            torch.testing.assert_close(alone, beside_nobody)


def test_development_folds_come_from_the_training_side(shared_data, tmp_path):
    def sizes(**fold):
        sides = load_examples(Data(set="utkinect", **fold), Workspace(shared_data, tmp_path))
        return [len(side) for side in sides]

    assert sizes() == [100, 99]
    assert [sizes(development_fold=n) for n in (1, 2, 3)] == [[60, 40], [60, 40], [80, 20]]
