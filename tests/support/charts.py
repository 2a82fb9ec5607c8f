"""One Helm release in a workshop's namespace: its chart, the engine in this process, and the real helm beside it."""

from __future__ import annotations

import json
import os
import shutil
import socket
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.kubeplan.core.plugins.module_utils._pipeline.run import Task
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.helm_info import describe_release
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.helm_managed import manage_release
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.helm_specs import HELM_INFO_SPEC, HELM_SPEC

from .controlplane import LOOPBACK
from .programs import HELM_VERSION, folder_of, helm_folder, path_with
from .workshop import Result, Workshop, eventually, no_writes

Json = dict[str, Any]


def annotated(item: Json, annotations: dict[str, str]) -> Json:
    return item | {"metadata": item["metadata"] | {"annotations": annotations}}


def kept(item: Json) -> Json:
    return annotated(item, {"helm.sh/resource-policy": "keep"})


def hook(item: Json, events: str, weight: int = 0, delete: str = "") -> Json:
    if item["kind"] == "Job":
        item = item | {"spec": item["spec"] | {"backoffLimit": 0}}
    policy = {"helm.sh/hook-delete-policy": delete} if delete else {}
    return annotated(item, {"helm.sh/hook": events, "helm.sh/hook-weight": str(weight), **policy})


def hooks_of(result: Result) -> list[tuple[str, str]]:
    return [(entry["hook"], entry["name"]) for entry in result["plan"]["objects"] if entry.get("hook")]


def write_chart(folder: Path, *objects: Json, files: Json | None = None, **about: Any) -> Path:
    """Writes the chart anew. An object's strings may hold template actions; a file is bytes, text or data."""
    shutil.rmtree(folder, ignore_errors=True)
    described = {"apiVersion": "v2", "name": folder.name, "version": "1.0.0", "appVersion": "2.0", **about}
    templates = {f"templates/{index}.yaml": item for index, item in enumerate(objects)}
    for name, content in {"Chart.yaml": described, **templates, **(files or {})}.items():
        text = content if isinstance(content, (str, bytes)) else yaml.safe_dump(content, width=1000)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


class Release:
    def __init__(self, shop: Workshop, folder: Path, helm_version: str = HELM_VERSION) -> None:
        self.shop = shop
        self.folder = folder
        self.chart_folder = folder / "shop"
        self.helm_version = helm_version
        self.namespace = shop.namespace

    def chart(self, *objects: Json, files: Json | None = None, **about: Any) -> None:
        write_chart(self.chart_folder, *objects, files=files, **about)

    @property
    def variables(self) -> dict[str, str]:
        """Helm on PATH, with none of the user's own repositories or plugins."""
        homes = {f"HELM_{name}_HOME": str(self.folder / "helm" / name) for name in ("CACHE", "CONFIG", "DATA")}
        return homes | {"PATH": path_with(helm_folder(self.helm_version), folder_of("sops"))}

    def options(self, **options: Any) -> Json:
        given = {"name": "shop", "namespace": self.namespace, "chart_ref": str(self.chart_folder), **options}
        return json.loads(json.dumps({name: value for name, value in given.items() if value is not None}, default=str))

    def run(self, *, check: bool = False, fails: bool | None = False, **options: Any) -> Result:
        return self._perform(manage_release, HELM_SPEC, self.options(**options), check, fails)

    def preview(self, **options: Any) -> Result:
        with no_writes(self.shop.plane):
            return self.run(check=True, **options)

    def refused(self, **options: Any) -> str:
        """The message of a task that fails alike in check mode and in a run, writing nothing."""
        previewed = self.preview(fails=True, **options)
        with no_writes(self.shop.plane):
            assert self.run(fails=True, **options)["msg"] == previewed["msg"]
        return previewed["msg"]

    def converge(self, **options: Any) -> Result:
        """Previews, runs and runs again, holding each to its promise. Returns the preview."""
        preview, run = self.preview(**options), self.run(**options)
        assert (preview["changed"], preview["plan"]["id"]) == (run["changed"], run["plan"]["id"])
        with no_writes(self.shop.plane):
            again = self.run(**options)
        assert not again["changed"], again.text
        return preview

    def info(self, **options: Any) -> Result:
        return self._perform(
            describe_release, HELM_INFO_SPEC, self.options(chart_ref=None, **options), self.shop.previewed, False
        )

    def helm(self, *words: str | Path) -> str:
        done = subprocess.run(
            [helm_folder(self.helm_version) / "helm", "--namespace", self.namespace, *words],
            env={**os.environ, **self.variables, "KUBECONFIG": str(self.shop.plane.kubeconfig())},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def secrets(self) -> list[Json]:
        """Helm's records and the lock."""
        found = self.shop.plane.request("GET", f"/api/v1/namespaces/{self.namespace}/secrets")[1]["items"]
        return [item for item in found if item["metadata"]["name"].startswith("sh.helm.")]

    def history(self) -> dict[int, str]:
        """Each revision's status. It fails if a lock was left."""
        labels = [secret["metadata"]["labels"] for secret in self.secrets()]
        return {int(entry["version"]): entry["status"] for entry in labels}

    @contextmanager
    def written(self) -> Iterator[list[str]]:
        """Afterwards, the names of the objects that were created or changed, in order. Helm's own are left out."""
        start, names = len(self.shop.plane.audit()), list[str]()
        yield names
        for event in self.shop.plane.audit()[start:]:
            name = event.get("objectRef", {}).get("name", "")
            is_write = event["verb"] in ("create", "update", "patch") and "dryRun" not in event["requestURI"]
            if is_write and name and not name.startswith("sh.helm.") and name not in names:
                names.append(name)

    def _perform(self, task: Task, spec: Json, options: Json, check: bool, fails: bool | None) -> Result:
        shop, validated = self.shop, ArgumentSpecValidator(spec).validate(options)
        assert not validated.error_messages
        result = shop.perform(task, validated.validated_parameters, check, self.variables)
        assert fails is None or bool(result.get("failed")) == fails, result.get("msg")
        return Result(json.loads(json.dumps(result)))


@contextmanager
def repository(folder: Path) -> Iterator[tuple[str, list[str]]]:
    """Serves a folder. Yields its URL, and the paths that have been asked for."""
    asked: list[str] = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_words: Any) -> None:
            asked.append(self.path)

    with ThreadingHTTPServer((LOOPBACK, 0), partial(Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://{LOOPBACK}:{server.server_port}", asked
        finally:
            server.shutdown()


@contextmanager
def registry() -> Iterator[str]:
    """An OCI registry over plain HTTP. Yields its host and port."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        address = probe.getsockname()
    command = [folder_of("crane") / "crane", "registry", "serve", "--address", "{}:{}".format(*address)]

    def is_listening() -> bool:
        with socket.socket() as client:
            return client.connect_ex(address) == 0

    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            eventually(is_listening)
            yield "{}:{}".format(*address)
        finally:
            server.terminate()
