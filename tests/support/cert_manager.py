"""Stands in for cert-manager's programs, which cannot run on a control plane with no kubelet."""

from __future__ import annotations

import json
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from ansible_collections.kubeplan.core.plugins.module_utils._cluster.pacing import MOST_ERROR_RETRIES

from .controlplane import ControlPlane
from .marks import RELEASES_FIT
from .proxy import KeepAliveHandler, LoopbackServer
from .webhook import Webhook, allow, deny

Json = dict[str, Any]

_API = "/apis/cert-manager.io/v1"
_VALIDATION = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/cert-manager-webhook"
_READY = {"conditions": [{"type": "Ready", "status": "True"}]}


@cache
def read_release(corpus: Path, version: str) -> list[Json]:
    text = (corpus / "cert-manager" / f"cert-manager-{version}.yaml").read_text()
    objects = list(filter(None, yaml.load_all(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))))
    for crd in (o for o in objects if o["kind"] == "CustomResourceDefinition" and not RELEASES_FIT):
        for served in crd["spec"]["versions"]:
            served.pop("selectableFields", None)
    return objects


class Releases(LoopbackServer):
    """Serves the corpus's releases under the paths that GitHub has, with the validating webhook at `webhook_url`."""

    def __init__(self, corpus: Path, webhook_url: str) -> None:
        super().__init__(_ReleaseHandler)
        self.url = f"http://127.0.0.1:{self.port}"
        self.corpus = corpus
        self.webhook_url = webhook_url


class _ReleaseHandler(KeepAliveHandler):
    server: Releases

    def do_GET(self) -> None:  # noqa: N802 - http.server's name
        version, file = self.path.strip("/").split("/")
        assert file == "cert-manager.yaml"
        objects = json.loads(json.dumps(read_release(self.server.corpus, version)))
        for obj in objects:
            if obj["kind"] == "ValidatingWebhookConfiguration":
                obj["webhooks"][0]["clientConfig"] = {"url": self.server.webhook_url}
        self.reply(200, [], json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}).encode())


def validate(request: Json) -> Json:
    return allow() if request["object"].get("spec") else deny("spec: at least one issuer must be configured", 406)


@contextmanager
def controllers(plane: ControlPlane, webhook: Webhook) -> Iterator[None]:
    """Marks Pods, issuers and Certificates ready. The webhook's CA comes only once a task has failed without it."""
    stopping = threading.Event()

    def reconcile() -> None:
        trusted = False
        while not stopping.wait(0.2):
            _mark_ready(plane, "/api/v1", "pods", {"phase": "Running", **_READY})
            for plural in ("clusterissuers", "issuers", "certificates"):
                _mark_ready(plane, _API, plural, _READY)
            if not trusted and sum(map(_is_failed_call, plane.audit())) > MOST_ERROR_RETRIES:
                inject = [{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": webhook.ca_bundle}]
                how = {"content_type": "application/json-patch+json", "manager": "cainjector"}
                trusted = plane.request("PATCH", _VALIDATION, inject, user="controllers", **how)[0] == 200

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(reconcile)
        try:
            yield
        finally:
            stopping.set()
            running.result()


def _is_failed_call(event: Json) -> bool:
    return event["requestURI"].startswith(_API) and event["responseStatus"]["code"] == 500


def _mark_ready(plane: ControlPlane, root: str, plural: str, status: Json) -> None:
    code, listed = plane.request("GET", f"{root}/{plural}", user="controllers")
    for obj in listed["items"] if code == 200 else ():
        if not obj.get("status", {}).get("conditions"):
            metadata = obj["metadata"]
            scope = f"/namespaces/{metadata['namespace']}" if "namespace" in metadata else ""
            url = f"{root}{scope}/{plural}/{metadata['name']}/status"
            plane.request("PATCH", url, {"status": status}, user="controllers", manager="controller")
