"""The cluster as a chart sees it: a read-only server on loopback, for as long as helm renders.

Helm has no way to be told of a CRD or a Namespace that is only planned. Without this, a preview would render
something other than the run does. It also keeps the credentials from helm, and shows which Secrets a chart reads.
"""

from __future__ import annotations

import json
import os
import re
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from .._cluster.answers import ApiError
from .._cluster.client import Cluster
from .._cluster.resources import Resource, resources_of_crd
from .._core.errors import KubeplanError
from .._core.values import Json
from .._manifests.documents import Document
from .kube_version import KubeVersion

_OBJECTS = re.compile(
    r"/(?:api|apis/(?P<group>[^/]+))/(?P<version>[^/]+)"
    r"(?:(?:/namespaces/(?P<namespace>[^/]+))?/(?P<plural>[^/]+)(?:/(?P<name>[^/]+))?)?"
)
_NOT_FOUND = ApiError(404, {"reason": "NotFound", "message": "not found"})


class ClusterView:
    """Answers helm's requests."""

    def __init__(self, cluster: Cluster, kinds: Sequence[Resource], kube_version: KubeVersion | None = None) -> None:
        self._cluster = cluster
        self._kube_version = kube_version
        self._kinds: dict[str, dict[str, dict[str, Resource]]] = {}
        for kind in kinds:
            self._kinds.setdefault(kind.group, {}).setdefault(kind.version, {})[kind.plural] = kind
        # Both renders get the same answers, so that what differs between them is the chart's own doing.
        self._answers: dict[object, Any] = {}
        self.secrets_read: list[Json] = []
        # Whether what the account may not read looks absent, where it would fail the render.
        self.hides_refusals = False
        self.was_refused = False

    def answer(self, target: str, accepted: str, blind: bool) -> Json:
        """A `blind` chart finds no object, as on an empty cluster."""
        address = urlsplit(target)
        if address.path in ("/api", "/apis"):
            return self._groups(address.path == "/api", "v2" if "v=v2;" in accepted else "v2beta1")
        if address.path == "/version" and self._kube_version:
            return self._kube_version.as_answer()
        if address.path == "/version":
            return self._once(address.path, lambda: self._cluster.read(address.path))
        found = _OBJECTS.fullmatch(address.path)
        kinds = found and self._kinds.get(found["group"] or "", {}).get(found["version"])
        if found and kinds and not found["plural"]:
            entries = [
                {"name": "/".join(filter(None, (kind.plural, part))), "kind": answered, "namespaced": kind.namespaced}
                for kind in kinds.values()
                for part, answered in [("", kind.kind), *_subresources(kind)]
            ]
            return {"kind": "APIResourceList", "apiVersion": "v1", "resources": entries}
        if blind or not (found and kinds and found["plural"] in kinds):
            raise _NOT_FOUND
        kind, namespace, name = kinds[found["plural"]], unquote(found["namespace"] or ""), unquote(found["name"] or "")
        answer = self._object(kind, namespace, name) if name else self._list(kind, namespace, address.query)
        if kind.group_kind == ("", "Secret"):
            self.secrets_read += [answer] if name else answer["items"]
        return answer

    def _once(self, question: object, read: Callable[[], Any]) -> Any:
        if question not in self._answers:
            try:
                self._answers.setdefault(question, read())
            except ApiError as error:
                self.was_refused |= error.is_not_permitted
                raise _NOT_FOUND if error.is_not_permitted and self.hides_refusals else error from None
        return self._answers[question]

    def _object(self, kind: Resource, namespace: str, name: str) -> Json:
        if found := self._once((kind, namespace, name), lambda: self._cluster.get(kind, namespace, name)):
            return found
        raise _NOT_FOUND

    def _list(self, kind: Resource, namespace: str, query: str) -> Json:
        labels = dict(parse_qsl(query)).get("labelSelector", "")
        try:
            items = self._once((kind, namespace, "", labels), lambda: list(self._cluster.list(kind, namespace, labels)))
        except ApiError as error:
            if error.status != 404:
                raise
            items = []
        return {"apiVersion": kind.api_version, "kind": f"{kind.kind}List", "metadata": {}, "items": items}

    def _groups(self, core: bool, form: str) -> Json:
        def entry(kind: Resource) -> Json:
            named = {"group": kind.group, "version": kind.version, "kind": kind.kind}
            return {
                "resource": kind.plural,
                "responseKind": named,
                "scope": "Namespaced" if kind.namespaced else "Cluster",
                "subresources": [
                    {"subresource": name, "responseKind": {**named, "kind": answered}}
                    for name, answered in _subresources(kind)
                ],
            }

        groups = [
            {
                "metadata": {"name": group},
                "versions": [
                    {"version": v, "resources": list(map(entry, kinds.values()))} for v, kinds in served.items()
                ],
            }
            for group, served in self._kinds.items()
            if core != bool(group)
        ]
        return {"kind": "APIGroupDiscoveryList", "apiVersion": f"apidiscovery.k8s.io/{form}", "items": groups}


def view_of(
    cluster: Cluster, crds: Sequence[Document], kube_version: KubeVersion | None, removed: Collection[str] = ()
) -> ClusterView:
    """The cluster once it has the chart's CRDs, and without the `removed` APIs, each as `apiVersion Kind`."""
    kinds = [*cluster.discovery.resources(), *(kind for crd in crds for kind in resources_of_crd(crd.body))]
    return ClusterView(cluster, [k for k in kinds if f"{k.api_version} {k.kind}" not in removed], kube_version)


def _subresources(kind: Resource) -> list[tuple[str, str]]:
    return [(name, answered) for name, _slash, answered in (each.partition("/") for each in kind.subresources)]


@contextmanager
def relayed(view: ClusterView, blind: bool = False) -> Iterator[bytes]:
    """A kubeconfig for the view. Its address holds a random word, without which no other process gets an answer."""
    # Slow to import, and an unchanged release does without it.
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer  # noqa: PLC0415
    from socketserver import TCPServer  # noqa: PLC0415

    prefix = f"/{os.urandom(16).hex()}"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            try:
                if not self.path.startswith(f"{prefix}/"):
                    raise _NOT_FOUND
                status, body = 200, view.answer(self.path.removeprefix(prefix), self.headers["Accept"] or "", blind)
            except KubeplanError as error:
                status, body = _refusal(error)
            data, media_type = json.dumps(body).encode(), "application/json"
            if body.get("kind") == "APIGroupDiscoveryList":
                media_type += ";g={};v={};as=APIGroupDiscoveryList".format(*body["apiVersion"].split("/"))
            self.send_response(status)
            self.send_header("Content-Type", media_type)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_words: Any) -> None:
            pass

    class Server(ThreadingHTTPServer):
        # HTTPServer's own would look the host's name up.
        server_bind = TCPServer.server_bind

    with Server(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True)
        thread.start()
        cluster = {"name": "relay", "cluster": {"server": f"http://127.0.0.1:{server.socket.getsockname()[1]}{prefix}"}}
        context = {"name": "relay", "context": {"cluster": "relay"}}
        try:
            yield json.dumps({"clusters": [cluster], "contexts": [context], "current-context": "relay"}).encode()
        finally:
            server.shutdown()


def _refusal(error: KubeplanError) -> tuple[int, Json]:
    status, reason = (error.status, error.reason) if isinstance(error, ApiError) else (502, "")
    message = error.message if isinstance(error, ApiError) else str(error)
    facts = {"status": "Failure", "code": status, "reason": reason, "message": message}
    return status, {"kind": "Status", "apiVersion": "v1", **facts}
