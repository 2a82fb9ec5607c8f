"""Reads many named objects in few requests, without paying for their neighbours."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Union

from .._core.errors import KubeplanError
from .._core.objects import Ref, ref_of
from .._core.parallel import attempt_all
from .._core.values import Json
from .answers import ApiError
from .client import Cluster
from .resources import Resource

Reading = Union[Json, None, KubeplanError]
_Scope = tuple[Resource, str]

_FEWEST_TO_LIST = 4
_FEWEST_NAMESPACES_TO_LIST_ALL = 8
# A list is given up for single reads once it would cost more than this many objects for each one still wanted.
_NEIGHBOURS_WORTH_A_GET = 4


def read_objects(cluster: Cluster, wanted: Sequence[tuple[Resource, Ref]]) -> dict[Ref, Reading]:
    """Each object, None if it does not exist, or the error that reading it gave."""
    found: dict[Ref, Reading] = {}
    for across_namespaces in (True, False):
        scopes: dict[_Scope, set[Ref]] = defaultdict(set)
        for resource, ref in wanted:
            if ref not in found and "list" in resource.verbs:
                scopes[resource, "" if across_namespaces else ref.namespace].add(ref)
        worthwhile = [(scope, refs) for scope, refs in scopes.items() if _worth_listing(refs, across_namespaces)]
        for listed in attempt_all(lambda job: _list(cluster, *job), worthwhile, cluster.concurrency):
            # Where a list fails (an account may be allowed only to get), single reads follow.
            if not isinstance(listed, KubeplanError):
                found.update(listed)
            elif not isinstance(listed, ApiError):
                raise listed
    rest = [(resource, ref) for resource, ref in wanted if ref not in found]
    singles = attempt_all(lambda job: cluster.get(job[0], job[1].namespace, job[1].name), rest, cluster.concurrency)
    found.update(zip((ref for _resource, ref in rest), singles))
    return found


def _worth_listing(refs: set[Ref], across_namespaces: bool) -> bool:
    if across_namespaces:
        return len({ref.namespace for ref in refs}) >= _FEWEST_NAMESPACES_TO_LIST_ALL
    return len(refs) >= _FEWEST_TO_LIST


def _list(cluster: Cluster, scope: _Scope, refs: set[Ref]) -> dict[Ref, Reading]:
    found: dict[Ref, Reading] = {}
    query: Json = {"limit": min(2 * len(refs) + 4, 2000)}
    while True:
        try:
            page = cluster.page(*scope, query)
        except ApiError as error:
            if error.is_unknown_path:
                return _read_if_unserved(cluster, scope[0], refs)
            raise
        found.update((ref, item) for item in page["items"] if (ref := ref_of(item)) in refs)
        query["continue"] = page["metadata"].get("continue")
        if not query["continue"]:
            return {**dict.fromkeys(refs), **found}
        missing = len(refs) - len(found)
        remaining = page["metadata"].get("remainingItemCount")
        if missing < _FEWEST_TO_LIST or (remaining or 0) > missing * _NEIGHBOURS_WORTH_A_GET:
            return found


def _read_if_unserved(cluster: Cluster, resource: Resource, refs: set[Ref]) -> dict[Ref, Reading]:
    """One read tells a kind that is not served, as when its CRD is only planned, from a gateway that has no lists."""
    sample = min(refs)
    try:
        return {sample: cluster.get(resource, sample.namespace, sample.name)}
    except ApiError as error:
        return dict.fromkeys(refs if error.is_unknown_path else [sample], error)
