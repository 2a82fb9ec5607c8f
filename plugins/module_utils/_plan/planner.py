"""Plans a whole task. Nothing is written, and every object's errors are gathered before any is raised."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from .._cluster.answers import ApiError, UnreachableError
from .._cluster.reading import Reading, read_objects
from .._core.errors import KubeplanError, combine
from .._core.objects import Ref, namespace_ref, ref_of
from .._core.parallel import attempt_all
from .._core.values import Json
from .._model.manifest import Manifest
from .._model.options import DesiredState
from .._model.order import Stage, stage_of
from .._model.plan import Plan, Skipped
from .._model.step import Action, Cause, Step, Verified
from .._sources.source import Input
from .context import Context
from .delete import plan_delete
from .disown import plan_released
from .facts import POLICY_KINDS
from .inputs import prepare
from .noting import with_note
from .objects import as_the_run_would_find_it, plan_object
from .rollout import restarts
from .rollout.phases import misplaced, phases_of
from .verify.refusals import explain

NOTHING_WRITTEN = "Nothing was written."


def make_plan(context: Context, given: Input) -> tuple[Plan, Context]:
    """The plan, and the context with all the facts that it rests on."""
    return _Planner(context, given).plan()


def plan_departure(context: Context, member: Manifest) -> Step:
    """For a member that has left the input. Its body is the live object."""
    if context.options.state is DesiredState.RELEASED:
        return plan_released(context, member, member.body)
    return plan_delete(context, member, member.body, Cause.PRUNE)


class _Reading(NamedTuple):
    context: Context
    manifests: list[Manifest]
    skipped: list[Skipped]
    warnings: list[str]
    # As the server has them.
    stored: Mapping[Ref, Reading]


class _Planner:
    def __init__(self, context: Context, given: Input) -> None:
        self._given = given
        self._steps: list[Step] = []
        self._spared: list[Ref] = []
        context.secrets.follow(given.traces)
        self._context, self._manifests, self._skipped, warnings, self._readings = _read(context, given)
        self._warnings = [*warnings, *given.warnings]

    def plan(self) -> tuple[Plan, Context]:
        manifests, errors, options = self._manifests, list(self._given.errors), self._context.options
        self._context = self._with_input_facts(is_lone=len(manifests) + len(self._skipped) + len(errors) == 1)
        if options.state is DesiredState.PRESENT:
            errors += misplaced(self._context.facts.inputs)
        self._plan_input()
        faults = [entry.error for entry in sorted(self._skipped, key=lambda entry: entry.position) if entry.error]
        # A wave must not start without all that the waves before it were to do.
        tolerates = options.rollout.continue_on_error and all(manifest.wave is None for manifest in manifests)
        errors += [error for error in faults if not tolerates or error.details.get("fatal")]
        if not (errors or faults):
            errors += self._plan_departures()
        if errors:
            raise combine(errors, NOTHING_WRITTEN)
        context, phases = self._context, phases_of(self._steps, options.waiting.enabled)
        warnings = (*self._warnings, *(context.membership.warnings if context.membership else ()))
        plan = Plan(context.cluster.settings.server, phases, tuple(self._skipped), warnings, spared=tuple(self._spared))
        return plan, context

    def _with_input_facts(self, is_lone: bool) -> Context:
        context, inputs = self._context, {manifest.ref: manifest for manifest in self._manifests}
        if context.options.state is not DesiredState.PRESENT:
            return context.knowing(inputs=inputs, is_lone=is_lone)
        needed = {ref for m in self._manifests for ref in (namespace_ref(m.ref.namespace), m.resource.crd_ref)}
        new = frozenset(ref for ref in inputs if self._readings.get(ref) is None and not context.is_pending(ref))
        return context.knowing(inputs=inputs, is_lone=is_lone, in_use=context.facts.in_use | needed, creating=new)

    def _plan_input(self) -> None:
        context = self._context
        # What happens to Namespaces and CRDs, and then to quotas and limits, decides how the rest is checked.
        first = [m for m in self._manifests if stage_of(m) is Stage.NAMESPACES_AND_CRDS]
        others = [m for m in self._manifests if stage_of(m) is not Stage.NAMESPACES_AND_CRDS]
        policies = [m for m in others if m.ref.group_kind in POLICY_KINDS]
        rest = [m for m in others if m.ref.group_kind not in POLICY_KINDS]
        if context.options.lets_go:
            # A Namespace is judged by what would still be in it.
            self._plan_each(others, self._plan_one)
            self._plan_each(first, self._plan_one)
            return
        self._plan_each(first, self._plan_one)
        self._plan_each(policies, self._plan_one)
        if context.options.rollout.restart_on_change:
            self._plan_with_restarts(rest)
        else:
            self._plan_each(rest, self._plan_one)

    def _plan_with_restarts(self, manifests: list[Manifest]) -> None:
        # The highest count that each configuration has, or that a workload that exists runs with.
        revisions: dict[Ref, int] = {}
        running: set[Ref] = set()
        changing: dict[Ref, Manifest] = {}
        for manifest in (m for m in manifests if not m.traits.hook):
            live = self._live(manifest)
            for ref in restarts.used_by(manifest.body, manifest.ref.namespace):
                seen = restarts.runs_with(live, ref.namespace).get(ref, 0)
                revisions[ref] = max(revisions.get(ref, 0), seen)
                running |= {ref} if ref in restarts.used_by(live or {}, ref.namespace) else set()

        def plan_configuration(manifest: Manifest) -> Step:
            ref = manifest.ref
            revisions[ref] = max(revisions[ref], restarts.revision_of(self._live(manifest)))
            step = self._plan_one(restarts.with_revision(manifest, revisions[ref]))
            if ref in running and restarts.changes_content(step):
                revisions[ref] += 1
                changing[ref] = manifest
                step = self._plan_one(restarts.with_revision(manifest, revisions[ref]))
            return step

        def plan_other(manifest: Manifest) -> Step:
            restarts.check_order(manifest, changing)
            return restarts.with_cause(self._plan_one(restarts.with_revisions(manifest, revisions)))

        self._plan_each([m for m in manifests if m.ref in revisions], plan_configuration)
        self._plan_each([m for m in manifests if m.ref not in revisions], plan_other)

    def _live(self, manifest: Manifest) -> Json | None:
        stored = self._readings.get(manifest.ref)
        return as_the_run_would_find_it(self._context, manifest, stored if isinstance(stored, dict) else None)

    def _plan_each(self, manifests: Sequence[Manifest], plan: Callable[[Manifest], Step]) -> None:
        """One pass. What it plans is among the facts of the next."""
        if not manifests:
            return
        context, known = self._context, self._context.facts.changing
        steps = attempt_all(plan, manifests, context.cluster.concurrency)
        changing = context.facts.after([step for step in steps if isinstance(step, Step)]).changing
        if changing.keys() != known.keys():
            # Admission may accept an object once another has changed, which was not known a moment ago.
            self._context = context.knowing(changing=changing)
            refused = [manifest for manifest, step in zip(manifests, steps) if _may_be_lifted(step)]
            again = iter(attempt_all(plan, refused, context.cluster.concurrency))
            steps = [next(again) if _may_be_lifted(step) else step for step in steps]
        planned = []
        for manifest, step in zip(manifests, steps):
            if isinstance(step, UnreachableError):
                raise step
            if isinstance(step, KubeplanError):
                self._skipped.append(Skipped(manifest.position, manifest.ref, error=step))
            elif step.changed or step.removes or step.action is Action.HELD or self._is_named(step.ref):
                planned += [*step.brings, step]
            else:
                # An object that was only a candidate for deletion, and stays, is no part of the plan.
                self._warnings += step.warnings
        self._steps += planned
        self._spared += [step.ref for step in steps if isinstance(step, Step) and step.spared]
        self._context = replace(context, facts=context.facts.after(planned))

    def _is_named(self, ref: Ref) -> bool:
        return ref in self._context.facts.inputs and not self._context.options.deletion.delete_all

    def _plan_one(self, manifest: Manifest) -> Step:
        context, reading = self._context, self._readings.get(manifest.ref)
        if isinstance(reading, ApiError):
            if reading.is_not_permitted and not context.awaits_namespace_or_crd(manifest):
                return _unreadable(context, manifest, reading)
            reading = _despite(context, manifest, reading)
        elif isinstance(reading, KubeplanError):
            raise reading
        stored = reading
        return with_note(context, manifest, self._live(manifest), lambda noted: plan_object(context, noted, stored))

    def _plan_departures(self) -> list[KubeplanError]:
        context, blank = self._context, self._given.blank
        if context.membership is None:
            return []
        # What was filtered out is still part of the input.
        declared = {ref for ref, m in context.facts.inputs.items() if not m.traits.hook}
        departed = context.membership.departed(context, declared | {entry.ref for entry in self._skipped if entry.ref})
        # One object can be served by two groups, as Events are.
        uids = {step.live["metadata"].get("uid") for step in self._steps if step.live and not step.hook} - {None}
        start = len(self._manifests) + len(self._skipped)
        departed = [replace(m, position=start) for m in departed if m.body["metadata"].get("uid") not in uids]
        departed = [member for member in departed if not context.other_units.declare(member.ref)]
        used = {member.ref for member in departed if context.other_units.use(member.ref)}
        self._context = context.knowing(in_use=context.facts.in_use | used)
        if departed and blank:
            self._warnings.append(
                f"Nothing was pruned, since {', '.join(blank)} holds nothing at all, as when whatever writes it has "
                "failed. If it is meant to be empty, leave it out, or put a comment in it."
            )
            return []
        for member in departed:
            context.secrets.learn_from(member.body)
        known = len(self._skipped)
        # Each is judged by what stays of the later stages: a held workload, or the content of a Namespace.
        for stage in sorted(Stage, reverse=True):
            batch = [m for m in departed if stage_of(m) is stage]
            self._plan_each(batch, lambda member: plan_departure(self._context, member))
        return [entry.error for entry in self._skipped[known:] if entry.error]


def _read(context: Context, given: Input) -> _Reading:
    """Resolves and reads the input, a second time if the reads show that cached discovery was out of date."""
    while True:
        manifests, skipped, warnings = prepare(context, given.documents)
        opened = context.membership.open(context, manifests) if context.membership else context
        if context.options.deletion.delete_all:
            manifests, skipped = _select(opened), []
        found = _read_stored(context, manifests)
        doubtful = (m for m in manifests if _casts_doubt(m, found.get(m.ref)))
        if not (any(doubtful) and context.cluster.discovery.refresh()):
            return _Reading(opened, manifests, skipped, warnings, found)


def _read_stored(context: Context, manifests: list[Manifest]) -> dict[Ref, Reading]:
    """All secrets are learned here, before any object is planned, so that the order of the input plays no part."""
    cluster = context.cluster
    # What a selector picks has just been read, unless that is a planned object.
    picked = [m for m in manifests if context.options.deletion.delete_all and not cluster.planned_object(m.ref)]
    found: dict[Ref, Reading] = {manifest.ref: manifest.body for manifest in picked}
    named = (m for m in manifests if m.body["metadata"].get("name") and "get" in m.resource.verbs)
    wanted = dict.fromkeys((m.resource, m.ref) for m in named if m.ref not in found)
    found.update(read_objects(cluster.stored, list(wanted)))
    for ref, reading in found.items():
        if isinstance(reading, UnreachableError):
            raise reading
        for version in (reading, cluster.planned_object(ref)):
            if isinstance(version, dict):
                context.secrets.learn_from(version)
    return found


def _casts_doubt(manifest: Manifest, reading: Reading) -> bool:
    if isinstance(reading, ApiError):
        return reading.is_unknown_path
    return reading is None and not manifest.resource.built_in


def _select(context: Context) -> list[Manifest]:
    """The live objects that `delete_all` or `label_selectors` picks."""
    options, cluster = context.options, context.cluster
    cluster.discovery.refresh()
    resource = cluster.discovery.resolve_option(options.input.kind or "", options.input.api_version)
    if resource.namespaced and not options.input.namespace:
        raise KubeplanError(f"Deleting every matching {resource.kind} needs namespace.")
    found = cluster.list(resource, options.input.namespace or "", labels=",".join(options.input.label_selectors))
    return [Manifest(resource, ref_of(live), live, position=position) for position, live in enumerate(found)]


def _may_be_lifted(step: Step | KubeplanError) -> bool:
    return isinstance(step, KubeplanError) and "status" in step.details


def _unreadable(context: Context, manifest: Manifest, error: ApiError) -> Step:
    options = context.options
    if options.check_mode and options.review.skips_unreadable:
        return Step(manifest, Action.UNKNOWN, Verified.NONE, note="this account may not read it")
    refusal = explain(context, manifest, error)
    hint = " With unreadable: skip, a preview passes over it." if options.check_mode else ""
    raise KubeplanError(f"{refusal}{hint}", **refusal.details)


def _despite(context: Context, manifest: Manifest, error: ApiError) -> Json | None:
    """An object cannot be read, nor exist, where its Namespace, its CRD or its CRD's new version is only planned."""
    if context.awaits_namespace_or_crd(manifest):
        return None
    if not (error.is_unknown_path and context.planned_schema(manifest.resource)):
        raise explain(context, manifest, error)
    served = context.cluster.stored.discovery.served(manifest.ref.group_kind)
    live = served and context.cluster.stored.get(served, manifest.ref.namespace, manifest.ref.name)
    return {**live, "apiVersion": manifest.resource.api_version} if live else None
