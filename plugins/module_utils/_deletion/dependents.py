"""Finds what the cluster would remove along with an object."""

from __future__ import annotations

import threading
from typing import NamedTuple

from .._cluster.answers import ApiError
from .._cluster.client import Cluster
from .._cluster.resources import Resource, resources_of_crd
from .._core.errors import KubeplanError
from .._core.objects import CLAIM, CRD, NAMESPACE, Ref, is_terminating, ref_of, split_api_version
from .._core.parallel import attempt_all
from .._core.values import Json

_CLAIMS = Resource(CLAIM[0], "v1", CLAIM[1], "persistentvolumeclaims", namespaced=True)
# What controllers keep in a Namespace without an owner reference to say so.
_HOUSEKEEPING_KINDS = ("Event", "Endpoints", "Lease")
_HOUSEKEEPING = {("ServiceAccount", "default"), ("ConfigMap", "kube-root-ca.crt")}
_DEEPEST_OWNER = 5


class Dependents(NamedTuple):
    # Their metadata alone.
    objects: tuple[Json, ...] = ()
    unlisted: tuple[str, ...] = ()


class Finder:
    """Makes each list once, for all the deletions of a plan."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._lock = threading.Lock()
        # For each namespace, the claims by the uid of each of their owners. None if they cannot be listed.
        self._claims: dict[str, dict[str, list[Json]] | None] = {}
        self._owners: dict[str, Json | None] = {}

    def dependents_of(self, resource: Resource, live: Json, orphans: bool) -> Dependents:
        ref = ref_of(live)
        if ref.group_kind == NAMESPACE:
            kinds = [r for r in self._cluster.discovery.preferred() if r.namespaced and "delete" in r.verbs]
            return self._content([r for r in kinds if r.kind not in _HOUSEKEEPING_KINDS], ref.name)
        if ref.group_kind == CRD:
            return self._content(resources_of_crd(live)[:1], "")
        # An ephemeral volume's claim is made to go with its Pod.
        if orphans or (resource.built_in and (not ref.namespace or ref.kind == "Pod")):
            return Dependents()
        with self._lock:
            if ref.namespace not in self._claims:
                self._claims[ref.namespace] = self._claims_by_owner(ref.namespace)
        by_owner = self._claims[ref.namespace]
        if by_owner is None:
            return Dependents(unlisted=(_CLAIMS.kind,))
        return Dependents(tuple(by_owner.get(live["metadata"].get("uid"), ())))

    def _content(self, resources: list[Resource], namespace: str) -> Dependents:
        resources = [resource for resource in resources if "list" in resource.verbs]
        lists = attempt_all(lambda r: self._list(r, namespace), resources, self._cluster.concurrency)
        found, unlisted = [], []
        for resource, listed in zip(resources, lists):
            if isinstance(listed, KubeplanError):
                raise listed
            unlisted += [resource.kind] if listed is None else []
            found += [obj for obj in listed or () if (obj["kind"], obj["metadata"]["name"]) not in _HOUSEKEEPING]
        # A controller's objects need no mention beside their owner, unless they hold data or are all that a CRD has.
        mentioned = [o for o in found if not (namespace and _owners(o)) or ref_of(o).group_kind == CLAIM]
        return Dependents(tuple(mentioned), tuple(unlisted))

    def _list(self, resource: Resource, namespace: str) -> list[Json] | None:
        try:
            return [
                obj for obj in self._cluster.list(resource, namespace, metadata_only=True) if not is_terminating(obj)
            ]
        except ApiError as error:
            return [] if error.is_unknown_path else None

    def _claims_by_owner(self, namespace: str) -> dict[str, list[Json]] | None:
        claims = self._list(_CLAIMS, namespace)
        by_owner: dict[str, list[Json]] = {}
        for claim in claims or ():
            for uid in self._ancestors(claim, _DEEPEST_OWNER):
                by_owner.setdefault(uid, []).append(claim)
        return None if claims is None else by_owner

    def _ancestors(self, obj: Json, depth: int) -> set[str]:
        uids = set()
        for reference in _owners(obj) if depth else ():
            if reference["kind"] == "Pod":
                continue
            uids.add(reference["uid"])
            if reference["uid"] not in self._owners:
                group = split_api_version(reference["apiVersion"])[0]
                owner = Ref(group, reference["kind"], ref_of(obj).namespace, reference["name"])
                self._owners[reference["uid"]] = self._read(owner)
            if found := self._owners[reference["uid"]]:
                uids |= self._ancestors(found, depth - 1)
        return uids

    def _read(self, ref: Ref) -> Json | None:
        resource = self._cluster.discovery.served(ref.group_kind)
        try:
            return self._cluster.get(resource, ref.namespace, ref.name) if resource else None
        except ApiError:
            return None


def _owners(obj: Json) -> list[Json]:
    return obj["metadata"].get("ownerReferences") or []
