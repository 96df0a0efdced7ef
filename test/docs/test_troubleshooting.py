"""A user finds a row by searching for a message, so each must be one that the product gives."""

import ast
import re

from repository import REPOSITORY

PYTHONS_OWN = {"No module named 'ros2_skaa.msg'", "compiled using NumPy 1.x"}


def test_each_quoted_message_is_in_the_source():
    files = [*(REPOSITORY / "ros2_skaa").rglob("*.py"), *(REPOSITORY / "launch").glob("*.py")]
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_bytes())))
    source = "\n".join(str(node.value) for node in nodes if isinstance(node, ast.Constant))
    page = (REPOSITORY / "docs" / "troubleshooting.md").read_text("utf-8")
    tables = "".join(re.findall(r"^\| Message \|.*?\n\n", page, re.M | re.S))
    quoted = set(re.findall(r"`(.+?)`", " ".join(re.findall(r"^\| (.*?) \|", tables, re.M))))
    parts = {part.strip() for message in quoted - PYTHONS_OWN for part in message.split("…")}
    assert len(parts) > 20 and [part for part in sorted(parts) if part not in source] == []
