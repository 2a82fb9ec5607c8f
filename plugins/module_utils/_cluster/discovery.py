"""Which kinds the cluster serves.

The cached list is only a guess that a successful read confirms. Anything that it cannot settle asks the server.
"""

from __future__ import annotations

import json
import threading
import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from .._core.errors import KubeplanError, did_you_mean
from .._core.objects import BUILT_IN_GROUPS, split_api_version
from .._core.parallel import attempt_all
from .._core.paths import printable
from .._core.values import Json, dig
from .answers import ApiError
from .cache import Cache
from .pacing import backoff
from .resources import Resource
from .transport import Transport
from .unpublished import crd_names, promised_by

_CACHE_NAME = "discovery-2"
_MOST_REFRESHES = 13
_ROOTS = ("/api", "/apis")
_AGGREGATED = "application/json;g=apidiscovery.k8s.io;v={};as=APIGroupDiscoveryList"
_ACCEPT = f"{_AGGREGATED.format('v2')},{_AGGREGATED.format('v2beta1')},application/json"


class UnknownKindError(KubeplanError):
    """The cluster certainly does not serve this kind in this version."""


class Discovery:
    def __init__(self, transport: Transport, cache: Cache, concurrency: int) -> None:
        self._transport = transport
        self._cache = cache
        self._concurrency = concurrency
        self._lock = threading.Lock()
        self._fresh = False
        self._awaited: set[tuple[str, str | None]] = set()
        self._roots: Json = {}
        self._resources: list[Resource] = []
        # The API versions that discovery could not read: their kinds are unknown, not absent.
        self.unreadable: set[str] = set()
        # The names of the CRDs that earlier tasks of the run declared, and did not wait for.
        self.declared_crds: set[str] = set()
        try:
            self._adopt(cache.load(_CACHE_NAME) or {})
        except (TypeError, KeyError, AttributeError, IndexError):
            self._adopt({})

    def refresh(self, again: bool = False) -> bool:
        """Asks the server, unless this task already has. Says whether the answer differs from what was known."""
        with self._lock:
            if self._fresh and not again:
                return False
            before = self._resources
            roots = {root: self._fetch(root) for root in _ROOTS}
            if roots != self._roots:
                self._cache.store(_CACHE_NAME, json.dumps(roots).encode())
            self._adopt(roots)
            self._fresh = True
            return self._resources != before

    def await_served(self, wanted: Sequence[Resource]) -> None:
        """Gives the server a few seconds to publish these."""
        for attempt in range(_MOST_REFRESHES):
            self.refresh(again=True)
            if self._serves(wanted):
                return
            time.sleep(backoff(attempt - 2, longest=1.0))

    def resources(self) -> list[Resource]:
        """All that is served now, each group's preferred version first."""
        self.refresh()
        return self._resources

    def preferred(self) -> list[Resource]:
        """Each served kind once, in its preferred version."""
        return _first_versions(self.resources())

    def served(self, group_kind: tuple[str, str]) -> Resource | None:
        """The kind in its preferred version."""
        return next((resource for resource in self.resources() if resource.group_kind == group_kind), None)

    def is_unreadable(self, group: str) -> bool:
        return any(split_api_version(api_version)[0] == group for api_version in self.unreadable)

    def resolve(self, kind: str, api_version: str | None = None, planned: Sequence[Resource] = ()) -> Resource:
        """The resource that a kind, a plural or a short name stands for. `planned` ones replace their served selves."""
        found = self._matches(kind, api_version, planned)
        if not (found and (found[0].built_in or (api_version and found[0].kind == kind))):
            self.refresh()
            self._await_publication(kind, api_version, planned)
            found = self._matches(kind, api_version, planned)
        if len(found) == 1 or (found and found[0].built_in):
            return found[0]
        if found:
            choices = " or ".join(resource.api_version for resource in found)
            raise KubeplanError(printable(f"the kind {kind} is ambiguous. Set api_version to {choices}."), kind=kind)
        raise self._unknown(kind, api_version, planned)

    def resolve_option(self, kind: str, api_version: str | None, planned: Sequence[Resource] = ()) -> Resource:
        """As `resolve`, for a task's options. As in kubernetes.core, a version without a group fits any group."""
        if api_version and "/" not in api_version and not self._matches(kind, api_version, planned):
            resource = self.resolve(kind, None, planned)
            return self.resolve(resource.kind, f"{resource.group}/{api_version}".lstrip("/"), planned)
        return self.resolve(kind, api_version, planned)

    def _await_publication(self, kind: str, api_version: str | None, planned: Sequence[Resource]) -> None:
        """Waits for each CRD that would change what a kind stands for, and that the server has yet to publish."""
        group = split_api_version(api_version)[0] if api_version else None
        if (kind, api_version) in self._awaited or group in BUILT_IN_GROUPS:
            return
        found = self._matches(kind, api_version, planned)
        if found and found[0].built_in:
            return
        self._awaited.add((kind, api_version))
        # A list of all CRDs can be large, so it is only the last step before an error.
        names = self.declared_crds if found else self.declared_crds | self._all_crds
        # A published CRD may still have the missing version to come.
        published = {r.crd_ref.name for r in self._resources if found or not r.answers_to(kind)}
        names = names - published - {resource.crd_ref.name for resource in planned}
        in_group = [name for name in names if group in (None, name.partition(".")[2])]
        promised = promised_by(self._transport, in_group, self._concurrency)
        wanted = [r for r in promised if r.answers_to(kind) and api_version in (None, r.api_version)]
        if not self._serves(wanted):
            self.await_served(wanted)

    @cached_property
    def _all_crds(self) -> set[str]:
        return crd_names(self._transport)

    def _serves(self, wanted: Sequence[Resource]) -> bool:
        return {resource[:5] for resource in wanted} <= {resource[:5] for resource in self._resources}

    def _known(self, planned: Sequence[Resource]) -> list[Resource]:
        replaced = {resource.group_kind for resource in planned}
        return [*(resource for resource in self._resources if resource.group_kind not in replaced), *planned]

    def _matches(self, kind: str, api_version: str | None, planned: Sequence[Resource]) -> list[Resource]:
        served = [r for r in self._known(planned) if api_version in (None, r.api_version)]
        found = [r for r in served if r.kind == kind] or [r for r in served if r.answers_to(kind)]
        return sorted(_first_versions(found), key=lambda resource: not resource.built_in)

    def _unknown(self, kind: str, api_version: str | None, planned: Sequence[Resource]) -> KubeplanError:
        subject = printable(f"{kind} in {api_version}" if api_version else kind)
        if api_version in self.unreadable:
            return KubeplanError(
                f"cannot tell whether the cluster has the kind {subject}: that API is unavailable. "
                "Check its APIService.",
                kind=kind,
            )
        known = self._known(planned)
        elsewhere = [resource.api_version for resource in known if resource.answers_to(kind)]
        hint = f" It is served as {', '.join(elsewhere)}." if elsewhere else did_you_mean(kind, (r.kind for r in known))
        if not hint and not api_version and self.unreadable:
            hint = f" These APIs are unavailable and may have it: {', '.join(sorted(self.unreadable))}."
        hint = hint or " Check the spelling, or add its CustomResourceDefinition to the input."
        return UnknownKindError(f"unknown kind {subject}.{hint}")

    def _adopt(self, roots: Json) -> None:
        rows = [row for root in roots.values() for row in root["resources"]]
        self._resources = [Resource._make(tuple(v) if isinstance(v, list) else v for v in row) for row in rows]
        self.unreadable = {api_version for root in roots.values() for api_version in root["unreadable"]}
        self._roots = roots

    def _fetch(self, root: str) -> Json:
        known: Json = self._roots.get(root, {})
        headers = {"Accept": _ACCEPT, **({"If-None-Match": known["etag"]} if known.get("etag") else {})}
        answer = self._transport.request("GET", root, headers=headers)
        if answer.status == 304:
            return known
        body = answer.json()
        if body.get("kind") != "APIGroupDiscoveryList":
            return self._fetch_each_version(root, body)
        found: Json = {"etag": answer.headers.get("etag"), "resources": [], "unreadable": []}
        for group in body.get("items") or []:
            name = group.get("metadata", {}).get("name", "")
            for version in group.get("versions") or []:
                if version.get("freshness") == "Stale":
                    found["unreadable"].append(f"{name}/{version['version']}".lstrip("/"))
                    continue
                entries = [entry for entry in version.get("resources") or [] if entry.get("responseKind")]
                found["resources"] += [_aggregated_row(name, version["version"], entry) for entry in entries]
        return found

    def _fetch_each_version(self, root: str, body: Json) -> Json:
        """For a server or gateway that has no aggregated discovery."""
        api_versions = body.get("versions") or [
            version["groupVersion"] for group in body.get("groups") or [] for version in group["versions"]
        ]
        lists = attempt_all(
            lambda v: self._transport.request("GET", f"{root}/{v}").json(), api_versions, self._concurrency
        )
        found: Json = {"resources": [], "unreadable": []}
        for api_version, listing in zip(api_versions, lists):
            if isinstance(listing, ApiError):
                found["unreadable"].append(api_version)
            elif isinstance(listing, KubeplanError):
                raise listing
            else:
                found["resources"] += _legacy_rows(api_version, listing.get("resources") or [])
        return found


