"""Drives the engine in this process, which is fast, and looks at the real server on its own connection."""

from __future__ import annotations

import json
import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.kubeplan.core.plugins.module_utils._pipeline.memory import Note, RunMemory
from ansible_collections.kubeplan.core.plugins.module_utils._pipeline.run import Run, Task, perform
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.compat import adapt_options
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.info import gather
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.managed import manage
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.managed_options import managed_options
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.specs import INFO_SPEC, MANAGED_SPEC
from support.controlplane import ControlPlane

Json = dict[str, Any]

_WRITES = ("create", "update", "patch", "delete", "deletecollection")


class Result(dict):
    """A task's result."""

    @property
    def changes(self) -> set[tuple[str, str]]:
        return {(change["op"], change["path"]) for entry in self["plan"]["objects"] for change in entry["changes"]}

    @property
    def actions(self) -> dict[str, str]:
        """The changed objects, as `Kind name`."""
        objects = self["plan"]["objects"]
        return {f"{o['kind']} {o['name']}": o["action"] for o in objects if o["action"] != "unchanged"}

    @property
    def only(self) -> Json:
        (entry,) = self["plan"]["objects"]
        return entry

    @property
    def text(self) -> str:
        return self["diff"].get("prepared", "")

    @property
    def warned(self) -> str:
        return "\n".join(self.get("warnings", []))


def eventually(look: Callable[[], Any], seconds: float = 30) -> Any:
    deadline = time.monotonic() + seconds
    while not (seen := look()):
        assert time.monotonic() < deadline, "the cluster did not get there in time"
        time.sleep(0.05)
    return seen


@contextmanager
def no_writes(plane: ControlPlane) -> Iterator[None]:
    start = len(plane.audit())
    yield
    writes = [
        f"{event['verb']} {event['requestURI']}"
        for event in plane.audit()[start:]
        if event["verb"] in _WRITES
        and "selfsubject" not in event["requestURI"]
        and "dryRun=All" not in event["requestURI"]
        and event["responseStatus"]["code"] < 400
    ]
    assert not writes, writes


