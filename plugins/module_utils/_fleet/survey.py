"""All that is deployed on a cluster, with its hand edits and holds. Each kind is listed once, whatever holds it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from .._cluster.answers import ApiError
from .._cluster.client import Cluster
from .._cluster.resources import Resource
from .._core.errors import KubeplanError, listed
from .._core.objects import PART_OF, ref_of
from .._core.parallel import run_all
from .._core.paths import format_path
from .._core.values import Json, dig
from .._helm.contents import NAME_MARK, NAMESPACE_MARK
from .._ownership.holds import hold_on
from . import records
from .edits import hand_edits
from .records import BUNDLE, DEPLOYED, RELEASE, STACK, Deployed, Identity

_FINDERS = {STACK: records.stacks, RELEASE: records.releases, BUNDLE: records.bundles}
_MEMBER_LABELS = {RELEASE: "app.kubernetes.io/managed-by=Helm", BUNDLE: PART_OF}
_MOST_FIELDS = 20
# Each holds a page in memory.
_MOST_LISTS_AT_ONCE = 4


class _Search(NamedTuple):
    """For the objects of one kind in all releases, or in all bundles."""

    type: str
    kind: tuple[str, str]
    owners: list[Deployed]


class _Findings(NamedTuple):
    edited: list[Json]
    held: list[Json]
    # The kinds that could not be listed.
    unread: list[str]


class Survey:
    def __init__(self, cluster: Cluster, namespaces: Sequence[str], hand_managers: Sequence[str]) -> None:
        self._cluster = cluster
        self._namespaces = list(dict.fromkeys(namespaces))
        self._hand_managers = hand_managers
        # What the answer lacks, in sentences.
        self.gaps: list[str] = []

    def deployed(self) -> list[Json]:
        found = {each.identity: each for each in self._records()}
        findings = self._findings(list(found.values()))
        stack_of = {unit: each.name for each in found.values() for unit in each.units}
        if unread := sorted({kind for own in findings.values() for kind in own.unread}):
            self.gaps.append(f"Hand edits and holds are not known where these could not be listed: {listed(unread)}.")
        rows = []
        for identity, each in sorted(found.items(), key=lambda pair: pair[0][::-1]):
            parts = [findings[unit] for unit in (identity, *each.units) if unit in findings]
            # A stack is doing as well as the worst of its units.
            statuses = [each.status, *(found[unit].status for unit in each.units if unit in found)]
            status = next((status for status in statuses if status != DEPLOYED), DEPLOYED)
            # The stack's own record says best whose a unit is, but it may be in a namespace that was not asked for.
            last_stack = each.provenance.stack.partition("/")
            is_out_of_sight = (STACK, last_stack[0], last_stack[2]) not in found and each.type != STACK
            rows.append(_row(each, status, stack_of.get(identity) or last_stack[2] * is_out_of_sight, parts))
        return rows

    def _records(self) -> Iterator[Deployed]:
        refusals = []
        places = [(what, namespace) for what in _FINDERS for namespace in self._namespaces or [""]]
        for what, namespace in places:
            try:
                yield from _FINDERS[what](self._cluster, namespace)
            except ApiError as error:
                if not error.is_not_permitted:
                    raise
                refusals.append(error)
                where = f"in {namespace}" if namespace else "in all namespaces"
                self.gaps.append(f"This account may not list the records of {what}s {where}, so they are missing.")
        if len(refusals) == len(places):
            remedy = (
                "" if self._namespaces else " If the account is confined to some namespaces, name them in namespaces."
            )
            raise KubeplanError(f"This account may list no record of a release, bundle or stack: {refusals[0]}{remedy}")

    def _findings(self, found: list[Deployed]) -> dict[Identity, _Findings]:
        owners: dict[tuple[str, tuple[str, str]], list[Deployed]] = defaultdict(list)
        for each in found:
            for kind in each.scope.kinds:
                owners[each.type, kind].append(each)
        searches = [_Search(*key, own) for key, own in sorted(owners.items())]
        findings: dict[Identity, _Findings] = defaultdict(lambda: _Findings([], [], []))
        for results in run_all(self._search, searches, min(_MOST_LISTS_AT_ONCE, self._cluster.concurrency)):
            for identity, result in results.items():
                findings[identity].edited.extend(result.edited)
                findings[identity].held.extend(result.held)
                findings[identity].unread.extend(result.unread)
        return dict(findings)

    def _search(self, search: _Search) -> dict[Identity, _Findings]:
        findings = {owner.identity: _Findings([], [], []) for owner in search.owners}
        by_mark = {owner.mark: findings[owner.identity] for owner in search.owners}

        def look_at(obj: Json) -> None:
            if (own := by_mark.get(_mark_on(obj, search.type))) is not None:
                own.edited.extend(self._edit(obj))
                own.held.extend({**_identity(obj), "reason": str(hold)} for hold in filter(None, [hold_on(obj)]))

        for owner in self._list(search, look_at):
            findings[owner.identity].unread.append(search.kind[1])
        return findings

    def _list(self, search: _Search, look_at: Callable[[Json], None]) -> list[Deployed]:
        """Returns the owners whose objects could not all be seen."""
        resource = self._cluster.discovery.served(search.kind)
        if resource is None:
            return search.owners if self._cluster.discovery.is_unreadable(search.kind[0]) else []

        def is_listed(resource: Resource, namespace: str) -> bool:
            try:
                for obj in self._cluster.list(resource, namespace, _MEMBER_LABELS[search.type], metadata_only=True):
                    look_at(obj)
            except ApiError:
                return False
            return True

        # A release can have objects in any namespace, so the whole cluster is asked first.
        if is_listed(resource, ""):
            return []
        if not (resource.namespaced and self._namespaces):
            return search.owners
        wanted = sorted({namespace for owner in search.owners for namespace in owner.scope.namespaces})
        refused = {namespace for namespace in wanted if not is_listed(resource, namespace)}
        return [owner for owner in search.owners if refused & owner.scope.namespaces]

    def _edit(self, obj: Json) -> Iterator[Json]:
        if edits := hand_edits(obj, self._hand_managers):
            fields = list(dict.fromkeys(format_path(path) for _entry, paths in edits for path in paths))
            yield {
                **_identity(obj),
                "managers": list(dict.fromkeys(entry["manager"] for entry, _paths in edits)),
                "updated": max(entry.get("time") or "" for entry, _paths in edits) or None,
                "fields": fields[:_MOST_FIELDS],
            }


def _mark_on(obj: Json, owner_type: str) -> str:
    if owner_type == BUNDLE:
        return str(dig(obj, "metadata", "labels", PART_OF))
    return f"{dig(obj, *NAMESPACE_MARK)}/{dig(obj, *NAME_MARK)}"


def _identity(obj: Json) -> Json:
    ref = ref_of(obj)
    return {"api_version": obj["apiVersion"], "kind": ref.kind, "namespace": ref.namespace or None, "name": ref.name}


def _row(each: Deployed, status: str, stack: str, findings: list[_Findings]) -> Json:
    facts = {
        "chart": each.chart.get("name"),
        "chart_version": each.chart.get("version"),
        "app_version": each.chart.get("appVersion"),
        "revision": each.revision,
        "status": status,
        "problem": each.problem,
        "stack": stack,
        **{name: getattr(each.provenance, name) for name in ("updated", "by", "commit", "plan_id")},
    }
    return {
        "type": each.type,
        "name": each.name,
        "namespace": each.namespace,
        **{name: value or None for name, value in facts.items()},
        "edited": [obj for own in findings for obj in own.edited],
        "held": [obj for own in findings for obj in own.held],
        "unread": sorted({kind for own in findings for kind in own.unread}),
    }
