"""Imports run as the table in docs/architecture.md says."""

import ast
import re
from graphlib import TopologicalSorter

import pytest
from repository import REPOSITORY

PACKAGE = REPOSITORY / "ros2_skaa"
SECTION = (REPOSITORY / "docs" / "architecture.md").read_text("utf-8").split("\n## ")[1]
MAY_IMPORT = {
    layer: set(re.findall(r"\w+", imports))
    for layer, imports in re.findall(r"^\| `(\w+)` \|[^|]*\|([^|]*)\|$", SECTION, re.M)
}
NEVER_IMPORT_TORCH = MAY_IMPORT.keys() - {"model", "training", "experiments"}


def imported_by(layer):
    """Dotted names, wherever in a file they are imported."""
    for file in (PACKAGE / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{file} has a relative import"
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_table_has_every_layer_and_no_cycle():
    assert MAY_IMPORT.keys() == {file.parent.name for file in PACKAGE.glob("*/__init__.py")}
    assert set(TopologicalSorter(MAY_IMPORT).static_order()) == MAY_IMPORT.keys()


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_what_the_table_allows(layer):
    names = [name.split(".") for name in imported_by(layer)]
    ours = {name[1] for name in names if name[0] == "ros2_skaa"}
    messages = {"msg", "srv"} if layer == "ros" else set()
    assert ours <= {layer, "atomic", "errors", "folders", *messages, *MAY_IMPORT[layer]}
    libraries = {name[0] for name in names}
    assert "cv_bridge" not in libraries  # it fails beside any numpy but the one it was built for
    assert layer == "ros" or "rclpy" not in libraries
    assert layer not in NEVER_IMPORT_TORCH or "torch" not in libraries
