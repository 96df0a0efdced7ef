"""The manual's pages, and the commands in them."""

import re

from repository import REPOSITORY

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")])


def blocks(page, language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    """Each line of each shell block, without its comment and the variables set before it."""
    lines = "".join(blocks(page, "sh|bash")).replace("\\\n", "").splitlines()
    return [re.sub(r"^(\w+=\S+ )+|\s+# .*", "", line) for line in lines if line]
