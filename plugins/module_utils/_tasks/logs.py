"""k8s_log: the log of a Pod, which is named, selected by labels, or one of a workload's."""

from __future__ import annotations

from .._cluster.answers import ApiError
from .._cluster.planned import PlannedCluster
from .._core.errors import KubeplanError, listed
from .._core.objects import is_terminating, ref_of
from .._core.paths import printable
from .._core.selectors import requirements_of
from .._core.values import Json, dig, maps_at
from .._pipeline.run import Run
from .._pods.container import PODS


class _NotThereError(KubeplanError):
    """Something that a preview's plans may yet bring about."""


def read_log(params: Json, run: Run) -> Json:
    selector = ",".join(params["label_selectors"] or ())
    if bool(params["name"]) == bool(selector):
        raise KubeplanError("Only one of name or label_selectors can be provided, and one of them must be.")
    if params["container"] and params["all_containers"]:
        raise KubeplanError("parameters are mutually exclusive: container|all_containers")
    result: Json = {"changed": False}
    with run.connect(params) as cluster:
        try:
            log = _log(cluster, _pod(cluster, params, selector), params)
        except _NotThereError:
            if not run.saw_plans:
                raise
            log, result["deferred"] = "", True
        if cluster.warnings():
            result["warnings"] = cluster.warnings()
    return {**result, "log": log, "log_lines": log.split("\n")}


def _pod(cluster: PlannedCluster, params: Json, selector: str) -> Json:
    namespace = params["namespace"] or cluster.settings.namespace
    resource = cluster.discovery.resolve_option(params["kind"] or "Pod", params["api_version"])
    is_pod = resource.group_kind == PODS.group_kind
    if params["name"]:
        # An account may have the right to a Pod's log alone.
        if is_pod and not (params["all_containers"] or cluster.has_plans):
            return {"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": namespace, "name": params["name"]}}
        if not (found := cluster.get(resource, namespace, params["name"])):
            raise _not_found(resource.kind, namespace, params["name"])
        if is_pod:
            return found
        if not (isinstance(own := dig(found, "spec", "selector"), dict) and own):
            raise KubeplanError(f"{ref_of(found)} has no Pod selector. Name a Pod, or give label_selectors.")
        selector = ",".join(requirements_of(own))
    elif not is_pod:
        raise KubeplanError(f"name must be provided for a {resource.kind}. label_selectors picks among Pods.")
    if not (pods := list(cluster.list(PODS, namespace, selector))):
        raise _NotThereError(printable(f"No pods in namespace {namespace} matched selector {selector}"))
    return min(pods, key=lambda pod: (dig(pod, "status", "phase") == "Pending", is_terminating(pod)))


def _log(cluster: PlannedCluster, pod: Json, params: Json) -> str:
    ref = ref_of(pod)
    if cluster.is_planned_only(ref):
        raise _NotThereError(f"{ref} is only planned, and so has no log.")
    query = {
        "sinceSeconds": params["since_seconds"],
        "tailLines": params["tail_lines"] or None,
        "previous": "true" * params["previous"],
    }
    names = [each["name"] for each in maps_at(pod, "spec", "containers")]
    try:
        return "".join(
            cluster.read_text(f"{PODS.url(ref.namespace, ref.name)}/log", {**query, "container": container})
            for container in (names if params["all_containers"] else [params["container"]])
        )
    except ApiError as error:
        if error.is_not_found:
            raise _not_found("Pod", ref.namespace, ref.name) from None
        choice = f" Its containers are {listed(names)}." if names and params["container"] else ""
        remedy = " Check container, and that it has started." if error.status == 400 else ""
        raise KubeplanError(
            f"Unable to retrieve log from Pod due to: {error}{choice}{remedy}", **error.details
        ) from None


def _not_found(kind: str, namespace: str, name: str) -> _NotThereError:
    return _NotThereError(printable(f"{kind} {namespace}/{name} not found."), status=404, reason="Not Found")
