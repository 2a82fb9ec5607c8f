"""Add the defaults that the server would add, or take away those that it has added."""

from __future__ import annotations

import copy
from typing import Any

from .._core.values import same
from .builtin.default_rules import Keep, strip
from .builtin.kind_defaults import rules_for
from .marks import GO_TYPE, Path, Schema, field_schema, item_schema


def with_defaults(obj: dict[str, Any], schema: Schema) -> dict[str, Any]:
    """A copy as the server would validate it: defaults filled in, and null dropped where it is not allowed."""
    return _filled(obj, schema, decoded=False)


def without_defaults(
    obj: dict[str, Any], schema: Schema | None = None, keep: Keep = lambda _path: False
) -> dict[str, Any]:
    """A copy of a live object without what the server would fill in again.

    Only a custom kind needs its schema. `keep` spares the fields whose paths it accepts.
    """
    result = copy.deepcopy(obj)
    rules = rules_for(obj)
    if rules is not None:
        strip(result, obj, rules, keep)
    elif schema is not None and GO_TYPE not in schema:
        content = {key: child for key, child in (schema.get("properties") or {}).items() if key != "status"}
        _strip_by_schema(result, {"properties": content}, keep, ())
    return result


def _filled(value: Any, schema: Schema | None, decoded: bool) -> Any:
    if schema is None:
        return copy.deepcopy(value)
    decoded = decoded or GO_TYPE in schema
    if value is None and not schema.get("nullable") and _has_default(schema, decoded):
        value = schema["default"]
    if isinstance(value, list):
        return [_filled(item, item_schema(schema), decoded) for item in value]
    if not isinstance(value, dict):
        return value
    result = {}
    for key, child in value.items():
        child_schema = field_schema(schema, key)
        filled = _filled(child, child_schema, decoded)
        if filled is not None or child_schema is None or child_schema.get("nullable"):
            result[key] = filled
    for key, child_schema in (schema.get("properties") or {}).items():
        if key not in result and _has_default(child_schema, decoded):
            result[key] = _filled(child_schema["default"], child_schema, decoded)
    return result


def _has_default(schema: Schema, decoded: bool) -> bool:
    # A built-in schema gives Go's zero value as the default of fields that have none.
    return bool(schema.get("default")) if decoded or GO_TYPE in schema else schema.get("default") is not None


def _strip_by_schema(value: Any, schema: Schema | None, keep: Keep, path: Path) -> None:
    if schema is None or GO_TYPE in schema:
        return
    if isinstance(value, list):
        for index, item in enumerate(value):
            _strip_by_schema(item, item_schema(schema), keep, (*path, index))
    elif isinstance(value, dict):
        for key, child in list(value.items()):
            named = (schema.get("properties") or {}).get(key) or {}
            is_default = _has_default(named, decoded=False) and same(
                child, _filled(named["default"], named, decoded=False)
            )
            if is_default and not keep((*path, key)):
                del value[key]
            else:
                _strip_by_schema(child, field_schema(schema, key), keep, (*path, key))
