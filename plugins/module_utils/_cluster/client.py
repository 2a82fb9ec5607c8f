"""The cluster, as the rest of the engine sees it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from .._connection.settings import Settings, load_settings
from .._core.errors import KubeplanError, listed
from .._core.objects import Ref, ref_of
from .._core.values import Json, dig
from .answers import ApiError
from .cache import Cache
from .discovery import Discovery
from .resources import Resource
from .schemas import Schemas
from .transport import METADATA_ONLY, Transport
from .webhooks import Webhooks
from .writes import PROJECT, Writes

DEFAULT_CONCURRENCY = 16
DEFAULT_REQUEST_TIMEOUT = 40
PAGE_SIZE = 500

_MOST_LIST_RESTARTS = 3

_Self = TypeVar("_Self", bound="Cluster")


def connect(options: Mapping[str, Any], environ: Mapping[str, str]) -> Cluster:
    """A cluster from a task's connection options. No request is made yet."""
    return connect_writable(options, environ)[0]


def connect_writable(options: Mapping[str, Any], environ: Mapping[str, str]) -> tuple[Cluster, Writes]:
    concurrency = DEFAULT_CONCURRENCY if options.get("concurrency") is None else options["concurrency"]
    timeout = DEFAULT_REQUEST_TIMEOUT if options.get("request_timeout") is None else options["request_timeout"]
    if concurrency < 1 or timeout <= 0:
        raise KubeplanError("concurrency and request_timeout must be greater than 0.")
    settings = load_settings(options, environ)
    transport = Transport(settings, concurrency, timeout)
    cluster = Cluster(settings, transport, Cache(environ, settings.cache_key), concurrency)
    return cluster, Writes(transport, dry_run=False)


class Cluster:
    """It reads and dry-runs. Only the `Writes` that come with it can change anything."""

    def __init__(self, settings: Settings, transport: Transport, cache: Cache, concurrency: int) -> None:
        self.settings = settings
        self.concurrency = concurrency
        self._transport = transport
        self.dry_run = Writes(transport, dry_run=True)
        self.discovery = Discovery(self._transport, cache, concurrency)
        self.schemas = Schemas(self._transport, cache)
        self.webhooks = Webhooks(self._transport)

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._transport.close()

    def warnings(self) -> list[str]:
        """What the connection and the server have warned of, each once."""
        said = (f"{listed(sorted(subjects), 1)}: {text}" for text, subjects in self._transport.warnings.items())
        return [*self.settings.warnings, *said]

    def user(self) -> str:
        """The account's name as the server knows it, or nothing if the server does not tell."""
        review = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}
        try:
            answer = self._transport.request("POST", f"/apis/{review['apiVersion']}/selfsubjectreviews", body=review)
            return str(dig(answer.json(), "status", "userInfo", "username") or "")
        except KubeplanError:
            return ""

    def read(self, path: str, query: Mapping[str, Any] | None = None) -> Json:
        return self._transport.request("GET", path, query).json()

    def read_text(self, path: str, query: Mapping[str, Any] | None = None, once_within: float = 0) -> str:
        """For what is not JSON, such as a container's log."""
        answer = self._transport.request("GET", path, query, headers={"Accept": "*/*"}, once_within=once_within)
        return answer.data.decode(errors="replace")

    def get(self, resource: Resource, namespace: str, name: str) -> Json | None:
        """The object, or None. A 404 for the whole kind is raised, since it says nothing about the object."""
        about = str(Ref(*resource.group_kind, namespace, name))
        try:
            return self._transport.request("GET", resource.url(namespace, name), about=about).json()
        except ApiError as error:
            if error.is_not_found:
                return None
            # OpenShift forbids most accounts to read a Project that does not exist, and lists those that are theirs.
            is_hidden = resource.group_kind == PROJECT and error.is_not_permitted
            if is_hidden and all(ref_of(project).name != name for project in self.list(resource)):
                return None
            raise

    def page(
        self,
        resource: Resource,
        namespace: str = "",
        query: Mapping[str, Any] | None = None,
        metadata_only: bool = False,
    ) -> Json:
        """One page of a list, whose items have their apiVersion and kind."""
        headers = METADATA_ONLY if metadata_only else None
        page = self._transport.request(
            "GET", resource.url(namespace), query, None, headers, None if metadata_only else resource.kind
        ).json()
        identity = {"apiVersion": resource.api_version, "kind": resource.kind}
        return {
            "metadata": page.get("metadata") or {},
            "items": [{**identity, **i, **identity} for i in page.get("items") or []],
        }

    def list(
        self,
        resource: Resource,
        namespace: str = "",
        labels: str = "",
        fields: str = "",
        metadata_only: bool = False,
        page_size: int = PAGE_SIZE,
    ) -> Iterator[Json]:
        """Every object that the selectors pick, in one namespace or in all."""
        query: Json = {"limit": page_size, "labelSelector": labels, "fieldSelector": fields}
        seen: set[Ref] = set()
        restarts = 0
        while True:
            try:
                page = self.page(resource, namespace, query, metadata_only)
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
