"""The leaves in which two versions of an object differ."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from .._core.objects import COUNTER_ANNOTATIONS
from .._core.paths import Key, Path, scalar_text
from .._core.sensitive import Hidden, has_hidden
from .._core.values import ABSENT, Json, canonical, same
from .._model.change import Change
from .._ownership.claims import SET_MEMBER, UNCLAIMED, Claims
from .._ownership.managers import Manager, Role
from .._ownership.shapes import Shape
from .alignment import align

_NOT_CONTENT = {
    ("apiVersion",),
    ("kind",),
    ("metadata", "name"),
    ("metadata", "namespace"),
    *(("metadata", "annotations", name) for name in COUNTER_ANNOTATIONS),
}


def diff(before: Json, after: Json, claims: Claims, shape: Shape) -> list[Change]:
    differ = _Differ(shape)
    differ.visit({"metadata": {}, **before}, {"metadata": {}, **after}, claims, (), None)
    changes = differ.changes
    # serviceAccount is the server's copy of serviceAccountName.
    renamed = {change.path[:-1] for change in changes if change.path[-1] == "serviceAccountName"}
    if not (renamed and shape.built_in):
        return changes
    return [change for change in changes if change.path[-1] != "serviceAccount" or change.path[:-1] not in renamed]


def field_of(path: Path) -> Path:
    """The path up to its first list without keys. Such a list is one field, and its indexes can shift."""
    return next((path[:depth] for depth, segment in enumerate(path) if isinstance(segment, int)), path)


class Touched:
    """Answers whether any of some changes lies in, at or around a field."""

    def __init__(self, changes: Iterable[Change]) -> None:
        self._fields = {field_of(change.within or change.path) for change in changes}
        self._around = {field[:depth] for field in self._fields for depth in range(len(field))}

    def __contains__(self, path: Path) -> bool:
        field = field_of(path)
        return field in self._around or any(field[:depth] in self._fields for depth in range(1, len(field) + 1))


class _Differ:
    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        # The outermost map or item, of those being visited, that goes.
        self._within: Path | None = None
        self.changes: list[Change] = []

    def visit(self, before: Any, after: Any, claims: Claims, path: Path, author: Manager | None) -> None:
        if self._shape.built_in:
            before, after = (ABSENT if before is None else before), (ABSENT if after is None else after)
        if path in _NOT_CONTENT or same(before, after):
            return
        if before is ABSENT:
            self._add(after, claims, path, None)
            return
        if claims.holders() and (claims.is_leaf or not isinstance(before, (dict, list))):
            author = claims.author()
        if not (_has_members(before) or _has_members(after)):
            self._note(path, before, after, author or claims.author())
        elif after is ABSENT:
            outer = self._within
            self._within = outer or path
            self._nested(before, type(before)(), claims, path, author)
            self._within = outer
        elif type(before) is type(after):
            self._nested(before, after, claims, path, author)
        else:
            self.visit(before, ABSENT, claims, path, author)
            self.visit(ABSENT, after, claims, path, author)

    def _add(self, value: Any, claims: Claims, path: Path, within: Path | None) -> None:
        """What is added has no author and nothing to be compared with, which spares a new object most of the work."""
        if not _has_members(value):
            if value is not None or not self._shape.built_in:
                self.changes.append(Change("add", path, ABSENT, value, None, within))
        elif isinstance(value, dict):
            for name in _beside_keys(list(value), path):
                member, inner = value[name], (*path, name)
                if inner not in _NOT_CONTENT:
                    self._add(member, UNCLAIMED if type(member) is str else claims.field(name), inner, within or path)
        elif keyed := self._by_key(value, self._shape.key_names(claims, path), path):
            for key, item in keyed.items():
                self._add(item, claims.item(key), (*path, key), within or path)
        else:
            for index, item in enumerate(value):
                self._add(item, UNCLAIMED, (*path, index), within or path)

    def _nested(self, before: Any, after: Any, claims: Claims, path: Path, author: Manager | None) -> None:
        (self._maps if isinstance(before, dict) else self._lists)(before, after, claims, path, author)

    def _maps(self, before: Json, after: Json, claims: Claims, path: Path, author: Manager | None) -> None:
        names = list({**after, **before})
        for name in names if before and after else _beside_keys(names, path):
            self.visit(before.get(name, ABSENT), after.get(name, ABSENT), claims.field(name), (*path, name), author)

    def _lists(self, before: list[Any], after: list[Any], claims: Claims, path: Path, author: Manager | None) -> None:
        names = self._shape.key_names(claims, path, after)
        old, new = self._by_key(before, names, path), self._by_key(after, names, path)
        if old is None or new is None:
            self._unkeyed(before, after, claims, path, author)
        else:
            self._keyed(old, new, claims, path, author)

    def _by_key(self, items: list[Any], names: tuple[str, ...], path: Path) -> dict[Key, Any] | None:
        """None unless the fields of these names tell the items apart."""
        if not names or names == (SET_MEMBER,):
            return None
        keyed = {self._shape.key_of(item, names, path): item for item in items if isinstance(item, dict)}
        return keyed if len(keyed) == len(items) and all(keyed) else None

    def _keyed(
        self, old: dict[Key, Any], new: dict[Key, Any], claims: Claims, path: Path, author: Manager | None
    ) -> None:
        was, now = [key for key in old if key in new], [key for key in new if key in old]
        if was != now:
            self._note(path, list(map(_label, was)), list(map(_label, now)), author)
        for key in {**new, **old}:
            self.visit(old.get(key, ABSENT), new.get(key, ABSENT), claims.item(key), (*path, key), author)

    def _unkeyed(self, before: list[Any], after: list[Any], claims: Claims, path: Path, author: Manager | None) -> None:
        old, new = list(map(canonical, before)), list(map(canonical, after))
        if old != new and sorted(old) == sorted(new):
            self._note(path, before, after, author)
            return
        # Sensitive values all look alike here, so items that hold them are compared even when they line up.
        skipped = None if has_hidden(before) else "equal"
        # Aligning the lists makes one inserted item one change, not a change to each item after it.
        for tag, old_from, old_to, new_from, new_to in align(old, new):
            for i, j in () if tag == skipped else zip_longest(range(old_from, old_to), range(new_from, new_to)):
                member = claims.item(Key([(SET_MEMBER, old[i])])) if i is not None else UNCLAIMED
                left, right = (ABSENT if i is None else before[i]), (ABSENT if j is None else after[j])
                first = len(self.changes)
                self.visit(left, right, UNCLAIMED, (*path, i if j is None else j), author or member.author())
                self.changes[first:] = [
                    _at_index(change, len(path), i) if change.op == "remove" and i is not None else change
                    for change in self.changes[first:]
                ]

    def _note(self, path: Path, before: Any, after: Any, author: Manager | None) -> None:
        if has_hidden(before) or has_hidden(after):
            before, after = (v if v is ABSENT or isinstance(v, Hidden) else Hidden(v) for v in (before, after))
        op, by_hand = "remove" if after is ABSENT else "update", bool(author and author.role is Role.HAND)
        self.changes.append(Change(op, path, before, after, author.name if author else None, self._within, by_hand))


def _has_members(value: Any) -> bool:
    return isinstance(value, (dict, list)) and bool(value)


def _at_index(change: Change, depth: int, index: int) -> Change:
    """What is removed is named by where it stood."""
    path = (*change.path[:depth], index, *change.path[depth + 1 :])
    return change._replace(path=path, within=change.within and path[: len(change.within)])


def _beside_keys(names: list[str], path: Path) -> list[str]:
    """The path already shows the key fields of an item that comes or goes."""
    if not (path and isinstance(path[-1], Key)):
        return names
    keys = dict(path[-1])
    return [name for name in names if name not in keys] or names


def _label(key: Key) -> Any:
    return key[0][1] if len(key) == 1 else ",".join(scalar_text(value) for _name, value in key)
