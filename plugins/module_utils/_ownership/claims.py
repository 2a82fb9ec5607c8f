"""Walks managedFields beside an object: who holds each field, and how each list is keyed."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from .._core.paths import Key, Path
from .._core.values import Json, canonical
from .managers import Manager, Role

# The key "field" of a set: a list whose items are their own keys.
SET_MEMBER = ""


@lru_cache(maxsize=4096)
def parse_item_key(text: str) -> Key:
    """The key behind a `k:` or `v:` name in managedFields."""
    value = json.loads(text[2:])
    if text.startswith("v:"):
        return Key([(SET_MEMBER, canonical(value))])
    return Key(sorted((name, hashable(part)) for name, part in value.items()))


@lru_cache(maxsize=4096)
def format_item_key(key: Key) -> str:
    if key and key[0][0] == SET_MEMBER:
        return f"v:{key[0][1]}"
    return f"k:{canonical(dict(key))}"


def hashable(value: Any) -> Any:
    return canonical(value) if isinstance(value, (dict, list)) else value


class Claims:
    """What each manager claims at one place in an object."""

    __slots__ = ("_items", "_key_names", "_passed", "trees")

    def __init__(self, trees: Iterable[tuple[Manager, Json]] = ()) -> None:
        self.trees = list(trees)
        self._items: dict[Key, Claims] | None = None
        self._key_names: set[tuple[str, ...]] | None = None
        self._passed: dict[str, Claims] | None = None

    def __bool__(self) -> bool:
        return bool(self.trees)

    def field(self, name: str) -> Claims:
        name = f"f:{name}"
        trees = [(manager, tree[name]) for manager, tree in self.trees if name in tree]
        return Claims(trees) if trees else UNCLAIMED

    def items(self) -> dict[Key, Claims]:
        if self._items is None:
            self._items = {}
            for manager, tree in self.trees:
                for name, subtree in tree.items():
                    if name.startswith(("k:", "v:")):
                        self._items.setdefault(parse_item_key(name), Claims()).trees.append((manager, subtree))
        return self._items

    def key_names(self) -> set[tuple[str, ...]]:
        """Each set of fields by which the items are claimed. A claim keeps the keys that its CRD had at the time."""
        if self._key_names is None:
            self._key_names = {tuple(name for name, _value in key) for key in self.items()}
        return self._key_names

    def item(self, key: Key) -> Claims:
        fields = dict(key)
        if self.key_names() <= {tuple(fields)}:
            return self.items().get(key, UNCLAIMED)
        alike = (
            claims
            for other, claims in self.items().items()
            if {fields[name] == value for name, value in other if name in fields} == {True}
        )
        return Claims(tree for claims in alike for tree in claims.trees)

    def at(self, path: Path) -> Claims:
        claims = self
        for segment in path:
            claims = claims.item(segment) if isinstance(segment, Key) else claims._kept_field(str(segment))
        return claims

    def extent(self, path: Path) -> Path:
        """The path up to the atomic map or list that it lies in, if any."""
        return next((path[:depth] for depth in range(1, len(path)) if self.at(path[:depth]).is_leaf), path)

    def _kept_field(self, name: str) -> Claims:
        """Many paths lead through one list, whose items are then indexed only once."""
        if not self.trees:
            return UNCLAIMED
        if self._passed is None:
            self._passed = {}
        if name not in self._passed:
            self._passed[name] = self.field(name)
        return self._passed[name]

    @property
    def is_leaf(self) -> bool:
        """Claimed only as a whole, as a scalar, an atomic list or an atomic map is."""
        return bool(self.trees) and not any(tree for _manager, tree in self.trees)

    def managers(self) -> list[Manager]:
        """Those who claim this place or anything in it."""
        return [manager for manager, _tree in self.trees if manager.role is not Role.NOBODY]

    def holders(self) -> list[Manager]:
        """Those who claim this place itself."""
        return [m for m, tree in self.trees if m.role is not Role.NOBODY and (not tree or "." in tree)]

    def ours(self) -> Json | None:
        """Our own claims here, from our Apply and Update entries together."""
        merged = None
        for manager, tree in self.trees:
            if manager.role is Role.US:
                merged = tree if merged is None else union(merged, tree)
        return merged

    def author(self) -> Manager | None:
        """Who last wrote the value here, unless we hold it."""
        managers = self.managers()
        if not managers or any(manager.role is Role.US for manager in managers):
            return None
        return max(managers, key=lambda manager: manager.time)

    def set_by(self) -> str | None:
        author = self.author()
        return author.name if author else None


UNCLAIMED = Claims()


def union(left: Json, right: Json) -> Json:
    return {**left, **{name: union(left[name], tree) if name in left else tree for name, tree in right.items()}}
