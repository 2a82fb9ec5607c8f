"""Finds what the cluster would remove along with an object."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from typing import NamedTuple

from .._cluster.answers import ApiError
from .._cluster.client import Cluster
from .._cluster.resources import Resource, resources_of_crd
from .._core.errors import KubeplanError
from .._core.objects import CLAIM, CRD, DATA_BEARING, JOB, NAMESPACE, Ref, is_terminating, ref_of, split_api_version
from .._core.parallel import attempt_all
from .._core.values import Json
from .._ownership.holds import hold_on

CLAIMS = Resource(CLAIM[0], "v1", CLAIM[1], "persistentvolumeclaims", namespaced=True, has_status=True)
PODS = Resource("", "v1", "Pod", "pods", namespaced=True, has_status=True)

# What controllers keep in a Namespace without an owner reference to say so.
_HOUSEKEEPING_KINDS = ("Event", "Endpoints", "Lease")
_HOUSEKEEPING = {("ServiceAccount", "default"), ("ConfigMap", "kube-root-ca.crt")}
_WORKLOAD_GROUPS = ("apps", "batch")
_DEEPEST_OWNER = 5


class Dependents(NamedTuple):
    # Their metadata alone. Of what an object owns, only what holds data.
    objects: tuple[Json, ...] = ()
    # The kinds that may be among those, or own them, and that could not be read.
    unlisted: tuple[str, ...] = ()
    held: tuple[Json, ...] = ()


class Finder:
    """Makes each list once, for all the deletions of a plan."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._lock = threading.Lock()
        # For each kind and namespace, the objects that hold data or are held. None if they cannot be listed.
        self._precious: dict[tuple[Resource, str], list[Json] | None] = {}
        # By uid. None if the owner cannot be read.
        self._owners: dict[str, Json | None] = {}

    def dependents_of(self, resource: Resource, live: Json, orphans: bool) -> Dependents:
        ref = ref_of(live)
        if ref.group_kind == NAMESPACE:
            return self._content([r for r in self._deletable() if r.namespaced], ref.name)
        if ref.group_kind == CRD:
            served = resources_of_crd(live)[:1]
            content = self._content(served, "")
            owned = self._owned_by(content.objects, self._kinds_owned_by(served[0], ""), "") if served else content
            return content._replace(held=(*content.held, *owned.held))
        if orphans:
            return Dependents()
        return self._owned_by([live], self._kinds_owned_by(resource, ref.namespace), ref.namespace)

    def claims_in(self, namespace: str) -> list[Json] | None:
        """Their metadata. None if the account may not list them."""
        with self._lock:
            return self._precious_in([CLAIMS], namespace)[0]

    def _deletable(self) -> list[Resource]:
        kinds = self._cluster.discovery.preferred()
        return [r for r in kinds if {"list", "delete"} <= set(r.verbs) and r.kind not in _HOUSEKEEPING_KINDS]

    def _kinds_owned_by(self, owner: Resource, namespace: str) -> list[Resource]:
        """Anything can own anything, but each kind costs a request."""
        if not owner.built_in:
            if not namespace:
                return [r for r in self._deletable() if r.group_kind in (*DATA_BEARING, PODS.group_kind)]
            return [r for r in self._deletable() if r.namespaced and r.group in ("", *_WORKLOAD_GROUPS)]
        # An ephemeral volume's claim is made to go with its Pod.
        if not namespace or owner.kind == PODS.kind:
            return []
        if owner.group in _WORKLOAD_GROUPS or owner.kind == "ReplicationController":
            return [CLAIMS, PODS, *(r for r in self._deletable() if r.group_kind == JOB and owner.kind == "CronJob")]
        return [CLAIMS]

    def _content(self, resources: list[Resource], namespace: str) -> Dependents:
        found: list[Json] = []
        unlisted = []
        for resource, listed in zip(resources, self._lists(resources, namespace)):
            unlisted += [resource.kind] if listed is None else []
            found += listed or ()
        # A controller's objects need no mention beside their owner, unless they hold data or are all that a CRD has.
        mentioned = [o for o in found if not (namespace and _owners(o)) or ref_of(o).group_kind == CLAIM]
        mentioned = [o for o in mentioned if (o["kind"], o["metadata"]["name"]) not in _HOUSEKEEPING]
        return Dependents(tuple(mentioned), tuple(unlisted), tuple(filter(hold_on, found)))

    def _owned_by(self, owners: Iterable[Json], kinds: list[Resource], namespace: str) -> Dependents:
        uids = {owner["metadata"].get("uid") for owner in owners}
        owned, unlisted = [], []
        with self._lock:
            for kind, listed in zip(kinds, self._precious_in(kinds, namespace)) if uids else ():
                unread = [kind.kind] if listed is None else []
                owned += [obj for obj in listed or () if uids & self._ancestors(obj, _DEEPEST_OWNER, unread)]
                unlisted += unread if kind.group_kind in DATA_BEARING else []
        data = tuple(obj for obj in owned if ref_of(obj).group_kind in DATA_BEARING)
        return Dependents(data, tuple(dict.fromkeys(unlisted)), tuple(filter(hold_on, owned)))

    def _precious_in(self, kinds: list[Resource], namespace: str) -> list[list[Json] | None]:
        missing = [kind for kind in kinds if (kind, namespace) not in self._precious]
        for kind, listed in zip(missing, self._lists(missing, namespace)):
            keeps_all = listed is None or kind.group_kind in DATA_BEARING
            self._precious[kind, namespace] = listed if keeps_all else list(filter(hold_on, listed or ()))
        return [self._precious[kind, namespace] for kind in kinds]

    def _lists(self, resources: list[Resource], namespace: str) -> list[list[Json] | None]:
        lists = []
        for listed in attempt_all(lambda r: self._list(r, namespace), resources, self._cluster.concurrency):
            if isinstance(listed, KubeplanError):
                raise listed
            lists.append(listed)
        return lists

    def _list(self, resource: Resource, namespace: str) -> list[Json] | None:
        try:
            return [
                obj for obj in self._cluster.list(resource, namespace, metadata_only=True) if not is_terminating(obj)
            ]
        except ApiError as error:
            if error.is_unknown_path:
                return []
            # A fault that will pass is no reason to go on without knowing.
            if resource.built_in and error.status != 403:
                raise KubeplanError(f"Cannot tell what a deletion would take along: {error}", **error.details) from None
            return None

    def _ancestors(self, obj: Json, depth: int, unread: list[str]) -> set[str]:
        """Their uids. The kind of an owner that cannot be read, and whose own owners are unknown, joins `unread`."""
        uids = set()
        for reference in _owners(obj) if depth else ():
            if reference["kind"] == PODS.kind:
                continue
            uids.add(reference["uid"])
            if reference["uid"] not in self._owners:
                group = split_api_version(reference["apiVersion"])[0]
                owner = Ref(group, reference["kind"], ref_of(obj).namespace, reference["name"])
                self._owners[reference["uid"]] = self._read(owner)
            found = self._owners[reference["uid"]]
            if found is None:
                unread.append(reference["kind"])
            elif found:
                uids |= self._ancestors(found, depth - 1, unread)
        return uids

    def _read(self, ref: Ref) -> Json | None:
        """Empty if the object is gone."""
        resource = self._cluster.discovery.served(ref.group_kind)
        if not resource:
            return None if self._cluster.discovery.is_unreadable(ref.group) else {}
        try:
            return self._cluster.get(resource, ref.namespace, ref.name) or {}
        except ApiError:
            return None


def _owners(obj: Json) -> list[Json]:
    return obj["metadata"].get("ownerReferences") or []
