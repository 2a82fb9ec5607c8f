"""Schema keywords, and the few marks that resolving adds for what OpenAPI leaves unsaid."""

from __future__ import annotations

from typing import Any, Union

Schema = dict[str, Any]
Path = tuple[Union[str, int], ...]

PRESERVE = "x-kubernetes-preserve-unknown-fields"
EMBEDDED = "x-kubernetes-embedded-resource"
INT_OR_STRING = "x-kubernetes-int-or-string"

MARK_PREFIX = "x-kubeplan-"
# The Go type behind a built-in schema. The server decodes such a value instead of validating it by the schema.
GO_TYPE = MARK_PREFIX + "go-type"
# On a `status` that the server discards from a write to the object itself.
DISCARDED = MARK_PREFIX + "discarded"
# Where a type contains itself and inlining stops.
RECURSIVE = MARK_PREFIX + "recursive"


def go_type(schema: Schema) -> str:
    """The Go type's short name, such as `Quantity`; empty for a CRD's schema."""
    return str(schema.get(GO_TYPE, "")).rpartition(".")[2]


def field_schema(schema: Schema, key: str) -> Schema | None:
    """The schema of one key of an object or a map."""
    found = (schema.get("properties") or {}).get(key, schema.get("additionalProperties"))
    return found if isinstance(found, dict) else None


def item_schema(schema: Schema) -> Schema | None:
    found = schema.get("items")
    return found if isinstance(found, dict) else None
