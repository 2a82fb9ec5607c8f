"""The requests that change objects, sent either for real or as dry runs."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, NamedTuple

from .._core.errors import KubeplanError
from .._core.objects import MANAGED_BY_PATH, Ref, ref_of, with_metadata, without_marks
from .._core.values import Json
from .._wire.messages import Endpoint, Request
from .answers import ApiError, NoDryRunError
from .resources import Resource
from .transport import Transport

JSON_PATCH = "application/json-patch+json"
MERGE_PATCH = "application/merge-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"
_APPLY_PATCH = "application/apply-patch+yaml"

PROJECT = ("project.openshift.io", "Project")
# All that a ProjectRequest passes on to its Project, beside the name.
_REQUESTED_ANNOTATIONS = {"openshift.io/display-name": "displayName", "openshift.io/description": "description"}


class Author(NamedTuple):
    field_manager: str
    # Whether an unknown field is an error.
    strict: bool = True
    # Whether the new object is sent as a server-side apply, which records exactly its fields.
    applies: bool = False
    # Whether a list may have a key twice. Only an apply refuses that, so such an object is sent as a plain create.
    may_repeat: bool = False


class Patch(NamedTuple):
    content_type: str
    body: Any


class Writes:
    def __init__(self, transport: Transport, dry_run: bool) -> None:
        self._transport = transport
        self._dry_run = dry_run

    def create(self, resource: Resource, body: Json, author: Author, quiet: bool = False) -> Json:
        """409 if the object exists. `quiet` drops the server's warnings."""
        about = None if quiet else str(ref_of(body))
        # A dry run is the storage's doing, and a kind that cannot be read has none. A ProjectRequest ignores the flag.
        if self._dry_run and not resource.built_in and "get" not in resource.verbs:
            raise NoDryRunError
        try:
            if author.applies and "patch" in resource.verbs:
                return self._apply_new(resource, body, author, about)
            return self._post(resource, body, author, about)
        except ApiError as error:
            if author.may_repeat and "duplicate entries for key" in error.message:
                return self._post(resource, body, author, about)
            if resource.group_kind != PROJECT or not error.is_not_permitted:
                raise
        return self._request_project(resource, without_marks(body, MANAGED_BY_PATH), author)

    def patch(self, resource: Resource, live: Json, patch: Patch, author: Author) -> Json:
        """409 unless the object is still at `live`'s resourceVersion."""
        ref, version, body = ref_of(live), live["metadata"].get("resourceVersion"), patch.body
        if version and patch.content_type == JSON_PATCH:
            body = [*body, {"op": "add", "path": "/metadata/resourceVersion", "value": version}]
        elif version:
            body = with_metadata(body, resourceVersion=version)
        return self._patch(resource, ref, patch._replace(body=body), self._query(author), str(ref))

    def delete(self, resource: Resource, ref: Ref, options: Json) -> Json:
        body = {
            "apiVersion": "v1",
            "kind": "DeleteOptions",
            **options,
            **({"dryRun": ["All"]} if self._dry_run else {}),
        }
        url = resource.url(ref.namespace, ref.name)
        return self._transport.request("DELETE", url, {"dryRun": "All" * self._dry_run}, body, about=str(ref)).json()

    def evict(self, resource: Resource, ref: Ref, options: Json) -> Json:
        """As `delete`, for a Pod and within its disruption budget."""
        metadata = {"name": ref.name, "namespace": ref.namespace}
        body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": metadata, "deleteOptions": options}
        url = f"{resource.url(ref.namespace, ref.name)}/eviction"
        return self._transport.request("POST", url, {"dryRun": "All" * self._dry_run}, body, about=str(ref)).json()

    def prepare_stream(self, target: str) -> tuple[Endpoint, Request]:
        """The request that starts a command in a container."""
        if self._dry_run:
            raise NoDryRunError
        return self._transport.prepare(target)

    def _post(self, resource: Resource, body: Json, author: Author, about: str | None) -> Json:
        url = resource.url(ref_of(body).namespace)
        return self._transport.request("POST", url, self._query(author), body, about=about).json()

    def _apply(self, resource: Resource, body: Json, author: Author, about: str | None) -> Json:
        # An apply always refuses unknown fields. Asking for more only makes the server parse the body twice.
        query = {**self._query(author), "fieldValidation": "Ignore"}
        return self._patch(resource, ref_of(body), Patch(_APPLY_PATCH, body), query, about)

    def _apply_new(self, resource: Resource, body: Json, author: Author, about: str | None) -> Json:
        try:
            # No object has resourceVersion 1, so this cannot update one.
            return self._apply(resource, with_metadata(body, resourceVersion="1"), author, about)
        except ApiError as error:
            # An aggregated API may refuse that number, create nothing by an apply, or know no apply at all.
            is_missing = error.is_not_found and error.subject["name"] == ref_of(body).name
            if resource.built_in or not (error.refuses_resource_version or is_missing or error.status in (405, 415)):
                raise
        return self._as_applied(resource, body, self._post(resource, body, author, about), author)

    def _as_applied(self, resource: Resource, body: Json, created: Json, author: Author) -> Json:
        """Gives a new object the managedFields that an apply would have, if its API allows."""
        if self._dry_run or not author.applies:
            return created
        with suppress(ApiError):
            unchanged = with_metadata(body, resourceVersion=created["metadata"].get("resourceVersion"))
            created = self._apply(resource, unchanged, author, None)
            entries = created["metadata"].get("managedFields") or []
            kept = [e for e in entries if (e.get("manager"), e.get("operation")) != (author.field_manager, "Update")]
            if kept != entries:
                return self.patch(resource, created, Patch(MERGE_PATCH, {"metadata": {"managedFields": kept}}), author)
        return created

    def _request_project(self, resource: Resource, body: Json, author: Author) -> Json:
        """On OpenShift only administrators create a Project. Others ask for one."""
        metadata = body["metadata"]
        annotations = metadata.get("annotations") or {}
        if metadata.get("labels") or set(annotations) - set(_REQUESTED_ANNOTATIONS):
            raise KubeplanError(
                f"{ref_of(body)}: this account can only request a Project, which then has no label, no bundle and no "
                f"annotation but {' and '.join(_REQUESTED_ANNOTATIONS)}. Remove the others, or use another account."
            )
        requests = resource._replace(kind="ProjectRequest", plural="projectrequests")
        if self._dry_run:
            # This answers 403 to an account that may not request one.
            self._transport.request("GET", requests.url())
            raise NoDryRunError
        request = {"apiVersion": requests.api_version, "kind": requests.kind, "metadata": {"name": metadata["name"]}}
        request.update({_REQUESTED_ANNOTATIONS[name]: value for name, value in annotations.items()})
        return self._as_applied(resource, body, self._post(requests, request, author, None), author)

    def _patch(self, resource: Resource, ref: Ref, patch: Patch, query: Json, about: str | None) -> Json:
        url, headers = resource.url(ref.namespace, ref.name), {"Content-Type": patch.content_type}
        return self._transport.request("PATCH", url, query, patch.body, headers, about).json()

    def _query(self, author: Author) -> Json:
        validation = "Strict" if author.strict else "Warn"
        return {"fieldManager": author.field_manager, "fieldValidation": validation, "dryRun": "All" * self._dry_run}
