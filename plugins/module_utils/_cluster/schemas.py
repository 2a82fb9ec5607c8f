"""Fetches a kind's schema, only when something needs it."""

from __future__ import annotations

import threading
from urllib.parse import parse_qsl, urlsplit

from .._core.values import Json, dig, digest
from .._schema.resolve import schema_from_crd, schema_from_openapi
from .answers import ApiError
from .cache import Cache
from .resources import Resource
from .transport import Transport
from .unpublished import read_crd


class Schemas:
    def __init__(self, transport: Transport, cache: Cache) -> None:
        self._transport = transport
        self._cache = cache
        self._lock = threading.RLock()
        self._schemas: dict[Resource, Json | None] = {}
        self._declared: dict[Resource, Json | None] = {}
        self._documents: dict[str, Json] = {}
        self._index: Json | None = None

    def get(self, resource: Resource) -> Json | None:
        """The resolved schema, or None if the server publishes none or this account may not read it."""
        with self._lock:
            if resource not in self._schemas:
                # The published OpenAPI lags behind a changed CRD, so the CRD itself comes first.
                self._schemas[resource] = self.from_crd(resource) or self._from_openapi(resource)
            return self._schemas[resource]

    def from_crd(self, resource: Resource) -> Json | None:
        """The schema as this task finds it in the CRD, or None if there is none that this account may read."""
        with self._lock:
            if resource not in self._declared:
                crd = None if resource.built_in else read_crd(self._transport, resource.crd_ref.name)
                self._declared[resource] = schema_from_crd(crd, resource.version) if crd else None
            return self._declared[resource]

    def _from_openapi(self, resource: Resource) -> Json | None:
        name = f"apis/{resource.api_version}" if resource.group else f"api/{resource.version}"
        try:
            if self._index is None:
                self._index = self._transport.request("GET", "/openapi/v3").json()
            url = dig(self._index, "paths", name, "serverRelativeURL")
            if not url:
                return None
            if name not in self._documents:
                self._documents[name] = self._document(name, dict(parse_qsl(urlsplit(url).query)))
        except ApiError:
            return None
        return schema_from_openapi(self._documents[name], resource.group, resource.version, resource.kind)

    def _document(self, name: str, query: dict[str, str]) -> Json:
        cache_name = f"openapi-{digest([name, query])[:32]}"
        document = self._cache.load(cache_name) if query.get("hash") else None
        if not isinstance(document, dict):
            # Asked for without its hash, which the server redirects if the document has changed since.
            answer = self._transport.request("GET", f"/openapi/v3/{name}")
            document = answer.json()
            if query.get("hash", "-") in answer.headers.get("etag", ""):
                self._cache.store(cache_name, answer.data)
        return document
