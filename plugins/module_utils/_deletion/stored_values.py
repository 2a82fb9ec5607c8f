"""Which values of custom resources the server would drop under a changed CRD. It keeps only what the schema knows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from .._core.paths import ANY, Path
from .._core.values import ABSENT, Json, dig, maps_at, same

_KEEPS_UNKNOWN = "x-kubernetes-preserve-unknown-fields"
_EMBEDDED = "x-kubernetes-embedded-resource"
_OBJECT_FIELDS = ("apiVersion", "kind", "metadata")
_ANYTHING = {_KEEPS_UNKNOWN: True}


class Narrowing(NamedTuple):
    """The resources, as `version` serves them, go from one schema to another that knows less."""

    version: str
    before: Json
    after: Json

    def dropped(self, resource: Json) -> list[Path]:
        return list(dict.fromkeys(_dropped(resource, self.before, self.after, ())))


def narrowings(old_crd: Json, new_crd: Json) -> list[Narrowing]:
    """Empty if no resource can lose a value, whatever it holds."""
    old, new = _schemas(old_crd), _schemas(new_crd)
    pairs = [(version, version) for version in old if version in new]
    # Without a webhook, a resource is stored in the new version with its fields as they are.
    if dig(new_crd, "spec", "conversion", "strategy") != "Webhook":
        pairs += [(version, _storage_version(new_crd)) for version in old]
    return [
        Narrowing(version, old[version], new[target])
        for version, target in dict.fromkeys(pairs)
        if target in new and _narrows(old[version], new[target])
        if version == target or _storage_version(old_crd) == version
    ]


def only_gains(old_crd: Json, new_crd: Json) -> bool:
    """Whether the new CRD knows every version and field of the old one, and some more."""
    return _knows_more(new_crd, old_crd) and not _knows_more(old_crd, new_crd)


def _knows_more(crd: Json, other: Json) -> bool:
    own, others = _schemas(crd), _schemas(other)
    return any(version not in others or _narrows(schema, others[version]) for version, schema in own.items())


def _schemas(crd: Json) -> dict[str, Json]:
    schemas = {}
    for version in maps_at(crd, "spec", "versions"):
        schema = _as_schema(dig(version, "schema", "openAPIV3Schema"))
        unpruned = dig(crd, "spec", "preserveUnknownFields")
        schemas[str(version.get("name"))] = {**(_ANYTHING if unpruned else schema), _EMBEDDED: True}
    return schemas


def _storage_version(crd: Json) -> str:
    return next((str(v.get("name")) for v in maps_at(crd, "spec", "versions") if v.get("storage")), "")


def _narrows(before: Json | None, after: Json | None) -> bool:
    if before is None or after is None:
        return before is not None
    if before == after or after is _ANYTHING:
        return False
    # None stands for any name that neither schema lists.
    names = [*_as_schema(before.get("properties")), *_as_schema(after.get("properties")), None]
    if any(_narrows(_field(before, name), _field(after, name)) for name in names):
        return True
    may_be_list = "items" in before or (before.get(_KEEPS_UNKNOWN) and "type" not in before)
    return bool(may_be_list) and _narrows(_item(before), _item(after))


def _dropped(value: Any, before: Json, after: Json, path: Path) -> Iterator[Path]:
    if after is _ANYTHING:
        return
    if isinstance(value, list):
        for item in value:
            yield from _dropped(item, _item(before), _item(after), (*path, ANY))
    elif isinstance(value, dict):
        for name, inner in value.items():
            old, new = _field(before, name) or {}, _field(after, name)
            if new is not None:
                yield from _dropped(inner, old, new, (*path, name))
            elif _was_set(inner, old):
                yield (*path, name)


def _was_set(value: Any, schema: Json) -> bool:
    """What the schema itself fills in is nobody's data."""
    if value is None or same(value, schema.get("default", ABSENT)):
        return False
    if isinstance(value, dict) and "default" in schema:
        return any(_was_set(inner, _field(schema, name) or {}) for name, inner in value.items())
    return True


def _field(schema: Json, name: str | None) -> Json | None:
    """The schema under which the server keeps this field of a map. None if it drops the field."""
    properties, others = _as_schema(schema.get("properties")), schema.get("additionalProperties")
    if schema.get(_EMBEDDED) and name in _OBJECT_FIELDS:
        return _ANYTHING
    if name is not None and name in properties:
        return _as_schema(properties[name])
    if others is not None:
        return _as_schema(others)
    return _ANYTHING if schema.get(_KEEPS_UNKNOWN) else None


def _item(schema: Json) -> Json:
    items = _as_schema(schema.get("items"))
    if not schema.get(_KEEPS_UNKNOWN):
        return items
    return {**items, **_ANYTHING} if items else _ANYTHING


def _as_schema(value: Any) -> Json:
    return value if isinstance(value, dict) else {}
