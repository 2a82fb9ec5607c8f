"""k8s_exec and k8s_cp: one step in a container, which is planned and reviewed like any other."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .._cluster.answers import ApiError
from .._cluster.writes import Writes
from .._core.errors import KubeplanError, listed
from .._core.objects import Ref
from .._core.paths import printable
from .._core.sensitive import Hidden
from .._core.values import Json, dig, maps_at
from .._model.manifest import Manifest
from .._model.outcome import Applied
from .._model.plan import Phase, Plan, Purpose
from .._model.step import Action, Operation, Step, Verified
from .._pipeline.job import Planned
from .._pipeline.options import pipeline_options
from .._pipeline.pipeline import run_pipeline
from .._pipeline.run import Run
from .._plan.context import Context
from .._pods.container import PODS, Container, program_of
from .._pods.copying import Download, Upload
from .drop_in_specs import with_managed_defaults
from .patching import refuse_blanks

_CONTAINER_LISTS = ("containers", "initContainers", "ephemeralContainers")
_STATUS_LISTS = ("containerStatuses", "initContainerStatuses", "ephemeralContainerStatuses")


def execute(params: Json, run: Run) -> Json:
    try:
        words = shlex.split(params["command"] or "")
    except ValueError as error:
        raise KubeplanError(f"command cannot be split into words: {error}. Quote it as for a shell.") from None
    if not (words and words[0]) or "\0" in params["command"]:
        raise KubeplanError("command is empty, or holds a NUL character. Name a program and its arguments.")
    job = _ContainerJob(params, run, Action.RUN, program_of(words), Hidden(words), lambda c: _Command(c, words))
    result = job.carry_out()
    if result.get("failed"):
        return result
    output = {"stdout": "", "stderr": "", "rc": 0, **job.returned}
    lines = {f"{name}_lines": output[name].splitlines() for name in ("stdout", "stderr")}
    failure = {"failed": True, "msg": "non-zero return code"} if output["rc"] else {}
    return {**result, **output, **lines, "return_code": output["rc"], **failure}


def copy(params: Json, run: Run) -> Json:
    remote, local, content = params["remote_path"], params["local_path"], params["content"]
    inwards = params["state"] == "to_pod"
    refuse_blanks(params, "remote_path", *(["local_path"] if content is None else []))
    if (local is None) == (content is None) or (local is None and not inwards):
        raise KubeplanError("Give either local_path or, with state: to_pod, content.")
    warnings: list[str] = []
    if inwards and local and not os.path.exists(local):
        missing = f"{printable(local)} does not exist in local filesystem"
        if not run.whole_run_previewed:
            raise KubeplanError(f"{missing}. Check local_path.")
        warnings.append(f"{missing}. Unless an earlier task makes it, the run will fail.")

    def operation(container: Container) -> Operation:
        if not inwards:
            return Download(container, remote, local, warnings)
        data = (content or "").encode(errors="surrogateescape")
        return Upload(container, remote, local, data, bool(local) and not params["no_preserve"], warnings)

    note = printable(f"{'to' if inwards else 'from'} {remote}")
    # local_path is often a temporary name, which would differ between a preview and its run.
    fingerprint = [note, Hidden(content)] if content else note
    result = _ContainerJob(params, run, Action.COPY, note, fingerprint, operation).carry_out()
    if warnings:
        result["warnings"] = [*result.get("warnings", ()), *warnings]
    return result if result.get("failed") else {**result, "result": _copied(params)}


def _copied(params: Json) -> str:
    """In kubernetes.core's words, which playbooks test for."""
    remote, local = params["remote_path"], params["local_path"]
    if params["state"] == "from_pod":
        return f"{remote} successfully copied locally into {local}"
    if local is None:
        return f"Content successfully copied into {remote} on remote Pod"
    return f"{local} successfully copied into remote Pod into {remote}"


@dataclass(frozen=True)
class _Command:
    container: Container
    words: list[str]

    def perform(self, writes: Writes, _progress: Callable[[str], None]) -> Json:
        stdout = bytearray()
        code, stderr = self.container.run(writes, self.words, stdout.extend)
        return {"stdout": stdout.decode(errors="replace"), "stderr": stderr, "rc": code}


@dataclass
class _ContainerJob:
    params: Json
    run: Run
    action: Action
    note: str
    fingerprint: Any
    operation: Callable[[Container], Operation]

    def carry_out(self) -> Json:
        refuse_blanks(self.params, "namespace", "pod")
        self.returned: Json = {}
        params = with_managed_defaults(self.params)
        return run_pipeline(params, self.run, pipeline_options(params, self.run.check_mode), self)

    def plan(self, context: Context) -> Planned:
        ref = Ref(*PODS.group_kind, self.params["namespace"], self.params["pod"])
        pod = self._read(context, ref)
        name = self._container_name(ref, pod) if pod else self.params["container"] or ""
        runs = bool(pod) and self._is_running(ref, pod, name)
        body = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": ref.name, "namespace": ref.namespace}}
        step = Step(
            Manifest(PODS, ref, body),
            self.action,
            Verified.SERVER if runs else Verified.NONE,
            note=self.note + (f" in container {printable(name)}" if self.params["container"] else ""),
            fingerprint=[self.params["container"], self.fingerprint],
            operation=self.operation(Container(ref, name)),
        )
        return Planned(self, context, Plan(context.cluster.settings.server, (Phase(Purpose.WAVE, "", (step,)),)))

    def result(self, _context: Context, applied: Applied, _duration: int | None) -> Json:
        self.returned = next((outcome.result or {} for outcome in applied.outcomes.values()), {})
        return {}

    def _read(self, context: Context, ref: Ref) -> Json:
        """Empty where the account may not read Pods, or where a preview's plans may yet bring this one about."""
        try:
            pod = context.cluster.get(PODS, ref.namespace, ref.name)
        except ApiError as error:
            if not error.is_not_permitted:
                raise
            return {}
        if pod is None and not self.run.saw_plans:
            raise KubeplanError(f"{ref} was not found. Check namespace and pod.", status=404, reason="Not Found")
        return pod or {}

    def _container_name(self, ref: Ref, pod: Json) -> str:
        name, names = (
            self.params["container"],
            [c["name"] for key in _CONTAINER_LISTS for c in maps_at(pod, "spec", key)],
        )
        if name and name not in names:
            raise KubeplanError(f"Pod has no container {printable(name)}. Those of {ref} are {listed(names)}.")
        if not name and self.action is Action.COPY and len(pod["spec"]["containers"]) > 1:
            raise KubeplanError(
                f"Pod contains more than 1 container, option 'container' should be set. {ref} has {listed(names)}."
            )
        return name or names[0]

    def _is_running(self, ref: Ref, pod: Json, name: str) -> bool:
        statuses = (status for key in _STATUS_LISTS for status in maps_at(pod, "status", key))
        state: Json = next((status.get("state") or {} for status in statuses if status["name"] == name), {})
        if "running" not in state and not self.run.saw_plans:
            reason = next((each.get("reason") for each in state.values()), None) or dig(pod, "status", "phase")
            raise KubeplanError(
                f"Pod container {name} is not started: in {ref} it is {printable(str(reason))}. "
                "Wait for the Pod first, with wait: true on the task that makes it or on k8s_info."
            )
        return "running" in state
