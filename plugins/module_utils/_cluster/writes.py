"""The requests that change objects, sent either for real or as dry runs."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._core.objects import Ref, ref_of, with_metadata
from .._core.values import Json
from .resources import Resource
from .transport import Transport

JSON_PATCH = "application/json-patch+json"
MERGE_PATCH = "application/merge-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"
_APPLY_PATCH = "application/apply-patch+yaml"


class Author(NamedTuple):
    field_manager: str
    # Whether an unknown field is an error.
    strict: bool = True
    # Whether the new object is sent as a server-side apply, which records exactly its fields.
    applies: bool = False


class Patch(NamedTuple):
    content_type: str
    body: Any


class Writes:
    def __init__(self, transport: Transport, dry_run: bool) -> None:
        self._transport = transport
        self._dry_run = dry_run

    def create(self, resource: Resource, body: Json, author: Author, quiet: bool = False) -> Json:
        """409 if the object exists. `quiet` drops the server's warnings."""
        ref, query = ref_of(body), self._query(author)
        about = None if quiet else str(ref)
        if not (author.applies and "patch" in resource.verbs):
            return self._transport.request("POST", resource.url(ref.namespace), query, body, about=about).json()
        # An apply always refuses unknown fields. Asking for more only makes the server parse the body twice.
        query["fieldValidation"] = "Ignore"
        # No object has resourceVersion 1, so this cannot update one.
        return self._patch(resource, ref, Patch(_APPLY_PATCH, with_metadata(body, resourceVersion="1")), query, about)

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

    def _patch(self, resource: Resource, ref: Ref, patch: Patch, query: Json, about: str | None) -> Json:
        url, headers = resource.url(ref.namespace, ref.name), {"Content-Type": patch.content_type}
        return self._transport.request("PATCH", url, query, patch.body, headers, about).json()

    def _query(self, author: Author) -> Json:
        validation = "Strict" if author.strict else "Warn"
        return {"fieldManager": author.field_manager, "fieldValidation": validation, "dryRun": "All" * self._dry_run}
