"""Plans a deletion: gathers what the gate needs to know, asks it, and has the server check what it lets through."""

from __future__ import annotations

from dataclasses import replace

from .._cluster.answers import ApiError
from .._cluster.resources import Resource
from .._core.objects import APPLYSET_ID, CLAIM, Ref, content, held_by, is_terminating, ref_of, without_counters
from .._core.values import Json, dig, without
from .._deletion.candidate import Answer, Candidate, Objection
from .._deletion.gate import objection_to
from .._model.manifest import Manifest
from .._model.options import DesiredState
from .._model.step import Action, Cause, Deletion, Step, Verified
from .context import Context
from .disown import plan_disown
from .verify.refusals import explain


def plan_delete(context: Context, manifest: Manifest, live: Json | None, cause: Cause) -> Step:
    step = Step(manifest, live=live, removes=True)
    if live is None:
        return step
    options = context.options
    deletion = ask_gate(context, manifest, live, cause)
    if isinstance(deletion, Objection):
        if deletion.answer is Answer.DISOWN:
            return plan_disown(manifest, live, deletion.reason)
        why = (
            "is not in the input, but is kept"
            if cause is Cause.PRUNE and options.state is DesiredState.PRESENT
            else "is kept"
        )
        warnings = (f"{manifest.ref} {why}: {deletion.reason}",) if deletion.reason else ()
        return Step(manifest, live=live, expected=live, warnings=warnings)
    if is_terminating(live) and not _shortens_grace(deletion, live):
        unawaited = not options.waiting.enabled or options.check_mode
        warnings = (f"{manifest.ref} is still being deleted{held_by(live)}.",) if unawaited else ()
        return replace(step, expected=live, note="being deleted", warnings=warnings)
    state = context.secrets.hide(without_counters(content(live, manifest.resource.has_status)))
    return with_deletion(context, replace(step, action=Action.DELETE), deletion, state)


def ask_gate(context: Context, manifest: Manifest, live: Json, cause: Cause) -> Deletion | Objection:
    """Raises the gate's refusal. Background, unlike some kinds' own default, takes a Job's Pods along."""
    ref, options, membership = manifest.ref, context.options, context.membership
    given = options.deletion.delete_options if options.state is DesiredState.ABSENT else {}
    # The uid keeps a namesake that appears meanwhile safe.
    preconditions = {"uid": live["metadata"].get("uid"), **given.get("preconditions", {})}
    propagation = manifest.propagation if cause in (Cause.REPLACE, Cause.HOOK) else "Background"
    request = {"propagationPolicy": propagation, **given, "preconditions": preconditions}
    candidate = Candidate(
        ref,
        live,
        cause,
        options,
        is_member=membership is None or membership.is_member(live),
        is_ours=membership is None or membership.is_ours(live),
        in_use=ref in context.facts.in_use,
        declared_earlier=bool(context.earlier.declarations(ref, options.ownership.field_manager)),
        declared_later=cause is Cause.PRUNE and _is_declared_later(context, manifest),
    )
    # Listing a Namespace's content takes many requests, and can only add objections.
    if (objection := objection_to(candidate)) and objection.answer is not Answer.REFUSE:
        return objection
    found = context.dependents.dependents_of(manifest.resource, live, request["propagationPolicy"] == "Orphan")
    dependents = tuple(obj for obj in found.objects if not _goes_anyway(context, ref_of(obj)))
    objection = objection_to(replace(candidate, dependents=dependents, unlisted=found.unlisted))
    if objection and objection.answer is Answer.REFUSE:
        raise manifest.error(objection.reason)
    takes = {ref_of(obj) for obj in dependents if not _is_a_record(obj)}
    return objection or Deletion(cause, request, tuple(sorted(takes, key=lambda r: (r.group_kind != CLAIM, r))))


def ask_gate_to_replace(context: Context, manifest: Manifest, live: Json) -> Deletion:
    """What must be replaced cannot be spared, so any objection is raised."""
    answer = ask_gate(context, manifest, live, Cause.HOOK if manifest.traits.hook else Cause.REPLACE)
    if isinstance(answer, Objection):
        raise manifest.error(answer.reason)
    return answer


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


def _is_declared_later(context: Context, manifest: Manifest) -> bool:
    """Later tasks' input is not resolved, so a kind may have any of its names, and the namespace may be left out."""
    ref, resource, later = manifest.ref, manifest.resource, context.declared_later()
    if not resource.namespaced:
        return any(name == ref.name and kind in _names_of(resource) for kind, _namespace, name in later)
    namespaces = (ref.namespace, "") if ref.namespace == context.cluster.settings.namespace else (ref.namespace,)
    return any((kind, namespace, ref.name) in later for kind in _names_of(resource) for namespace in namespaces)


def _names_of(resource: Resource) -> tuple[str, ...]:
    return (resource.kind.lower(), resource.plural, f"{resource.plural}.{resource.group}", *resource.short_names)


def _goes_anyway(context: Context, ref: Ref) -> bool:
    return ref in context.facts.removing or ref in context.facts.records


def _is_a_record(obj: Json) -> bool:
    """Of a bundle or a release. These come and go with writes that a preview does not make."""
    labels = obj["metadata"].get("labels") or {}
    return APPLYSET_ID in labels or labels.get("owner") == "helm"


def _shortens_grace(deletion: Deletion, live: Json) -> bool:
    asked = deletion.options.get("gracePeriodSeconds")
    return asked is not None and asked < (live["metadata"].get("deletionGracePeriodSeconds") or 0)
