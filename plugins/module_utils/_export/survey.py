"""Reads a cluster and turns what it holds into files. It writes nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from .._cluster.answers import ApiError
from .._cluster.client import Cluster
from .._cluster.resources import CRDS, NAMESPACES, Resource
from .._core.errors import KubeplanError
from .._core.objects import CRD, NAMESPACE, SECRET, SENSITIVE_PATH, Ref, ref_of, without_marks
from .._core.parallel import attempt_all
from .._core.paths import printable
from .._core.selectors import label_filter
from .._core.values import Json, dig
from .cleaning import clean
from .destination import File
from .layout import manifest_path
from .selection import GroupKind, Selection, choose_kinds
from .skips import BUILT_IN, is_helm_record, is_untouched_built_in, reason_to_skip
from .yaml_text import to_yaml

_RBAC = "rbac.authorization.k8s.io"
_BINDINGS = {
    "": Resource(_RBAC, "v1", "ClusterRoleBinding", "clusterrolebindings", namespaced=False),
    "kube-system": Resource(_RBAC, "v1", "RoleBinding", "rolebindings", namespaced=True),
}


class _Read(NamedTuple):
    """One list, or with a name one object."""

    resource: Resource
    namespace: str = ""
    name: str = ""


@dataclass
class _Findings:
    files: dict[Ref, File] = field(default_factory=dict)
    skipped: dict[Ref, str] = field(default_factory=dict)
    omitted_fields: list[Json] = field(default_factory=list)
    # How many objects of each release were exported, by its namespace and name.
    helm_releases: Counter[tuple[str, str]] = field(default_factory=Counter)


class Survey(_Findings):
    def __init__(self, cluster: Cluster, selection: Selection) -> None:
        super().__init__()
        self._cluster = cluster
        self._selection = selection
        self._kinds = choose_kinds(cluster.discovery, selection)
        self._listed: set[tuple[GroupKind, str]] = set()
        self._controller_accounts = cache(self._read_controller_accounts)
        self.passed_over = self._kinds.passed_over
        self.unreadable: list[Json] = []
        if not selection.kinds:
            self.unreadable += [
                {"api_version": api_version, "kind": "", "namespace": "", "reason": f"{api_version} is unavailable."}
                for api_version in sorted(cluster.discovery.unreadable)
            ]

    def run(self) -> None:
        selection = self._selection
        self._read_all([_Read(NAMESPACES, name=name) for name in selection.namespaces], self._read_namespace)
        lists = [
            _Read(resource, namespace)
            for resource in self._kinds.wanted
            for namespace in (selection.namespaces if resource.namespaced else ()) or ("",)
            if not (resource.group_kind == NAMESPACE and selection.namespaces)
        ]
        self._read_all(lists, self._read_list)
        if lists and not self._listed:
            hint = (
                "" if selection.namespaces else " If this account is confined to namespaces, name them in namespaces."
            )
            raise KubeplanError(f"Nothing could be listed: {self.unreadable[-1]['reason']}{hint}")
        if CRD not in self._kinds.excluded:
            exported = {ref.group_kind for ref in self.files}
            crds = [r.crd_ref for r in self._kinds.wanted if r.group_kind in exported and not r.built_in]
            unseen = [ref for ref in crds if ref not in self.files and ref not in self.skipped]
            self._read_all([_Read(CRDS, name=ref.name) for ref in unseen], self._read_crd)

    def is_gone(self, ref: Ref, selectors: Sequence[str]) -> bool:
        """Whether an earlier export's object would have been found, had it still been one to export."""
        if ref in self.files or not self._selection.covers(ref):
            return False
        if ref in self.skipped:
            return True
        discovery = self._cluster.discovery
        group = ref.name.partition(".")[2] if ref.group_kind == CRD else ref.group
        is_served = any(
            ref == r.crd_ref if ref.group_kind == CRD else ref.group_kind == r.group_kind for r in discovery.resources()
        )
        if not (is_served or discovery.is_unreadable(group) or self._selection.kinds):
            return True
        was_listed = {(ref.group_kind, ""), (ref.group_kind, ref.namespace)} & self._listed
        return bool(was_listed) and self._selection.label_selectors in ((), tuple(selectors))

    def _read_all(self, reads: list[_Read], work: Callable[[_Read], _Findings]) -> None:
        for read, outcome in zip(reads, attempt_all(work, reads, self._cluster.concurrency)):
            if isinstance(outcome, _Findings):
                self.files.update(outcome.files)
                self.skipped.update(outcome.skipped)
                self.omitted_fields += outcome.omitted_fields
                self.helm_releases.update(outcome.helm_releases)
                if not read.name:
                    self._listed.add((read.resource.group_kind, read.namespace))
            elif isinstance(outcome, ApiError) and outcome.status != 401:
                identity = {"api_version": read.resource.api_version, "kind": read.resource.kind}
                self.unreadable.append({**identity, "namespace": read.namespace, "reason": str(outcome)})
            else:
                raise outcome

    def _read_list(self, read: _Read) -> _Findings:
        labels = ",".join(self._selection.label_selectors)
        try:
            return self._convert(read.resource, self._cluster.list(read.resource, read.namespace, labels))
        except ApiError as error:
            if error.status == 400 and labels:
                raise KubeplanError(f"label_selectors: {error}") from None
            raise

    def _read_namespace(self, read: _Read) -> _Findings:
        live = self._cluster.get(read.resource, "", read.name)
        if live is None:
            raise KubeplanError(printable(f"namespaces: the cluster has no Namespace {read.name}. Check the name."))
        is_wanted = any(resource.group_kind == NAMESPACE for resource in self._kinds.wanted)
        matches = label_filter(self._selection.label_selectors)(live["metadata"].get("labels") or {})
        return self._convert(read.resource, [live] if is_wanted and matches else [])

    def _read_crd(self, read: _Read) -> _Findings:
        # A kind of an aggregated API has no CRD.
        live = self._cluster.get(read.resource, "", read.name)
        return self._convert(read.resource, [live] if live else [])

    def _read_controller_accounts(self) -> set[str]:
        """The ServiceAccounts that the API server's own bindings give to Kubernetes' controllers."""
        try:
            return {
                subject["name"]
                for namespace, resource in _BINDINGS.items()
                for binding in self._cluster.list(resource, namespace, "kubernetes.io/bootstrapping=rbac-defaults")
                if binding["metadata"]["name"].startswith("system:controller:")
                for subject in binding.get("subjects") or ()
            }
        except ApiError:
            # An account too many does no harm.
            return set()

    def _convert(self, resource: Resource, objects: Iterable[Json]) -> _Findings:
        findings, schema = _Findings(), partial(self._cluster.schemas.get, resource)
        for live in objects:
            ref = ref_of(live)
            if not self._selection.covers(ref):
                continue
            if is_helm_record(live) and (release := dig(live, "metadata", "labels", "name")):
                findings.helm_releases[ref.namespace, release] += 0
            if reason := reason_to_skip(live, self._selection.hand_managers):
                findings.skipped[ref] = reason
                continue
            has_secrets = ref.group_kind == SECRET or dig(live, *SENSITIVE_PATH) is not None
            if has_secrets and not self._selection.include_secrets:
                findings.skipped[ref] = "holds a secret, and include_secrets is off"
                continue
            manifest, omitted = clean(live, resource.has_status, schema, self._selection.hand_managers)
            if is_untouched_built_in(manifest, self._controller_accounts):
                findings.skipped[ref] = BUILT_IN
                continue
            manifest = without_marks(manifest, SENSITIVE_PATH)
            path = manifest_path(resource, ref.namespace, ref.name)
            has_owner = bool(live["metadata"].get("ownerReferences"))
            findings.files[ref] = File(path, to_yaml(manifest), ref, has_secrets, has_owner)
            findings.omitted_fields += [{"object": str(ref), "path": p, "set_by": by} for p, by in omitted]
            annotations = live["metadata"].get("annotations") or {}
            if release := annotations.get("meta.helm.sh/release-name"):
                findings.helm_releases[annotations.get("meta.helm.sh/release-namespace", ref.namespace), release] += 1
        return findings
