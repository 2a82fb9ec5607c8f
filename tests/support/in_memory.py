"""A cluster held in memory, for tables of what the engine decides. How a server behaves is tested on a real one.

It stores, lists, patches and deletes objects of a few kinds. It has no defaults, no validation and no controllers.
"""

from __future__ import annotations

import json
import re
import threading
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import jsonpatch

from ansible_collections.kubeplan.core.plugins.module_utils._core.selectors import field_filter, label_filter
from ansible_collections.kubeplan.core.plugins.module_utils._merge.merging import json_merge
from ansible_collections.kubeplan.core.plugins.module_utils._merge.targets import all_fields
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.owners import new_entry
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.shapes import Shape
from ansible_collections.kubeplan.core.plugins.module_utils._wire.messages import Request, Response

Json = dict[str, Any]

# The API version, the kind, and whether it is namespaced.
_KINDS = {
    "namespaces": ("v1", "Namespace", False),
    "configmaps": ("v1", "ConfigMap", True),
    "secrets": ("v1", "Secret", True),
    "serviceaccounts": ("v1", "ServiceAccount", True),
    "persistentvolumeclaims": ("v1", "PersistentVolumeClaim", True),
    "pods": ("v1", "Pod", True),
    "replicasets": ("apps/v1", "ReplicaSet", True),
    "deployments": ("apps/v1", "Deployment", True),
    "customresourcedefinitions": ("apiextensions.k8s.io/v1", "CustomResourceDefinition", False),
}
_URL = re.compile(r"/(?:api|apis/[^/]+)/v1(?:(?:/namespaces/([^/]+))?/([^/]+)(?:/([^/]+))?)?")
_VERBS = {"GET": "get", "POST": "create", "PATCH": "patch", "DELETE": "delete"}


class InMemoryCluster:
    """Stands where a `ControlPlane` does. `refused` names the objects whose real writes fail."""

    def __init__(self, folder: Path) -> None:
        self.refused: set[str] = set()
        # The real writes that succeeded, as "create settings".
        self.writes: list[str] = []
        self._folder = folder
        self._objects: dict[tuple[str, str, str], Json] = {}
        self._versions = count(2)
        self._audit: list[Json] = []
        self._lock = threading.Lock()

    def kubeconfig(self) -> Path:
        cluster = {"name": "memory", "cluster": {"server": "https://memory.invalid"}}
        context = {"name": "memory", "context": {"cluster": "memory"}}
        path = self._folder / "memory.kubeconfig"
        path.write_text(json.dumps({"clusters": [cluster], "contexts": [context], "current-context": "memory"}))
        return path

    def audit(self) -> list[Json]:
        return self._audit

    def send(self, _endpoint: object, request: Request) -> Response:
        body, content_type = json.loads(request.body or "null"), dict(request.headers)["Content-Type"]
        status, answer = self.request(request.method, request.target, body, content_type=content_type)
        return Response(status, {"audit-id": "1"}, json.dumps(answer).encode())

    def request(
        self, method: str, path: str, body: Any = None, content_type: str = "", manager: str = ""
    ) -> tuple[int, Json]:
        address = urlsplit(path)
        query = {"fieldManager": manager, **dict(parse_qsl(address.query))}
        with self._lock:
            status, answer = self._answer(method, address.path, query, body, content_type)
            self._audit.append({"verb": _VERBS[method], "requestURI": path, "responseStatus": {"code": status}})
            return status, json.loads(json.dumps(answer))

    def _answer(self, method: str, path: str, query: Json, body: Any, content_type: str) -> tuple[int, Json]:
        if path in ("/api", "/apis") or path.endswith("/v1"):
            return 200, _discovery(path)
        found = _URL.fullmatch(path)
        if not found or found[2] not in _KINDS:
            return _refusal(404, "NotFound")
        namespace, plural, name = (part or "" for part in found.groups())
        if method == "GET" and not name:
            return 200, {"items": self._list(plural, namespace, query)}
        key = (plural, namespace, name or body["metadata"]["name"])
        creates = method == "POST" or (method == "PATCH" and "apply" in content_type)
        if creates and namespace and ("namespaces", "", namespace) not in self._objects:
            return _refusal(404, "NotFound", kind="namespaces", name=namespace)
        if creates == (key in self._objects):
            return _refusal(409, "AlreadyExists") if creates else _refusal(404, "NotFound", name=name)
        if method == "GET":
            return 200, self._objects[key]
        if creates:
            return self._write("create", key, query, self._new(key, body, query["fieldManager"], method))
        return self._change(key, query, body, content_type, method)

    def _list(self, plural: str, namespace: str, query: Json) -> list[Json]:
        has_labels = label_filter([query["labelSelector"]] if "labelSelector" in query else [])
        has_fields = field_filter(query.get("fieldSelector", ""))
        here = [obj for key, obj in sorted(self._objects.items()) if key[0] == plural and namespace in ("", key[1])]
        return [obj for obj in here if has_labels(obj["metadata"].get("labels") or {}) and has_fields(obj)]

    def _new(self, key: tuple[str, str, str], body: Json, manager: str, method: str) -> Json:
        entry = new_entry(manager, "Update" if method == "POST" else "Apply", body, all_fields(body, Shape(True, None)))
        placed = {"namespace": key[1]} if key[1] else {}
        own = {"uid": f"uid-{next(self._versions)}", "managedFields": [entry], **placed}
        return {**body, "metadata": {**body["metadata"], **own}}

    def _change(self, key: tuple[str, str, str], query: Json, body: Any, style: str, method: str) -> tuple[int, Json]:
        stored = self._objects[key]
        if method == "DELETE":
            return self._write("delete", key, query, None)
        patched = jsonpatch.apply_patch(stored, body) if "json-patch" in style else json_merge(stored, body)
        if patched["metadata"]["resourceVersion"] != stored["metadata"]["resourceVersion"]:
            return _refusal(409, "Conflict")
        return self._write("update", key, query, patched)

    def _write(self, verb: str, key: tuple[str, str, str], query: Json, obj: Json | None) -> tuple[int, Json]:
        if "dryRun" in query:
            return 200, obj or {}
        if key[2] in self.refused:
            return _refusal(422, "Invalid")
        self.writes.append(f"{verb} {key[2]}")
        if obj is None:
            return 200, self._objects.pop(key)
        self._objects[key] = {**obj, "metadata": {**obj["metadata"], "resourceVersion": str(next(self._versions))}}
        return 200, self._objects[key]


def _refusal(code: int, reason: str, **details: str) -> tuple[int, Json]:
    return code, {"kind": "Status", "reason": reason, "message": reason, "details": details}


def _discovery(path: str) -> Json:
    if path == "/api":
        return {"versions": ["v1"]}
    if path == "/apis":
        served = sorted({version for version, _kind, _namespaced in _KINDS.values()} - {"v1"})
        return {"groups": [{"versions": [{"groupVersion": version}]} for version in served]}
    verbs = ["create", "delete", "get", "list", "patch"]
    return {
        "resources": [
            {"name": plural, "kind": kind, "namespaced": namespaced, "verbs": verbs}
            for plural, (version, kind, namespaced) in _KINDS.items()
            if path.split("/", 2)[2] == version
        ]
    }