class Workshop:
    """A namespace of its own on a control plane. `group` is an API group of its own."""

    def __init__(self, plane: ControlPlane) -> None:
        self.plane = plane
        self.namespace = f"t{uuid.uuid4().hex[:8]}"
        self.group = f"{self.namespace}.example.com"
        self.environ = {**os.environ, "KUBECONFIG": str(plane.kubeconfig())}
        self.progress: list[str] = []
        self.memory: list[Note] | None = None
        self.previewed = False
        self._plurals: dict[tuple[str, str], Json] = {}
        self.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.namespace}})

    def run(self, *, check: bool = False, fails: bool | None = False, fast_path: bool = True, **options: Any) -> Result:
        """`null` lists the options that the task gives as null."""
        null = options.pop("null", [])
        params = {**self._params(MANAGED_SPEC, options), "_null": null}

        def task(params: Json, run: Run) -> Json:
            options = managed_options(adapt_options(params), run)
            return manage(params, run, replace(options, rollout=replace(options.rollout, fast_path=fast_path)))

        return self._checked(self.perform(task, params, check), fails)

    def perform(self, task: Task, params: Json, check: bool, environ: Json | None = None) -> Json:
        """Runs any task of the engine, with the memory of `one_playbook`."""
        run = Run({**self.environ, **(environ or {})}, check, diff=True, progress=self.progress.append)
        run.whole_run_previewed = self.previewed
        run.memory = RunMemory("key", lambda subject: [note for note in self.memory or () if note.subject == subject])
        result = perform(task, params, run)
        if self.memory is not None:
            self.memory += [note._replace(authority=None) for note in run.memory.new_notes()]
        return result

    def preview(self, **options: Any) -> Result:
        with no_writes(self.plane):
            return self.run(check=True, **options)

    def refused(self, **options: Any) -> str:
        """The message of a task that fails alike in check mode and in a run, writing nothing."""
        previewed = self.preview(fails=True, **options)
        with no_writes(self.plane):
            assert self.run(fails=True, **options)["msg"] == previewed["msg"]
        return previewed["msg"]

    def converge(self, **options: Any) -> Result:
        """Previews, runs and runs again, holding each to its promise. Returns the preview."""
        preview, run = self.preview(**options), self.run(**options)
        assert (preview["changed"], preview["plan"]["id"]) == (run["changed"], run["plan"]["id"])
        with no_writes(self.plane):
            again = self.run(**options)
        assert not again["changed"], again.text
        return preview

    def info(self, *, fails: bool = False, **options: Any) -> Result:
        return self._checked(self.perform(gather, self._params(INFO_SPEC, options), self.previewed), fails)

    def skip_unless_served(self, manifest: Json) -> None:
        kind, api_version = manifest["kind"], manifest["apiVersion"]
        if not self.info(kind=kind, api_version=api_version, name="none")["api_found"]:
            pytest.skip(f"this server has no {kind} in {api_version}")

    @contextmanager
    def one_playbook(self, previewed: bool = False) -> Iterator[None]:
        """The tasks inside share the run's memory."""
        self.memory, self.previewed = [], previewed
        try:
            yield
        finally:
            self.memory, self.previewed = None, False

    def get(self, manifest: Json) -> Json | None:
        status, body = self.plane.request("GET", self.url(manifest))
        assert status in (200, 404), body
        return body if status == 200 else None

    def create(self, manifest: Json, manager: str = "kubectl-create") -> Json:
        return self._write("POST", self.url(manifest).rpartition("/")[0], manifest, manager=manager)

    def edit(self, manifest: Json, patch: Any, manager: str = "kubectl-edit", subresource: str = "") -> Json:
        """Someone else's write: a merge patch, or a JSON Patch if it is a list."""
        style = "json" if isinstance(patch, list) else "merge"
        url = self.url(manifest) + (f"/{subresource}" if subresource else "")
        return self._write("PATCH", url, patch, manager=manager, content_type=f"application/{style}-patch+json")

    def server_side_apply(self, manifest: Json, manager: str) -> Json:
        url = f"{self.url(manifest)}?force=true"
        return self._write("PATCH", url, manifest, manager=manager, content_type="application/apply-patch+yaml")

    def set_status(self, manifest: Json, **status: Any) -> None:
        self.edit(manifest, {"status": status}, "some-controller", "status")

    def delete(self, manifest: Json) -> None:
        self._write("DELETE", self.url(manifest), None)

    def grant(self, user: str, verbs: list[str], resources: tuple[str, ...] = ("*",)) -> str:
        """Gives a user these rights in the namespace, and returns the path of that user's kubeconfig."""
        rbac, metadata = "rbac.authorization.k8s.io", {"name": user}
        rules = [{"apiGroups": ["*"], "resources": list(resources), "verbs": verbs}]
        self.create({"apiVersion": f"{rbac}/v1", "kind": "Role", "metadata": metadata, "rules": rules})
        binding = {"roleRef": {"kind": "Role", "name": user}, "subjects": [{"kind": "User", "name": user}]}
        self.create({"apiVersion": f"{rbac}/v1", "kind": "RoleBinding", "metadata": metadata, **binding})
        probe = f"/api/v1/namespaces/{self.namespace}/configmaps/none"
        eventually(lambda: self.plane.request("GET", probe, user=user)[0] == 404)
        return str(self.plane.kubeconfig(user))

    def url(self, manifest: Json) -> str:
        api_version, kind, metadata = manifest["apiVersion"], manifest["kind"], manifest["metadata"]
        root = f"/apis/{api_version}" if "/" in api_version else "/api/v1"
        if (api_version, kind) not in self._plurals:
            self._plurals[api_version, kind] = eventually(lambda: self._served(root, kind), seconds=5)
        resource = self._plurals[api_version, kind]
        scope = f"/namespaces/{metadata.get('namespace', self.namespace)}" if resource["namespaced"] else ""
        return f"{root}{scope}/{resource['name']}/{quote(metadata['name'], safe='')}"

    def _served(self, root: str, kind: str) -> Json | None:
        status, body = self.plane.request("GET", root)
        resources = body["resources"] if status == 200 else []
        return next((r for r in resources if r["kind"] == kind and "/" not in r["name"]), None)

    def _write(self, method: str, url: str, body: Any, **how: str) -> Json:
        status, answer = self.plane.request(method, url, body, **how)
        assert status < 300, answer
        return answer

    def _params(self, spec: Json, options: Json) -> Json:
        given = {name: value for name, value in {"namespace": self.namespace, **options}.items() if value is not None}
        outcome = ArgumentSpecValidator(spec).validate(json.loads(json.dumps(given, default=str)))
        assert not outcome.error_messages
        return outcome.validated_parameters

    def _checked(self, result: Json, fails: bool | None) -> Result:
        assert fails is None or bool(result.get("failed")) == fails, result.get("msg")
        # Through JSON, as Ansible passes it on.
        return Result(json.loads(json.dumps(result)))
