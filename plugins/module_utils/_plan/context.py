"""All that planning one object needs to know of the task, the cluster and the rest of the input."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from .._cluster.planned import PlannedCluster
from .._cluster.resources import Resource
from .._core.objects import Ref, content, namespace_ref
from .._core.sensitive import Secrets
from .._core.values import ABSENT, Json
from .._deletion.dependents import Finder
from .._merge.targets import ownership_of
from .._model.manifest import Manifest
from .._model.options import Options
from .._ownership.owners import Ownership
from .._ownership.shapes import SchemaNeeded, Shape
from .._schema.defaults import without_defaults
from .._schema.resolve import schema_from_crd
from .earlier_tasks import EarlierTasks
from .facts import POLICY_KINDS, Facts
from .membership import Membership
from .other_units import OtherUnits

_Result = TypeVar("_Result")


class _Cache:
    """What is dear to find out, for all the passes over one input."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.finder: Finder | None = None
        # By the CRD's identity in memory, which the entry keeps alive.
        self.schemas: dict[tuple[int, str], tuple[Json, Json | None]] = {}
        self.needing_schema: set[Resource] = set()


@dataclass(frozen=True)
class Context:
    """Its cluster can read and dry-run, and no more. Each pass over the input gets a new one, with more facts."""

    cluster: PlannedCluster
    options: Options
    secrets: Secrets = field(default_factory=Secrets)
    earlier: EarlierTasks = field(default_factory=EarlierTasks)
    # What later tasks of the run declare, as (kind in lower case, namespace as given, name). Slow, the first time.
    declared_later: Callable[[], Collection[tuple[str, str, str]]] = frozenset
    membership: Membership | None = None
    other_units: OtherUnits = field(default_factory=OtherUnits)
    facts: Facts = field(default_factory=Facts)
    _cache: _Cache = field(default_factory=_Cache)

    def knowing(self, **facts: Any) -> Context:
        return replace(self, facts=replace(self.facts, **facts))

    def in_mid_run(self) -> Context:
        """What was only planned exists by now, and nothing that was read before the first write can be relied on."""
        return replace(self, cluster=self.cluster.settled(), facts=self.facts.in_mid_run(), _cache=_Cache())

    @property
    def dependents(self) -> Finder:
        with self._cache.lock:
            self._cache.finder = self._cache.finder or Finder(self.cluster)
            return self._cache.finder

    def is_pending(self, ref: Ref) -> bool:
        """Whether the object is only planned, by this input or by one before it."""
        return ref in self.facts.creating or self.cluster.is_planned_only(ref)

    def awaits_namespace_or_crd(self, manifest: Manifest) -> bool:
        """Whether the object's Namespace or CRD is only planned, so that the object cannot exist yet."""
        resource, namespace = manifest.resource, manifest.ref.namespace
        return (bool(namespace) and self.is_pending(namespace_ref(namespace))) or (
            not resource.built_in and self.is_pending(resource.crd_ref)
        )

    def changes_policy_of(self, namespace: str) -> bool:
        earlier = (ref for kind in POLICY_KINDS for ref in self.cluster.planned_refs(kind))
        return namespace in self.facts.changing_policies or any(namespace == (r.namespace or r.name) for r in earlier)

    def planned_schema(self, resource: Resource) -> Json | None:
        """The kind's schema, if a CRD that is not on the cluster in that form will define it."""
        if resource.built_in:
            return None
        with self._cache.lock:
            crd = self.facts.changing_crds.get(resource.crd_ref) or self.cluster.planned_object(resource.crd_ref)
            if crd and (id(crd), resource.version) not in self._cache.schemas:
                self._cache.schemas[id(crd), resource.version] = crd, schema_from_crd(crd, resource.version)
            return self._cache.schemas[id(crd), resource.version][1] if crd else None

    def schema(self, resource: Resource) -> Json | None:
        return self.planned_schema(resource) or self.cluster.schemas.get(resource)

    def shape(self, resource: Resource) -> Shape:
        return Shape(resource.built_in, self.schema(resource) if resource in self._cache.needing_schema else ABSENT)

    def with_schema_if_needed(self, resource: Resource, work: Callable[[], _Result]) -> _Result:
        try:
            return work()
        except SchemaNeeded:
            self._cache.needing_schema.add(resource)
            return work()

    def ownership(self, resource: Resource, live: Json) -> Ownership:
        return ownership_of(live, resource.has_status, self.shape(resource), self.options)

    def lean(self, resource: Resource, obj: Json) -> Json:
        """An object's content without the server's defaults and assigned values."""
        schema = None if resource.built_in else self.schema(resource)
        return without_defaults(content(obj, resource.has_status), schema)

    def shown(self, resource: Resource, obj: Json) -> Json:
        """An object's content with sensitive values hidden, ready to be compared for the plan."""
        return self.secrets.hide(content(obj, resource.has_status))
