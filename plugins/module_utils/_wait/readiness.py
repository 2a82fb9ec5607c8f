"""Whether an object is ready, from the object alone, by the kstatus conventions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from .._core.objects import CRD, find_condition, is_terminating, ref_of
from .._core.values import Json, dig


class Verdict(NamedTuple):
    ready: bool
    reason: str = ""
    # Waiting longer cannot help.
    failed: bool = False


READY = Verdict(True)


def judge(obj: Json, wanted: Json | None = None) -> Verdict:
    """`wanted` is a condition to wait for in place of readiness."""
    if is_terminating(obj):
        return Verdict(False, "it is being deleted", failed=True)
    if _is_behind(obj, dig(obj, "status", "observedGeneration")):
        return Verdict(False, "its controller has not seen the latest change")
    verdict = _BY_KIND.get(ref_of(obj).group_kind, _by_conditions)(obj)
    if not wanted:
        return verdict
    condition = find_condition(obj, wanted["type"])
    if wanted["type"] == "Failed" and wanted["status"] == "True":
        # Failure is what is being waited for.
        verdict = READY
    if not condition:
        return verdict if verdict.failed else Verdict(False, f"it has no {wanted['type']} condition")
    if _is_behind(obj, condition.get("observedGeneration")):
        return Verdict(False, "its controller has not seen the latest change")
    if str(condition.get("status")) == wanted["status"] and wanted.get("reason") in (None, "", condition.get("reason")):
        return READY
    return verdict if verdict.failed else Verdict(False, describe(condition))


def describe(condition: Json) -> str:
    details = ": ".join(str(condition[name]) for name in ("reason", "message") if condition.get(name))
    return f"{condition.get('type')}={condition.get('status')}" + (f" ({details})" if details else "")


def _is_behind(obj: Json, observed: Any) -> bool:
    return isinstance(observed, int) and observed < (obj["metadata"].get("generation") or 0)


def _by_conditions(obj: Json) -> Verdict:
    for name in ("Stalled", "Reconciling", "Ready"):
        condition = find_condition(obj, name)
        if condition and _is_behind(obj, condition.get("observedGeneration")):
            return Verdict(False, "its controller has not seen the latest change")
        if condition and (str(condition.get("status")) == "True") != (name == "Ready"):
            return Verdict(False, describe(condition), failed=name == "Stalled")
    return READY


def _counts(obj: Json, wanted: int, **names: str) -> Verdict:
    """Ready when each named count in the status has reached `wanted`."""
    status = obj.get("status") or {}
    if "observedGeneration" not in status:
        return Verdict(False, "its controller has not seen it yet")
    for name, word in names.items():
        if (status.get(name) or 0) < wanted:
            return Verdict(False, f"{status.get(name) or 0} of {wanted} Pods are {word}")
    if (status.get("replicas") or 0) > wanted:
        return Verdict(False, f"{status['replicas'] - wanted} old Pods are still running")
    return READY


def _replicas(obj: Json) -> int:
    replicas = dig(obj, "spec", "replicas")
    return 1 if replicas is None else replicas


def _deployment(obj: Json) -> Verdict:
    progress = find_condition(obj, "Progressing") or {}
    if progress.get("reason") == "ProgressDeadlineExceeded":
        return Verdict(False, describe(progress), failed=True)
    if dig(obj, "spec", "paused"):
        return READY
    return _counts(obj, _replicas(obj), updatedReplicas="updated", availableReplicas="available")


def _stateful_set(obj: Json) -> Verdict:
    replicas, strategy = _replicas(obj), dig(obj, "spec", "updateStrategy")
    verdict = _counts(obj, replicas, readyReplicas="ready")
    # With OnDelete, and below a partition, Pods are not updated until someone acts.
    due = 0 if dig(strategy, "type") == "OnDelete" else replicas - (dig(strategy, "rollingUpdate", "partition") or 0)
    updated = dig(obj, "status", "updatedReplicas") or 0
    return Verdict(False, f"{updated} of {due} Pods are updated") if verdict.ready and updated < due else verdict


def _daemon_set(obj: Json) -> Verdict:
    wanted = dig(obj, "status", "desiredNumberScheduled") or 0
    if dig(obj, "spec", "updateStrategy", "type") == "OnDelete":
        return _counts(obj, wanted, numberAvailable="available")
    return _counts(obj, wanted, updatedNumberScheduled="updated", numberAvailable="available")


def _replica_set(obj: Json) -> Verdict:
    return _counts(obj, _replicas(obj), availableReplicas="available")


def _job(obj: Json) -> Verdict:
    if failure := find_condition(obj, "Failed", "True") or find_condition(obj, "FailureTarget", "True"):
        return Verdict(False, describe(failure), failed=True)
    if find_condition(obj, "Complete", "True") or dig(obj, "spec", "suspend") or dig(obj, "spec", "parallelism") == 0:
        return READY
    return Verdict(False, f"it has not completed; {dig(obj, 'status', 'active') or 0} Pods are active")


def _pod(obj: Json) -> Verdict:
    phase = dig(obj, "status", "phase")
    if phase == "Succeeded" or find_condition(obj, "Ready", "True"):
        return READY
    return Verdict(False, f"it is {phase or 'Pending'} and not ready", failed=phase == "Failed")


def _claim(obj: Json) -> Verdict:
    phase = dig(obj, "status", "phase")
    return READY if phase == "Bound" else Verdict(False, f"it is {phase or 'Pending'}", failed=phase == "Lost")


def _crd(obj: Json) -> Verdict:
    if refused := find_condition(obj, "NamesAccepted", "False"):
        return Verdict(False, describe(refused), failed=True)
    return READY if find_condition(obj, "Established", "True") else Verdict(False, "it is not established yet")


def _api_service(obj: Json) -> Verdict:
    available = find_condition(obj, "Available") or {"type": "Available", "status": "Unknown"}
    return READY if available["status"] == "True" else Verdict(False, describe(available))


_BY_KIND: dict[tuple[str, str], Callable[[Json], Verdict]] = {
    ("apps", "Deployment"): _deployment,
    ("apps", "StatefulSet"): _stateful_set,
    ("apps", "DaemonSet"): _daemon_set,
    ("apps", "ReplicaSet"): _replica_set,
    ("", "ReplicationController"): _replica_set,
    ("batch", "Job"): _job,
    ("", "Pod"): _pod,
    ("", "PersistentVolumeClaim"): _claim,
    CRD: _crd,
    ("apiregistration.k8s.io", "APIService"): _api_service,
}
