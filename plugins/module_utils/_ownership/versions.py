"""An entry of managedFields names its fields as its own API version does, which may not be the manifest's."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._core.paths import Key, Path
from .._core.values import Json
from .claims import Claims, format_item_key, parse_item_key
from .shapes import OPEN_MAPS, Shape


def claims_elsewhere(tree: Json, value: Any) -> bool:
    """Whether an entry claims a field that the object does not have in this version."""
    for name, subtree in tree.items():
        if name.startswith("f:"):
            found = [value[name[2:]]] if isinstance(value, dict) and name[2:] in value else []
        elif name.startswith("k:"):
            found = list(filter(parse_item_key(name).picks, value if isinstance(value, list) else []))
        else:
            continue
        if not found or claims_elsewhere(subtree, found[0]):
            return True
    return False


def unclaimed(value: Any, claims: Claims, shape: Shape, path: Path = ()) -> Iterator[Path]:
    """The outermost fields that nobody seems to hold."""
    if path and not claims and path[-1] not in OPEN_MAPS:
        yield path
    elif isinstance(value, dict) and not claims.is_leaf:
        for name, member in value.items():
            yield from unclaimed(member, claims.field(name), shape, (*path, name))
    elif isinstance(value, list) and claims.items():
        names = shape.key_names(claims, path)
        for item in value:
            key = shape.key_of(item, names, path)
            yield from unclaimed(item, claims.item(key), shape, (*path, key))


def claim_on(path: Path, value: Any) -> Json:
    """A claim on all of the value at this path, in managedFields' form."""
    if path:
        name = format_item_key(path[0]) if isinstance(path[0], Key) else f"f:{path[0]}"
        return {name: claim_on(path[1:], value)}
    return {f"f:{name}": claim_on((), member) for name, member in value.items()} if isinstance(value, dict) else {}
