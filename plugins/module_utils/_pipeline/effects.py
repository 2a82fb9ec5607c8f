"""What a plan would leave on the cluster."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from .._cluster.planned import PlannedCluster, PlannedObject
from .._core.objects import CRD, NAMESPACE, Ref
from .._core.paths import value_at
from .._core.values import Json, clone, dig
from .._merge.assigned import to_be_assigned, with_invented_as
from .._model.change import KNOWN_AFTER_APPLY
from .._model.plan import Plan
from .._model.step import Action, Step


def effects_of(plan: Plan, records: Mapping[Ref, Json | None], cluster: PlannedCluster) -> dict[Ref, PlannedObject]:
    """`cluster` is the one that the plan was made on."""
    effects = {ref: PlannedObject(obj) for ref, obj in records.items()}
    # A review is answered, and never stored.
    for step in (step for step in plan.steps if step.changed and "get" in step.resource.verbs):
        if step.deletion:
            effects.update(dict.fromkeys(_planned_inside(step, cluster), PlannedObject(None)))
        if step.action in (Action.DELETE, Action.EVICT) or _is_cleaned_up(step):
            effects[step.ref] = PlannedObject(None, collected=_collected(step))
        elif step.expected and not step.operation:
            is_new = bool(step.new_object) or cluster.is_planned_only(step.ref)
            effects[step.ref] = PlannedObject(_as_read(step, step.expected), is_new, _collected(step))
    return effects


def _as_read(step: Step, expected: Json) -> Json:
    """What the server has yet to assign reads as a stand-in, whether or not a dry run has invented a value for it."""
    obj = with_invented_as(step.ref, expected, [step.live or {}, step.manifest.body], KNOWN_AFTER_APPLY)
    if unassigned := to_be_assigned(step.ref, obj):
        obj = clone(obj)
        for change in unassigned:
            value_at(obj, change.path[:-1])[change.path[-1]] = KNOWN_AFTER_APPLY
    return obj


def _is_cleaned_up(step: Step) -> bool:
    hook = step.manifest.traits.hook
    return bool(step.cleanup and hook and "hook-succeeded" in hook.delete_policies)


def _collected(step: Step) -> str | None:
    takes_along = step.deletion and step.deletion.options.get("propagationPolicy") != "Orphan"
    return dig(step.live, "metadata", "uid") if takes_along else None


def _planned_inside(step: Step, cluster: PlannedCluster) -> Iterator[Ref]:
    """What earlier plans put in a Namespace, or made of a CRD's kind, goes with it."""
    if step.ref.group_kind == NAMESPACE:
        yield from (ref for ref in cluster.planned_refs() if ref.namespace == step.ref.name)
    elif step.ref.group_kind == CRD:
        yield from cluster.planned_refs((dig(step.live, "spec", "group"), dig(step.live, "spec", "names", "kind")))
