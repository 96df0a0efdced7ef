from pathlib import Path

import backgrounds
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from ros2_skaa import Anticipator
from ros2_skaa.cli.main import app
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.errors import InputError
from ros2_skaa.evaluation.replay import replay
from ros2_skaa.evaluation.stream_metrics import accuracy_at
from ros2_skaa.evaluation.takes import Take
from ros2_skaa.formats.label_csv import write_labels
from ros2_skaa.formats.recordings import write_recording
from ros2_skaa.model.export import write_files
from ros2_skaa.model.folder import BACKGROUND, read_model
from ros2_skaa.skeleton.recording import Label, Track
from ros2_skaa.stream.background import Background
from ros2_skaa.training.fine_tune_split import split

# Names that mislead, so that only training can get them right.
RENAMED = {"raise both hands": "Bow", "squat": "Clap"}


def take(path, actions, person="1"):
    stamps = np.arange(40 * len(actions) + 1) / 10
    labels = tuple(Label(4 * n + 1, 4 * n + 3, action) for n, action in enumerate(actions))
    return Take(Path(path), person, Track(stamps, np.zeros((len(stamps), 15, 3))), labels, 0.0)


@pytest.mark.parametrize(
    ("takes", "by", "held"),
    [
        (
            [take("a/1", "xx"), take("a/2", "zz"), take("b/1", "x"), take("b/2", "x")],
            "folder",
            ["b/1", "b/2"],
        ),
        ([take("1", "xx", "ann"), take("2", "yy", "ann"), take("3", "x", "bo")], "person", ["3"]),
        ([take("1", "xyz"), take("2", "xy"), take("3", "")], "recording", ["2"]),
        ([take("1", "xxxx"), take("2", "yyyy")], "time", ["1", "2"]),
    ],
)
def test_the_split_is_as_coarse_as_the_labels_allow(takes, by, held):
    parts = split(takes)
    assert (parts.by, [str(part.recording) for part in parts.validation]) == (by, held)


@given(st.lists(st.text("xyz", max_size=9), max_size=4))
def test_every_label_is_on_one_side_and_every_action_is_trained(scripts):
    takes = [take(str(number), actions) for number, actions in enumerate(["xxx", *scripts])]
    parts = split(takes)

    def labels(side):
        return [(str(t.recording), x.start, x.action) for t in side for x in t.labels]

    assert labels(parts.validation)
    assert sorted(labels(parts.training) + labels(parts.validation)) == labels(takes)
    assert {x[2] for x in labels(parts.training)} == {x[2] for x in labels(takes)}


def test_one_label_of_each_action_is_too_few():
    with pytest.raises(InputError, match="too few labels"):
        split([take("1", "xy")])


def train(*arguments):
    return CliRunner().invoke(app, ["train", *map(str, arguments)], catch_exceptions=False)


def renamed_scene(seed):
    clip = perform_in_turn([step for name in [*RENAMED] * 2 for step in (1.5, name)], seed, 10)
    return clip.tracks[0], [Label(x.start, x.end, RENAMED[x.action]) for x in clip.labels]


def test_new_meanings_are_learnt_and_other_words_kept(tmp_path):
    for seed in range(3):
        track, labels = renamed_scene(seed)
        write_recording(tmp_path / "in" / f"{seed}.csv", track.frames())
        write_labels(tmp_path / "in" / f"{seed}.labels.csv", labels)
    base = backgrounds.model()
    write_files(tmp_path / "base", base.manifest, base.files)
    options = ("--model", tmp_path / "base", "--steps", 60)
    train(*(tmp_path / "in").iterdir(), "--output", tmp_path / "model", *options)
    tuned, before = Anticipator.load(tmp_path / "model"), backgrounds.with_background()
    assert [(a.name, a.origin) for a in tuned.actions] == [("Bow", "trained"), ("Clap", "trained")]
    before.set_actions({name: [] for name in RENAMED.values()})
    new_person = renamed_scene(9)
    assert accuracy_at([replay(tuned, *new_person)], 0.8) == 100
    assert accuracy_at([replay(before, *new_person)], 0.8) < 100

    words = ["wave", "sit down", "stand up", "kick", "jump", "cross arms", "point", "walk"]
    clip = perform_in_turn([step for word in words for step in (1.5, word)], rate=10)
    scores = []
    for anticipator in (before, tuned):
        anticipator.set_actions({word: [] for word in words})
        scores.append(accuracy_at([replay(anticipator, clip.tracks[0], clip.labels)], 0.8))
    assert scores[1] >= max(scores[0] - 15, 50)
    assert read_model(tmp_path / "model").vocabulary.keys() == base.vocabulary.keys()
    old, new = (
        Background.from_bytes(each.files[BACKGROUND])
        for each in (base, read_model(tmp_path / "model"))
    )
    assert new.minutes > old.minutes and ("bow",) in new.labels
    assert not np.allclose(new.readings.unknown[:100], old.readings.unknown[:100])
    with pytest.raises(InputError, match="--overwrite"):
        train(tmp_path / "in" / "0.csv", "--output", tmp_path / "model")


def test_a_recipe_takes_no_options():
    with pytest.raises(InputError, match="give it alone"):
        train("recipe.yaml", "--steps", 5)


def test_an_output_that_cannot_be_written_is_refused_before_anything_is_read(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="file/model"):
        train(tmp_path / "missing.csv", "--output", tmp_path / "file" / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["file"]
