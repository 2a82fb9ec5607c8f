"""Judges a kind that has no rule. It is ready unless its status plainly says otherwise."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any

from .._core.objects import BUILT_IN_GROUPS, conditions_of, find_condition, ref_of
from .._core.paths import format_path, scalar_text
from .._core.values import Json, dig, maps_at
from .verdict import READY, UNSEEN, Verdict, describe, is_behind, observed_generation
from .vocabulary import Meaning, meaning_of, words_of

_STATE_NAMES = ("phase", "state", "status", "health")
# A field such as lastBackupStatus or desiredState does not say how the object is now.
_OTHER_TIMES = frozenset({"last", "latest", "previous", "prev", "desired", "target", "next", "history"})
_COUNTS = {"updatedReplicas": "updated", "readyReplicas": "ready", "availableReplicas": "available"}
_MOST_SHOWN = 200


def judge_any_kind(obj: Json) -> Verdict:
    status = obj.get("status")
    if not isinstance(status, dict):
        return READY
    # Where the controller has summed it all up as Ready, a part that is not ready is one that it can do without.
    vouched = bool(find_condition(obj, "Ready", "True"))
    objections = chain(
        _usual_conditions(obj),
        _states(obj, status, vouched),
        # Kubernetes' own conditions, such as an autoscaler's or a disruption budget's, are not about readiness.
        () if ref_of(obj).group in BUILT_IN_GROUPS else _other_conditions(obj, status, vouched),
        () if vouched or _is_idle(obj) else _replica_counts(obj, status),
    )
    return next(objections, READY)


def _is_idle(obj: Json) -> bool:
    """It was told to do nothing, so only trouble counts against it."""
    switches = (dig(obj, "spec", name) for name in ("suspend", "suspended", "pause", "paused"))
    holding = (words_of(str(c.get("type"))) for c in conditions_of(obj) if str(c.get("status")) == "True")
    return (
        dig(obj, "spec", "replicas") == 0
        or any(switch is True for switch in switches)
        or any(words[-1:] in (["paused"], ["suspended"]) and "not" not in words for words in holding)
    )


def _usual_conditions(obj: Json) -> Iterator[Verdict]:
    # Crossplane's composite kinds, which live in any group, stay Ready while a change fails to reach them.
    healthy = {"Stalled": False, "Reconciling": False, "Ready": True, "Synced": True}
    for name, wanted in healthy.items():
        condition = find_condition(obj, name)
        if not condition or condition.get("reason") == "ReconcilePaused":
            continue
        if is_behind(obj, condition):
            yield UNSEEN
        elif (str(condition.get("status")) == "True") != wanted:
            yield Verdict(False, describe(condition), failed=name == "Stalled", evidence=condition)


def _states(obj: Json, status: Json, vouched: bool) -> Iterator[Verdict]:
    """The fields `phase`, `state` and the like speak for the object. Without good news there, its parts' do too."""
    fields = list(_state_fields(status, ("status",)))
    own = [(path, holder) for path, holder in fields if all(name in (*_STATE_NAMES, "ready") for name in path)]
    if vouched or any(_state_meaning(holder[path[-1]]) is Meaning.DONE for path, holder in own):
        fields = own
    bad = (Meaning.TROUBLE,) if _is_idle(obj) else (Meaning.TROUBLE, Meaning.BUSY)
    for path, holder in fields:
        if _state_meaning(value := holder[path[-1]]) in bad:
            why = next((holder[name] for name in ("message", "errorMessage", "reason") if holder.get(name)), None)
            said = f"{format_path(path)} is {scalar_text(value)[:_MOST_SHOWN]}"
            yield Verdict(False, f"{said} ({why})" if why else said)


def _state_fields(part: Json, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Json]]:
    """Each field that names a state, in the status or in a map directly in it, and the map that holds it."""
    for name, value in part.items():
        words = words_of(name)
        if not words or _OTHER_TIMES.intersection(words):
            continue
        if isinstance(value, dict) and len(path) == 1:
            yield from _state_fields(value, (*path, name))
        elif (isinstance(value, str) and words[-1] in _STATE_NAMES) or (
            isinstance(value, bool) and len(path) == 1 and words[0] in ("ready", "healthy")
        ):
            yield (*path, name), part


def _state_meaning(value: Any) -> Meaning:
    if isinstance(value, bool):
        return Meaning.DONE if value else Meaning.BUSY
    return meaning_of(value)


def _other_conditions(obj: Json, status: Json, vouched: bool) -> Iterator[Verdict]:
    # Some kinds have conditions only for each of their parents or listeners.
    conditions = conditions_of(obj) or [
        condition
        for name in status
        if not _OTHER_TIMES.intersection(words_of(name))
        for item in maps_at(status, name)
        for condition in maps_at(item, "conditions")
    ]
    dated = [condition for condition in conditions if observed_generation(condition) is not None]
    if dated and not vouched and not _is_idle(obj) and all(is_behind(obj, condition) for condition in dated):
        yield UNSEEN
    for condition in conditions:
        # A controller leaves a condition behind once it no longer applies.
        if not is_behind(obj, condition) and _objects(condition, obj, vouched):
            yield Verdict(False, describe(condition))


def _objects(condition: Json, obj: Json, vouched: bool) -> bool:
    name, holds = str(condition.get("type")), str(condition.get("status"))
    meaning, reason = meaning_of(name), meaning_of(str(condition.get("reason") or ""))
    if _OTHER_TIMES.intersection(words_of(name)):
        return False
    if meaning is Meaning.TROUBLE:
        # Ready and Degraded together say that it serves, with less to spare.
        return holds == "True" and not (vouched and name == "Degraded")
    if _is_idle(obj) or condition.get("severity") == "Info" or condition.get("reason") == "ReconcilePaused":
        return False
    if meaning is Meaning.BUSY:
        # As on a Deployment, Progressing may stay true after the rollout, with a reason that says so.
        return holds == "True" and reason is not Meaning.DONE and (name != "Progressing" or reason is Meaning.BUSY)
    if vouched or holds == "True":
        return False
    switched_off = {"disabled", "skipped"}.intersection(words_of(str(condition.get("reason"))))
    return not switched_off if meaning is Meaning.DONE else reason is Meaning.TROUBLE and holds == "False"


def _replica_counts(obj: Json, status: Json) -> Iterator[Verdict]:
    # An autoscaler may keep fewer replicas than the spec names.
    totals = [total for total in (dig(obj, "spec", "replicas"), status.get("replicas")) if type(total) is int]
    for name, word in _COUNTS.items():
        if totals and type(status.get(name)) is int and status[name] < min(totals):
            yield Verdict(False, f"{status[name]} of {min(totals)} replicas are {word}")
