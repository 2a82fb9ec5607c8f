"""Plans one object, whatever its state, and again if someone changes it meanwhile."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from .._cluster.answers import ApiError, UnreachableError
from .._cluster.conflicts import MOST_CONFLICTS, pause_after_conflict
from .._core.errors import KubeplanError
from .._core.objects import CRD, JOB, held_by, is_terminating, namespace_ref
from .._core.selectors import label_filter
from .._core.values import Json, dig
from .._deletion.dependents import PODS
from .._deletion.stateful_sets import STATEFUL_SET
from .._merge.assigned import without_unknown_values
from .._model.manifest import Manifest
from .._model.options import DesiredState, Mode
from .._model.step import Cause, Claim, Step
from .._ownership.holds import hold_on
from .context import Context
from .crds import plan_brought_crd
from .create import new_object, plan_create
from .delete import plan_delete
from .disown import plan_released
from .growth import orphaned_replicas
from .held import HeldError, changes_the_hold, held_step
from .rollout.reruns import is_failed_step, plan_rerun
from .rollout.restarts import with_live_revisions
from .update import estimated_changes, plan_update
from .verify.dependencies import handovers_to
from .verify.local_checks import check_on_request
from .verify.refusals import explain


def plan_object(context: Context, manifest: Manifest, stored: Json | None) -> Step:
    try:
        warnings = check_on_request(context, manifest) if context.options.input.validation else []
        warnings += _expiry_warnings(context, manifest)
        step = despite_races(context, manifest, partial(_plan, context, manifest), stored)
    except KubeplanError as error:
        error.details["exists"] = stored is not None
        raise
    return replace(step, warnings=(*step.warnings, *warnings)) if warnings else step


def _expiry_warnings(context: Context, manifest: Manifest) -> list[str]:
    """The finished Job is all that says that a step is done. A release has its record for that."""
    path, options = ("spec", "ttlSecondsAfterFinished"), context.options
    if (
        not manifest.is_job_step
        or dig(manifest.body, *path) is None
        or options.lets_go
        or options.ownership.helm_release
    ):
        return []
    return [manifest.describe("once the Job has expired, the next run starts it again. Remove this field.", path)]


def despite_races(context: Context, manifest: Manifest, plan: Callable[[Json | None], Step], live: Json | None) -> Step:
    """Reads the object and plans it again whenever someone's write comes between the read and a dry run."""
    attempt = 0
    while True:
        try:
            return context.with_schema_if_needed(manifest.resource, partial(plan, live))
        except ApiError as error:
            if error.status not in (404, 409) or (attempt := attempt + 1) == MOST_CONFLICTS:
                raise explain(context, manifest, error) from None
        pause_after_conflict(attempt)
        live = read_again(context, manifest)


def read_again(context: Context, manifest: Manifest) -> Json | None:
    try:
        live = context.cluster.stored.get(manifest.resource, manifest.ref.namespace, manifest.ref.name)
    except ApiError as error:
        raise explain(context, manifest, error) from None
    if live:
        context.secrets.learn_from(live)
    return live


def as_the_run_would_find_it(context: Context, manifest: Manifest, stored: Json | None) -> Json | None:
    ref, resource = manifest.ref, manifest.resource
    live = context.cluster.as_planned(resource, ref, stored)
    if live is None and stored is None and context.options.state is DesiredState.PATCHED:
        # A patch depends on its object, and so on a preview of it that the run will not carry out.
        live = context.cluster.planned_object(ref)
    if live is not None and live is not stored:
        return without_unknown_values(ref, live)
    # Replacing a Namespace or a CRD takes its objects along.
    is_taken_along = any(
        around in context.facts.creating for around in (namespace_ref(ref.namespace), resource.crd_ref)
    )
    return None if is_taken_along else live


def _plan(context: Context, manifest: Manifest, stored: Json | None) -> Step:
    options = context.options
    live = as_the_run_would_find_it(context, manifest, stored)
    if options.lets_go and not manifest.traits.hook:
        if live and not label_filter(options.input.label_selectors)(live["metadata"].get("labels") or {}):
            live = None
        if options.state is DesiredState.RELEASED:
            return plan_released(context, manifest, live)
        return plan_delete(context, manifest, live, Cause.SELECTED if options.deletion.delete_all else Cause.NAMED)
    if live is None or is_terminating(live):
        step = _plan_declared(context, manifest, live, stored)
    else:
        step = _plan_within_holds(context, manifest, live, stored)
    return replace(step, goes_last=True) if step.depends_on_plan and handovers_to(context, manifest) else step


