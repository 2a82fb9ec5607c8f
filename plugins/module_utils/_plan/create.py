"""Plans an object that does not exist."""

from __future__ import annotations

from dataclasses import replace

from .._cluster.answers import ApiError
from .._core.objects import CRD, MANAGED_BY_PATH, PART_OF_PATH, with_metadata, without_marks
from .._core.values import Json, clone
from .._merge.assigned import to_be_assigned
from .._merge.diff import diff
from .._merge.targets import all_fields
from .._model.manifest import Manifest
from .._model.options import Mode
from .._model.step import Action, Step, Verified
from .._ownership.claims import UNCLAIMED, Claims
from .._ownership.marks import marked
from .._ownership.owners import key_trees, new_entry
from .._ownership.shapes import Shape
from .context import Context
from .verify.local_checks import check_locally
from .verify.refusals import (
    explain,
    is_missing_namespace,
    missing_prerequisite,
    unverified_warnings,
    waits_for_the_plan,
)

# Where an object of a planned Namespace is dry-run instead. It exists on every cluster.
_STAND_IN_NAMESPACE = "default"


def new_object(context: Context, manifest: Manifest) -> Json:
    body = clone(manifest.body, keep_nulls=False) if context.options.ownership.mode is Mode.MERGE else manifest.body
    if not manifest.ref.name:
        return body  # A review's metadata must stay empty.
    # A hook is not managed: it is run, and no bundle or release holds it.
    return with_metadata(body if manifest.traits.hook else marked(body, None, context.options), name=manifest.ref.name)


def refusal_if_fresh(context: Context, manifest: Manifest, body: Json) -> ApiError | None:
    """Why the server would not create the object if its name were free. It validates before it looks at the name."""
    try:
        context.cluster.dry_run.create(manifest.resource, body, context.options.author._replace(applies=False), True)
    except ApiError as error:
        return None if error.reason == "AlreadyExists" else error
    return None


def plan_create(context: Context, manifest: Manifest, name_is_taken: bool = False) -> Step:
    """`name_is_taken` by an object that will be gone by the time that this one is created."""
    body = new_object(context, manifest)
    step = Step(manifest, Action.CREATE, new_object=body)
    if manifest.resource.is_unknown:
        warning = (
            f"{manifest.ref} cannot be checked yet: the cluster lacks its kind, which what runs before it must bring."
        )
        shown = manifest.with_unknowns(context.secrets.hide(manifest.body))
        changes = tuple(diff({}, shown, UNCLAIMED, Shape(False, None)))
        step = replace(step, verified=Verified.NONE, expected=body, warnings=(warning,))
        return replace(step, fingerprint=shown, changes=changes)
    if context.awaits_namespace_or_crd(manifest):
        step = _checked_elsewhere(context, replace(step, depends_on_plan=True), body)
    elif not name_is_taken and _is_its_own_check(context):
        step = replace(step, unchecked=True)
    else:
        step = _dry_run(context, step, body, name_is_taken)
    if not step.expected:
        fields = all_fields(body, context.shape(manifest.resource))
        entry = new_entry(context.options.ownership.field_manager, "Apply", body, fields)
        step = replace(step, expected=with_metadata(body, managedFields=[entry]))
    return described(context, step, step.expected or {})


def described(context: Context, step: Step, created: Json) -> Step:
    """With its fingerprint and changes. The managedFields of the `created` object tell how lists are keyed."""
    manifest, body = step.manifest, step.new_object or {}
    # A generated name is left out, so that the id does not depend on it.
    shown = manifest.with_unknowns(
        context.secrets.hide(with_metadata(body, name=manifest.body["metadata"].get("name")))
    )
    if manifest.ref.group_kind == CRD:
        return replace(step, fingerprint=shown)
    claims, shape = Claims(key_trees(created)), context.shape(manifest.resource)
    assigned = to_be_assigned(manifest.ref, body)
    declared = diff({}, without_marks(shown, MANAGED_BY_PATH, PART_OF_PATH), claims, shape)
    unknown = {change.path for change in assigned}
    return replace(step, fingerprint=shown, changes=(*(c for c in declared if c.path not in unknown), *assigned))


def _is_its_own_check(context: Context) -> bool:
    """If a new object is a task's only write, the server's refusal of it leaves nothing half done."""
    options = context.options
    # A plan that needs approval may have to be shown before any write.
    only_writes = (
        not (options.check_mode or options.review.reviewed or context.membership) and options.review.expect_plan is None
    )
    return options.rollout.fast_path and only_writes and context.facts.is_lone


def _dry_run(context: Context, step: Step, body: Json, name_is_taken: bool) -> Step:
    manifest = step.manifest
    try:
        if not name_is_taken:
            step = replace(step, expected=context.cluster.dry_run.create(step.resource, body, context.options.author))
        elif refusal := refusal_if_fresh(context, manifest, body):
            raise refusal
    except ApiError as error:
        if error.status == 409 and not error.is_from_admission:
            raise
        depends = waits_for_the_plan(context, manifest, error)
        if not depends and manifest.traits.follows_a_program and _lacks_another_object(manifest, error):
            warning = f"{manifest.ref} was checked against its schema only, since a hook must first bring what it needs"
            verified = check_locally(context, manifest, body)
            return replace(step, depends_on_plan=True, verified=verified, warnings=(f"{warning}: {error.message}.",))
        if not (depends or error.is_dry_run_refused or (error.is_not_permitted and context.options.check_mode)):
            raise explain(context, manifest, error) from None
        verified, warnings = check_locally(context, manifest, body), unverified_warnings(manifest, error)
        return replace(step, depends_on_plan=depends, verified=verified, warnings=warnings)
    if context.planned_schema(manifest.resource):
        # The dry run went by the CRD as it is, not as it will be.
        return replace(step, verified=check_locally(context, manifest, body))
    return step


def _lacks_another_object(manifest: Manifest, error: ApiError) -> bool:
    return is_missing_namespace(error) or missing_prerequisite(manifest, error) is not None


def _checked_elsewhere(context: Context, step: Step, body: Json) -> Step:
    """The Namespace or the CRD is only planned. With a served kind, the server can still validate the content."""
    manifest = step.manifest
    if not context.planned_schema(manifest.resource) and manifest.ref.namespace not in ("", _STAND_IN_NAMESPACE):
        moved = with_metadata(body, namespace=_STAND_IN_NAMESPACE)
        try:
            answer = context.cluster.dry_run.create(step.resource, moved, context.options.author, quiet=True)
        except ApiError as error:
            # Permissions, quotas and policies there say nothing about the real Namespace.
            if error.is_bad_input and not error.is_from_admission and "already allocated" not in error.message:
                raise explain(context, manifest, error) from None
        else:
            expected = with_metadata(answer, namespace=manifest.ref.namespace)
            return replace(step, expected=expected, verified=Verified.SCHEMA)
    return replace(step, verified=check_locally(context, manifest, body))
