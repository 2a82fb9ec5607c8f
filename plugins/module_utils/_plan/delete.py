"""Plans a deletion: gathers what the gate needs to know, asks it, and has the server check what it lets through."""

from __future__ import annotations

from dataclasses import replace

from .._cluster.answers import ApiError
from .._cluster.resources import Resource
from .._core.objects import APPLYSET_ID, CLAIM, Ref, content, held_by, is_terminating, ref_of, without_counters
from .._core.values import Json, dig, without
from .._deletion.candidate import Answer, Candidate, Objection
from .._deletion.gate import objection_to
from .._deletion.guards.data import may_hide_data
from .._deletion.guards.keep_policy import is_kept
from .._deletion.needs import needed_by
from .._model.manifest import Manifest
from .._model.options import DesiredState
from .._model.step import Action, Cause, Deletion, Step, Verified
from .context import Context
from .disown import plan_disown
from .held import HeldError, held_step
from .other_tasks import ANYTHING, is_declared_earlier, is_declared_later
from .verify.refusals import explain


def plan_delete(context: Context, manifest: Manifest, live: Json | None, cause: Cause) -> Step:
    step = Step(manifest, live=live, removes=True)
    if live is None:
        return step
    options = context.options
    deletion = ask_gate(context, manifest, live, cause)
    if isinstance(deletion, Objection):
        return _objected(context, manifest, live, cause, deletion)
    if is_terminating(live) and not _shortens_grace(deletion, live):
        unawaited = not options.waiting.enabled or options.check_mode
        warnings = (f"{manifest.ref} is still being deleted{held_by(live)}.",) if unawaited else ()
        return replace(step, expected=live, note="being deleted", warnings=warnings)
    state = context.secrets.hide(without_counters(content(live, manifest.resource.has_status)))
    return with_deletion(context, replace(step, action=Action.DELETE), deletion, state)


def _objected(context: Context, manifest: Manifest, live: Json, cause: Cause, objection: Objection) -> Step:
    if objection.answer is Answer.DISOWN:
        return plan_disown(context, manifest, live, objection.reason)
    if objection.answer is Answer.HOLD:
        return replace(held_step(manifest, live, f"{objection.reason}; it would be deleted"), spared=True)
    why = "is not in the input, but is kept" if _has_left_the_input(context, cause) else "is kept"
    warnings = (f"{manifest.ref} {why}: {objection.reason}",) if objection.reason else ()
    return Step(manifest, live=live, expected=live, warnings=warnings, spared=bool(warnings) and not is_kept(live))


def ask_gate(
    context: Context, manifest: Manifest, live: Json, cause: Cause, orphans: bool = False
) -> Deletion | Objection:
    """Raises the gate's refusal. Background, unlike some kinds' own default, takes a Job's Pods along."""
    options = context.options
    given = options.deletion.delete_options if options.state is DesiredState.ABSENT else {}
    # The uid keeps a namesake that appears meanwhile safe.
    preconditions = {"uid": live["metadata"].get("uid"), **given.get("preconditions", {})}
    propagation = manifest.propagation if cause in (Cause.REPLACE, Cause.HOOK) else "Background"
    request = {"propagationPolicy": "Orphan" if orphans else propagation, **given, "preconditions": preconditions}
    deletion, candidate = Deletion(cause, request), _candidate(context, manifest, live, cause)
    # Listing a Namespace's content takes many requests, and can only add objections.
    if (objection := objection_to(candidate)) and objection.answer is not Answer.REFUSE:
        return objection
    candidate = _with_dependents(context, candidate, manifest.resource, deletion.orphans)
    objection = objection_to(candidate)
    if objection and objection.answer is Answer.REFUSE:
        raise manifest.error(objection.reason)
    takes = {ref_of(obj) for obj in candidate.dependents if not _is_a_record(obj)}
    return objection or deletion._replace(
        takes=tuple(sorted(takes, key=lambda ref: (ref.group_kind != CLAIM, ref))),
        may_take_data=may_hide_data(candidate),
    )


