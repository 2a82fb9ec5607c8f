"""Whether an object is ready, from the object alone, by the kstatus conventions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from .._core.objects import BUILT_IN_GROUPS, CRD, find_condition, is_terminating, ref_of
from .._core.values import Json, dig, maps_at
from .any_kind import judge_any_kind
from .known_kinds import KNOWN_KINDS
from .rules import Rule, parse_rules
from .verdict import READY, UNSEEN, Verdict, describe, is_behind


def judge(obj: Json, wanted: Json | None = None, rules: Sequence[Rule] = ()) -> Verdict:
    """`wanted` is a condition to wait for in place of readiness. `rules` come before all that is built in."""
    if is_terminating(obj):
        return Verdict(False, "it is being deleted", failed=True)
    rule = next((rule for rule in _candidates(obj, rules) if rule.covers(obj)), None)
    # A rule can hold without the status, as for a suspended object whose controller no longer looks.
    if (wanted or not rule) and is_behind(obj, obj.get("status")):
        return UNSEEN
    obj = _without_former_parents(obj)
    verdict = rule.judge(obj) if rule else _BY_KIND.get(ref_of(obj).group_kind, judge_any_kind)(obj)
    if not wanted:
        return verdict
    condition = find_condition(obj, wanted["type"])
    if wanted["type"] == "Failed" and wanted["status"] == "True":
        # Failure is what is being waited for.
        verdict = READY
    if not condition:
        return verdict if verdict.failed else Verdict(False, f"it has no {wanted['type']} condition")
    if is_behind(obj, condition):
        return UNSEEN
    if str(condition.get("status")) == wanted["status"] and wanted.get("reason") in (None, "", condition.get("reason")):
        return READY
    return verdict if verdict.failed else Verdict(False, describe(condition))


def judge_finished(obj: Json) -> Verdict:
    """A Job or a Pod must have run to its end. Any other kind has nothing to finish."""
    kind, phase = ref_of(obj).group_kind, dig(obj, "status", "phase")
    if kind == ("", "Pod") and phase != "Succeeded":
        return Verdict(False, f"it is {phase or 'Pending'}", failed=phase == "Failed")
    return _job_finished(obj) if kind == ("batch", "Job") else READY


def _candidates(obj: Json, rules: Sequence[Rule]) -> Sequence[Rule]:
    return rules if ref_of(obj).group in BUILT_IN_GROUPS else (*rules, *_known_rules())


@cache
def _known_rules() -> tuple[Rule, ...]:
    return parse_rules(KNOWN_KINDS)


def _without_former_parents(obj: Json) -> Json:
    """A Gateway that a route has left may never take its answer back."""
    answers = maps_at(obj, "status", "parents")
    if not (answers and dig(obj, "spec", "parentRefs")):
        return obj

    def is_named(answer: Json, *fields: str) -> bool:
        own = {"namespace": obj["metadata"].get("namespace")}
        parents = [answer.get("parentRef"), *maps_at(obj, "spec", "parentRefs")]
        answering, *named = ([dig(parent, field) or own.get(field) for field in fields] for parent in parents)
        return answering in named

    def counts(answer: Json) -> bool:
        # Not every controller repeats the listener in its answer, so that is compared only in an old one.
        is_old = any(is_behind(obj, condition) for condition in maps_at(answer, "conditions"))
        return not dig(answer, "parentRef") or is_named(answer, "namespace", "name", *("sectionName", "port") * is_old)

    return {**obj, "status": {**obj["status"], "parents": list(filter(counts, answers))}}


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
    verdict = _counts(obj, _replicas(obj), updatedReplicas="updated", availableReplicas="available")
    if progress.get("reason") == "ProgressDeadlineExceeded" and not verdict.ready:
        return Verdict(False, describe(progress), failed=True, evidence=progress)
    return READY if dig(obj, "spec", "paused") else verdict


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
    verdict = _job_finished(obj)
    idle = dig(obj, "spec", "suspend") or dig(obj, "spec", "parallelism") == 0
    return READY if idle and not verdict.failed else verdict


def _job_finished(obj: Json) -> Verdict:
    if failure := find_condition(obj, "Failed", "True") or find_condition(obj, "FailureTarget", "True"):
        return Verdict(False, describe(failure), failed=True)
    if find_condition(obj, "Complete", "True"):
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
        return Verdict(False, describe(refused), failed=True, evidence=refused)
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
