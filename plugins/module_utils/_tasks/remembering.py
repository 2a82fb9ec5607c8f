"""Notes what a task declared or would have done, for the later tasks of the run."""

from __future__ import annotations

from .._core.values import ABSENT
from .._merge.assigned import with_invented_as
from .._plan.bundle import Bundle, Scope
from .._plan.context import Context
from .._plan.model import Plan, Step


def remember(context: Context, plan: Plan, bundle: Bundle | None) -> None:
    options, memory = context.options, context.memory
    for step in plan.steps:
        if options.check_mode:
            _remember_preview(context, step)
        elif step.outcome == "done":
            memory.forget_plan(step.ref)
        if step.outcome != "done" and not (options.check_mode and context.whole_run_previewed):
            continue
        if step.removes:
            memory.forget_declarations(step.ref)
        elif options.state == "present":
            declared = context.secrets.mask(step.manifest.body)
            memory.declare(step.ref, options.field_manager, declared, options.supersedes)
    if bundle and options.check_mode:
        memory.plan(
            bundle.ref, bundle.parent_manifest(bundle.lasting | Scope.recorded_in(bundle.parent)).body, new=False
        )


def _remember_preview(context: Context, step: Step) -> None:
    if step.action == "delete":
        context.memory.plan(step.ref, None, new=False)
    elif step.changed and step.expected:
        expected = with_invented_as(step.ref, step.expected, [step.live or {}, step.manifest.body], ABSENT)
        new = bool(step.new_object) or context.memory.is_planned_only(step.ref)
        sealed = context.secrets.seal(expected) if context.secrets.covers(expected) else expected
        context.memory.plan(step.ref, sealed, new)
