"""Kinds and their schemas, from a cluster, from CRD manifests, or from both."""

from __future__ import annotations

from collections.abc import Sequence

from .._cluster.client import Cluster
from .._cluster.discovery import UnknownKindError
from .._cluster.resources import Resource, resources_of_crd
from .._core.errors import KubeplanError, did_you_mean
from .._core.objects import CRD
from .._core.paths import format_path, printable
from .._core.values import Json, dig
from .._manifests.documents import Document
from .._schema.resolve import schema_from_crd
from .._schema.wellformed import malformed_keyword


class Catalog:
    """The CRDs among `documents` take the place of the cluster's. With no cluster, they are all there is."""

    def __init__(self, cluster: Cluster | None, documents: Sequence[Document] = ()) -> None:
        self.cluster = cluster
        crds = [document for document in documents if document.body.get("kind") == CRD[1]]
        # Of two definitions of one kind, the later wins.
        latest = {resource.group_kind: crd for crd in crds for resource in resources_of_crd(crd.body)}
        self._crds = {resource: crd for crd in latest.values() for resource in _stored_version_first(crd.body)}
        self._schemas: dict[Resource, Json | None] = {}

    def resolve(self, kind: str, api_version: str | None) -> Resource:
        if self.cluster:
            # A task may have removed the kind since discovery was cached, and no later request would show it.
            self.cluster.discovery.refresh()
            return self.cluster.discovery.resolve(kind, api_version, list(self._crds))
        named = [resource for resource in self._crds if resource.answers_to(kind)]
        found = [resource for resource in named if api_version in (None, resource.api_version)]
        if len({resource.group_kind for resource in found}) == 1:
            return found[0]
        versions = " or ".join(resource.api_version for resource in found or named)
        if found:
            raise KubeplanError(printable(f"the kind {kind} is ambiguous. Set api_version to {versions}."))
        kinds = sorted({resource.kind for resource in self._crds})
        hint = f" It is served as {versions}." if named else did_you_mean(kind, kinds)
        subject = f"{kind} in {api_version}" if api_version else kind
        hint = hint or f" The CRDs in src define: {', '.join(kinds) or 'nothing'}."
        raise UnknownKindError(printable(f"unknown kind {subject}.{hint}"))

    def resolve_option(self, kind: str, api_version: str | None) -> Resource:
        """As `resolve`, but a version without a group fits any group, as it does in a task."""
        if not api_version or "/" in api_version:
            return self.resolve(kind, api_version or None)
        resource = self.resolve(kind, None)
        return self.resolve(resource.kind, f"{resource.group}/{api_version}".lstrip("/"))

    def is_declared(self, resource: Resource) -> bool:
        return resource in self._crds

    def knows_group(self, group: str) -> bool:
        """Whether a kind that is not found in this group is certainly a mistake."""
        return self.cluster is not None or any(resource.group == group for resource in self._crds)

    def is_empty(self) -> bool:
        return self.cluster is None and not self._crds

    def schema(self, resource: Resource) -> Json | None:
        if resource not in self._crds:
            return self.cluster.schemas.get(resource) if self.cluster else None
        if resource not in self._schemas:
            crd = self._crds[resource]
            _check_schemas(crd)
            self._schemas[resource] = schema_from_crd(crd.body, resource.version)
        return self._schemas[resource]


def _stored_version_first(crd: Json) -> list[Resource]:
    stored = [dig(version, "name") for version in crd["spec"]["versions"] if dig(version, "storage")]
    return sorted(resources_of_crd(crd), key=lambda resource: resource.version not in stored)


def _check_schemas(crd: Document) -> None:
    if flaw := malformed_keyword(crd.body):
        path, message = flaw
        raise KubeplanError(
            f"{crd.origin.where(path)}: {CRD[1]} {printable(str(dig(crd.body, 'metadata', 'name')))}: "
            f"{format_path(path)} {message}. Correct the CRD."
        )
