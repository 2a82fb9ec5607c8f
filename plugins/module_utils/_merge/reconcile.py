"""Builds the target: the live object, minus what the ownership table removes, with the manifest laid over it."""

from __future__ import annotations

import base64
from dataclasses import dataclass, field
from typing import Any

from .._core.objects import LAST_APPLIED_PATH
from .._core.paths import Key, Path, without_fields
from .._core.quantities import same_quantity
from .._core.values import ABSENT, Json, same
from .._ownership.claims import SET_MEMBER, UNCLAIMED, Claims, format_item_key
from .._ownership.ignored import Patterns, descend, graft
from .._ownership.managers import Manager, Role
from .._ownership.shapes import OPEN_MAPS, Shape
from .._ownership.sweep import Sweep, is_always_kept
from .exclusive import Sibling, displaced, without_stale_node_ports

# The server keeps these out of managedFields.
UNTRACKED = {("apiVersion",), ("kind",), ("metadata", "name"), ("metadata", "namespace"), LAST_APPLIED_PATH}

# A value of the target, and our claim on it in managedFields' form (None for no claim).
_Laid = tuple[Any, Any]
# An item's key, and how many items before it have the same.
_Place = tuple[Key, int]


@dataclass
class Reconciliation:
    """One pass over an object. It never changes its inputs, and the target shares all unchanged parts with `live`."""

    sweep: Sweep
    yield_conflicts: bool = False
    conflicts_with_anyone: bool = False
    # Whether what another applier holds at the declared value is left unclaimed.
    shared: bool = False

    target: Json = field(default_factory=dict)
    # What our Apply entry should hold.
    fields: Json = field(default_factory=dict)
    conflicts: list[tuple[Path, Manager]] = field(default_factory=list)
    duplicates: list[Path] = field(default_factory=list)
    siblings: dict[Path, Sibling] = field(default_factory=dict)

    @property
    def shape(self) -> Shape:
        return self.sweep.shape

    def run(self, live: Json, declared: Json, claims: Claims, ignored: Patterns = ()) -> Reconciliation:
        self._is_secret = self.shape.built_in and declared.get("kind") == "Secret"
        self.target, fields = self._map(live, declared, claims, (), ignored)
        self.fields = fields or {}
        if self.shape.built_in and declared.get("kind") == "Service":
            self.target = without_stale_node_ports(declared, self.target)
        return self

    def remove_siblings(self, paths: list[Path]) -> None:
        self.target = without_fields(self.target, paths)
        self.conflicts += [(path, rival) for path in paths for rival in self.siblings[path].rivals[:1]]

    def _rivals(self, claims: Claims) -> list[Manager]:
        return [m for m in claims.managers() if m.protects or (self.conflicts_with_anyone and m.role is not Role.US)]

    def _note_siblings(
        self, target: Json, new: list[Any], declared: Json, claims: Claims, path: Path, ignored: Patterns
    ) -> None:
        for name in sorted(target.keys() - declared.keys() - OPEN_MAPS):
            rivals, place = self._rivals(claims.field(name)), (*path, name)
            if not (is_always_kept(place) or descend(ignored, name, None) or (rivals and self.yield_conflicts)):
                self.siblings[place] = Sibling(new, rivals)

    def _visit(self, live: Any, declared: Any, claims: Claims, path: Path, ignored: Patterns) -> _Laid:
        if ignored and () in ignored:
            return live, claims.ours()
        if isinstance(declared, dict):
            if not self.shape.is_atomic_map(claims, path, live, declared):
                return self._map(live, declared, claims, path, ignored)
        elif isinstance(declared, list):
            if not declared and live in (ABSENT, None) and self.shape.built_in:
                return live, _claim_if_held(claims)
            if names := self.shape.key_names(claims, path, declared):
                return self._list(live, declared, claims, path, ignored, names)
        return self._atomic(live, graft(declared, live, ignored) if ignored else declared, claims, path)

    def _atomic(self, live: Any, declared: Any, claims: Claims, path: Path) -> _Laid:
        if same(live, declared) or (self.shape.built_in and same_quantity(path, declared, live)):
            return live, _claim_if_held(claims) if declared == [] or self._is_anothers(claims) else {}
        rivals = self._rivals(claims)
        filled = rivals or any(manager.role is Role.AMBIGUOUS for manager in claims.managers())
        if live is ABSENT or not filled:
            return declared, {}
        if (rivals and self.yield_conflicts) or (
            self._is_placeholder(path, declared) and (rivals or claims.ours() is None)
        ):
            return live, None
        self.conflicts += [(path, rival) for rival in rivals[:1]]
        return declared, {}

    def _is_anothers(self, claims: Claims) -> bool:
        """A claim on what another applier holds would make its next change to that field a conflict."""
        is_unclaimed = self.shared and claims.ours() is None
        return is_unclaimed and any(m.applies or m.role is Role.RELEASE for m in claims.managers())

    def _map(self, live: Any, declared: Json, claims: Claims, path: Path, ignored: Patterns) -> _Laid:
        held = live if isinstance(live, dict) else {}
        changed: Json = {}
        fields: Json = {}
        for name in {**declared, **held}:
            before, place, inner = held.get(name, ABSENT), (*path, name), claims.field(name)
            patterns = descend(ignored, name, before) if ignored else ()
            if name in declared:
                after, claim = self._visit(before, declared[name], inner, place, patterns)
            else:
                after = self.sweep.remainder(before, inner, place, patterns) if inner else before
                claim = inner.ours() if () in patterns else None
            if after is not before:
                changed[name] = after
            if claim is not None and place not in UNTRACKED and (claim or place != ("metadata",)):
                fields[f"f:{name}"] = claim
        target = held
        if changed:
            target = {name: value for name, value in {**held, **changed}.items() if value is not ABSENT}
            for name in displaced(path, declared, held, target) if path and self.shape.built_in else ():
                del target[name]
            # A map or a list that was there before has no say in what may stand beside it.
            new = [changed[n] for n in declared if n in changed and not isinstance(held.get(n), (dict, list))]
            if new and not (path and path[-1] in OPEN_MAPS):
                self._note_siblings(target, new, declared, claims, path, ignored)
        if not target and live is not held and (declared or (self.shape.built_in and path[-1] in OPEN_MAPS)):
            # All of it is ignored, or the server would not store it.
            return live, fields or _claim_if_held(claims)
        # A map that is declared empty is ours to claim, until a controller puts something in it.
        unshared = not (self._is_anothers(claims) or (held and any(manager.protects for manager in claims.managers())))
        return target, fields or ({} if unshared and not declared else _claim_if_held(claims))

    def _list(
        self, live: Any, declared: list[Any], claims: Claims, path: Path, ignored: Patterns, names: tuple[str, ...]
    ) -> _Laid:
        wanted = self._by_place(declared, names, path)
        self.duplicates += [(*path, key) for key, repeats in wanted if repeats]
        held = live if isinstance(live, list) else []
        laid: dict[_Place, _Laid] = {}
        # The live order: a key for each declared item, and None with the value for each other one that stays.
        slots: list[tuple[Key | None, Any]] = []
        for index, (place, item) in enumerate(self._by_place(held, names, path).items()):
            key, patterns = place[0], descend(ignored, index, item) if ignored else ()
            if place in wanted:
                laid[place] = self._item(item, wanted[place], claims.item(key), (*path, key), patterns)
                slots.append((key, None))
            elif (key, 0) not in wanted:
                rest = self.sweep.remainder(item, claims.item(key), (*path, key), patterns)
                slots += [] if rest is ABSENT else [(None, rest)]
        existing = set(laid)
        for place, item in wanted.items():
            if place not in existing and () not in descend(ignored, -1, item):
                laid[place] = self._item(ABSENT, item, UNCLAIMED, (*path, place[0]), ())
        target = _in_declared_order(slots, [(place in existing, laid[place][0]) for place in wanted if place in laid])
        # The server tracks the items of a repeated key as one value.
        fields: Json = {
            format_item_key(key): {} if (key, 1) in wanted else claim
            for (key, _repeats), (_item, claim) in laid.items()
            if claim is not None
        }
        untouched = live is held and len(target) == len(held) and all(a is b for a, b in zip(target, held))
        return (live if untouched else target), fields or _claim_if_held(claims)

    def _by_place(self, items: list[Any], names: tuple[str, ...], path: Path) -> dict[_Place, Any]:
        placed: dict[_Place, Any] = {}
        for item in items:
            key, repeats = self.shape.key_of(item, names, path), 0
            while (key, repeats) in placed:
                repeats += 1
            placed[key, repeats] = item
        return placed

    def _item(self, live: Any, declared: Any, claims: Claims, path: Path, ignored: Patterns) -> _Laid:
        key: Any = path[-1]
        if key and key[0][0] == SET_MEMBER:
            return (declared, {}) if live is ABSENT else (live, None if self._is_anothers(claims) else {})
        target, fields = self._visit(live, declared, claims, path, ignored)
        if target is not live:
            # The key fields that the manifest leaves to their defaults.
            target = {**{name: value for name, value in key if value != ""}, **target}
        if not fields:
            return target, fields
        return target, {".": {}, **{f"f:{name}": {} for name, _value in key if name in declared}, **fields}

    def _is_placeholder(self, path: Path, declared: Any) -> bool:
        if path[-1] == "caBundle":
            try:
                return b"-----BEGIN" not in base64.b64decode(declared)
            except (ValueError, TypeError):
                return True
        return self._is_secret and path[0] == "data" and declared == ""


def _claim_if_held(claims: Claims) -> Json | None:
    """Whether the server records an empty value depends on a schema that we do not have, so its record stands."""
    return {} if claims.ours() == {} else None


def _in_declared_order(slots: list[tuple[Key | None, Any]], declared: list[tuple[bool, Any]]) -> list[Any]:
    """Declared items fill the places that declared items had, new ones ahead of their successors. Others stay put."""
    ordered, queue = [], iter(declared)
    for key, other in slots:
        if key is None:
            ordered.append(other)
            continue
        for existed, item in queue:
            ordered.append(item)
            if existed:
                break
    return ordered + [item for _existed, item in queue]
