import json
from concurrent.futures import ThreadPoolExecutor

import backgrounds
import pytest
from scripted import RELEASED
from typer.testing import CliRunner

from ros2_skaa import Anticipator
from ros2_skaa.cli.main import app
from ros2_skaa.errors import InputError
from ros2_skaa.formats.recordings import write_recording
from ros2_skaa.stream import taught_store
from ros2_skaa.stream.actions_file import add_examples, load_actions


@pytest.mark.parametrize(
    "text",
    [
        "wave:\nno: clap\n",
        "\ufeff# mine\r\nwave: []\r\n\r\nno: [clap]\r\n",
        "- wave\n- no: clap\n",
        "wave: true\nno: clap\n",
        "wave: [Yes]\nno: {description: clap, facing robot: off}\n",
        "wave: None\nno: clap\n",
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
        ("fall: false", "`fall: false`: to leave an action out"),
        ("fall: 0.8", "`fall: 0.8`: a number"),
        ("wave:\nthreshold: 80%", "`threshold: 80%`: a number"),
        ("wave: {facing_robot: sometimes}", "true or false"),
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
        add_examples(anticipator, path, name, [(track.stamps, track.joints)])
    restarted = Anticipator.load(RELEASED)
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
    assert len(taught_store.read_shown(path, name).examples) == 2
    assert path.read_text().startswith("# mine")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.taught", "a.yaml"]


def test_cut_off_examples_are_refused_by_name(anticipator, act, tmp_path):
    track = act("bow")
    add_examples(anticipator, tmp_path / "a.yaml", "halt", [(track.stamps, track.joints)])
    (file,) = (tmp_path / "a.taught").iterdir()
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(InputError, match=file.name):
        load_actions(anticipator, tmp_path / "a.yaml")


def test_the_command_teaches_from_labelled_stretches(anticipator, act, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_recording("take.csv", act("bow", 2.0, "bow").frames())
    (tmp_path / "labels.csv").write_text("start,end,action\n1,3,Halt\n3,4,other\n5,7,halt\n")
    result = CliRunner().invoke(
        app, ["teach", "halt", "take.csv", "--labels", "labels.csv", "--model", str(RELEASED)]
    )
    assert result.exit_code == 0, result.exception
    load_actions(anticipator, "actions.yaml")
    assert [a.name for a in anticipator.actions] == [*anticipator.default_actions, "halt"]
    spans = [
        each.stamps[-1]
        for each in taught_store.read_shown(tmp_path / "actions.yaml", "halt").examples
    ]
    assert spans == pytest.approx([2, 2], abs=0.07)
    missed = CliRunner().invoke(app, ["teach", "halt", "take.csv", "--start", "500"])
    assert "stamps run from 0.000" in str(missed.exception)


def test_facing_robot_is_read_and_stays_while_the_action_does(anticipator, tmp_path):
    (tmp_path / "a.yaml").write_text("wave: {facing_robot: true}\nclap:\n")
    load_actions(anticipator, tmp_path / "a.yaml")
    anticipator.set_actions({"clap": [], "Wave": []})
    assert [e.facing_robot for e in anticipator.catalogue.current.listed.values()] == [False, True]


def test_teachers_at_once_lose_no_example(act, tmp_path):
    track, path = act("bow", rate=10), tmp_path / "a.yaml"
    teachers = [Anticipator.load(RELEASED) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        example = [(track.stamps, track.joints)]
        reports = list(pool.map(lambda each: add_examples(each, path, "zx9", example), teachers))
    assert sorted(report.examples for report in reports) == [1, 2, 3, 4]
    assert len(taught_store.read_shown(path, "zx9").examples) == 4


def test_a_model_with_no_background_refuses_counter_examples(anticipator, act):
    track = act("bow")
    with pytest.raises(InputError, match="no background"):
        add_examples(anticipator, None, "wave", [(track.stamps, track.joints)], counter=True)


def test_the_commands_teach_a_listed_foreign_name_and_check_the_list(act, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Anticipator, "load", lambda *_: backgrounds.with_background())
    (tmp_path / "actions.yaml").write_text("wave:\nverbeugen:\nodd: both ears flap slowly\n")
    for seed, action in enumerate(("bow", "bow", "touch the left foot")):
        write_recording(f"{seed}.csv", act(action, seed=seed, rate=15).frames())

    def skaa(line):
        result = CliRunner().invoke(app, line.split())
        assert result.exit_code == 0, result.exception
        return result.stdout

    skaa("teach verbeugen 0.csv")
    assert "examples: 2 in all" in skaa("teach verbeugen 1.csv")
    assert "counter-examples: 1" in skaa("teach verbeugen --not 2.csv")
    wave, taught, odd = json.loads(skaa("check actions.yaml --json"))
    assert [each["origin"] for each in (wave, taught, odd)] == ["trained", "taught", "described"]
    assert wave["advice"] == "ready" and "teach it" in odd["advice"]
    assert f"threshold: {taught['threshold']:.2f}" in skaa("check actions.yaml")
