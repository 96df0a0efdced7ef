"""An `Anticipator`'s list on disk: `actions.yaml`, and the taught examples beside it."""

import re
from functools import cache, partial
from pathlib import Path
from typing import Any

import yaml

from ros2_skaa.atomic import replacing
from ros2_skaa.errors import InputError
from ros2_skaa.stream import taught_store
from ros2_skaa.stream.action_list import check_names
from ros2_skaa.stream.anticipator import Anticipator
from ros2_skaa.stream.catalogue import Definition
from ros2_skaa.stream.examples import Examples, Shown, checked_examples
from ros2_skaa.stream.reports import Report

_LARGEST_FILE = 1 << 20  # bytes
_MOST_VALUES = 100_000  # with aliases written out
_FIELDS = {"name", "description", "descriptions", "threshold", "facing_robot"}
_YES = {"true", "yes", "y", "on", "1", "enable", "enabled", "active"}
_NO = {"false", "no", "n", "off", "0", "disable", "disabled", "inactive"}
_NOTHING = {"", "~", "-", "null", "none", "nil", "default"}


def load_actions(anticipator: Anticipator, path: str | Path) -> list[str]:
    """Set the list to the file's actions and those taught beside it. Returns warnings."""
    path = Path(path).expanduser()
    return _load(anticipator, path, taught_store.read_all(path))


def load_actions_to_teach(
    anticipator: Anticipator, path: Path, name: str, examples: Examples
) -> None:
    """The file may list `name` in words that only its examples will give a meaning to."""
    taught = taught_store.read_all(path)
    try:
        _load(anticipator, path, taught)
    except InputError:
        _load(anticipator, path, {name: Shown(checked_examples(name, examples))} | taught)


def add_examples(
    anticipator: Anticipator,
    path: str | Path | None,
    name: str,
    examples: Examples,
    counter: bool = False,
    replace: bool = False,
    one_sided: bool | None = None,
) -> Report:
    """Add examples or counter-examples to an action's, and save them beside the file, if any.

    An actions file is never rewritten. If there is none, one is made of the current list.
    """
    show = partial(anticipator.catalogue.show, name, examples, counter, replace, one_sided)
    if not path:
        return show()
    file = Path(path).expanduser()
    check_names([name])

    def save(shown: Shown) -> None:
        if not file.exists():
            _write_list(anticipator.catalogue.definitions, file)
        taught_store.write(file, name, shown)

    try:
        with taught_store.locked(file):
            starts_again = replace and not counter
            return show(Shown() if starts_again else taught_store.read_shown(file, name), save)
    except OSError as error:
        raise InputError(f"cannot save {name!r} beside {file}: {error.strerror}") from error


def _load(anticipator: Anticipator, path: Path, taught: dict[str, Shown]) -> list[str]:
    try:
        actions, thresholds, facing_robot = _parse(path)
        return anticipator.catalogue.set_actions(actions, thresholds, {}, facing_robot, taught)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _write_list(definitions: list[Definition], path: Path) -> None:
    actions: dict[str, Any] = {}
    for each in definitions:
        if not each.is_only_taught:
            settings = {"threshold": each.threshold, "facing_robot": each.facing_robot}
            fields = {key: value for key, value in settings.items() if value}
            descriptions = list(each.descriptions)
            actions[each.name] = {"descriptions": descriptions} | fields if fields else descriptions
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


def _parse(path: Path) -> tuple[dict[str, Any], dict[str, float], list[str]]:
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
    actions, thresholds, facing_robot = {}, {}, []
    for name, value in entries:
        fields = _fields(name, value)
        actions[name] = _descriptions(name, fields.get("descriptions", fields.get("description")))
        if "threshold" in fields:
            try:
                thresholds[name] = float(fields["threshold"])
            except (TypeError, ValueError) as error:
                raise InputError(
                    f"the threshold of {name!r} must be a number such as 0.8"
                ) from error
        if (answer := _word(fields.get("facing_robot", "no"))) in _YES:
            facing_robot.append(name)
        elif answer not in _NO:
            raise InputError(f"facing_robot of {name!r} must be true or false")
    return actions, thresholds, facing_robot


def _descriptions(name: str, value: Any) -> Any:
    """`fall: true` lists a fall. A switch or a number is never taken for a description."""
    given = value if isinstance(value, list) else [value]
    for word in map(_word, given):
        if word in _NO:
            raise InputError(
                f"`{name}: {word}`: to leave an action out, delete its line or put # before it"
            )
        if word not in _YES and re.fullmatch(r"[-+]?[.,]?\d[\d.,e-]* ?%?", word):
            raise InputError(
                f"`{name}: {word}`: a number describes nothing; "
                "an action's threshold is written `NAME: {threshold: 0.8}`"
            )
    return [each for each in given if _word(each) not in _YES | _NOTHING]


def _word(value: Any) -> str:
    return "" if value is None else str(value).strip().lower()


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
    fields = {re.sub("[ -]", "_", key.lower()): field for key, field in value.items()}
    if wrong := fields.keys() - _FIELDS:
        raise InputError(
            f"{name!r} has the key {min(wrong)!r}; "
            "it may have `descriptions`, `threshold` and `facing_robot`"
        )
    if len(fields) < len(value) or {"description", "descriptions"} <= fields.keys():
        raise InputError(f"{name!r} has a key twice")
    return fields
