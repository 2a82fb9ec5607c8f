"""Plans a whole task. Nothing is written, and every object's errors are gathered before any is raised."""

from __future__ import annotations

from collections.abc import Sequence

from .._cluster.answers import ApiError, UnreachableError
from .._cluster.reading import Reading, read_objects
from .._core.errors import KubeplanError, combine
from .._core.objects import CRD, Ref, namespace_ref, ref_of
from .._core.parallel import attempt_all
from .._core.values import Json
from .._manifests.documents import Document
from .bundle import Bundle
from .context import POLICY_KINDS, Context
from .create import plan_create
from .inputs import has_generated_name, prepare
from .model import Manifest, Plan, Skipped, Step
from .objects import plan_object
from .order import Stage, rank, stage_of
from .verify.refusals import explain

NOTHING_WRITTEN = "Nothing was written."


def make_plan(
    context: Context, documents: Sequence[Document], errors: list[KubeplanError]
) -> tuple[Plan, Bundle | None]:
    """`errors` are those of the sources that could not be read."""
    options = context.options
    manifests, skipped, readings = _look(context, documents)
    if options.prune and options.state == "present" and not (manifests or skipped or errors):
        raise KubeplanError(
            f"The input is empty, so prune would delete all of the bundle {options.bundle}. "
            "If that is meant, use state: absent with bundle alone."
        )
    context.inputs = {manifest.ref: manifest for manifest in manifests}
    context.is_lone = len(manifests) + len(skipped) + len(errors) == 1
    if options.state == "present":
        context.creating = {m.ref for m in manifests if readings.get(m.ref) is None and not context.is_pending(m.ref)}
    steps = _plan_objects(context, manifests, readings, skipped)
    faults = [entry.error for entry in sorted(skipped, key=lambda entry: entry.position) if entry.error]
    errors = errors + [error for error in faults if not options.continue_on_error or error.details.get("fatal")]
    bundle = None
    if options.bundle and not errors:
        # What failed or was filtered out is still part of the input, and must not be pruned.
        kept = [*context.inputs, *(entry.ref for entry in skipped if entry.ref)]
        bundle = Bundle(context, kept)
        errors += _check_parent(context, bundle)
        if (options.prune or options.state == "absent") and not faults:
            strays = bundle.plan_strays(steps)
            errors += [stray for stray in strays if isinstance(stray, KubeplanError)]
            steps += [stray for stray in strays if isinstance(stray, Step)]
    if errors:
        raise combine(errors, NOTHING_WRITTEN)
    steps.sort(key=lambda step: (rank(step), step.manifest.position))
    return Plan(context.cluster.settings.server, steps, skipped), bundle


def _look(context: Context, documents: Sequence[Document]) -> tuple[list[Manifest], list[Skipped], dict[Ref, Reading]]:
    """Resolves and reads the input, a second time if the reads show that cached discovery was out of date."""
    if context.options.delete_all:
        selected = _select(context)
        return selected, [], {manifest.ref: manifest.body for manifest in selected}
    while True:
        manifests, skipped = prepare(context, documents)
        named = [(m.resource, m.ref) for m in manifests if not has_generated_name(m) and "get" in m.resource.verbs]
        readings = read_objects(context.cluster, named)
        for reading in readings.values():
            if isinstance(reading, UnreachableError):
                raise reading
        doubtful = (m for m in manifests if _casts_doubt(m, readings.get(m.ref)))
        if not (any(doubtful) and context.cluster.discovery.refresh()):
            return manifests, skipped, readings


def _casts_doubt(manifest: Manifest, reading: Reading) -> bool:
    if isinstance(reading, ApiError):
        return reading.is_unknown_path
    return reading is None and not manifest.resource.built_in


def _select(context: Context) -> list[Manifest]:
    """The live objects that `delete_all` or `label_selectors` picks."""
    options, cluster = context.options, context.cluster
    cluster.discovery.refresh()
    resource = cluster.discovery.resolve_option(options.kind or "", options.api_version)
    if resource.namespaced and not options.namespace:
        raise KubeplanError(f"Deleting every matching {resource.kind} needs namespace.")
    found = cluster.list(resource, options.namespace or "", labels=",".join(options.label_selectors))
    return [Manifest(resource, ref_of(live), live, position=position) for position, live in enumerate(found)]


def _plan_objects(
    context: Context, manifests: list[Manifest], readings: dict[Ref, Reading], skipped: list[Skipped]
) -> list[Step]:
    def plan_one(manifest: Manifest) -> Step:
        reading = readings.get(manifest.ref)
        if isinstance(reading, ApiError):
            reading = _despite(context, manifest, reading)
        elif isinstance(reading, KubeplanError):
            raise reading
        elif reading:
            context.secrets.hide(reading)
        return plan_object(context, manifest, reading)

    steps = []
    # Namespaces and CRDs go first, then quotas and limits: what happens to them decides how the rest is checked.
    homes = [manifest for manifest in manifests if stage_of(manifest) is Stage.HOMES]
    others = [manifest for manifest in manifests if stage_of(manifest) is not Stage.HOMES]
    policies = [manifest for manifest in others if manifest.ref.group_kind in POLICY_KINDS]
    for wave in (homes, policies, [manifest for manifest in others if manifest.ref.group_kind not in POLICY_KINDS]):
        for manifest, step in zip(wave, attempt_all(plan_one, wave, context.cluster.concurrency)):
            if isinstance(step, UnreachableError):
                raise step
            if isinstance(step, KubeplanError):
                skipped.append(Skipped(manifest.position, manifest.ref, error=step))
                continue
            steps.append(step)
            _note_effects(context, step)
    return steps


def _note_effects(context: Context, step: Step) -> None:
    if step.new_object:
        context.creating.add(step.ref)
    if step.changed and step.ref.group_kind == CRD and step.expected:
        context.changing_crds[step.ref] = step.expected
    if step.changed and step.ref.group_kind in POLICY_KINDS:
        context.changing_policies.add(step.ref.namespace or step.ref.name)


def _despite(context: Context, manifest: Manifest, error: ApiError) -> Json | None:
    """An object cannot be read, nor exist, where its Namespace, its CRD or its CRD's new version is only planned."""
    if context.has_pending_home(manifest):
        return None
    if error.is_unknown_path and context.planned_schema(manifest.resource):
        return _read_in_served_version(context, manifest)
    raise explain(context, manifest, error)


def _read_in_served_version(context: Context, manifest: Manifest) -> Json | None:
    served = [r for r in context.cluster.discovery.preferred() if r.group_kind == manifest.ref.group_kind]
    live = served and context.cluster.get(served[0], manifest.ref.namespace, manifest.ref.name)
    return {**live, "apiVersion": manifest.resource.api_version} if live else None


def _check_parent(context: Context, bundle: Bundle) -> list[KubeplanError]:
    if bundle.parent or context.options.state != "present" or context.is_pending(namespace_ref(bundle.ref.namespace)):
        return []
    try:
        plan_create(context, bundle.parent_manifest(bundle.lasting))
    except ApiError:
        # Another run has just created it.
        return []
    except KubeplanError as error:
        return [KubeplanError(f"The bundle cannot be recorded: {error}", **error.details)]
    return []
