"""An `Anticipator`'s list on disk: `actions.yaml`, and the taught examples beside it."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from ros2_skaa.atomic import replacing
from ros2_skaa.errors import InputError
from ros2_skaa.model.vocabulary import plain
from ros2_skaa.stream import taught_store
from ros2_skaa.stream.action_list import check_names
from ros2_skaa.stream.anticipator import Anticipator
from ros2_skaa.stream.catalogue import Examples
from ros2_skaa.stream.teaching import checked_examples

_LARGEST_FILE = 1 << 20  # bytes
_MOST_VALUES = 100_000  # with aliases written out
_FIELDS = {"name", "description", "descriptions", "threshold"}
_NOTHING = ("", "~", "null", "Null", "NULL", None)


def load_actions(anticipator: Anticipator, path: str | Path) -> list[str]:
    """Set the list to the file's actions and those taught beside it. Returns warnings."""
    path = Path(path).expanduser()
    taught = taught_store.read_all(path)
    try:
        actions, thresholds = _parse(path)
        listed = set(map(plain, actions))
        actions |= {name: [] for name in taught if plain(name) not in listed}
        return anticipator.set_actions(actions, thresholds, taught)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def teach_and_save(
    anticipator: Anticipator,
    path: str | Path,
    name: str,
    examples: Examples,
    replace: bool = False,
) -> list[str]:
    """Teach an action by these examples and, unless `replace`, those saved for it before.

    An actions file is never rewritten. If there is none, one is made of the current list.
    """
    path = Path(path).expanduser()
    check_names([name])
    earlier = [] if replace else taught_store.read_one(path, name)
    tracks = checked_examples(name, [*earlier, *examples])
    everything = [(track.stamps, track.joints) for track in tracks]
    try:
        if not path.exists():
            _write_list(anticipator, path)
        taught_store.write(path, name, everything)
    except OSError as error:
        raise InputError(f"cannot save {name!r} beside {path}: {error.strerror}") from error
    return anticipator.teach(name, everything)


def _write_list(anticipator: Anticipator, path: Path) -> None:
    actions = {a.name: list(a.descriptions) for a in anticipator.actions if a.origin != "taught"}
    with replacing(path) as draft:
        draft.write_text(yaml.safe_dump(actions, sort_keys=False, allow_unicode=True), "utf-8")


class _TextLoader(yaml.BaseLoader):
    """Leaves `yes`, `off` and `007` as the text that was typed, and refuses a repeated key."""

    def construct_document(self, node: yaml.Node) -> Any:
        @cache
        def count(part: yaml.Node | tuple[yaml.Node, yaml.Node]) -> int:
            if isinstance(part, yaml.ScalarNode):
                return 1
            return 1 + sum(map(count, part if isinstance(part, tuple) else part.value))

        if count(node) > _MOST_VALUES:
            raise InputError(f"holds over {_MOST_VALUES} values, counting what aliases repeat")
        return super().construct_document(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise InputError(f"line {key.start_mark.line + 1}: duplicate {key.value!r}")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _parse(path: Path) -> tuple[dict[str, Any], dict[str, float]]:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError("an actions file may hold at most 1 MiB")
        document = yaml.load(path.read_bytes(), _TextLoader)
    except OSError as error:
        raise InputError(error.strerror) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"not valid YAML: {' '.join(str(error).split())}") from error
    if isinstance(document, dict) and [key.lower() for key in document] == ["actions"]:
        (document,) = document.values()
    entries = _entries(document)
    check_names([name for name, _ in entries])
    actions, thresholds = {}, {}
    for name, value in entries:
        fields = _fields(name, value)
        descriptions = fields.get("descriptions", fields.get("description"))
        actions[name] = [] if descriptions in _NOTHING else descriptions
        if "threshold" in fields:
            try:
                thresholds[name] = float(fields["threshold"])
            except (TypeError, ValueError) as error:
                raise InputError(
                    f"the threshold of {name!r} must be a number such as 0.8"
                ) from error
    return actions, thresholds


def _entries(document: Any) -> list[tuple[str, Any]]:
    """(name, value) pairs from a mapping, or from a list of names or of mappings."""
    if isinstance(document, dict):
        if any(key.lower() == "actions" for key in document):
            raise InputError("`actions:` must be the only key at the top, or be left out")
        return list(document.items())
    if not isinstance(document, list):
        raise InputError("list each action as `name: description` or `- name`; `[]` for none")
    entries: list[tuple[str, Any]] = []
    for item in document:
        if not isinstance(item, dict):
            entries.append((item, None))
            continue
        names = [value for key, value in item.items() if key.lower() == "name"]
        if not names and len(item) != 1:
            raise InputError(f"the entry with {', '.join(item)} needs a `name`, or more indenting")
        entries += [(names[0], item)] if names else item.items()
    return entries


def _fields(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {"descriptions": value}
    fields = {key.lower(): field for key, field in value.items()}
    if wrong := fields.keys() - _FIELDS:
        raise InputError(
            f"{name!r} has the key {min(wrong)!r}; it may have `descriptions` and `threshold`"
        )
    if len(fields) < len(value) or {"description", "descriptions"} <= fields.keys():
        raise InputError(f"{name!r} has a key twice")
    return fields
