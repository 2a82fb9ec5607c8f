"""Recognises changes that only a new object can have, and plans the replacement."""

from __future__ import annotations

import re
from dataclasses import replace

from .._cluster.answers import ApiError
from .._core.errors import KubeplanError
from .._core.objects import DATA_BEARING, LAST_APPLIED_PATH, MANAGED_BY_PATH, without_marks
from .._core.paths import ANY, Path, format_path, overlap, value_at
from .._core.quantities import same_quantity
from .._core.sensitive import exposed
from .._core.values import ABSENT, Json, dig, is_zero, same
from .._merge.assigned import is_assigned, to_be_assigned, without_held
from .._merge.diff import diff
from .._model.change import Change
from .._model.manifest import Manifest
from .._model.options import Mode
from .._model.step import Action, Cause, Claim, Deletion, Step
from .._ownership.marks import marked
from .._schema.resolve import subschema
from .context import Context
from .create import new_object, refusal_if_fresh
from .delete import ask_gate, with_deletion
from .verify.probes import as_new_object
from .verify.refusals import cause_path, explain

_WORDINGS = re.compile(
    r"immutable|may not change|(may|can) ?not be (changed|updated|modified)|cannot change|updates to \w+ spec"
    r"|updates to [\w.]+ are forbidden|can not be less than (previous|status)"
)
_LEADING_VALUE = re.compile(r'^\w+ value: ("(?:[^"\\]|\\.)*"|[^:{\[]*[{\[].*[}\]]): ', re.S)
_MOST_FIELDS_NAMED = 4


def immutable_fields(context: Context, manifest: Manifest, error: ApiError, intended: list[Change]) -> list[Path]:
    """The fields that the server says may not change. A policy's veto is not immutability, whatever it says."""
    if error.status != 422 or error.is_from_admission:
        return []
    fields: list[Path] = []
    for cause in error.causes:
        path, reason = cause_path(cause), _LEADING_VALUE.sub("", cause.get("message") or "")
        if _WORDINGS.search(reason.lower()) or _is_transition_rule(context, manifest, path, reason):
            fields += [path] if len(path) > 1 else _narrowed(path, reason, intended)
    return list(dict.fromkeys(fields))


def _narrowed(path: Path, reason: str, intended: list[Change]) -> list[Path]:
    """A refusal of the whole spec lists the fields that may change, and so the culprits are the others."""
    allowed = set(re.findall(r"\w+", reason.partition("\n")[0])) - {"spec", "containers", "initContainers"}
    inside = [change.path for change in intended if overlap(change.path, path)]
    culprits = [p for p in inside if len(p) > 1 and p[1] not in allowed and p[-1] not in allowed]
    return [culprit[:2] for culprit in culprits] or [path or ("spec",)]


def _is_transition_rule(context: Context, manifest: Manifest, path: Path, reason: str) -> bool:
    schema = None if manifest.resource.built_in else context.schema(manifest.resource)
    for depth in range(len(path) + 1) if schema else ():
        steps = tuple(segment if isinstance(segment, str) else ANY for segment in path[:depth])
        for rule in dig(subschema(schema or {}, steps), "x-kubernetes-validations") or []:
            said = (rule.get("message") or rule.get("rule") or "").strip() in reason or rule.get("messageExpression")
            if said and "oldSelf" in rule.get("rule", ""):
                return True
    return False


def silently_undone(context: Context, step: Step, target: Json, lost: list[Change]) -> tuple[list[Path], list[str]]:
    """Of the changes that a dry run's answer lacks, those that a new object would have, and warnings.

    The others are no changes at all: a default that comes back, or a value that the server or a webhook respells.
    """
    manifest, live = step.manifest, step.live or {}
    suspects = [change for change in lost if not _is_plainly_harmless(manifest, change)]
    if any(change.op == "remove" for change in suspects):
        lean = context.lean(manifest.resource, live)
        suspects = [change for change in suspects if change.op != "remove" or value_at(lean, change.path) is not ABSENT]
    fresh = as_new_object(context, manifest, target) if suspects else None
    if fresh is None:
        return [], []
    undone, warnings = [], []
    for change in suspects:
        now, anew = value_at(live, change.path), value_at(fresh, change.path)
        if not same(anew, now) and (change.op == "remove" or same(anew, exposed(change.after))):
            undone.append(change.path)
        elif change.op == "add" and anew is ABSENT and context.options.strict_fields:
            warnings.append(manifest.describe("the server does not store this field.", change.path))
    return undone, warnings


def _is_plainly_harmless(manifest: Manifest, change: Change) -> bool:
    before, after = exposed(change.before), exposed(change.after)
    if change.op == "remove":
        return is_assigned(manifest.ref, change.path, before) or is_zero(before)
    return manifest.resource.built_in and (is_zero(after) or same_quantity(change.path, after, before))


