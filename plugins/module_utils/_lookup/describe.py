"""What the `api_resource` and `crd_schema` lookups answer."""

from __future__ import annotations

from .._core.errors import KubeplanError, did_you_mean
from .._core.paths import format_path, parse_path
from .._core.values import Json
from .._schema.marks import item_schema
from .._schema.resolve import published, subschema
from .catalog import Catalog

_MOST_FIELDS_LISTED = 30


def describe_resource(catalog: Catalog, kind: str, api_version: str | None) -> Json:
    resource = catalog.resolve_option(kind, api_version)
    return {
        "api_version": resource.api_version,
        "group": resource.group,
        "version": resource.version,
        "kind": resource.kind,
        "plural": resource.plural,
        "namespaced": resource.namespaced,
        "verbs": list(resource.verbs),
        "short_names": list(resource.short_names),
    }


def describe_schema(catalog: Catalog, kind: str, api_version: str | None, path: str | None) -> Json:
    segments = parse_path(path) if path else ()
    resource = catalog.resolve_option(kind, api_version)
    schema = catalog.schema(resource)
    if schema is None:
        raise KubeplanError(
            f"The cluster gives this account no schema for {resource.kind} in {resource.api_version}. "
            "If it is a custom kind, name its CRD's file in src."
        )
    for depth, segment in enumerate(segments):
        inner = subschema(schema, [segment])
        if inner is None:
            missing = format_path(segments[: depth + 1])
            raise KubeplanError(f"path: {resource.kind} has no field {missing}.{_alternatives(schema, segment)}")
        schema = inner
    return published(schema)


def _alternatives(schema: Json, segment: object) -> str:
    if not isinstance(segment, str):
        return " That field is not a list."
    fields = sorted((item_schema(schema) or schema).get("properties") or ())
    if not fields:
        return " The schema names no fields there."
    more = ", ..." if len(fields) > _MOST_FIELDS_LISTED else "."
    return did_you_mean(segment, fields) or f" The fields there are {', '.join(fields[:_MOST_FIELDS_LISTED])}{more}"
