"""The cluster as the plans before this one would have left it. With no such plan, it is the cluster itself."""

from __future__ import annotations

import heapq
from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from .._core.objects import CRD, Ref, namespace_ref, ref_of, split_api_version
from .._core.selectors import field_filter, label_filter
from .._core.values import Json, dig
from .answers import ApiError
from .client import PAGE_SIZE, Cluster
from .planned_kinds import PlannedDiscovery
from .resources import Resource

_DEEPEST_OWNER = 5


class PlannedObject(NamedTuple):
    # None once it is deleted.
    obj: Json | None
    # It is not the object that the server has under that name, if it has one.
    is_new: bool = False
    # The uid of the server's object, if that is deleted and takes along what it owns.
    collected: str | None = None
    # False for what one task of a real run has only previewed. Other previews may depend on that, but no read shows it.
    comes_to_be: bool = True


Plans = Mapping[Ref, PlannedObject]


class PlannedCluster(Cluster):
    """Whoever reads through it need not know whether the run is a preview."""

    def __init__(self, stored: Cluster, plans: Plans | None = None) -> None:
        vars(self).update(vars(stored))
        # The cluster as it is, which is what a dry run is judged against.
        self.stored = stored
        self._plans: Plans = plans or {}
        self._owners: dict[Ref, Json | None] = {}
        if self._refs.get(CRD):
            self.discovery = PlannedDiscovery(stored.discovery, self.planned_crds, self._is_deleted)

    def after(self, plans: Plans) -> PlannedCluster:
        """This cluster, once these have been carried out too."""
        return PlannedCluster(self.stored, ChainMap(plans, self._plans)) if plans else self  # type: ignore[arg-type]

    def settled(self) -> PlannedCluster:
        """The cluster in mid-run, when what was planned has been written."""
        return PlannedCluster(self.stored)

    @property
    def has_plans(self) -> bool:
        return any(self._plans[ref].comes_to_be for ref in self._plans)

    def is_planned_only(self, ref: Ref) -> bool:
        """Whether a plan creates the object, so that the server does not have it yet."""
        planned = self._planned(ref)
        return planned is not None and planned.is_new and planned.obj is not None

    def planned_object(self, ref: Ref) -> Json | None:
        """The object, if a plan creates or changes it."""
        planned = self._planned(ref)
        return planned.obj if planned else None

    def planned_refs(self, group_kind: tuple[str, str] | None = None) -> Sequence[Ref]:
        """What the plans create, change or delete."""
        return self._refs.get(group_kind, ()) if group_kind else tuple(self._plans)

    def planned_crds(self, group: str | None = None) -> Sequence[Json]:
        refs = (ref for ref in self.planned_refs(CRD) if group in (None, ref.name.partition(".")[2]))
        return tuple(filter(None, map(self.planned_object, refs)))

    def as_planned(self, resource: Resource, ref: Ref, stored: Json | None) -> Json | None:
        """What becomes of the object that the server has, or lacks. It is `stored` itself if no plan touches it."""
        if (planned := self._planned(ref)) and planned.comes_to_be:
            return planned.obj and {**planned.obj, "apiVersion": resource.api_version}
        if stored is None or not self._plans:
            return stored
        return None if self._is_emptied(resource, ref.namespace) or self._is_collected(stored) else stored

    def get(self, resource: Resource, namespace: str, name: str) -> Json | None:
        ref = Ref(*resource.group_kind, namespace if resource.namespaced else "", name)
        planned = self._planned(ref)
        if (planned and planned.comes_to_be) or self._is_emptied(resource, ref.namespace):
            return self.as_planned(resource, ref, None)
        served = self._as_served(resource)
        stored = self.stored.get(served, namespace, name) if served else None
        return self.as_planned(resource, ref, stored and {**stored, "apiVersion": resource.api_version})

    def page(
        self,
        resource: Resource,
        namespace: str = "",
        query: Mapping[str, Any] | None = None,
        metadata_only: bool = False,
    ) -> Json:
        if not self._plans:
            return self.stored.page(resource, namespace, query, metadata_only)
        labels, fields = ((query or {}).get(name) or "" for name in ("labelSelector", "fieldSelector"))
        return {"metadata": {}, "items": [*self.list(resource, namespace, labels, fields, metadata_only)]}

    def list(
        self,
        resource: Resource,
        namespace: str = "",
        labels: str = "",
        fields: str = "",
        metadata_only: bool = False,
        page_size: int = PAGE_SIZE,
    ) -> Iterator[Json]:
        if not self._plans:
            return self.stored.list(resource, namespace, labels, fields, metadata_only, page_size)
        namespace = namespace if resource.namespaced else ""
        served = None if self._is_emptied(resource, namespace) else self._as_served(resource)
        stored = self.stored.list(served, namespace, labels, fields, metadata_only, page_size) if served else ()
        untouched = (
            {**obj, "apiVersion": resource.api_version}
            for obj in stored
            if self.as_planned(resource, ref_of(obj), obj) is obj
        )
        return heapq.merge(untouched, self._selected(resource, namespace, labels, fields), key=_place_in_list)

    def _selected(self, resource: Resource, namespace: str, labels: str, fields: str) -> Iterator[Json]:
        refs = [ref for ref in self.planned_refs(resource.group_kind) if namespace in ("", ref.namespace)]
        if refs:
            has_labels, has_fields = label_filter([labels] if labels else []), field_filter(fields)
            planned = sorted(filter(None, (self.as_planned(resource, ref, None) for ref in refs)), key=_place_in_list)
            yield from (obj for obj in planned if has_labels(obj["metadata"].get("labels") or {}) and has_fields(obj))

    @cached_property
    def _refs(self) -> Mapping[tuple[str, str], Sequence[Ref]]:
        by_kind = defaultdict(list)
        for ref in self._plans:
            by_kind[ref.group_kind].append(ref)
        return by_kind

    def _planned(self, ref: Ref) -> PlannedObject | None:
        return self._plans.get(ref) if ref.group_kind in self._refs else None

    def _is_deleted(self, ref: Ref) -> bool:
        planned = self._planned(ref)
        return planned is not None and planned.comes_to_be and planned.obj is None

    def _is_emptied(self, resource: Resource, namespace: str) -> bool:
        """Whether the Namespace or the CRD is deleted or new, so that none of the server's objects is left in it."""
        around = map(self._planned, (namespace_ref(namespace), resource.crd_ref))
        return any(planned and planned.comes_to_be and (planned.is_new or planned.obj is None) for planned in around)

    def _as_served(self, resource: Resource) -> Resource | None:
        """A planned CRD may add a version, in which the server cannot give its objects yet."""
        if not self._planned(resource.crd_ref):
            return resource
        served = [each for each in self.stored.discovery.resources() if each.group_kind == resource.group_kind]
        return next((each for each in served if each.version == resource.version), served[0] if served else None)

    def _is_collected(self, obj: Json, depth: int = _DEEPEST_OWNER) -> bool:
        """Whether the garbage collector would find all of the object's owners gone."""
        owners = dig(obj, "metadata", "ownerReferences")
        if not (owners and depth and self._collected):
            return False
        return all(
            owner["uid"] in self._collected or self._is_collected(self._read_owner(obj, owner) or {}, depth - 1)
            for owner in owners
        )

    @cached_property
    def _collected(self) -> set[str]:
        return {planned.collected for planned in self._plans.values() if planned.collected and planned.comes_to_be}

    def _read_owner(self, obj: Json, owner: Json) -> Json | None:
        ref = Ref(split_api_version(owner["apiVersion"])[0], owner["kind"], ref_of(obj).namespace, owner["name"])
        if ref not in self._owners:
            resource, found = self.stored.discovery.served(ref.group_kind), None
            with suppress(ApiError):
                found = self.stored.get(resource, ref.namespace, ref.name) if resource else None
            self._owners[ref] = found
        return self._owners[ref]


def _place_in_list(obj: Json) -> str:
    """The server lists objects by their keys in its store."""
    return "{2}/{3}".format(*ref_of(obj))
