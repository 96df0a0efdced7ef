"""The main job, from a bag to a subscriber, for each way of installing the package."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from repository import REPOSITORY

from ros2_skaa.formats import messages
from ros2_skaa.formats.recordings import read_recording, write_recording

NEW_ACTION = "semaphore the letter q"


def skaa(*arguments, **options):
    command = [sys.executable, "-m", "ros2_skaa.cli", *arguments]
    return subprocess.check_output(command, text=True, timeout=120, **{"cwd": REPOSITORY} | options)


@pytest.fixture(scope="module")
def pip_install(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pip")
    # From a copy, because pip leaves its build folders in the source.
    ignored = shutil.ignore_patterns(".*", "build", "install", "log", "runs", "*.egg-info")
    shutil.copytree(REPOSITORY, folder / "source", ignore=ignored)
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
    subprocess.run([*install, folder / "site", folder / "source"], check=True, timeout=300)
    return folder / "site"


@pytest.fixture(scope="module")
def utkinect(shared_data, tmp_path_factory):
    """A stream as a bag, and what `skaa predict` makes of it."""
    bag = tmp_path_factory.mktemp("utkinect") / "bag"
    skaa("convert", shared_data / "utkinect" / "joints_s02_e01.txt", bag)
    return bag, list(map(json.loads, skaa("predict", bag, "--json").splitlines()))


@pytest.fixture(params=["colcon", "symlinks", "beside pip"])
def environment(request, robot, make_workspace):
    if request.param == "symlinks":
        robot.workspace = make_workspace("--symlink-install")
        assert (robot.workspace.package / "atomic.py").is_symlink()
    if request.param == "beside pip":
        # First on the path, where it hides the copy that has the generated messages.
        paths = [request.getfixturevalue("pip_install"), robot.workspace.environment["PYTHONPATH"]]
        return {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    return {}


def assert_same_step(message, step):
    assert messages.stamp_of(message.header) == step["stamp"]
    assert [person.id for person in message.people] == list(step["predictions"])
    for person in message.people:
        expected = step["predictions"][person.id]
        assert (person.label, person.origin or None) == (expected["label"], expected["origin"])
        assert list(person.scores) == pytest.approx(list(expected["scores"].values()), abs=1e-6)
        for field in ("confidence", "idle", "unknown", "progress", "seconds_remaining"):
            assert getattr(person, field) == pytest.approx(expected[field], abs=1e-5)
        assert person.hand.side == expected["hand"]["side"]
        for point, xyz in [
            (person.position, expected["position"]),
            (person.hand.position, expected["hand"]["position"]),
            (person.hand.velocity, expected["hand"]["velocity"]),
        ]:
            assert [point.x, point.y, point.z] == pytest.approx(xyz)


def test_the_node_agrees_with_predict_and_takes_new_text(
    utkinect, environment, robot, anticipation
):
    from rclpy.qos import DurabilityPolicy, QoSProfile
    from ros2_skaa.msg import ActionDefinition, ActionList
    from ros2_skaa.srv import SetActions

    bag, steps = utkinect
    node = anticipation(environment=environment)
    lists = robot.listen(
        ActionList, "actions", QoSProfile(depth=5, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    )
    assert robot.start("player", environment, input=bag, speed=100).wait() == 0
    robot.wait_until(lambda: len(node.live) >= len(steps) and lists)
    for message, step in zip(node.live, steps, strict=True):
        assert_same_step(message, step)
    by_stamp = {step["stamp"]: step["predictions"] for step in steps}
    for message in [message for message in node.people if message.people]:
        (person,), wanted = message.people, by_stamp[messages.stamp_of(message.header)]["1"]
        for field in ("posture", "locomotion", "open_actions", "seen"):
            assert getattr(person, field) == wanted[field]
    names = [action.name for action in lists[0].actions]
    assert names == list(steps[-1]["predictions"]["1"]["scores"])

    # The stream starts again, and keeps being answered while the text is embedded.
    frames = list(read_recording(bag))
    node.play(frames[:100])
    wanted = [ActionDefinition(name=name) for name in names]
    wanted += [ActionDefinition(name=NEW_ACTION, descriptions=["one arm up, one slanting down"])]
    pending = robot.request(SetActions, "set_actions", actions=wanted)
    node.play(frames[100:130])
    robot.wait_until(pending.done)
    assert pending.result().success, pending.result().message
    node.play(frames[130:160])

    robot.wait_until(lambda: lists[-1].version == pending.result().actions_version)
    assert (lists[-1].actions[-1].name, lists[-1].actions[-1].origin) == (NEW_ACTION, "described")
    assert {message.actions_version for message in node.live[:-60]} == {lists[0].version}
    for message in node.live[-30:]:
        (person,) = message.people
        assert (message.actions_version, len(person.scores)) == (lists[-1].version, len(wanted))
        assert sum(person.scores) + person.idle + person.unknown == pytest.approx(1, abs=1e-5)
    assert max(message.people[0].scores[-1] for message in node.live[-30:]) > 0
    assert node.process.interrupt() == 0
    assert "Traceback" not in node.process.output


def test_the_node_and_predict_give_the_same_events(robot, anticipation, eager, frames, tmp_path):
    write_recording(bag := tmp_path / "twice.mcap", frames * 2)
    lines = skaa("predict", bag, "--json", "--model", eager["model"], "--actions", eager["actions"])
    expected = [event for line in lines.splitlines() for event in json.loads(line)["events"]]
    assert [event["kind"] for event in expected] == ["started", "cancelled"] * 2

    node = anticipation(**eager)
    node.play(list(read_recording(bag)))
    assert node.process.interrupt() == 0
    robot.wait_until(lambda: len(node.events) >= len(expected))
    for event, wanted in zip(node.events, expected, strict=True):
        assert messages.stamp_of(event.header) == wanted["stamp"]
        for field in ("id", "person", "action", "kind", "reason", "confidence"):
            assert getattr(event, field) == pytest.approx(wanted[field])


def test_a_pip_install_reads_and_writes_bags_without_ros(pip_install, frames, tmp_path):
    (tmp_path / "rclpy.py").write_text("raise ImportError('there is no ROS here')")
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(pip_install)}}
    write_recording(tmp_path / "in.csv", frames)
    skaa("convert", "in.csv", "out.mcap", **options)
    assert len(skaa("predict", "out.mcap", "--json", **options).splitlines()) == len(frames)


def test_bags_and_ros_agree_on_the_types(workspace):
    descriptions = list(workspace.prefix.glob("share/ros2_skaa/msg/*.json"))
    if not descriptions:
        pytest.skip("this ROS has no type hashes")
    for file in descriptions:
        entry = json.loads(file.read_text())["type_hashes"][0]
        assert messages.typestore().hash_rihs01(entry["type_name"]) == entry["hash_string"]


def test_a_controller_that_imports_messages_loads_no_model_code(robot):
    code = (
        "import sys, ros2_skaa.msg; print(*sorted(m for m in sys.modules if 'ros2_skaa.' in m));"
        "print(ros2_skaa.Anticipator.__name__)"
    )
    controller = robot.run([sys.executable, "-c", code])
    assert controller.wait() == 0
    modules, name = controller.output.splitlines()
    assert {module.split(".")[1] for module in modules.split()} == {"msg"}
    assert name == "Anticipator"


def test_without_torch_the_node_runs_and_takes_new_text(robot, anticipation, frames, tmp_path):
    from ros2_skaa.msg import ActionDefinition
    from ros2_skaa.srv import SetActions

    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['torch'] = None")
    path = os.pathsep.join([str(tmp_path), robot.workspace.environment["PYTHONPATH"]])
    node = anticipation(environment={"PYTHONPATH": path})
    new = ActionDefinition(name=NEW_ACTION, descriptions=["one arm up, one slanting down"])
    answer = robot.call(SetActions, "set_actions", actions=[new])
    assert answer.success, answer.message
    node.play(frames[:5])
    assert node.live[-1].people


def test_a_missing_library_is_named_with_the_interpreter_and_the_fix(robot, tmp_path):
    (tmp_path / "pydantic.py").write_text("raise ModuleNotFoundError(name='pydantic')")
    path = os.pathsep.join([str(tmp_path), robot.workspace.environment["PYTHONPATH"]])
    node = robot.start("anticipation", {"PYTHONPATH": path})
    assert node.wait() == 1
    (line,) = node.output.splitlines()
    assert str(Path(sys.executable).parent) in line
    assert "no module 'pydantic'" in line and "-m pip install" in line
