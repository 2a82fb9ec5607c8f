"""The one write that takes an object to its target, and nowhere else if it has changed meanwhile."""

from __future__ import annotations

from collections.abc import Iterator

from .._cluster.client import JSON_PATCH, Cluster
from .._core.objects import with_metadata
from .._core.values import ABSENT, Json, same, without
from .model import Manifest, Patch


def patch_to(live: Json, target: Json, entries: list[Json] | None = None) -> Patch:
    """Sets each changed top-level field whole.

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


def send_patch(cluster: Cluster, manifest: Manifest, patch: Patch, live: Json, write: dict[str, str]) -> Json:
    """Sends the patch on the condition that the object is still at `live`'s resourceVersion."""
    version = live["metadata"].get("resourceVersion")
    body = patch.body
    if version and patch.content_type == JSON_PATCH:
        body = [*body, {"op": "add", "path": "/metadata/resourceVersion", "value": version}]
    elif version:
        body = with_metadata(body, resourceVersion=version)
    return cluster.patch(manifest.resource, manifest.ref, body, patch.content_type, write, str(manifest.ref))
