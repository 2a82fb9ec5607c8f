"""The keywords that judge one value by itself: type, enum and bounds. No message repeats the value."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from typing import Any

from .._core.values import same
from .marks import INT_OR_STRING, Schema, go_type

_TYPE_NAMES = {
    "array": "a list",
    "boolean": "a boolean",
    "integer": "an integer",
    "null": "null",
    "number": "a number",
    "object": "a map",
    "string": "a string",
}
_SIZES = (
    (str, "minLength", "maxLength", "character"),
    (list, "minItems", "maxItems", "item"),
    (dict, "minProperties", "maxProperties", "field"),
)


def type_mismatch(value: Any, schema: Schema) -> str | None:
    allowed, found = _allowed_types(schema), _type_of(value)
    if not allowed or found in allowed or (found == "integer" and "number" in allowed):
        return None
    message = f"must be {' or '.join(_TYPE_NAMES[name] for name in allowed)}, not {_TYPE_NAMES[found]}"
    if allowed == ["string"] and found in ("boolean", "integer", "number"):
        return message + "; put it in quotes"
    return message


def enum_mismatch(value: Any, schema: Schema) -> str | None:
    choices = schema.get("enum")
    if not choices or any(same(value, choice) for choice in choices):
        return None
    return "must be one of " + ", ".join(json.dumps(choice, ensure_ascii=False) for choice in choices)


def broken_bounds(value: Any, schema: Schema) -> Iterator[str]:
    if _type_of(value) in ("integer", "number"):
        yield from _broken_range(value, schema)
    for kind, least, most, unit in _SIZES:
        if isinstance(value, kind):
            if len(value) < schema.get(least, 0):
                yield f"must have at least {_counted(schema[least], unit)}"
            if len(value) > schema.get(most, math.inf):
                yield f"must have at most {_counted(schema[most], unit)}"


def _broken_range(value: float, schema: Schema) -> Iterator[str]:
    low, high, factor = schema.get("minimum"), schema.get("maximum"), schema.get("multipleOf")
    if low is not None and (value < low or (value == low and schema.get("exclusiveMinimum"))):
        yield f"must be {'greater than' if schema.get('exclusiveMinimum') else 'at least'} {low}"
    if high is not None and (value > high or (value == high and schema.get("exclusiveMaximum"))):
        yield f"must be {'less than' if schema.get('exclusiveMaximum') else 'at most'} {high}"
    # The server cuts a fractional factor to an integer when the value is one.
    if factor and abs(value) < 2**63 and not any(_divides(each, value) for each in (factor, int(factor) or factor)):
        yield f"must be a multiple of {factor}"


def _divides(factor: float, value: float) -> bool:
    return math.isclose(value / factor, round(value / factor), rel_tol=1e-8)


def _counted(count: int, unit: str) -> str:
    return f"{count} {unit}{'' if count == 1 else 's'}"


def _allowed_types(schema: Schema) -> list[str]:
    if go_type(schema) == "Quantity":
        return ["string", "number"]
    if schema.get(INT_OR_STRING) or schema.get("format") == "int-or-string":
        return ["integer", "string"]
    if go_type(schema) == "RawExtension":
        return []
    return [name for name in _TYPE_NAMES if name == schema.get("type")]


def _type_of(value: Any) -> str:
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "boolean"
    if isinstance(value, (int, float)):
        return "integer" if isinstance(value, int) or value.is_integer() else "number"
    if isinstance(value, dict):
        return "object"
    return "array" if isinstance(value, list) else "string"
