import pytest
from typer.testing import CliRunner

from ros2_skaa import Anticipator
from ros2_skaa.cli.main import app
from ros2_skaa.errors import InputError
from ros2_skaa.formats.recordings import write_recording
from ros2_skaa.stream import taught_store
from ros2_skaa.stream.actions_file import load_actions, teach_and_save


@pytest.mark.parametrize(
    "text",
    [
        "wave:\nno: clap\n",
        "\ufeff# mine\r\nwave: []\r\n\r\nno: [clap]\r\n",
        "- wave\n- no: clap\n",
        "Actions:\n  - name: wave\n  - Name: no\n    Description: clap\n",
        '{"wave": null, "no": {"descriptions": ["clap"]}}',
    ],
)
def test_the_ways_to_write_a_list_agree(anticipator, tmp_path, text):
    (tmp_path / "a.yaml").write_bytes(text.encode())
    load_actions(anticipator, tmp_path / "a.yaml")
    assert [(a.name, a.descriptions) for a in anticipator.actions] == [
        ("wave", ()),
        ("no", ("clap",)),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("wave:\nclap:\nwave: a\n", "line 3: duplicate"),
        ("- wave\n- wave\n", "duplicate"),
        ("wave: [a\n", "not valid YAML"),
        ("wave\nclap\n", "list each action"),
        ("", "list each action"),
        ("wave: {treshold: 0.5}", "treshold"),
        ("wave: {threshold: high}", "must be a number"),
        ("wave: {threshold: 80}", "between 0 and 1"),
        ("actions: [wave]\nthreshold: 0.5", "only key"),
        ("- [wave]", "must be text"),
    ],
)
def test_a_bad_file_is_refused_by_name(anticipator, tmp_path, text, cause):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=f"a.yaml: .*{cause}"):
        load_actions(anticipator, tmp_path / "a.yaml")


def test_taught_examples_add_up_and_survive_a_restart(anticipator, act, play, tmp_path):
    path, name = tmp_path / "a.yaml", "../Halt!"
    path.write_text("# mine\nwave: {threshold: 0.9}\n")
    load_actions(anticipator, path)
    for track in (act("bow", seed=1), act("bow", seed=2)):
        teach_and_save(anticipator, path, name, [(track.stamps, track.joints)])
    restarted = Anticipator.load()
    load_actions(restarted, path)
    assert [(a.name, a.origin) for a in restarted.actions] == [
        ("wave", "trained"),
        (name, "taught"),
    ]
    assert restarted.actions[0].threshold == 0.9
    now, later = (
        play(a, track.stamps, track.joints)[50].predictions["1"] for a in (anticipator, restarted)
    )
    assert later.scores == pytest.approx(now.scores, abs=1e-4)
    assert len(taught_store.read_one(path, name)) == 2
    assert path.read_text().startswith("# mine")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.taught", "a.yaml"]


def test_cut_off_examples_are_refused_by_name(anticipator, act, tmp_path):
    track = act("bow")
    teach_and_save(anticipator, tmp_path / "a.yaml", "halt", [(track.stamps, track.joints)])
    (file,) = (tmp_path / "a.taught").iterdir()
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(InputError, match=file.name):
        load_actions(anticipator, tmp_path / "a.yaml")


def test_the_command_teaches_from_labelled_stretches(anticipator, act, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_recording("take.csv", act("bow", 2.0, "bow").frames())
    (tmp_path / "labels.csv").write_text("start,end,action\n1,3,Halt\n3,4,other\n5,7,halt\n")
    result = CliRunner().invoke(app, ["teach", "halt", "take.csv", "--labels", "labels.csv"])
    assert result.exit_code == 0, result.exception
    load_actions(anticipator, "actions.yaml")
    assert [a.name for a in anticipator.actions] == [*anticipator.default_actions, "halt"]
    spans = [stamps[-1] for stamps, _ in taught_store.read_one(tmp_path / "actions.yaml", "halt")]
    assert spans == pytest.approx([2, 2], abs=0.07)
    missed = CliRunner().invoke(app, ["teach", "halt", "take.csv", "--start", "500"])
    assert "stamps run from 0.000" in str(missed.exception)
