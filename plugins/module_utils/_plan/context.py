"""All that planning one object needs to know of the task, the cluster and the rest of the input."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from .._cluster.client import Cluster
from .._cluster.resources import Resource
from .._core.objects import NAMESPACE, Ref, content, namespace_ref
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
from .membership import Membership
from .memory import RunMemory

# What decides whether a namespace admits an object.
POLICY_KINDS = (NAMESPACE, ("", "ResourceQuota"), ("", "LimitRange"))

_Result = TypeVar("_Result")


@dataclass
class Context:
    """Good for one plan. Its cluster can read and dry-run, and no more."""

    cluster: Cluster
    options: Options
    secrets: Secrets = field(default_factory=Secrets)
    memory: RunMemory = field(default_factory=RunMemory)
    # The whole run is a preview, so a task sees objects as earlier tasks would have left them. When only some
    # tasks are previews, their objects count as dependencies and no more, since they will not come to be.
    whole_run_previewed: bool = False
    membership: Membership | None = None

    inputs: dict[Ref, Manifest] = field(default_factory=dict)
    # The input is one object, counting those that could not be read or resolved.
    is_lone: bool = False
    # Objects of the input that this task makes anew, and the CRDs that it makes or changes.
    creating: set[Ref] = field(default_factory=set)
    changing_crds: dict[Ref, Json] = field(default_factory=dict)
    # The namespaces whose labels, quotas or limits this task changes.
    changing_policies: set[str] = field(default_factory=set)
    # What this task deletes or unmarks, and the Namespaces and CRDs that it still needs.
    deleting: set[Ref] = field(default_factory=set)
    in_use: set[Ref] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.dependents = Finder(self.cluster)
        # What this task creates or changes, as far as it has been planned.
        self.changing: set[Ref] = set()
        self._planned_schemas: dict[Resource, Json | None] = {}
        self._needing_schema: set[Resource] = set()
        self._lock = threading.Lock()

    def remembered(self, ref: Ref) -> Any:
        return self.memory.planned(ref) if self.options.check_mode else ABSENT

    def is_pending(self, ref: Ref) -> bool:
        """Whether the object is only planned, by this task or by a previewed one before it."""
        return ref in self.creating or (self.options.check_mode and self.memory.is_planned_only(ref))

    def awaits_namespace_or_crd(self, manifest: Manifest) -> bool:
        """Whether the object's Namespace or CRD is only planned, so that the object cannot exist yet."""
        resource, namespace = manifest.resource, manifest.ref.namespace
        return (bool(namespace) and self.is_pending(namespace_ref(namespace))) or (
            not resource.built_in and self.is_pending(resource.crd_ref)
        )

    def changes_policy_of(self, namespace: str) -> bool:
        return namespace in self.changing_policies or (
            self.options.check_mode and namespace in self._previewed_policies
        )

    @cached_property
    def _previewed_policies(self) -> set[str]:
        return {ref.namespace or ref.name for kind in POLICY_KINDS for ref in self.memory.planned_refs(kind)}

    def planned_schema(self, resource: Resource) -> Json | None:
        """The kind's schema, if a CRD that is not on the cluster in that form will define it."""
        if resource.built_in:
            return None
        with self._lock:
            if resource not in self._planned_schemas:
                crd = self.changing_crds.get(resource.crd_ref) or self.remembered(resource.crd_ref)
                known = isinstance(crd, dict)
                self._planned_schemas[resource] = schema_from_crd(crd, resource.version) if known else None
            return self._planned_schemas[resource]

    def schema(self, resource: Resource) -> Json | None:
        return self.planned_schema(resource) or self.cluster.schemas.get(resource)

    def shape(self, resource: Resource) -> Shape:
        return Shape(resource.built_in, self.schema(resource) if resource in self._needing_schema else ABSENT)

    def with_schema_if_needed(self, resource: Resource, work: Callable[[], _Result]) -> _Result:
        try:
            return work()
        except SchemaNeeded:
            self._needing_schema.add(resource)
            return work()

    def ownership(self, resource: Resource, live: Json) -> Ownership:
        return ownership_of(live, resource.has_status, self.shape(resource), self.options)

    def lean(self, resource: Resource, obj: Json) -> Json:
        """An object's content without the server's defaults and assigned values."""
        schema = None if resource.built_in else self.schema(resource)
        return without_defaults(content(obj, resource.has_status), schema)

    def shown(self, resource: Resource, obj: Json) -> Json:
        """An object's content with sensitive values hidden, ready to be compared for the plan."""
        return self.secrets.learn_and_hide(content(obj, resource.has_status))
