"""Turn an OpenAPI document or a CRD into one self-contained schema. Results share parts: treat them as read-only."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from .marks import (
    DISCARDED,
    EMBEDDED,
    GO_TYPE,
    INT_OR_STRING,
    MARK_PREFIX,
    PRESERVE,
    RECURSIVE,
    Schema,
    field_schema,
    item_schema,
)
from .object_meta import as_resource

_GVK = "x-kubernetes-group-version-kind"


def schema_from_openapi(document: dict[str, Any], group: str, version: str, kind: str) -> Schema | None:
    """The kind's schema out of its group's OpenAPI v3 document."""
    named = (document.get("components") or {}).get("schemas") or {}
    wanted = {"group": group, "version": version, "kind": kind}
    name = next((name for name, schema in named.items() if wanted in schema.get(_GVK, ())), None)
    if name is None:
        return None
    # The server names a CRD's schema for its group; any other name is a Go type's.
    custom = name == ".".join([*reversed(group.split(".")), version, kind])
    inliner = _Inliner(named)
    schema = inliner.inline(named[name]) if custom else inliner.by_name(name)
    if custom and "properties" not in schema and schema.get(PRESERVE):
        schema = as_resource(schema)
    has_status = any(
        path.endswith("/status") and (operations.get("get") or {}).get(_GVK) == wanted
        for path, operations in (document.get("paths") or {}).items()
    )
    return _discarding_status(schema) if has_status or not custom else schema


def schema_from_crd(crd: dict[str, Any], version: str) -> Schema | None:
    """The schema of one version of a CustomResourceDefinition."""
    spec = crd.get("spec") or {}
    entry = next((entry for entry in spec.get("versions") or () if entry.get("name") == version), None)
    if entry is None:
        return None
    declared = (entry.get("schema") or spec.get("validation") or {}).get("openAPIV3Schema")
    if not declared or spec.get("preserveUnknownFields"):
        declared = {"type": "object", **(declared or {}), PRESERVE: True}
    schema = as_resource(_with_embedded_resources(declared))
    subresources = entry.get("subresources") or spec.get("subresources") or {}
    return _discarding_status(schema) if subresources.get("status") is not None else schema


def subschema(schema: Schema, path: Iterable[Any]) -> Schema | None:
    """The part at `path`. A key passes through lists, so `containers.image` needs no index."""
    current: Schema | None = schema
    for segment in path:
        if isinstance(segment, str):
            while current is not None and item_schema(current) is not None:
                current = item_schema(current)
        if current is None:
            return None
        current = field_schema(current, segment) if isinstance(segment, str) else item_schema(current)
    return current


def published(schema: Schema) -> Schema:
    """A copy for users: plain OpenAPI, without this package's marks."""
    return _map_children({key: value for key, value in schema.items() if not key.startswith(MARK_PREFIX)}, published)


class _Inliner:
    def __init__(self, named: dict[str, Schema]) -> None:
        self._named = named
        self._done: dict[str, Schema] = {}
        self._open: set[str] = set()

    def by_name(self, name: str) -> Schema:
        if name in self._open:
            return {"type": "object", PRESERVE: True, RECURSIVE: True}
        if name not in self._done:
            self._open.add(name)
            self._done[name] = {**self.inline(self._named.get(name) or {}), GO_TYPE: name}
            self._open.remove(name)
            if name.endswith(".IntOrString"):
                self._done[name][INT_OR_STRING] = True
        return self._done[name]

    def inline(self, schema: Schema) -> Schema:
        # OpenAPI allows nothing beside a $ref, so the server wraps it in allOf to add a description.
        wrapped = schema.get("allOf") or []
        holder, key = (wrapped[0], "allOf") if len(wrapped) == 1 and "$ref" in wrapped[0] else (schema, "$ref")
        if "$ref" not in holder:
            return _map_children(schema, self.inline)
        target = self.by_name(holder["$ref"].rpartition("/")[2])
        beside = {name: value for name, value in schema.items() if name != key}
        return {**target, **_map_children(beside, self.inline)} if beside else target


def _map_children(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """Goes by keyword, since a field may itself be called `$ref` or `items`."""
    result = dict(schema)
    if isinstance(schema.get("properties"), dict):
        result["properties"] = {key: change(child or {}) for key, child in schema["properties"].items()}
    for keyword in ("items", "additionalProperties", "not"):
        if isinstance(schema.get(keyword), dict):
            result[keyword] = change(schema[keyword])
    for keyword in ("allOf", "anyOf", "oneOf"):
        if isinstance(schema.get(keyword), list):
            result[keyword] = [change(child or {}) for child in schema[keyword]]
    return result


def _with_embedded_resources(schema: Schema) -> Schema:
    # A keyword left null in a file is no keyword to the server.
    result = _map_children({key: value for key, value in schema.items() if value is not None}, _with_embedded_resources)
    if not result.get(EMBEDDED):
        return result
    return {**as_resource(result), "required": list(dict.fromkeys([*result.get("required", ()), "apiVersion", "kind"]))}


def _discarding_status(schema: Schema) -> Schema:
    properties = schema.get("properties") or {}
    if "status" not in properties:
        return schema
    return {**schema, "properties": {**properties, "status": {**properties["status"], DISCARDED: True}}}
