"""Fetches a kind's schema, only when something needs it."""

from __future__ import annotations

import threading
from contextlib import suppress
from functools import cache
from urllib.parse import parse_qsl, urlsplit

from .._core.values import Json, dig, digest
from .._schema.resolve import schema_from_crd, schema_from_openapi
from .answers import ApiError
from .cache import Cache
from .resources import Resource
from .transport import Transport
from .unpublished import read_crd


class Schemas:
    def __init__(self, transport: Transport, disk: Cache) -> None:
        self._transport = transport
        self._disk = disk
        self._lock = threading.Lock()
        # Each is read once a task. Threads take turns, so that none repeats another's request.
        self._declared = cache(self._read_declared)
        self._published = cache(self._read_published)
        self._index = cache(lambda: transport.request("GET", "/openapi/v3").json())
        self._document = cache(self._read_document)

    def get(self, resource: Resource) -> Json | None:
        """The resolved schema, or None if the server publishes none or this account may not read it."""
        with self._lock:
            # The published OpenAPI lags behind a changed CRD, so the CRD itself comes first.
            return self._declared(resource) or self._published(resource)

    def from_crd(self, resource: Resource) -> Json | None:
        """The schema as this task finds it in the CRD, or None if there is none that this account may read."""
        with self._lock:
            return self._declared(resource)

    def _read_declared(self, resource: Resource) -> Json | None:
        crd = None if resource.built_in else read_crd(self._transport, resource.crd_ref.name)
        return crd and schema_from_crd(crd, resource.version)

    def _read_published(self, resource: Resource) -> Json | None:
        name = f"apis/{resource.api_version}" if resource.group else f"api/{resource.version}"
        with suppress(ApiError):
            if url := dig(self._index(), "paths", name, "serverRelativeURL"):
                return schema_from_openapi(self._document(name, url), resource.group, resource.version, resource.kind)
        return None

    def _read_document(self, name: str, url: str) -> Json:
        query = dict(parse_qsl(urlsplit(url).query))
        cache_name = f"openapi-{digest([name, query])[:32]}"
        document = self._disk.load(cache_name) if query.get("hash") else None
        if not isinstance(document, dict):
            # Asked for without its hash, which the server redirects if the document has changed since.
            answer = self._transport.request("GET", f"/openapi/v3/{name}")
            document = answer.json()
            if query.get("hash", "-") in answer.headers.get("etag", ""):
                self._disk.store(cache_name, answer.data)
        return document
