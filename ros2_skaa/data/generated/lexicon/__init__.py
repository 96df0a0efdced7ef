"""Action names tied to scripts. The .txt files beside this one are model-labelled."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from ros2_skaa.errors import InputError


@dataclass(frozen=True)
class Entry:
    names: tuple[str, ...]  # the main name, then synonyms
    scripts: tuple[str, ...]  # different ways to do it
    theme: str = ""
    side: str | None = None  # "left" or "right" if the names say which
    usual: int | None = None  # how many of the first scripts are the usual ways; None: all


@cache
def load_lexicon() -> tuple[Entry, ...]:
    entries: list[Entry] = []
    for file in sorted(files(__name__).iterdir(), key=lambda file: file.name):
        if file.name.endswith(".txt"):
            for line in file.read_text("utf-8").splitlines():
                if line and not line.startswith("#"):
                    entries += _entries(line, theme=file.name.removesuffix(".txt"))
    return tuple(entries)


def has_entry(name: str) -> bool:
    return name in _by_name()


def entry_named(name: str) -> Entry:
    """By its main name or a synonym."""
    if not has_entry(name):
        raise InputError(f"no generated action is called {name!r}")
    return _by_name()[name]


@cache
def _by_name() -> dict[str, Entry]:
    return {name: entry for entry in load_lexicon() for name in entry.names}


def _entries(line: str, theme: str) -> list[Entry]:
    """A line whose names hold a * stands for two entries, a left and a right."""
    names, _, scripts = line.partition(":")
    usual, _, others = scripts.partition("||")
    ways = [script.strip() for script in f"{usual}|{others}".split("|") if script]
    return [
        Entry(
            tuple(name.strip().replace("*", side or "") for name in names.split(",")),
            tuple(ways),
            theme,
            side,
            usual.count("|") + 1,
        )
        for side in (("left", "right") if "*" in names else (None,))
    ]
