"""Finds the releases, bundles and stacks on a cluster, from the records that they keep there."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone

from .._apply.lock import holder_of
from .._bundle.parent import CONFIG_MAPS, Scope, applyset_id, has_failed, is_parent, parent_ref
from .._cluster.client import Cluster
from .._core.errors import KubeplanError
from .._core.objects import APPLYSET_ID, ref_of, split_api_version
from .._core.values import Json, dig
from .._helm.contents import parse
from .._helm.history import SECRETS, Record
from .._model.provenance import Provenance

RELEASE, BUNDLE, STACK = "release", "bundle", "stack"
DEPLOYED, DAMAGED = "deployed", "damaged"

_STACK_LABEL = "kubeplan.core/stack-record"
_STACK_UNITS = "kubeplan.core/units"
# A record can take over a megabyte, and a page is in memory three times while it is read.
_RECORDS_IN_A_PAGE = 25
_RECORD_NAME = re.compile(r"sh\.helm\.release\.v1\.(.+)\.v(\d+)")
_SEPARATOR = re.compile(r"\n---(?=\s)")
_KIND, _API_VERSION = (re.compile(rf"""\n{key}: +["']?([\w./-]+)["']?[ \r]*\n""") for key in ("kind", "apiVersion"))
_STAMP = re.compile(r"(.{19})(?:\.\d+)?(Z|[+-]\d\d:\d\d)")

# A type, a namespace and a name.
Identity = tuple[str, str, str]


@dataclass(frozen=True)
class Deployed:
    type: str
    namespace: str
    name: str
    provenance: Provenance
    status: str = DEPLOYED
    # What is wrong with a damaged record.
    problem: str = ""
    chart: Json = field(default_factory=dict)
    revision: int | None = None
    # Where its objects are, and what names it on each of them.
    scope: Scope = field(default_factory=Scope)
    mark: str = ""
    units: tuple[Identity, ...] = ()

    @property
    def identity(self) -> Identity:
        return self.type, self.namespace, self.name


def releases(cluster: Cluster, namespace: str) -> Iterator[Deployed]:
    """Each release's last revision. Earlier ones are not even fetched, unless they failed."""
    latest: dict[Identity, Deployed] = {}
    for secret in cluster.list(SECRETS, namespace, "owner=helm,status!=superseded", page_size=_RECORDS_IN_A_PAGE):
        ref = ref_of(secret)
        if named := _RECORD_NAME.fullmatch(ref.name):
            found = Deployed(RELEASE, ref.namespace, named[1], Provenance.of(secret), revision=int(named[2]))
            if found.identity not in latest or int(named[2]) > (latest[found.identity].revision or 0):
                latest[found.identity] = _described(found, Record(secret))
    return iter(latest.values())


def _described(found: Deployed, record: Record) -> Deployed:
    try:
        release = record.release
    except KubeplanError as error:
        return replace(found, status=DAMAGED, problem=str(error))
    about = release["chart"]["metadata"]
    updated = found.provenance.updated or _in_utc(str(release["info"].get("last_deployed")))
    return replace(
        found,
        provenance=found.provenance._replace(updated=updated),
        status=str(release["info"].get("status") or record.status),
        chart={key: str(about[key]) for key in ("name", "version", "appVersion") if about.get(key)},
        scope=Scope(frozenset(_kinds_in(str(release.get("manifest") or ""))), frozenset([found.namespace])),
        mark=f"{found.namespace}/{found.name}",
    )


def _kinds_in(manifest: str) -> Iterator[tuple[str, str]]:
    """Parsing every manifest of a cluster would take minutes, so only the unusual documents are parsed."""
    for text in _SEPARATOR.split(f"\n{manifest}\n"):
        kind, api_version = _KIND.search(f"{text}\n"), _API_VERSION.search(f"{text}\n")
        if kind and api_version and not kind[1].endswith("List"):
            yield split_api_version(api_version[1])[0], kind[1]
        elif "kind" in text:
            try:
                bodies = [document.body for document in parse("manifest", text)]
            except KubeplanError:
                # Nothing can have been installed from it.
                continue
            yield from ((split_api_version(str(body.get("apiVersion")))[0], str(body.get("kind"))) for body in bodies)


def _in_utc(stamp: str) -> str:
    """Helm writes the time in the zone of whoever ran it."""
    parts = _STAMP.fullmatch(stamp)
    try:
        moment = datetime.fromisoformat(parts[1] + parts[2].replace("Z", "+00:00") if parts else "")
        return moment.astimezone(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    except (ValueError, OverflowError):
        return ""


def bundles(cluster: Cluster, namespace: str) -> Iterator[Deployed]:
    for parent in cluster.list(CONFIG_MAPS, namespace, APPLYSET_ID, metadata_only=True):
        ref = ref_of(parent)
        name = ref.name.removeprefix(parent_ref("", "").name)
        if is_parent(parent, ref):
            found = Deployed(BUNDLE, ref.namespace, name, Provenance.of(parent), _status_of(parent))
            yield replace(found, scope=Scope.recorded_in(parent), mark=applyset_id(ref))


def _status_of(record: Json) -> str:
    """As Helm's pending record does, a lock outlives a run that was killed."""
    return "pending" if holder_of(record) else "failed" if has_failed(record) else DEPLOYED


def stacks(cluster: Cluster, namespace: str) -> Iterator[Deployed]:
    for record in cluster.list(CONFIG_MAPS, namespace, _STACK_LABEL, metadata_only=True):
        ref = ref_of(record)
        name = record["metadata"]["labels"][_STACK_LABEL]
        found = Deployed(STACK, ref.namespace, name, Provenance.of(record), _status_of(record))
        try:
            units = json.loads(dig(record, "metadata", "annotations", _STACK_UNITS))
            yield replace(found, units=tuple((str(u["type"]), str(u["namespace"]), str(u["name"])) for u in units))
        except (ValueError, TypeError, KeyError):
            problem = f"The annotation {_STACK_UNITS} of {ref} cannot be read. Restore it, or delete the ConfigMap."
            yield replace(found, status=DAMAGED, problem=problem)
