"""Finds what would make a CRD's schema unusable. The server refuses such a CRD, but a file can hold one."""

from __future__ import annotations

from .._core.values import Json, without
from .marks import Path, Schema
from .validate import validate

_OPEN: Schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
_TEXT: Schema = {"type": "string"}
_NUMBER: Schema = {"type": "number"}
_NAMES: Schema = {"type": "array", "items": _TEXT}
_BOUNDS = "minimum maximum multipleOf minLength maxLength minItems maxItems minProperties maxProperties"

# The schema of a schema, which therefore contains itself.
_KEYWORDS: dict[str, Schema] = {}
_SCHEMA: Schema = {**_OPEN, "properties": _KEYWORDS}
_KEYWORDS.update(
    {
        **dict.fromkeys(("type", "format", "pattern"), _TEXT),
        **dict.fromkeys(_BOUNDS.split(), _NUMBER),
        **dict.fromkeys(("required", "x-kubernetes-list-map-keys"), _NAMES),
        **{name: {"type": "array", "items": _SCHEMA} for name in ("allOf", "anyOf", "oneOf")},
        **dict.fromkeys(("items", "not"), _SCHEMA),
        # It can also be true or false.
        "additionalProperties": without(_SCHEMA, "type"),
        "enum": {"type": "array"},
        "properties": {"type": "object", "additionalProperties": _SCHEMA},
        "x-kubernetes-validations": {"type": "array", "items": _OPEN},
    }
)
_HOLDER: Schema = {**_OPEN, "properties": {"openAPIV3Schema": _SCHEMA}}
_VERSION: Schema = {**_OPEN, "properties": {"schema": _HOLDER, "subresources": _OPEN}}
_SPEC: Schema = {
    **_OPEN,
    "properties": {"validation": _HOLDER, "subresources": _OPEN, "versions": {"type": "array", "items": _VERSION}},
}


def malformed_keyword(crd: Json) -> tuple[Path, str] | None:
    """The path of the first keyword that holds the wrong type, and what it should hold."""
    problems = validate(crd.get("spec") or {}, _SPEC)
    return (("spec", *problems[0].path), problems[0].message) if problems else None
