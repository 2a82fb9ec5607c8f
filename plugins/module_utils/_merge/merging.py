"""The ways to change an object that do not go by the ownership table: merge, overwrite and JSON Patch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._core.errors import KubeplanError
from .._core.libraries import jsonpatch
from .._core.objects import COUNTER_ANNOTATIONS, with_mark, with_metadata
from .._core.paths import Path, quote
from .._core.quantities import same_quantity
from .._core.values import ABSENT, Json, clone, dig
from .._ownership.claims import Claims
from .._ownership.shapes import Shape


def json_merge(live: Any, patch: Any) -> Any:
    """RFC 7386: maps merge, null removes, and a list is replaced."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(live) if isinstance(live, dict) else {}
    for name, value in patch.items():
        if value is None:
            merged.pop(name, None)
        else:
            merged[name] = json_merge(merged.get(name), value)
    return merged


def keyed_merge(live: Any, patch: Any, claims: Claims, shape: Shape, path: Path = ()) -> Any:
    """As a strategic merge does, for any kind: items of a keyed list merge too, and `$patch` is obeyed."""
    if isinstance(patch, list) and (names := shape.key_names(claims, path, patch)):
        return _merge_items(live if isinstance(live, list) else [], patch, claims, shape, path, names)
    if not isinstance(patch, dict):
        return live if shape.built_in and same_quantity(path, patch, live) else patch
    if patch.get("$patch") == "delete":
        return ABSENT
    merged = dict(live) if isinstance(live, dict) and patch.get("$patch") != "replace" else {}
    for name, value in patch.items():
        if name == "$patch" or name.startswith(("$retainKeys", "$setElementOrder/", "$deleteFromPrimitiveList/")):
            continue
        if value is not None:
            merged[name] = keyed_merge(merged.get(name), value, claims.field(name), shape, (*path, name))
        if value is None or merged[name] is ABSENT:
            merged.pop(name, None)
    return merged


def _merge_items(
    live: list[Any], patch: list[Any], claims: Claims, shape: Shape, path: Path, names: tuple[str, ...]
) -> list[Any]:
    if {"$patch": "replace"} in patch:
        return [item for item in patch if item != {"$patch": "replace"}]
    items = list(live)
    places = {shape.key_of(item, names, path): index for index, item in reversed(list(enumerate(live)))}
    for item in patch:
        key = shape.key_of(item, names, path)
        index = places.setdefault(key, len(items))
        if index == len(items):
            items.append(None)
        items[index] = keyed_merge(items[index], item, claims.item(key), shape, (*path, key))
    return [item for item in items if item is not ABSENT]


def overwritten(live: Json, declared: Json) -> Json:
    """The manifest alone, with the few things that the cluster must not lose."""
    metadata = live["metadata"]
    kept = {name: metadata[name] for name in ("finalizers", "ownerReferences") if name in metadata}
    target = with_metadata(declared, **{**kept, **declared["metadata"]})
    for name in COUNTER_ANNOTATIONS:
        if counter := dig(metadata, "annotations", name):
            target = with_mark(target, ("metadata", "annotations", name), counter)
    return target


def json_patched(live: Json, operations: Sequence[Json]) -> Json:
    """RFC 6902, except that removing a key that is already gone does nothing, so that a second run passes."""
    if jsonpatch is None:
        raise KubeplanError("this change needs the Python library jsonpatch. Install it where the task runs.")
    target = clone(live)
    for number, operation in enumerate(operations):
        pointer = str(operation.get("path"))
        try:
            if operation.get("op") != "remove" or not _key_is_gone(target, pointer):
                target = jsonpatch.apply_patch(target, [clone(operation)], in_place=True)
            continue
        # The library's messages quote the object's values, so they are not passed on.
        except jsonpatch.JsonPatchTestFailed:
            problem = "the test failed"
        except (jsonpatch.InvalidJsonPatch, TypeError):
            problem = "not a valid RFC 6902 operation. Give op, path, and value or from"
        except (jsonpatch.JsonPatchException, jsonpatch.JsonPointerException):
            problem = "no such place in the object. Begin with /, add a parent first, and write / in a key as ~1"
        raise KubeplanError(f"json_patch[{number}] at {quote(pointer)}: {problem}.")
    identity = (("apiVersion",), ("kind",), ("metadata", "name"), ("metadata", "namespace"))
    if any(dig(target, *path) != dig(live, *path) for path in identity):
        raise KubeplanError("json_patch may not change the object's apiVersion, kind, name or namespace.")
    return target


def _key_is_gone(value: Any, pointer: str) -> bool:
    for part in jsonpatch.JsonPointer(pointer).parts:
        if isinstance(value, dict) and part not in value:
            return True
        value = jsonpatch.JsonPointer("").walk(value, part)
    return False
