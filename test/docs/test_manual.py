"""The commands, code and links of the manual and of `skaa --help`."""

import ast
import re
import shlex
import shutil

import numpy as np
import pytest
from camera_drivers import OPTICAL, driver_messages, transform, write_bag
from manual import PAGES, blocks, commands
from repository import REPOSITORY
from scipy.spatial.transform import Rotation
from typer.main import get_command
from typer.testing import CliRunner

from ros2_skaa.cli.main import EXAMPLES, app
from ros2_skaa.data.generated.scenes import perform_in_turn
from ros2_skaa.formats.label_csv import write_labels
from ros2_skaa.formats.recordings import write_recording
from ros2_skaa.skeleton.layouts import BODY15, COCO17
from ros2_skaa.skeleton.recording import Label

EVERY_COMMAND = [line for page in PAGES for line in commands(page)]
HELP = [line for examples in EXAMPLES.values() for line in examples]
# The tutorial has a test of its own, and the others' commands train for minutes or hours.
NOT_RUN_HERE = {"tutorial.md", "training.md", "papers.md", "model-card.md", "speed.md"}
RUN_HERE = [
    page
    for page in PAGES
    if page.name not in NOT_RUN_HERE
    and (blocks(page, "python") or any(line.startswith("skaa ") for line in commands(page)))
]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def users_files(tmp_path_factory, shared_data, rgbd):
    """What the examples take the reader to have."""
    folder = tmp_path_factory.mktemp("user")
    (track,) = perform_in_turn([1.5, "bow", 2.0]).tracks
    for name in ("my_bag", "skeletons.csv", "take1.csv", "take2.csv", "take3.csv"):
        write_recording(folder / name, track.frames())
    write_labels(folder / "labels.csv", [Label(1.5, 3.5, "halt")])
    (folder / "actions.yaml").write_text("- wave\n")
    coco = [BODY15.index(name if name in BODY15.joints else "head") for name in COCO17.joints]
    np.save(folder / "poses.npy", track.joints[:, coco][..., [1, 2, 0]] * [1000, -1000, -1000])
    shutil.copy(shared_data / "videos" / "gmdcsa_s3_fall_20.mp4", folder / "clip.mp4")
    level = Rotation.from_quat([-0.5, 0.5, -0.5, 0.5])
    mounting = {"/tf_static": transform(0, "odom", OPTICAL, (0, 0, 1), level)}
    write_bag(folder / "camera_bag", [mounting, *map(driver_messages, rgbd[:3])])
    return folder


@pytest.fixture
def users_folder(users_files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(users_files, tmp_path / "user"))


def arguments_of(line):
    return shlex.split(line.partition(" > ")[0])[1:]


def run(lines):
    for line in lines:
        result = CliRunner().invoke(app, arguments_of(line))
        assert result.exit_code == 0, (line, result.exception, result.output)


@pytest.mark.parametrize("page", RUN_HERE, ids=lambda page: page.name)
def test_a_pages_commands_and_code_run(page, users_folder):
    run(line for line in commands(page) if line.startswith("skaa "))
    for code in blocks(page, "python"):
        exec(code, {})


def test_the_examples_in_the_help_run(users_folder):
    run(line for line in HELP if line.split()[1] not in ("train", "evaluate"))
    for command, examples in EXAMPLES.items():
        shown = CliRunner().invoke(app, [command.__name__, "--help"]).output
        assert all(example in shown for example in examples)


def test_every_skaa_command_parses():
    for line in [*HELP, *(line for line in EVERY_COMMAND if line.startswith("skaa "))]:
        name, *arguments = arguments_of(line)
        get_command(app).commands[name].make_context(name, arguments)


def test_launch_arguments_are_those_of_the_launch_file():
    module = ast.parse((REPOSITORY / "launch" / "anticipate.launch.py").read_bytes())
    assigned = {n.targets[0].id: n.value for n in module.body if isinstance(n, ast.Assign)}
    declared = {row.elts[0].value for row in assigned["ARGUMENTS"].elts}
    launches = " ".join(line for line in EVERY_COMMAND if line.startswith("ros2 launch ros2_skaa"))
    assert set() < set(re.findall(r"(\w+):=", launches)) <= declared
    table = (REPOSITORY / "docs" / "nodes.md").read_text("utf-8").split("| Launch argument")[1]
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", table.split("\n\n")[0], re.M))
    assert set(re.findall(r"`(\w+)`", first_cells)) == declared


@each_page
def test_the_files_that_a_page_names_exist(page):
    text = page.read_text("utf-8")
    named = re.findall(r"(?<![\w/])(?:benchmarks|config|examples|scripts|test)/[\w/.-]*\w", text)
    assert [name for name in named if not (REPOSITORY / name).exists()] == []
    benchmarks = {path.stem for path in (REPOSITORY / "benchmarks").iterdir()}
    assert set(re.findall(r"-m benchmarks\.(\w+)", text)) <= benchmarks


@each_page
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = (REPOSITORY / "README.md").read_text("utf-8")
    listed = re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", readme, re.M)
    assert set(listed) == {page.name for page in PAGES if page.parent.name == "docs"}
