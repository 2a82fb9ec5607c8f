"""Reads who owns what from an object's managedFields, and works out what they should say after our write."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from .._core.objects import MANAGED_BY_PATH, content
from .._core.paths import Key, Path, value_at
from .._core.values import ABSENT, Json, dig, without
from .._model.options import Options
from .claims import Claims, parse_item_key, union
from .managers import NOBODY, Manager, Role, classify, in_helm_release, is_our_entry
from .shapes import Shape
from .versions import claim_on, claims_elsewhere

_KEEP_THEIR_CLAIMS = (Role.US, Role.CONTROLLER, Role.RELEASE, Role.UNKNOWN)


def stored_entries(obj: Json) -> list[Json]:
    return dig(obj, "metadata", "managedFields") or []


def key_trees(obj: Json) -> list[tuple[Manager, Json]]:
    """The object's managedFields as nobody's claims, which only show how its lists are keyed."""
    return [(NOBODY, entry.get("fieldsV1") or {}) for entry in stored_entries(obj)]


def holds_mark(obj: Json, path: tuple[str, str, str], field_manager: str) -> bool:
    """Whether we put this label or annotation there. A copy that a controller made does not count."""
    names = [f"f:{name}" for name in path]
    return dig(obj, *path) is not None and any(
        is_our_entry(entry, field_manager) and dig(entry, "fieldsV1", *names) is not None
        for entry in stored_entries(obj)
    )


def is_ours(obj: Json, field_manager: str) -> bool:
    return dig(obj, *MANAGED_BY_PATH) == field_manager and holds_mark(obj, MANAGED_BY_PATH, field_manager)


def new_entry(manager: str, operation: str, body: Json, fields: Json) -> Json:
    return {
        "manager": manager,
        "operation": operation,
        "apiVersion": body["apiVersion"],
        "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "fieldsType": "FieldsV1",
        "fieldsV1": fields,
    }


def in_current_version(entries: Sequence[Json], api_version: str) -> list[Json]:
    """The server empties managedFields when it cannot convert an entry's version."""
    merged: dict[tuple[object, ...], Json] = {}
    for entry in entries:
        identity = (entry.get("manager"), entry.get("operation"), entry.get("subresource"))
        fields = union(dig(merged.get(identity), "fieldsV1") or {}, entry.get("fieldsV1") or {})
        merged[identity] = {**entry, "apiVersion": api_version, "fieldsV1": fields}
    return list(merged.values())


class Ownership:
    """One live object's owners, as one task sees them."""

    def __init__(self, live: Json, entries: list[Json], has_status: bool, shape: Shape, options: Options) -> None:
        self.content = content(live, has_status)
        self.shape = shape
        self.options = options
        self.entries = entries
        self.was_ours = is_ours(live, options.ownership.field_manager)
        self.ours = self.was_ours or options.ownership.adopt or options.ownership.helm_release
        adopted = self.was_ours or (options.ownership.helm_release and not options.ownership.adopt)
        with_helm = not self.ours and in_helm_release(live)
        self._managers = [
            classify(entry, options.ownership.field_manager, options.ownership.hand_managers, with_helm, adopted)
            for entry in entries
        ]
        self.claims = Claims(zip(self._managers, map(self._tree, self.entries)))

    @cached_property
    def lean(self) -> Json:
        """The object without the server's defaults."""
        return self.shape.without_defaults(self.content)

    def _tree(self, entry: Json) -> Json:
        tree = entry.get("fieldsV1") or {}
        # An apply is recorded as it was sent, though a Secret's stringData is stored as data.
        if "f:stringData" in tree and self.shape.built_in:
            return union(tree, {"f:data": tree["f:stringData"]})
        return tree

    def may_hide_claims(self) -> bool:
        """Whether someone whose fields we remove wrote in an API version that names them otherwise."""
        return any(
            entry.get("apiVersion") != self.content["apiVersion"]
            and not manager.protects
            and claims_elsewhere(entry.get("fieldsV1") or {}, self.content)
            for entry, manager in zip(self.entries, self._managers)
        )

    def credit(self, entry: Json, path: Path) -> None:
        """Notes that an entry of another API version holds the field that has this path in ours."""
        manager = self._managers[self.entries.index(entry)]
        self.claims = Claims([*self.claims.trees, (manager, claim_on(path, value_at(self.content, path)))])

    def claims_beside(self, answer: Json | None) -> Claims:
        """These claims, with the list keys that a dry run's answer adds to them."""
        return Claims([*self.claims.trees, *key_trees(answer or {})])

    def recorded(self, fields: Json, released: Sequence[Path]) -> list[Json] | None:
        """managedFields with our Apply entry holding exactly `fields`; None if they need no write."""
        ours = [entry for entry, manager in zip(self.entries, self._managers) if manager.role is Role.US]
        others, any_released = [], False
        released = [
            *released,
            *(("stringData", *path[1:]) for path in released if path[0] == "data" and self.shape.built_in),
        ]
        for entry, manager in zip(self.entries, self._managers):
            tree = entry.get("fieldsV1") or {}
            rest = _release(tree, released) if released and manager.role not in _KEEP_THEIR_CLAIMS else tree
            any_released |= rest != tree
            if manager.role is not Role.US and rest:
                others.append({**entry, "fieldsV1": rest})
        if not any_released and self._is_recorded(ours, fields):
            return None
        mine = [new_entry(self.options.ownership.field_manager, "Apply", self.content, fields)] if fields else []
        # An empty list would switch tracking off for the object.
        return mine + others or None

    def is_default(self, path: Path) -> bool:
        return value_at(self.lean, path) is ABSENT

    def _is_recorded(self, ours: list[Json], fields: Json) -> bool:
        if len(ours) != 1:
            return not ours and not fields
        (entry,) = ours
        current = entry.get("operation") == "Apply" and entry.get("apiVersion") == self.content["apiVersion"]
        return current and _same_fields(entry.get("fieldsV1") or {}, fields)


def _segment(name: str) -> str | Key:
    return name[2:] if name.startswith("f:") else parse_item_key(name)


def _same_fields(left: Json, right: Json) -> bool:
    """Equality, apart from how keys are spelled and whether a map is itself claimed along with its members."""
    if left == right:
        return True
    lefts, rights = ({_segment(name): tree for name, tree in without(side, ".").items()} for side in (left, right))
    return lefts.keys() == rights.keys() and all(_same_fields(tree, rights[key]) for key, tree in lefts.items())


def _release(tree: Json, paths: Sequence[Path]) -> Json:
    rest, below = {}, defaultdict(list)
    for path in paths:
        below[path[0]].append(path[1:])
    for name, subtree in tree.items():
        inner = [] if name == "." else below[_segment(name)]
        if not inner or (() not in inner and not subtree):
            rest[name] = subtree
        elif () not in inner and without(remaining := _release(subtree, inner), "."):
            rest[name] = remaining
    return rest
