"""docs/actions.md lists the shipped model's names. Run this file to write them there anew."""

import json
import re
import textwrap
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
PAGE = REPOSITORY / "docs" / "actions.md"


def with_current_names(text):
    manifest = json.loads((REPOSITORY / "ros2_skaa/model/shipped/manifest.json").read_bytes())
    for field in ("default_actions", "trained_actions"):
        names = textwrap.fill("; ".join(manifest[field]), 100, break_on_hyphens=False)
        block = f"<!-- {field} -->\n{names}\n<!-- end -->"
        text, count = re.subn(rf"<!-- {field} -->.*?<!-- end -->", block, text, flags=re.S)
        assert count == 1
    return text


def test_the_manual_lists_the_shipped_names():
    text = PAGE.read_text("utf-8")
    assert text == with_current_names(text), "run: python test/docs/test_action_names.py"


if __name__ == "__main__":
    PAGE.write_text(with_current_names(PAGE.read_text("utf-8")), "utf-8")