def ask_gate_to_replace(context: Context, manifest: Manifest, live: Json, orphans: bool = False) -> Deletion:
    """What must be replaced cannot be spared, so any objection is raised."""
    answer = ask_gate(context, manifest, live, Cause.HOOK if manifest.traits.hook else Cause.REPLACE, orphans)
    if isinstance(answer, Objection):
        raise HeldError(manifest, answer.reason) if answer.answer is Answer.HOLD else manifest.error(answer.reason)
    return answer


def _candidate(context: Context, manifest: Manifest, live: Json, cause: Cause) -> Candidate:
    ref, membership = manifest.ref, context.membership
    looks_ahead = _has_left_the_input(context, cause)
    return Candidate(
        ref,
        live,
        cause,
        context.options,
        is_member=membership is None or membership.is_member(live),
        is_ours=membership is None or membership.is_ours(live),
        in_use=ref in context.facts.in_use,
        used_by=next((step.ref for step in context.facts.held if ref in needed_by(step.live or {})), None),
        declared_earlier=is_declared_earlier(context, ref),
        declared_later=looks_ahead and is_declared_later(context, manifest.resource, ref),
        may_be_declared_later=looks_ahead and ANYTHING in context.declared_later(),
    )


def _has_left_the_input(context: Context, cause: Cause) -> bool:
    """As opposed to going with its whole bundle or release."""
    return cause is Cause.PRUNE and context.options.state is DesiredState.PRESENT


def _with_dependents(context: Context, candidate: Candidate, resource: Resource, orphans: bool) -> Candidate:
    found = context.dependents.dependents_of(resource, candidate.live, orphans)
    dependents = tuple(filter(None, (_after_the_plan(context, obj) for obj in found.objects)))
    refs = map(ref_of, dependents if _has_left_the_input(context, candidate.cause) else ())
    declared = tuple(ref for ref in refs if _is_declared_elsewhere(context, ref))
    return replace(candidate, dependents=dependents, unlisted=found.unlisted, held=found.held, declared_inside=declared)


def _after_the_plan(context: Context, obj: Json) -> Json | None:
    """None if the plan deletes the object anyway. One that it only lets go of is still there, without our marks."""
    step = context.facts.removing.get(ref_of(obj))
    if step:
        return step.expected if step.patch else None
    return None if ref_of(obj) in context.facts.records else obj


def _is_declared_elsewhere(context: Context, ref: Ref) -> bool:
    resource = context.cluster.discovery.served(ref.group_kind)
    return is_declared_earlier(context, ref) or bool(resource and is_declared_later(context, resource, ref))


def with_deletion(context: Context, step: Step, deletion: Deletion, lost: object) -> Step:
    """The step with its deletion, dry-run. An approval of it covers what is `lost`."""
    ref = step.ref
    # A preview cannot know the uid of an earlier task's work, and that task's approval has covered its content.
    identity = None if context.earlier.was_changed(ref) else [dig(step.live, "metadata", "uid"), lost]
    fingerprint = [step.fingerprint, identity, without(deletion.options, "preconditions"), deletion.takes]
    step = replace(step, deletion=deletion, fingerprint=fingerprint)
    if context.cluster.is_planned_only(ref):
        return replace(step, verified=Verified.NONE) if step.action is Action.DELETE else step
    try:
        answer = context.cluster.dry_run.delete(step.resource, ref, deletion.options)
        return replace(step, deletion=deletion._replace(answer=answer))
    except ApiError as error:
        unverifiable = error.is_dry_run_refused or (error.is_not_permitted and context.options.check_mode)
        if not (unverifiable or error.is_not_found or error.is_unknown_path):
            raise explain(context, step.manifest, error) from None
        return replace(step, verified=Verified.NONE)


def _is_a_record(obj: Json) -> bool:
    """Of a bundle or a release. These come and go with writes that a preview does not make."""
    labels = obj["metadata"].get("labels") or {}
    return APPLYSET_ID in labels or labels.get("owner") in ("helm", "kubeplan-leftovers")


def _shortens_grace(deletion: Deletion, live: Json) -> bool:
    asked = deletion.options.get("gracePeriodSeconds")
    return asked is not None and asked < (live["metadata"].get("deletionGracePeriodSeconds") or 0)
