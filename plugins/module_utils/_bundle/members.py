"""Finds a bundle's members on the cluster."""

from __future__ import annotations

from .._cluster.answers import ApiError
from .._core.errors import KubeplanError
from .._core.objects import PART_OF, Ref, ref_of, wave_in
from .._core.parallel import attempt_all
from .._model.manifest import Manifest
from .._ownership.marks import bundle_of
from .._plan.context import Context
from .parent import Scope


def find_members(context: Context, bundle_id: str, scope: Scope) -> tuple[dict[Ref, Manifest], Scope, list[str]]:
    """The members with their live objects as bodies, the part of the scope that could not be searched, and why."""
    warnings: list[str] = []
    cluster, namespaces, unsearched = context.cluster, sorted(scope.namespaces), Scope()

    def cannot_tell(kind: tuple[str, str], where: list[str], why: str) -> Scope:
        warnings.append(f"Nothing of the kind {kind[1]} was pruned, since it could not be listed: {why}")
        return unsearched.union(Scope(frozenset([kind]), frozenset(where) - {""}))

    served = {resource.group_kind: resource for resource in cluster.discovery.preferred()}
    for kind in sorted(scope.kinds - set(served)):
        if cluster.discovery.is_unreadable(kind[0]):
            unsearched = cannot_tell(kind, namespaces, f"the API group {kind[0]} is unavailable.")
    resources = [served[kind] for kind in sorted(scope.kinds) if kind in served and "list" in served[kind].verbs]
    places = [(resource, ns) for resource in resources for ns in (namespaces if resource.namespaced else [""])]
    lists = attempt_all(
        lambda at: list(cluster.list(*at, labels=f"{PART_OF}={bundle_id}")), places, cluster.concurrency
    )
    found = {}
    for (resource, namespace), listed in zip(places, lists):
        if isinstance(listed, ApiError):
            unsearched = cannot_tell(resource.group_kind, [namespace], str(listed))
        elif isinstance(listed, KubeplanError):
            raise listed
        else:
            found.update({ref_of(live): (resource, live) for live in listed})
    members = {
        ref: Manifest(resource, ref, live, wave=wave_in(live))
        for ref, (resource, live) in sorted(found.items())
        if bundle_of(live, context.options) == bundle_id
    }
    return members, unsearched, warnings
