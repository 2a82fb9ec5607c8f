"""A bundle's ApplySet parent: a ConfigMap that lists the kinds and namespaces where members may be."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from .._cluster.resources import Resource
from .._core.objects import APPLYSET_ID, Ref
from .._core.values import Json, dig

CONFIG_MAPS = Resource("", "v1", "ConfigMap", "configmaps", namespaced=True)

# On a parent from a run that failed after changing something, until one succeeds.
FAILED = "kubeplan.core/failed"
_TOOLING = "applyset.kubernetes.io/tooling"
_KINDS = "applyset.kubernetes.io/contains-group-kinds"
_NAMESPACES = "applyset.kubernetes.io/additional-namespaces"
_NAMED = "kubeplan.core/named-namespaces"
_TOOL = "kubeplan/v1"


class Scope(NamedTuple):
    kinds: frozenset[tuple[str, str]] = frozenset()
    namespaces: frozenset[str] = frozenset()
    # Those of the namespaces that an input has named itself, as opposed to taking them from a context.
    named: frozenset[str] = frozenset()

    @classmethod
    def of(cls, refs: Iterable[Ref], named: Iterable[str] = ()) -> Scope:
        refs = list(refs)
        return cls(frozenset(r.group_kind for r in refs), frozenset(r.namespace for r in refs) - {""}, frozenset(named))

    @classmethod
    def recorded_in(cls, parent: Json | None) -> Scope:
        kinds, namespaces, named = (
            frozenset((dig(parent, "metadata", "annotations", key) or "").split(",")) - {""}
            for key in (_KINDS, _NAMESPACES, _NAMED)
        )
        own = {parent["metadata"]["namespace"]} if parent else set()
        return cls(frozenset((k.partition(".")[2], k.partition(".")[0]) for k in kinds), namespaces | own, named)

    def union(self, other: Scope) -> Scope:
        return Scope(self.kinds | other.kinds, self.namespaces | other.namespaces, self.named | other.named)

    def covers(self, other: Scope) -> bool:
        return other.kinds <= self.kinds and other.namespaces <= self.namespaces


def parent_ref(bundle: str, namespace: str) -> Ref:
    return Ref("", "ConfigMap", namespace, f"kubeplan-{bundle}")


def applyset_id(parent: Ref) -> str:
    hashed = hashlib.sha256(f"{parent.name}.{parent.namespace}.{parent.kind}.{parent.group}".encode()).digest()
    return f"applyset-{base64.urlsafe_b64encode(hashed).decode().rstrip('=')}-v1"


def is_parent(obj: Json, ref: Ref) -> bool:
    tool = str(dig(obj, "metadata", "annotations", _TOOLING))
    return dig(obj, "metadata", "labels", APPLYSET_ID) == applyset_id(ref) and tool.startswith("kubeplan/")


def has_failed(parent: Json | None) -> bool:
    return bool(dig(parent, "metadata", "annotations", FAILED))


def tells_named_namespaces(parent: Json | None) -> bool:
    """The first release did not record them."""
    return dig(parent, "metadata", "annotations", _NAMED) is not None


def annotations_for(ref: Ref, scope: Scope) -> Json:
    return {
        _TOOLING: _TOOL,
        _KINDS: ",".join(sorted(f"{kind}.{group}".rstrip(".") for group, kind in scope.kinds)),
        _NAMESPACES: ",".join(sorted(scope.namespaces - {ref.namespace})),
        _NAMED: ",".join(sorted(scope.named & scope.namespaces)),
    }


def parent_body(ref: Ref, scope: Scope) -> Json:
    metadata = {"name": ref.name, "namespace": ref.namespace, "labels": {APPLYSET_ID: applyset_id(ref)}}
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {**metadata, "annotations": annotations_for(ref, scope)},
    }
