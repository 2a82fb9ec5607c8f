"""Plans an object that does not exist."""

from __future__ import annotations

from .._cluster.answers import ApiError
from .._cluster.client import write_options
from .._core.objects import CRD, MANAGED_BY_PATH, PART_OF_PATH, with_metadata, without_marks
from .._core.sensitive import masked
from .._core.values import Json, clone
from .._merge.assigned import to_be_assigned
from .._merge.diff import diff
from .._merge.targets import all_fields
from .._model.options import Mode
from .._ownership.claims import Claims
from .._ownership.marks import marked
from .._ownership.owners import key_trees, new_entry, stored_entries
from .context import Context
from .model import Manifest, Step
from .verify.local_checks import check_locally
from .verify.refusals import explain, unverified_warnings, waits_for_the_plan

# Where an object of a planned Namespace is dry-run instead. It exists on every cluster.
_STAND_IN_NAMESPACE = "default"


def new_object(context: Context, manifest: Manifest) -> Json:
    body = clone(manifest.body, keep_nulls=False) if context.options.mode is Mode.MERGE else manifest.body
    if not manifest.ref.name:
        return body  # A review's metadata must stay empty.
    return with_metadata(marked(body, None, context.options), name=manifest.ref.name)


def send_create(context: Context, manifest: Manifest, body: Json, dry_run: bool, quiet: bool = False) -> Json:
    options, cluster = context.options, context.cluster
    write = write_options(options.writer, dry_run, options.strict_fields)
    about = None if quiet else str(manifest.ref)
    if options.mode is Mode.MANAGED and "patch" in manifest.resource.verbs:
        return cluster.apply_new(manifest.resource, body, write, about)
    return cluster.create(manifest.resource, body, write, about)


def refusal_if_fresh(context: Context, manifest: Manifest, body: Json) -> ApiError | None:
    """Why the server would not create the object if its name were free. It validates before it looks at the name."""
    write = write_options(context.options.writer, dry_run=True, strict=context.options.strict_fields)
    try:
        context.cluster.create(manifest.resource, body, write, None)
    except ApiError as error:
        return None if error.reason == "AlreadyExists" else error
    return None


def plan_create(context: Context, manifest: Manifest, name_is_taken: bool = False) -> Step:
    """`name_is_taken` by an object that will be gone by the time that this one is created."""
    body = new_object(context, manifest)
    step = Step(manifest, "create", new_object=body, declared=body)
    if context.has_pending_home(manifest):
        step.depends_on_plan = True
        step.verified = _check_homeless(context, manifest, step)
    elif not name_is_taken and _is_its_own_check(context):
        step.unchecked = True
    else:
        _dry_run(context, step, body, name_is_taken)
    if not step.expected:
        fields = all_fields(body, context.shape(manifest.resource))
        step.expected = with_metadata(
            body, managedFields=[new_entry(context.options.field_manager, "Apply", body, fields)]
        )
    describe_create(context, step, body, step.expected)
    return step


def describe_create(context: Context, step: Step, body: Json, created: Json) -> None:
    """Sets the step's fingerprint and changes. The managedFields of the `created` object tell how lists are keyed."""
    manifest = step.manifest
    # A generated name is left out, so that the id does not depend on it.
    shown = context.secrets.hide(with_metadata(body, name=manifest.body["metadata"].get("name")))
    step.fingerprint = masked(shown) if context.secrets.covers(body) else shown
    if manifest.ref.group_kind == CRD:
        return
    claims, shape = Claims(key_trees(created)), context.shape(manifest.resource)
    assigned = to_be_assigned(manifest.ref, body)
    declared = diff({}, without_marks(shown, MANAGED_BY_PATH, PART_OF_PATH), claims, shape)
    unknown = {change.path for change in assigned}
    step.changes = [change for change in declared if change.path not in unknown] + assigned


def _is_its_own_check(context: Context) -> bool:
    """If a new object is a task's only write, the server's refusal of it leaves nothing half done."""
    options = context.options
    # A plan that needs approval may have to be shown before any write.
    only_writes = not (options.check_mode or options.bundle) and options.expect_plan is None
    return options.fast_path and only_writes and context.is_lone


def _dry_run(context: Context, step: Step, body: Json, name_is_taken: bool) -> None:
    manifest = step.manifest
    try:
        if not name_is_taken:
            step.expected = send_create(context, manifest, body, dry_run=True)
        elif refusal := refusal_if_fresh(context, manifest, body):
            raise refusal
    except ApiError as error:
        if error.status == 409 and not error.is_from_admission:
            raise
        step.depends_on_plan = waits_for_the_plan(context, manifest, error)
        unverifiable = error.is_dry_run_refused or (error.is_not_permitted and context.options.check_mode)
        if not (step.depends_on_plan or unverifiable):
            raise explain(context, manifest, error) from None
        step.verified = check_locally(context, manifest, body)
        step.warnings += unverified_warnings(manifest, error)
        return
    if context.planned_schema(manifest.resource):
        # The dry run went by the CRD as it is, not as it will be.
        step.verified = check_locally(context, manifest, body)


def _check_homeless(context: Context, manifest: Manifest, step: Step) -> str:
    """The Namespace or the CRD is only planned. With a served kind, the server can still validate the content."""
    body = step.new_object or {}
    namespace = manifest.ref.namespace
    if not context.planned_schema(manifest.resource) and namespace not in ("", _STAND_IN_NAMESPACE):
        try:
            answer = send_create(
                context, manifest, with_metadata(body, namespace=_STAND_IN_NAMESPACE), True, quiet=True
            )
        except ApiError as error:
            # Permissions, quotas and policies there say nothing about the real Namespace.
            if error.is_bad_input and not error.is_from_admission and "already allocated" not in error.message:
                raise explain(context, manifest, error) from None
        else:
            step.expected = with_metadata(body, managedFields=stored_entries(answer))
            return "schema"
    return check_locally(context, manifest, body)
