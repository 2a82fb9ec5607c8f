"""Notes what a task declared or would have done, for the later tasks of the run."""

from __future__ import annotations

from dataclasses import replace

from .._core.errors import combine
from .._core.values import Json, dig
from .._model.options import DesiredState
from .._model.outcome import State
from .._model.step import Action, Cause
from .._ownership.marks import RELEASE_PATHS
from .done import Done
from .job import Planned
from .memory import Previewed


def remember(done: Done, previewed: Previewed, whole_run_previewed: bool) -> None:
    options, earlier = done.planned.context.options, done.planned.context.earlier
    for ref, planned in done.planned.effects.items() if options.check_mode else ():
        previewed.add(ref, planned)
    put_back = {step.ref for step in done.undone.plan.steps} if done.undone else set()
    for step in done.applied.plan.steps:
        outcome = done.applied.outcomes.get(step)
        is_written = outcome is not None and outcome.state is State.DONE and step.ref not in put_back
        if is_written:
            previewed.forget(step.ref)
        if step.hook or step.operation or not (is_written or (options.check_mode and whole_run_previewed)):
            continue
        if step.changed:
            pruned = (
                step.deletion is not None
                and step.deletion.cause is Cause.PRUNE
                and options.state is DesiredState.PRESENT
            )
            earlier.note_change(step.ref, _set_of(step.live) if pruned else "")
        if step.removes:
            earlier.forget_declarations(step.ref)
        elif options.state is DesiredState.PRESENT and step.ref in done.planned.context.facts.inputs:
            earlier.declare(step.ref, options.ownership.field_manager, step.manifest.body, options.ownership.supersedes)


def check_not_pruned_earlier(planned: Planned, whole_run_previewed: bool) -> Planned:
    """An object that moves to a later task's bundle is deleted on the way. Only a preview learns of that in time."""
    problem = (
        "an earlier task of this run prunes this object, and this task creates it again. "
        "To move it without deleting it, put this task first."
    )
    context, plan, ownership = planned.context, planned.plan, planned.context.options.ownership
    created = [step for step in plan.steps if step.action is Action.CREATE and not step.hook]
    moved = [step for step in created if context.earlier.pruned_from(step.ref)]
    if ownership.helm_release:
        # What comes back to the release that it has left, as in a rollback, does not move.
        moved = [step for step in moved if context.earlier.pruned_from(step.ref) != _set_of(step.new_object)]
        remedy = "Give it take_ownership: true. If the deletion is meant, make it in a run of its own."
    else:
        moved, remedy = [] if ownership.supersedes else moved, "If the deletion is meant, set apply: true."
    if not moved:
        return planned
    if whole_run_previewed:
        raise combine([step.manifest.error(f"{problem} {remedy}") for step in moved])
    warnings = (*plan.warnings, *(step.manifest.describe(problem) for step in moved))
    return replace(planned, plan=replace(plan, warnings=warnings))


def _set_of(obj: Json | None) -> str:
    return "/".join(filter(None, (dig(obj, *path) for path in RELEASE_PATHS))) or "a bundle"
