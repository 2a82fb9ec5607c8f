"""Plans the replacement of an object, for a change that only a new one can have."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from .._core.errors import KubeplanError, listed
from .._core.objects import DATA_BEARING, with_mark
from .._core.paths import Path, format_path, overlap, value_at
from .._core.quantities import same_quantity
from .._core.sensitive import exposed
from .._core.values import ABSENT, Json, dig, same
from .._deletion.guards.keep_policy import is_kept
from .._deletion.stateful_sets import STATEFUL_SET, TEMPLATES_PATH
from .._merge.assigned import is_assigned, to_be_assigned
from .._merge.diff import Touched, diff
from .._model.change import KNOWN_AFTER_APPLY, Change
from .._model.manifest import Manifest
from .._model.options import DesiredState, Mode
from .._model.step import Action, Claim, Deletion, Step
from .._ownership.marks import marked
from .._ownership.sweep import KEEP_POLICY_PATH
from .context import Context
from .create import new_object
from .delete import ask_gate_to_replace, with_deletion
from .growth import CannotGrowError, changes_beyond_growth, plan_claims
from .held import HeldError
from .verify.probes import created_as_twin, refusal_as_new
from .verify.refusals import explain

_MOST_FIELDS_NAMED = 4


def plan_replace(
    context: Context, step: Step, target: Json, fields: list[Path], intended: list[Change], undone: bool = False
) -> Step:
    """Turns an update into a replacement, if the task allows it and the new object is valid."""
    manifest, live, options = step.manifest, step.live or {}, context.options
    refusal = partial(_refusal, step, fields, intended, undone)
    if options.state is DesiredState.PATCHED:
        raise refusal("A patch cannot replace the object; declare it with state: present.")
    is_stateful = manifest.ref.group_kind == STATEFUL_SET
    unfollowed = changes_beyond_growth(live, target, intended) if is_stateful else []
    if is_stateful and fields == [TEMPLATES_PATH] and not unfollowed:
        if options.deletion.on_immutable not in ("replace", "replace_with_data_loss"):
            raise refusal("Set on_immutable: replace to grow its claims and swap the StatefulSet. Its Pods stay.")
        try:
            return _swap(context, step, target)
        except CannotGrowError as obstacle:
            _refuse_unless_claims_may_go(context, live, obstacle)
    body = _with_what_carries_over(_declared(context, step), live)
    needed = "replace_with_data_loss" if manifest.ref.group_kind in DATA_BEARING else "replace"
    allowed = options.deletion.on_immutable in (needed, "replace_with_data_loss") or manifest.is_job_step
    loss = ", losing its data" if needed != "replace" else ""
    stay = f" Its existing claims do not follow {listed(map(format_path, unfollowed))}."
    stay = stay if unfollowed and not _takes_claims(live) else ""
    refused = refusal(f"Undo the change, or set on_immutable: {needed} to delete and recreate the object{loss}.{stay}")
    if error := refusal_as_new(context, manifest, body, live):
        invalid = explain(context, manifest, error)
        raise invalid if allowed else KubeplanError(f"{refused}\n- {invalid}", **refused.details)
    if not allowed:
        raise refused
    deletion = _deletion(context, step, refusal)
    claims = plan_claims(context, manifest, live, target) if is_stateful and not _takes_claims(live) else ()
    warnings = (*step.warnings, f"{manifest.ref} is replaced.{stay}") if stay else step.warnings
    step = replace(step, note=f"{_listed(fields)} immutable", brings=claims, warnings=warnings)
    return _replacing(context, step, body, deletion)


def _swap(context: Context, step: Step, target: Json) -> Step:
    """The new StatefulSet is the old one as an update would leave it, so its Pods have no cause to restart."""
    manifest, live = step.manifest, step.live or {}
    deletion = ask_gate_to_replace(context, manifest, live, orphans=True)
    if error := refusal_as_new(context, manifest, target, live):
        raise explain(context, manifest, error)
    step = replace(step, note="for its larger claims", brings=plan_claims(context, manifest, live, target))
    return _replacing(context, step, target, deletion)


def _refuse_unless_claims_may_go(context: Context, live: Json, obstacle: CannotGrowError) -> None:
    """Where the claims go with the StatefulSet, new ones are the one way left to the new size."""
    if not _takes_claims(live):
        raise obstacle
    if context.options.deletion.on_immutable != "replace_with_data_loss":
        other_way = "To lose the data and start with new claims, set on_immutable: replace_with_data_loss."
        raise KubeplanError(f"{obstacle} {other_way}", **obstacle.details)


def _deletion(context: Context, step: Step, refusal: Callable[[str], KubeplanError]) -> Deletion:
    try:
        return ask_gate_to_replace(context, step.manifest, step.live or {})
    except HeldError:
        raise
    except KubeplanError as veto:
        reason = str(veto).partition(f"{step.ref}: ")[2] or str(veto)
        raise refusal(f"It cannot be replaced: {reason}") from None


def _replacing(context: Context, step: Step, body: Json, deletion: Deletion) -> Step:
    manifest, declared = step.manifest, _declared(context, step)
    changes = manifest.with_unknown_changes(_replacement_changes(context, manifest, step.live or {}, body))
    # An apply records just what it was sent, which may be more than the task declares.
    claim = Claim(declared) if body != declared and context.options.ownership.mode is Mode.MANAGED else None
    fingerprint = [step.fingerprint, manifest.with_unknowns(context.secrets.hide(declared))]
    step = replace(step, action=Action.REPLACE, expected=body, new_object=body, patch=None, claim=claim)
    lost = {format_path(change.path): change.before for change in changes if change.before is not ABSENT}
    return with_deletion(context, replace(step, changes=tuple(changes), fingerprint=fingerprint), deletion, lost)


def _declared(context: Context, step: Step) -> Json:
    return marked(new_object(context, step.manifest), step.live, context.options)


def _takes_claims(stateful_set: Json) -> bool:
    return dig(stateful_set, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete"


def _replacement_changes(context: Context, manifest: Manifest, live: Json, body: Json) -> list[Change]:
    """How the object that the server would make differs from the old one."""
    resource, owners = manifest.resource, context.ownership(manifest.resource, live)
    fresh = created_as_twin(context, manifest, body, live)
    # What differs between two dry runs is invented anew each time, as a Job's selector and a Pod's token volume are.
    again = fresh and created_as_twin(context, manifest, body, live)
    old, new, other = (context.shown(resource, obj) for obj in (live, fresh or body, again or fresh or body))
    claims, lean = owners.claims_beside(fresh), context.lean(resource, fresh or body)
    varying = diff(new, other, claims, owners.shape)
    invented, lists = Touched(varying), {change.within[:-1] for change in varying if change.within}
    changes = []
    for change in diff(old, new, claims, owners.shape):
        before, after, path = exposed(change.before), exposed(change.after), change.path
        if change.op == "remove":
            # What the server put in the old object comes back: under a new name, or unseen for want of a dry run.
            part = (change.within or path) if fresh else path
            comes_back = (not fresh or part[:-1] in lists) and value_at(owners.lean, part) is ABSENT
            changes += [] if comes_back else [change]
        elif is_assigned(manifest.ref, path, after):
            changes += [change] if same(value_at(body, path), after) else []
        elif path in invented:
            changes += [] if value_at(lean, path) is ABSENT else [change._replace(after=KNOWN_AFTER_APPLY)]
        elif fresh or not (resource.built_in and same_quantity(path, after, before)):
            changes.append(change)
    return changes + [
        change._replace(op="update", before=before) if (before := value_at(live, change.path)) is not ABSENT else change
        for change in to_be_assigned(manifest.ref, body)
    ]


def _with_what_carries_over(declared: Json, live: Json) -> Json:
    if is_kept(live) and dig(declared, *KEEP_POLICY_PATH) is None:
        declared = with_mark(declared, KEEP_POLICY_PATH, dig(live, *KEEP_POLICY_PATH))
    replicas, spec = dig(live, "spec", "replicas"), declared.get("spec")
    if replicas is None or not isinstance(spec, dict) or "replicas" in spec:
        return declared
    return {**declared, "spec": {**spec, "replicas": replicas}}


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
