"""Gathers why an object is not ready: its conditions, recent events, and its Pods' reasons and logs."""

from __future__ import annotations

from collections.abc import Iterator

from .._cluster.client import Cluster
from .._cluster.resources import Resource
from .._core.errors import KubeplanError
from .._core.objects import conditions_of, find_condition, ref_of
from .._core.selectors import requirements_of
from .._core.values import Json, dig
from .logs import log_ends
from .verdict import describe
from .vocabulary import Meaning, meaning_of

_PODS = Resource("", "v1", "Pod", "pods", namespaced=True)
_EVENTS = Resource("", "v1", "Event", "events", namespaced=True)
_MOST_PODS = 3
_MOST_EVENTS = 5
_MOST_READ = 500
_LOG_LINES = 20
# For a hook whose chart asks for its log.
_ASKED_LOG_LINES = 200
_LOG_POLICY = ("metadata", "annotations", "helm.sh/hook-output-log-policy")


def diagnose(cluster: Cluster, obj: Json) -> list[str]:
    lines = [describe(condition) for condition in conditions_of(obj) if _is_bad_news(condition)]
    log_lines = _ASKED_LOG_LINES if _asks_for_log(obj, "hook-failed") else _LOG_LINES
    if ref_of(obj).group_kind == _PODS.group_kind:
        return [*lines, *_container_reasons(obj), *_events(cluster, obj), *log_ends(cluster, obj, log_lines)]
    lines += _events(cluster, obj)
    unready = [pod for pod in _pods_of(cluster, obj) if not _is_fine(pod)]
    shown: list[str] = []
    for pod in unready[:_MOST_PODS]:
        reasons = list(_container_reasons(pod)) or [
            describe(c) for c in conditions_of(pod) if c.get("status") != "True"
        ]
        lines.append(
            f"Pod {pod['metadata']['name']} is {'; '.join([dig(pod, 'status', 'phase') or 'Pending', *reasons])}"
        )
        lines += [f"  {event}" for event in _events(cluster, pod)]
        # Replicas, and a Job's attempts, mostly fail alike. So one Pod's log is enough.
        if not shown:
            shown = log_ends(cluster, pod, log_lines)
            lines += [f"  {line}" for line in shown]
    return lines


def log_after_success(cluster: Cluster, hook: Json) -> list[str]:
    """The logs of a hook that has run to its end, if its chart asks for them."""
    if not _asks_for_log(hook, "hook-succeeded"):
        return []
    pods = [hook] if ref_of(hook).group_kind == _PODS.group_kind else _pods_of(cluster, hook)
    succeeded = [pod for pod in pods if _is_fine(pod)][:_MOST_PODS]
    return [line for pod in succeeded for line in log_ends(cluster, pod, _ASKED_LOG_LINES, only_troubled=False)]


def _asks_for_log(obj: Json, policy: str) -> bool:
    return policy in (word.strip().lower() for word in str(dig(obj, *_LOG_POLICY)).split(","))


def _is_bad_news(condition: Json) -> bool:
    return (condition.get("status") == "True") == (meaning_of(str(condition.get("type"))) is Meaning.TROUBLE)


def _is_fine(pod: Json) -> bool:
    return bool(find_condition(pod, "Ready", "True")) or dig(pod, "status", "phase") == "Succeeded"


def _is_left_over(pod: Json, obj: Json) -> bool:
    return any(_names_predecessor(owner, obj) for owner in pod["metadata"].get("ownerReferences") or ())


def _names_predecessor(reference: Json, obj: Json) -> bool:
    """Whether a reference is to an earlier object of the same name. The kubelet gives a Node's name as its uid."""
    name = obj["metadata"]["name"]
    namesake = (reference.get("kind"), reference.get("name")) == (obj["kind"], name)
    return namesake and reference.get("uid") not in (None, name, obj["metadata"].get("uid"))


def _container_reasons(pod: Json) -> Iterator[str]:
    status = pod.get("status") or {}
    for container in (status.get("initContainerStatuses") or []) + (status.get("containerStatuses") or []):
        state = dig(container, "state", "waiting") or dig(container, "state", "terminated")
        if state and state.get("exitCode") != 0:
            said = ": ".join(str(state[name]) for name in ("reason", "message") if state.get(name))
            code = f" (exit code {state['exitCode']})" if "exitCode" in state else ""
            yield f"container {container.get('name')}: {said}{code}"


def _pods_of(cluster: Cluster, obj: Json) -> list[Json]:
    """The newest first."""
    selector = dig(obj, "spec", "selector")
    if not (isinstance(selector, dict) and dig(obj, "spec", "template") and obj["metadata"].get("namespace")):
        return []
    terms = requirements_of(selector)
    pods = _some(cluster, _PODS, obj["metadata"]["namespace"], labelSelector=",".join(terms)) if terms else []
    pods.sort(key=lambda pod: pod["metadata"].get("creationTimestamp") or "", reverse=True)
    return [pod for pod in pods if not _is_left_over(pod, obj)]


def _events(cluster: Cluster, obj: Json) -> list[str]:
    ref = ref_of(obj)
    about = f"involvedObject.kind={ref.kind},involvedObject.name={ref.name}"
    events = _some(cluster, _EVENTS, ref.namespace or "default", fieldSelector=about)
    events = [event for event in events if not _names_predecessor(event["involvedObject"], obj)]
    events.sort(
        key=lambda e: e.get("lastTimestamp") or e.get("eventTime") or e["metadata"].get("creationTimestamp") or ""
    )
    return [f"event {e.get('reason')} ({e.get('type')}): {e.get('message')}" for e in events[-_MOST_EVENTS:]]


def _some(cluster: Cluster, resource: Resource, namespace: str, **selector: str) -> list[Json]:
    try:
        return cluster.page(resource, namespace, {**selector, "limit": _MOST_READ})["items"]
    except KubeplanError:
        # The failure being explained matters more than a missing detail.
        return []