def plan_replace(
    context: Context, step: Step, fields: list[Path], intended: list[Change], undone: bool = False
) -> Step:
    """Turns an update into a replacement, if the task allows it and the new object is valid."""
    manifest, live, options = step.manifest, step.live or {}, context.options
    if options.state == "patched":
        raise _refusal(
            step, fields, intended, undone, "A patch cannot replace the object; declare it with state: present."
        )
    declared = marked(new_object(context, manifest), live, options)
    body = _with_live_replicas(declared, live)
    needed = "replace_with_data_loss" if manifest.ref.group_kind in DATA_BEARING else "replace"
    allowed = options.on_immutable in (needed, "replace_with_data_loss") or manifest.is_job_step
    loss = ", losing its data" if needed != "replace" else ""
    remedy = f"Undo the change, or set on_immutable: {needed} to delete and recreate the object{loss}."
    refused = _refusal(step, fields, intended, undone, remedy)
    if invalid := _invalid_as_new(context, manifest, body, live):
        raise invalid if allowed else KubeplanError(f"{refused}\n- {invalid}", **refused.details)
    if not allowed:
        raise refused
    try:
        deletion = ask_gate(context, manifest, live, Cause.REPLACE, manifest.propagation)
    except KubeplanError as error:
        reason = str(error).partition(f"{manifest.ref}: ")[2] or str(error)
        raise _refusal(step, fields, intended, undone, f"It cannot be replaced: {reason}") from None
    assert isinstance(deletion, Deletion), "the gate spares nothing that is replaced; it refuses"
    changes = manifest.blurred(_replacement_changes(context, manifest, live, body))
    # An apply records just what it was sent, which may be the old object's replicas too.
    claim = Claim(declared) if body is not declared and options.mode is Mode.MANAGED else None
    replacing = replace(step, action=Action.REPLACE, expected=body, new_object=body, patch=None, claim=claim)
    fingerprint = [step.fingerprint, manifest.with_unknowns(context.secrets.learn_and_hide(declared))]
    replacing = replace(replacing, changes=tuple(changes), note=f"{_listed(fields)} immutable", fingerprint=fingerprint)
    lost = {format_path(change.path): change.before for change in changes if change.before is not ABSENT}
    return with_deletion(context, replacing, deletion, lost)


def _replacement_changes(context: Context, manifest: Manifest, live: Json, body: Json) -> list[Change]:
    resource = manifest.resource
    owners = context.ownership(resource, live)
    marks = (LAST_APPLIED_PATH, MANAGED_BY_PATH)
    old, new = (
        context.secrets.learn_and_hide(without_marks(context.lean(resource, obj), *marks)) for obj in (live, body)
    )
    changes, assigned = [], to_be_assigned(manifest.ref, body)
    for change in diff(old, new, owners.claims, owners.shape):
        # A default that gives way to a declared value, or the reverse, is an update.
        before = (
            change.before
            if change.before is not ABSENT
            else value_at(context.secrets.learn_and_hide(live), change.path)
        )
        respelled = resource.built_in and same_quantity(change.path, exposed(change.after), exposed(before))
        if not (respelled or same(before, change.after) or any(overlap(change.path, c.path) for c in assigned)):
            changes.append(
                change._replace(before=before, op="update") if change.op == "add" and before is not ABSENT else change
            )
    return changes + [
        change._replace(op="update", before=before) if (before := value_at(live, change.path)) is not ABSENT else change
        for change in assigned
    ]


def _with_live_replicas(declared: Json, live: Json) -> Json:
    replicas, spec = dig(live, "spec", "replicas"), declared.get("spec")
    if replicas is None or not isinstance(spec, dict) or "replicas" in spec:
        return declared
    return {**declared, "spec": {**spec, "replicas": replicas}}


def _invalid_as_new(context: Context, manifest: Manifest, body: Json, live: Json) -> KubeplanError | None:
    # The old Service frees its own address and ports.
    error = refusal_if_fresh(context, manifest, without_held(manifest.ref, body, live))
    return explain(context, manifest, error) if error else None


def _refusal(step: Step, fields: list[Path], intended: list[Change], undone: bool, remedy: str) -> KubeplanError:
    inside = [c.path for c in intended if c.path not in fields and any(overlap(c.path, field) for field in fields)]
    detail = f" (changed: {', '.join(map(format_path, inside[:_MOST_FIELDS_NAMED]))})" if inside else ""
    how = ": the server accepts the change and keeps the old value" if undone else ""
    where = step.manifest.origin.where(inside[0] if inside else fields[0])
    message = ": ".join(filter(None, (where, str(step.ref), f"{_listed(fields)} immutable{detail}{how}. {remedy}")))
    return KubeplanError(message, object=str(step.ref), field=format_path(fields[0]), reason="Unprocessable Entity")


def _listed(fields: list[Path]) -> str:
    names = ", ".join(map(format_path, fields[:_MOST_FIELDS_NAMED]))
    return f"{names} is" if len(fields) == 1 else f"{names} are"
