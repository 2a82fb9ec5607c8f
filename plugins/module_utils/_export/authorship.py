"""Tells those who wrote an object from the controllers that have added to it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._core.objects import LAST_APPLIED_PATH, MANAGED_BY_PATH
from .._core.values import Json, canonical, dig, without
from .._ownership.claims import SET_MEMBER, UNCLAIMED, Claims
from .._ownership.managers import Manager, Role, classify
from .._ownership.owners import stored_entries

USUAL_MANAGER = "kubeplan"
_CONTROL_PLANE = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubeadm", "kubelet")
_CONTROL_PLANE_PREFIXES = ("api-priority-and-fairness-", "clusterrole-aggregation-")
# These can only change an object that something else has created.
EDITOR_ENDINGS = ("-annotate", "-edit", "-label", "-patch", "-rollout", "-set")
# A controller adds a few fields. A manager with this many more than the known authors wrote the object itself.
_AUTHOR_MARGIN = 8


def is_control_plane(name: str) -> bool:
    return name in _CONTROL_PLANE or name.startswith(_CONTROL_PLANE_PREFIXES)


def made_by_control_plane(live: Json) -> bool:
    names = [entry.get("manager") or "" for entry in stored_entries(live) if not entry.get("subresource")]
    return bool(names) and all(map(is_control_plane, names))


def claims_of(live: Json, hand_managers: Sequence[str]) -> Claims:
    """The object's claims, in which only those who merely added to it have the role of a controller."""
    ours = dig(live, *MANAGED_BY_PATH) or USUAL_MANAGER
    people = (USUAL_MANAGER, f"{USUAL_MANAGER}-patch", f"{ours}-patch", *hand_managers)
    entries = [(classify(entry, ours, people, shared_with_helm=False), entry) for entry in stored_entries(live)]
    authors = _unknown_authors([(manager, entry) for manager, entry in entries if not entry.get("subresource")])
    return Claims(
        (manager._replace(role=Role.EARLIER_TOOL) if manager.name in authors else manager, entry.get("fieldsV1") or {})
        for manager, entry in entries
    )


def _unknown_authors(entries: list[tuple[Manager, Json]]) -> set[str]:
    """A plan takes an unknown manager for a controller. Here that would empty what Argo CD or a script created."""
    contents = [(manager, without(entry.get("fieldsV1") or {}, "f:metadata", "f:status")) for manager, entry in entries]
    creators = [(m, tree) for m, tree in contents if not m.protects and not m.name.endswith(EDITOR_ENDINGS)]
    unknown = [(m, tree) for m, tree in contents if m.protects]
    authors, least = set(), sum(_leaves(tree) for _manager, tree in creators) + _AUTHOR_MARGIN
    if unknown and not creators:
        # Whoever creates an object sets its main fields side by side; a controller adds in depth, to one of them.
        creators = [max(unknown, key=lambda pair: (len(_main_fields(pair[1])), pair[0].applies, _leaves(pair[1])))]
        authors, least = {creators[0][0].name}, _leaves(creators[0][1])
    covered = {field for _manager, tree in creators for field in _main_fields(tree)}
    return authors | {
        manager.name
        for manager, tree in unknown
        if _leaves(tree) > least and _main_fields(tree) - covered and not is_control_plane(manager.name)
    }


def _main_fields(tree: Json) -> set[tuple[str, str]]:
    """The claims two levels down, such as `spec.selector` or a key of `data`."""
    return {(outer, inner) for outer, subtree in tree.items() for inner in subtree or ["."]}


def _leaves(tree: Json) -> int:
    return sum(_leaves(subtree) or 1 for name, subtree in tree.items() if name != ".")


def last_applied(live: Json) -> Any:
    """The manifest that `kubectl apply` last sent, if any."""
    try:
        return json.loads(dig(live, *LAST_APPLIED_PATH) or "null")
    except (ValueError, RecursionError):
        return None


class Place(NamedTuple):
    """One place in an object: its value, who claims it, and what `kubectl apply` last sent for it."""

    value: Any
    claims: Claims
    applied: Any

    def child(self, segment: str | int) -> Place:
        value = self.value[segment]
        if isinstance(segment, str):
            return Place(value, self.claims.field(segment), dig(self.applied, segment))
        applied = self.applied if isinstance(self.applied, list) else []
        for key, claims in self.claims.items().items():
            if key == ((SET_MEMBER, canonical(value)),):
                return Place(value, claims, value if value in applied else None)
            if key.picks(value):
                # A manifest may leave out a key field that has a default.
                matches = (item for item in applied if isinstance(item, dict) and key.picks({**value, **item}))
                return Place(value, claims, next(matches, None))
        return Place(value, UNCLAIMED, applied[segment] if segment < len(applied) else None)

    @property
    def has_author(self) -> bool:
        return any(not manager.protects for manager in self.claims.managers())

    @property
    def is_declared(self) -> bool:
        """A plain create or update also claims the defaults that it caused, so only an apply shows what was meant."""
        return self.applied is not None or any(m.applies and not m.protects for m in self.claims.managers())
