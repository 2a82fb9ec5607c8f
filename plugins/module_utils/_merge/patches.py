"""The one write that takes an object to its target."""

from __future__ import annotations

from collections.abc import Iterator

from .._cluster.writes import JSON_PATCH, Patch
from .._core.values import ABSENT, Json, same, without


def patch_to(live: Json, target: Json, entries: list[Json] | None = None) -> Patch:
    """Sets each changed top-level field in one operation, and managedFields to `entries`.

    Such operations apply to any version of the object, so a concurrent write always gives a plain 409.
    """
    operations = [
        *_set_members("", without(live, "metadata"), without(target, "metadata")),
        *_set_members("/metadata", live["metadata"], target["metadata"]),
    ]
    if entries is not None:
        operations.append({"op": "add", "path": "/metadata/managedFields", "value": entries})
    return Patch(JSON_PATCH, operations)


def _set_members(parent: str, live: Json, target: Json) -> Iterator[Json]:
    for name in {**live, **target}:
        if not same(live.get(name, ABSENT), target.get(name, ABSENT)):
            pointer = f"{parent}/{name.replace('~', '~0').replace('/', '~1')}"
            yield {"op": "add", "path": pointer, "value": target.get(name, {})}
            if name not in target:
                yield {"op": "remove", "path": pointer}
