"""k8s_drain: a node's cordon and the eviction of its Pods, as one plan."""

from __future__ import annotations

import math
from dataclasses import replace

from .._cluster.client import Cluster
from .._core.errors import KubeplanError, combine, listed
from .._core.objects import is_terminating, ref_of
from .._core.paths import printable
from .._core.values import Json, clone
from .._manifests.documents import Document, Origin
from .._model.outcome import Applied
from .._model.plan import Phase, Plan, Purpose
from .._model.step import Action
from .._pipeline.job import Planned
from .._pipeline.pipeline import run_pipeline
from .._pipeline.run import Run
from .._plan.context import Context
from .._plan.planner import NOTHING_WRITTEN, make_plan
from .._pods.container import PODS
from .._pods.draining import DrainOptions, plan_evictions, stays
from .._pods.owners import controller_of
from .._sources.source import Input
from .._wait.waiting import Awaited, Waiter, WaitFailedError
from .drop_in_specs import with_managed_defaults
from .managed_options import managed_options
from .patching import refuse_blanks


def drain(params: Json, run: Run) -> Json:
    refuse_blanks(params, "name")
    job = _DrainJob(params)
    cordon = {"op": "add", "path": "/spec/unschedulable", "value": True}
    operation = {"op": "remove", "path": cordon["path"]} if params["state"] == "uncordon" else cordon
    task = with_managed_defaults(params, state="patched", kind="Node", json_patch=[operation], delete_options=None)
    result = run_pipeline(task, run, managed_options(task, run), job)
    if run.check_mode or result.get("failed") or not job.empties_node:
        return result
    try:
        with run.connect(params) as cluster:
            warnings = job.see_out(cluster, run)
    except KubeplanError as error:
        return {**result, **error.details, "failed": True, "msg": str(error)}
    return {**result, "warnings": [*result.get("warnings", ()), *warnings]} if warnings else result


class _DrainJob:
    def __init__(self, params: Json) -> None:
        self._node, self._state = params["name"], params["state"]
        self._selector = ",".join(filter(None, params["pod_selectors"] or ()))
        self._options = DrainOptions(**clone(params["delete_options"] or {}, keep_nulls=False))
        if min(self._options.wait_timeout or 0, self._options.terminate_grace_period or 0) < 0:
            raise KubeplanError("wait_timeout and terminate_grace_period may not be negative.")
        self._planned_pods: list[Json] = []
        self.empties_node = False

    def plan(self, context: Context) -> Planned:
        node = Document({"apiVersion": "v1", "kind": "Node", "metadata": {"name": self._node}}, Origin())
        plan, context = make_plan(context, Input((node,)))
        if not (plan.steps and plan.steps[0].live):
            raise KubeplanError(f"Node {printable(self._node)} not found. Check name.", status=404, reason="Not Found")
        # Without the cordon, which a hold withholds, the Pods would only come back.
        self.empties_node = self._state == "drain" and plan.steps[0].action is not Action.HELD
        return Planned(self, context, self._with_evictions(context, plan) if self.empties_node else plan)

    def _with_evictions(self, context: Context, plan: Plan) -> Plan:
        self._planned_pods = self._pods(context.cluster)
        evictions = plan_evictions(context.cluster, self._planned_pods, self._options, context.options.check_mode)
        if evictions.obstacles:
            raise combine(evictions.obstacles, NOTHING_WRITTEN)
        phases = (Phase(Purpose.REMOVAL, "", evictions.steps),) if evictions.steps else ()
        return replace(plan, phases=(*plan.phases, *phases), warnings=(*plan.warnings, *evictions.warnings))

    def result(self, context: Context, applied: Applied, _duration: int | None) -> Json:
        """In kubernetes.core's words, which playbooks test for."""
        node, *pods = applied.plan.steps
        if applied.errors or not (applied.outcomes or context.options.check_mode):
            return {}
        mark = "schedulable" if self._state == "uncordon" else "unschedulable"
        was = "is held, and was not " if node.action is Action.HELD else "" if node.changed else "already "
        sentences = [f"node {self._node} {was}marked {mark}."]
        if evicted := sum(step.changed for step in pods):
            previewed = f"Would have deleted {evicted} Pod(s) from node if not in check mode."
            sentences.append(previewed if context.options.check_mode else f"{evicted} Pod(s) deleted from node.")
        return {"result": " ".join(sentences)}

    def see_out(self, cluster: Cluster, run: Run) -> list[str]:
        """Checks that the node is left empty, and waits for that if asked. It includes what a killed drain evicted."""
        left = [pod for pod in self._pods(cluster) if not stays(pod)]
        controllers = {controller_of(pod).get("uid") for pod in self._planned_pods} - {None}
        arrived = [pod for pod in left if not is_terminating(pod)]
        # A replacement that comes despite the cordon would do so after any drain.
        if missed := [pod for pod in arrived if not (controller_of(pod).get("uid") in controllers and _is_pinned(pod))]:
            raise KubeplanError(
                f"{listed(map(ref_of, missed))} came to the node after the plan was made. "
                "The node is cordoned now: run the task again."
            )
        warnings = [f"Despite the cordon, these took an evicted Pod's place: {listed(map(ref_of, arrived))}."]
        warnings *= bool(arrived)
        if self._options.wait_timeout is not None:
            waiter = Waiter(cluster, self._options.wait_timeout or math.inf, self._options.wait_sleep, run.progress)
            try:
                waiter.until_gone([Awaited(PODS, ref_of(pod), pod) for pod in left if is_terminating(pod)])
            except WaitFailedError as error:
                warnings.append(f"timeout reached while pods were still running: {listed(error.unready)}.")
        return warnings

    def _pods(self, cluster: Cluster) -> list[Json]:
        return list(cluster.list(PODS, "", self._selector, f"spec.nodeName={self._node}"))


def _is_pinned(pod: Json) -> bool:
    """Whether it names its node itself, so that no scheduler placed it, or tolerates the cordon."""
    claims = (entry.get("fieldsV1") or {} for entry in pod["metadata"].get("managedFields") or ())
    return any("f:nodeName" in fields.get("f:spec", {}) for fields in claims) or any(
        each.get("key", "") in ("", "node.kubernetes.io/unschedulable") for each in pod["spec"].get("tolerations") or ()
    )