def _first_versions(resources: Sequence[Resource]) -> list[Resource]:
    first: dict[tuple[str, str], Resource] = {}
    for resource in resources:
        first.setdefault(resource.group_kind, resource)
    return list(first.values())


def _aggregated_row(group: str, version: str, entry: Json) -> list[Any]:
    has_status = any(sub.get("subresource") == "status" for sub in entry.get("subresources") or [])
    names = [entry["responseKind"].get("kind", ""), entry["resource"], entry.get("scope") == "Namespaced"]
    lists = [entry.get("verbs") or [], entry.get("shortNames") or []]
    details = [entry.get("singularResource") or "", has_status, entry.get("categories") or []]
    kinds = {sub.get("subresource"): dig(sub, "responseKind", "kind") for sub in entry.get("subresources") or []}
    subresources = [f"{name}/{kind}" for name, kind in kinds.items() if kind and kind != names[0]]
    return [group, version, *names, *lists, *details, subresources]


def _legacy_rows(api_version: str, entries: list[Json]) -> list[list[Any]]:
    names = {entry["name"] for entry in entries}
    return [
        [
            *split_api_version(api_version),
            *(entry["kind"], entry["name"], entry["namespaced"], entry.get("verbs") or []),
            *(entry.get("shortNames") or [], entry.get("singularName") or "", f"{entry['name']}/status" in names),
            entry.get("categories") or [],
            [
                f"{sub['name'].partition('/')[2]}/{sub['kind']}"
                for sub in entries
                if sub["name"].startswith(f"{entry['name']}/") and sub["kind"] != entry["kind"]
            ],
        ]
        for entry in entries
        if "/" not in entry["name"]
    ]
