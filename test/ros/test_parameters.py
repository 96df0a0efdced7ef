import re
from importlib import import_module

import pytest
import yaml
from repository import REPOSITORY

from ros2_skaa import Anticipator

FILE = yaml.safe_load((REPOSITORY / "config" / "anticipate.yaml").read_text())


def docs_row(name, schema):
    default = yaml.safe_dump(schema["default"]).split("\n")[0].replace("''", '""')
    limits = f"{schema['minimum']:g} to {schema['maximum']:g}" if "minimum" in schema else ""
    limits = limits or ", ".join(filter(None, schema.get("enum", [])))
    return f"| `{name}` | `{default}` | {limits} | {schema['description']} |"


@pytest.fixture
def declared(workspace):
    """Each node's name and its parameter class, which is named `<Node>Parameters`."""
    nodes = re.findall(
        r"^add_node\((\w+) (\w+)Node\)", (REPOSITORY / "CMakeLists.txt").read_text(), re.M
    )
    found = {
        name: getattr(import_module(f"ros2_skaa.ros.{name}"), f"{stem}Parameters", None)
        for name, stem in nodes
    }
    return {name: kind for name, kind in found.items() if kind}


def test_the_parameter_file_has_every_default(declared):
    defaults = {f"/**/{name}": kind().model_dump() for name, kind in declared.items()}
    assert {key: value["ros__parameters"] for key, value in FILE.items()} == defaults


def test_the_docs_have_each_nodes_table(declared):
    docs = "".join(page.read_text() for page in (REPOSITORY / "docs").glob("*.md"))
    tables = [
        {" ".join(row.split()) for row in table.splitlines()}
        for table in re.findall(r"^\| Parameter .*\n.*\n((?:\|.*\n)+)", docs, re.M)
    ]
    for kind in declared.values():
        rows = [" ".join(docs_row(*entry).split()) for entry in kind.schemas().items()]
        assert set(rows) in tables, "the docs should have:\n" + "\n".join(rows)


@pytest.mark.parametrize(
    ("executable", "parameters", "cause"),
    [
        ("anticipation", {"stale_timeout": -1}, "stale_timeout: Input should be greater"),
        ("anticipation", {"device": "gpu"}, "device: Input should be 'auto', 'cpu' or 'cuda'"),
        ("anticipation", {"model": "/no/model"}, "/no/model"),
        ("player", {}, "nothing to play"),
        ("player", {"input": "/no/bag"}, "/no/bag: No such file"),
    ],
)
def test_a_bad_value_stops_the_node_with_one_line(robot, executable, parameters, cause):
    node = robot.start(executable, **parameters)
    assert node.wait() == 1
    assert cause in node.output.splitlines()[-1] and "Traceback" not in node.output


def test_only_the_threshold_changes_while_running(robot, anticipation):
    from rcl_interfaces.srv import DescribeParameters, SetParameters
    from rclpy.parameter import Parameter
    from rclpy.qos import DurabilityPolicy, QoSProfile
    from ros2_skaa.msg import ActionList

    def accepts(name, value):
        change = [Parameter(name, value=value).to_parameter_msg()]
        answer = robot.call(SetParameters, "anticipation/set_parameters", parameters=change)
        return answer.results[0].successful

    anticipation(threshold=0.25)
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    lists = robot.listen(ActionList, "actions", latched)
    robot.wait_until(lambda: lists and lists[-1].actions[0].threshold == 0.25)
    assert not accepts("threshold", 1.5) and not accepts("device", "cpu")
    assert accepts("threshold", 0.875)
    robot.wait_until(lambda: lists[-1].actions[0].threshold == 0.875)
    assert accepts("threshold", 0.0)
    own = pytest.approx([action.threshold for action in Anticipator.load().actions])
    robot.wait_until(lambda: [action.threshold for action in lists[-1].actions] == own)

    answer = robot.call(
        DescribeParameters, "anticipation/describe_parameters", names=["queue_size"]
    )
    (descriptor,) = answer.descriptors
    assert descriptor.description and descriptor.integer_range[0].to_value == 10_000
