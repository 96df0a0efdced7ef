"""Node parameters, each declared once as a field with its type, range and description."""

from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from ros2_skaa.errors import InputError, describe_invalid, without_password

# `Field(..., json_schema_extra=CHANGEABLE)` lets `ros2 param set` change it while the node runs.
CHANGEABLE: dict[str, Any] = {"changeable": True}


class Parameters(BaseModel):
    """Subclass it, giving each field a default, a description and, for a number, `ge` and `le`."""

    # On a command line, a name or serial number made of digits arrives as an integer.
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @classmethod
    def schemas(cls) -> dict[str, dict[str, Any]]:
        """Each parameter's JSON schema."""
        return cls.model_json_schema()["properties"]


class ManagedParameters(Parameters):
    autostart_node: bool = Field(
        True, description="Become active at once. False: wait for a lifecycle manager."
    )


P = TypeVar("P", bound=Parameters)


def declare(node: Node, kind: type[P], on_change: Callable[[P], None] | None = None) -> P:
    """Declare the parameters and return their values. Raises `InputError` for a bad one.

    `on_change` gets all the values when a changeable one is set; `InputError` refuses them.
    """
    # Read before they are declared, so that `speed:=2` may stand for 2.0, and because declaring
    # a value sends it to the whole network.
    values = _validate(kind, {name: p.value for name, p in node._parameter_overrides.items()})
    schemas = kind.schemas()
    for name, value in values.model_dump().items():
        shown = without_password(value) if isinstance(value, str) else value
        node.declare_parameter(name, shown, _describe(schemas[name]), ignore_override=True)

    def on_set(changes: list[Parameter]) -> SetParametersResult:
        ours = {change.name: change.value for change in changes if change.name in schemas}
        try:
            if ours and on_change:
                on_change(_validate(kind, {n: node.get_parameter(n).value for n in schemas} | ours))
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(on_set)
    return values


def _validate(kind: type[P], values: dict[str, Any]) -> P:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise InputError(f"bad parameter {describe_invalid(error)}") from error


def _describe(schema: dict[str, Any]) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=schema["description"], read_only=not schema.get("changeable")
    )
    if "enum" in schema:
        descriptor.additional_constraints = f"one of: {', '.join(map(repr, schema['enum']))}"
    elif schema["type"] == "integer":
        limits = IntegerRange(from_value=schema["minimum"], to_value=schema["maximum"])
        descriptor.integer_range = [limits]
    elif schema["type"] == "number":
        low, high = float(schema["minimum"]), float(schema["maximum"])
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return descriptor
