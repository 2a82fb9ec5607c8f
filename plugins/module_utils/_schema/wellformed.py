"""Finds what would make a CRD's schema unusable. The server refuses such a CRD, but a file can hold one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .marks import Path, Schema
from .validate import validate

_OPEN: Schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
_TEXT: Schema = {"type": "string"}
_NUMBER: Schema = {"type": "number"}
_NAMES: Schema = {"type": "array", "items": _TEXT}
_PARTS: Schema = {"type": "array", "items": _OPEN}
_BOUNDS = (
    *("minimum", "maximum", "multipleOf", "minLength", "maxLength"),
    *("minItems", "maxItems", "minProperties", "maxProperties"),
)
_COMBINATIONS = ("allOf", "anyOf", "oneOf")
_KEYWORDS: Schema = {
    **_OPEN,
    "properties": {
        **dict.fromkeys(("type", "format", "pattern"), _TEXT),
        **dict.fromkeys(_BOUNDS, _NUMBER),
        **dict.fromkeys(("required", "x-kubernetes-list-map-keys"), _NAMES),
        **dict.fromkeys((*_COMBINATIONS, "x-kubernetes-validations"), _PARTS),
        **dict.fromkeys(("items", "not"), _OPEN),
        "enum": {"type": "array"},
        "properties": {"type": "object", "additionalProperties": _OPEN},
    },
}
_HOLDER: Schema = {**_OPEN, "properties": {"openAPIV3Schema": _OPEN}}
_VERSION: Schema = {**_OPEN, "properties": {"schema": _HOLDER, "subresources": _OPEN}}
_SPEC: Schema = {
    **_OPEN,
    "properties": {"validation": _HOLDER, "subresources": _OPEN, "versions": {"type": "array", "items": _VERSION}},
}


def malformed_keyword(crd: dict[str, Any]) -> tuple[Path, str] | None:
    """The path of the first keyword that holds the wrong type, and what it should hold."""
    spec = crd.get("spec") or {}
    for problem in validate(spec, _SPEC):
        return ("spec", *problem.path), problem.message
    holders: dict[Path, Any] = {("spec", "validation"): spec.get("validation")}
    for index, version in enumerate(spec.get("versions") or ()):
        holders["spec", "versions", index, "schema"] = version.get("schema")
    roots = (((holder or {}).get("openAPIV3Schema"), (*path, "openAPIV3Schema")) for path, holder in holders.items())
    return next((flaw for root, path in roots for flaw in _flaws(root, path)), None)


def _flaws(schema: Any, path: Path) -> Iterator[tuple[Path, str]]:
    if not isinstance(schema, dict):
        return
    # One level at a time, so that nothing is copied twice.
    shallow = {
        key: _outline(value, 2 if key == "properties" or isinstance(value, list) else 1)
        for key, value in schema.items()
    }
    if problems := validate(shallow, _KEYWORDS):
        yield (*path, *problems[0].path), problems[0].message
        return
    for key, child in (schema.get("properties") or {}).items():
        yield from _flaws(child, (*path, "properties", key))
    for keyword in ("items", "additionalProperties", "not"):
        yield from _flaws(schema.get(keyword), (*path, keyword))
    for keyword in _COMBINATIONS:
        for index, child in enumerate(schema.get(keyword) or ()):
            yield from _flaws(child, (*path, keyword, index))


def _outline(value: Any, depth: int) -> Any:
    if isinstance(value, dict):
        return {key: _outline(child, depth - 1) for key, child in value.items()} if depth > 1 else {}
    if isinstance(value, list):
        return [_outline(item, depth - 1) for item in value] if depth > 1 else []
    return value
