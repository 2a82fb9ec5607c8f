"""Notes what a task declared or would have done, for the later tasks of the run."""

from __future__ import annotations

from dataclasses import replace

from .._core.errors import combine
from .._core.values import ABSENT
from .._merge.assigned import with_invented_as
from .._model.outcome import Applied, State
from .._model.plan import Plan
from .._model.step import Action, Cause, Step
from .._plan.context import Context


def remember(context: Context, applied: Applied, undone: Applied | None) -> None:
    options, memory = context.options, context.memory
    put_back = {step.ref for step in undone.plan.steps} if undone else set()
    for step in applied.plan.steps:
        done = not options.check_mode and applied.outcomes[step].state is State.DONE and step.ref not in put_back
        if options.check_mode:
            _remember_preview(context, step)
        elif done:
            memory.forget_plan(step.ref)
        if step.hook or not (done or (options.check_mode and context.whole_run_previewed)):
            continue
        if step.changed:
            memory.note_change(
                step.ref,
                pruned=step.deletion is not None and step.deletion.cause is Cause.PRUNE and options.state == "present",
            )
        if step.removes:
            memory.forget_declarations(step.ref)
        elif options.state == "present":
            memory.declare(
                step.ref, options.field_manager, context.secrets.learn_and_mask(step.manifest.body), options.supersedes
            )


def check_not_pruned_earlier(context: Context, plan: Plan) -> Plan:
    """An object that moves to a later task's bundle is deleted on the way. Only a preview learns of that in time."""
    problem = (
        "an earlier task of this run prunes this object, and this task creates it again. "
        "To move it to another bundle without deleting it, put this task first."
    )
    moved = [step for step in plan.steps if step.action is Action.CREATE and context.memory.was_pruned(step.ref)]
    if not moved or context.options.supersedes:
        return plan
    if context.whole_run_previewed:
        raise combine([step.manifest.error(f"{problem} If the deletion is meant, set apply: true.") for step in moved])
    return replace(plan, warnings=(*plan.warnings, *(step.manifest.describe(problem) for step in moved)))


def _remember_preview(context: Context, step: Step) -> None:
    if step.action is Action.DELETE:
        context.memory.plan(step.ref, None, new=False)
    elif step.changed and step.expected and not step.hook:
        expected = with_invented_as(step.ref, step.expected, [step.live or {}, step.manifest.body], ABSENT)
        new = bool(step.new_object) or context.memory.is_planned_only(step.ref)
        sealed = context.secrets.learn_and_seal(expected) if context.secrets.covers(expected) else expected
        context.memory.plan(step.ref, sealed, new)