def _plan_within_holds(context: Context, manifest: Manifest, live: Json, stored: Json | None) -> Step:
    hold = hold_on(live)
    try:
        step = _plan_declared(context, manifest, live, stored)
    except HeldError as error:
        # What comes after a migration must not start without it.
        if manifest.is_job_step or (manifest.traits.hook and manifest.ref.group_kind in (JOB, PODS.group_kind)):
            raise
        return held_step(manifest, live, error.reason, estimated_changes(context, manifest, live))
    except KubeplanError as error:
        if not hold or isinstance(error, (ApiError, UnreachableError)):
            raise
        step = held_step(manifest, live, str(hold), estimated_changes(context, manifest, live))
        return replace(step, warnings=(*step.warnings, f"Without the hold, the task would fail: {error}"))
    if not hold or changes_the_hold(context, step):
        return step
    return held_step(manifest, live, str(hold), step.changes)


def _plan_declared(context: Context, manifest: Manifest, live: Json | None, stored: Json | None) -> Step:
    options = context.options
    if manifest.traits.hook:
        return plan_rerun(context, manifest, live, name_is_taken=stored is not None)
    if live is None and options.state is DesiredState.PATCHED:
        missing = f"resource 'kind={manifest.ref.kind},name={manifest.ref.name}' was not found"
        return Step(manifest, warnings=(f"{missing}, and state: patched creates nothing.",))
    if manifest.traits.done_once and (live is None or is_terminating(live)):
        return Step(manifest, note="it has run, and expired")
    if live is None:
        return _plan_new(context, manifest, None, name_is_taken=stored is not None)
    if is_terminating(live):
        return _plan_terminating(context, manifest, live)
    if options.state is DesiredState.PRESENT and context.other_units.give_up(live):
        context = replace(context, options=replace(options, ownership=replace(options.ownership, adopt=True)))
    if options.state is DesiredState.PRESENT and is_failed_step(manifest, live):
        return plan_rerun(context, manifest, live, name_is_taken=stored is not None)
    on_server = None if live is not stored and context.cluster.is_planned_only(manifest.ref) else stored
    if manifest.traits.prerequisite and manifest.ref.group_kind == CRD:
        return plan_brought_crd(context, manifest, live, lambda crd: plan_update(context, crd, live, on_server))
    manifest = with_live_revisions(manifest, live) if options.state is DesiredState.PRESENT else manifest
    return plan_update(context, manifest, live, on_server)


def _plan_new(context: Context, manifest: Manifest, orphaning: Json | None, name_is_taken: bool) -> Step:
    """A StatefulSet adopts the Pods that its predecessor has left or is leaving, and must not scale them away."""
    spec = manifest.body.get("spec")
    if manifest.ref.group_kind != STATEFUL_SET or not isinstance(spec, dict) or "replicas" in spec:
        return plan_create(context, manifest, name_is_taken)
    replicas = dig(orphaning, "spec", "replicas") if orphaning else orphaned_replicas(context, manifest)
    if replicas is None:
        return plan_create(context, manifest, name_is_taken)
    scaled = replace(manifest, body={**manifest.body, "spec": {**spec, "replicas": replicas}})
    claim = Claim(new_object(context, manifest)) if context.options.ownership.mode is Mode.MANAGED else None
    return replace(plan_create(context, scaled, name_is_taken), manifest=manifest, claim=claim)


def _plan_terminating(context: Context, manifest: Manifest, live: Json) -> Step:
    options = context.options
    state = f"is being deleted{held_by(live)}"
    if options.state is DesiredState.PATCHED or options.ownership.mode is Mode.MERGE:
        # This is how a stuck finalizer is removed.
        step = plan_update(context, manifest, live, live)
        if step.changed or options.state is DesiredState.PATCHED:
            return replace(step, note="being deleted", warnings=(*step.warnings, f"{manifest.ref} {state}."))
    # The garbage collector takes only a moment to set an object's dependents free.
    orphaning = live if live["metadata"].get("finalizers") == ["orphan"] else None
    if not (options.waiting.enabled or manifest.is_job_step or orphaning):
        raise manifest.error(f"it {state}. Run again when it is gone, or set wait: true to wait and recreate it.")
    return replace(
        _plan_new(context, manifest, orphaning, name_is_taken=True), live=live, note="once the old one is gone"
    )
