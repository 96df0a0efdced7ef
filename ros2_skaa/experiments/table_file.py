"""Reading an experiment's YAML file: one table, whose cells are overrides of a shared base."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import Field, TypeAdapter, ValidationError

from ros2_skaa.errors import InputError, describe_invalid
from ros2_skaa.experiments.settings import Cell
from ros2_skaa.model.manifest import Strict

Overrides = dict[str, Any]
_CELL: TypeAdapter[Cell] = TypeAdapter(Annotated[Cell, Field(discriminator="protocol")])


class _File(Strict):
    title: str
    recipe: str | None = None  # a YAML file, relative to this one, that `base` overrides
    base: Overrides = Field({})
    rows: dict[str, Overrides] = Field(min_length=1)
    repeats: list[Overrides] = Field([{}], min_length=1)  # a row is the mean over these
    published: dict[str, dict[str | float, float]] = Field({})  # row -> column -> figure


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    folder: Path  # what paths in the file are relative to
    rows: dict[str, list[Cell]]
    published: dict[str, dict[str, float]]


def read_table(path: Path) -> Table:
    where = str(path)
    try:
        file = _File.model_validate(_read_mapping(path))
        base = _merge(_read_mapping(path.parent / file.recipe) if file.recipe else {}, file.base)
        rows = {}
        for name, row in file.rows.items():
            where = f"{path}, row {name!r}"
            merged = (_merge(_merge(base, row), repeat) for repeat in file.repeats)
            rows[name] = [_CELL.validate_python(cell) for cell in merged]
    except ValidationError as error:
        raise InputError(f"{where}: {describe_invalid(error)}") from error
    published = {
        name: {str(column): figure for column, figure in figures.items()}
        for name, figures in file.published.items()
    }
    return Table(path.stem, file.title, path.parent, rows, published)


def _read_mapping(path: Path) -> Overrides:
    try:
        content = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected keys and values")
    return content


def _merge(base: Overrides, overrides: Overrides) -> Overrides:
    """Nested mappings merge. Naming another encoder drops the options of the one before."""
    merged = dict(base)
    if overrides.get("encoder", base.get("encoder")) != base.get("encoder"):
        merged.pop("encoder_options", None)
    for key, value in overrides.items():
        both_nest = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merge(merged[key], value) if both_nest else value
    return merged
