"""The cluster, as the rest of the engine sees it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from .._connection.settings import Settings, load_settings
from .._core.errors import KubeplanError
from .._core.objects import Ref, ref_of, with_metadata
from .._core.values import Json, dig
from .answers import ApiError
from .cache import Cache
from .discovery import Discovery
from .resources import Resource
from .schemas import Schemas
from .transport import Transport
from .webhooks import Webhooks

DEFAULT_CONCURRENCY = 16
DEFAULT_REQUEST_TIMEOUT = 40
PAGE_SIZE = 500

JSON_PATCH = "application/json-patch+json"
MERGE_PATCH = "application/merge-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"
_APPLY_PATCH = "application/apply-patch+yaml"
_MOST_LIST_RESTARTS = 3


def connect(options: Mapping[str, Any], environ: Mapping[str, str]) -> Cluster:
    """A cluster from a task's connection options. No request is made yet."""
    concurrency = DEFAULT_CONCURRENCY if options.get("concurrency") is None else options["concurrency"]
    timeout = DEFAULT_REQUEST_TIMEOUT if options.get("request_timeout") is None else options["request_timeout"]
    if concurrency < 1 or timeout <= 0:
        raise KubeplanError("concurrency and request_timeout must be greater than 0.")
    settings = load_settings(options, environ)
    return Cluster(settings, Cache(environ, settings.cache_key), concurrency, timeout)


class Cluster:
    def __init__(self, settings: Settings, cache: Cache, concurrency: int, timeout: float) -> None:
        self.settings = settings
        self.concurrency = concurrency
        self._transport = Transport(settings, concurrency, timeout)
        self.discovery = Discovery(self._transport, cache, concurrency)
        self.schemas = Schemas(self._transport, cache)
        self.webhooks = Webhooks(self._transport)

    def __enter__(self) -> Cluster:
        return self

    def __exit__(self, *_error: object) -> None:
        self._transport.close()

    def warnings(self) -> list[str]:
        """What the connection and the server have warned of, each once."""
        said = list(self.settings.warnings)
        for text, subjects in self._transport.warnings.items():
            others = f" and {len(subjects) - 1} more" if len(subjects) > 1 else ""
            said.append(f"{min(subjects)}{others}: {text}")
        return said

    def get(self, resource: Resource, namespace: str, name: str) -> Json | None:
        """The object, or None. A 404 for the whole kind is raised, since it says nothing about the object."""
        about = str(Ref(*resource.group_kind, namespace, name))
        try:
            return self._transport.request("GET", resource.url(namespace, name), about=about).json()
        except ApiError as error:
            if error.status == 404 and not error.is_unknown_path:
                return None
            raise

    def page(self, resource: Resource, namespace: str = "", query: Mapping[str, Any] | None = None) -> Json:
        """One page of a list, whose items have their apiVersion and kind."""
        page = self._transport.request("GET", resource.url(namespace), query, about=resource.kind).json()
        identity = {"apiVersion": resource.api_version, "kind": resource.kind}
        return {"metadata": page.get("metadata") or {}, "items": [{**identity, **i} for i in page.get("items") or []]}

    def list(self, resource: Resource, namespace: str = "", labels: str = "", fields: str = "") -> Iterator[Json]:
        """Every object that the selectors pick, in one namespace or in all."""
        query: Json = {"limit": PAGE_SIZE, "labelSelector": labels, "fieldSelector": fields}
        seen: set[Ref] = set()
        restarts = 0
        while True:
            try:
                page = self.page(resource, namespace, query)
            except ApiError as error:
                # The snapshot behind the continue token has expired.
                if error.status != 410 or restarts == _MOST_LIST_RESTARTS:
                    raise
                restarts += 1
                query["continue"] = None
                continue
            yield from (item for item in page["items"] if ref_of(item) not in seen)
            seen.update(map(ref_of, page["items"]))
            query["continue"] = page["metadata"].get("continue")
            if not query["continue"]:
                return

    def watch(self, resource: Resource, namespace: str, query: Mapping[str, Any], seconds: int) -> Iterator[Json]:
        for event in self._transport.events(resource.url(namespace), query, seconds):
            if event.get("type") == "ERROR":
                raise ApiError(dig(event, "object", "code") or 500, event.get("object"))
            yield event

    def create(self, resource: Resource, body: Json, write: Mapping[str, str], about: str | None) -> Json:
        url = resource.url(body["metadata"].get("namespace", ""))
        return self._transport.request("POST", url, write, body, about=about).json()

    def apply_new(self, resource: Resource, body: Json, write: Mapping[str, str], about: str | None) -> Json:
        """A server-side apply that answers 409 if the object exists, since no object has resourceVersion 1."""
        # An apply always refuses unknown fields. Asking for more only makes the server parse the body twice.
        write = {**write, "fieldValidation": "Ignore"}
        return self.patch(resource, ref_of(body), with_metadata(body, resourceVersion="1"), _APPLY_PATCH, write, about)

    def patch(
        self, resource: Resource, ref: Ref, body: Any, content_type: str, write: Mapping[str, str], about: str | None
    ) -> Json:
        url = resource.url(ref.namespace, ref.name)
        return self._transport.request("PATCH", url, write, body, {"Content-Type": content_type}, about).json()

    def delete(self, resource: Resource, ref: Ref, options: Json) -> Json:
        body = {"apiVersion": "v1", "kind": "DeleteOptions", **options}
        query = {"dryRun": "All"} if options.get("dryRun") else None
        url = resource.url(ref.namespace, ref.name)
        return self._transport.request("DELETE", url, query, body, about=str(ref)).json()


def write_options(manager: str, dry_run: bool = False, strict: bool = True) -> dict[str, str]:
    return {"fieldManager": manager, "fieldValidation": "Strict" if strict else "Warn", "dryRun": "All" * dry_run}
