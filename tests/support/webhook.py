"""An admission webhook on loopback whose verdicts come from a Python function.

    with Webhook(lambda request: deny("not on Fridays")) as hook:
        plane.kubectl("create", "-f", "-", stdin=hook.configuration("fridays", namespace="shop"))

The API server learns of a configuration a moment after its creation: repeat a dry run until `hook.reviews` fills.
"""

from __future__ import annotations

import base64
import json
from collections.abc import Callable, Sequence
from typing import Any

from .controlplane import LOOPBACK, Authority
from .proxy import KeepAliveHandler, LoopbackServer

Json = dict[str, Any]


def allow(*warnings: str) -> Json:
    return {"allowed": True, "warnings": list(warnings)}


def deny(message: str, code: int = 403) -> Json:
    return {"allowed": False, "status": {"code": code, "message": message}}


def patch(operations: Sequence[Json]) -> Json:
    """Allow the object with these RFC 6902 operations applied. Only a mutating webhook may."""
    encoded = base64.b64encode(json.dumps(operations).encode()).decode()
    return {"allowed": True, "patchType": "JSONPatch", "patch": encoded}


class Webhook(LoopbackServer):
    """Calls `decide` with each AdmissionRequest, and keeps the requests in `reviews`."""

    def __init__(self, decide: Callable[[Json], Json]) -> None:
        super().__init__(_Handler)
        self.decide = decide
        self.reviews: list[Json] = []
        self.url = f"https://{LOOPBACK}:{self.port}/"
        authority = Authority()
        self.ca_bundle = base64.b64encode(authority.pem.encode()).decode()
        self.serve_tls(authority)

    def configuration(
        self, name: str, *, namespace: str, resources: Sequence[str] = ("configmaps",), mutating: bool = False
    ) -> Json:
        """Return the object that registers this webhook, for one namespace so that other tests are not affected."""
        rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": list(resources)}
        hook = {
            "name": f"{name}.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "clientConfig": {"url": self.url, "caBundle": self.ca_bundle},
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
            "rules": [rule],
        }
        return {
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": "MutatingWebhookConfiguration" if mutating else "ValidatingWebhookConfiguration",
            "metadata": {"name": name},
            "webhooks": [hook],
        }


class _Handler(KeepAliveHandler):
    server: Webhook

    def do_POST(self) -> None:  # noqa: N802 - http.server's name
        review = json.loads(self.read_body())
        request = review.pop("request")
        self.server.reviews.append(request)
        review["response"] = {**self.server.decide(request), "uid": request["uid"]}
        self.reply(200, {"Content-Type": "application/json"}.items(), json.dumps(review).encode())
