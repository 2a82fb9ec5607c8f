"""Plans putting back what a failed task changed. What cannot be put back safely is named in the plan's warnings."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import count

from ..._cluster.answers import ApiError
from ..._cluster.conflicts import MOST_CONFLICTS, pause_after_conflict
from ..._core.objects import DATA_BEARING, JOB, content, is_terminating, same_object, with_metadata
from ..._core.parallel import attempt_all
from ..._core.paths import format_path
from ..._core.values import Json
from ..._merge.diff import diff
from ..._merge.patches import patch_to
from ..._merge.reverting import Reversal, reverted_entries
from ..._model.outcome import Applied, Outcome, State
from ..._model.plan import Phase, Plan, Purpose
from ..._model.step import Action, Cause, Claim, Deletion, Step
from ..._ownership.owners import stored_entries
from ..context import Context
from ..create import described
from ..delete import ask_gate, plan_delete, with_deletion
from ..objects import read_again
from ..verify.refusals import explain
from .restarts import CONFIGURATION_KINDS


class Rollback:
    def __init__(self, context: Context, applied: Applied) -> None:
        self._context = context
        tried = [step for step in applied.plan.steps if step.changed and not step.hook]
        self._tried = {
            step.ref: (step, outcome)
            for step in reversed(tried)
            if (outcome := applied.outcomes[step]).state is not State.PENDING and step.ref.name
        }

    def plan(self) -> Plan:
        context, tried = self._context, [step for step, _outcome in self._tried.values()]
        planned = attempt_all(
            lambda step: self.plan_step(step, read_again(context, step.manifest)), tried, context.cluster.concurrency
        )
        steps = [step for step in planned if isinstance(step, Step) and step.changed]
        # Pods that start from an earlier template must find their earlier configuration.
        steps.sort(key=lambda step: step.removes or step.ref.group_kind not in CONFIGURATION_KINDS)
        left = [text for step in planned for text in (step.warnings if isinstance(step, Step) else [str(step)])]
        phase = Phase(Purpose.ROLLBACK, "rollback", tuple(replace(step, warnings=()) for step in steps), waits=True)
        return Plan(context.cluster.settings.server, (phase,), warnings=tuple(left))

    def plan_step(self, step: Step, now: Json | None) -> Step:
        """The step that undoes what was done to `step`'s object, which is `now` like this."""
        for attempt in count(1):
            try:
                return self._context.with_schema_if_needed(
                    step.resource, partial(self._undo, *self._tried[step.ref], now)
                )
            except ApiError as error:
                if not error.is_race_on(step.ref.name) or attempt == MOST_CONFLICTS:
                    raise explain(self._context, step.manifest, error) from None
            pause_after_conflict(attempt)
            now = read_again(self._context, step.manifest)
        raise AssertionError

    def _undo(self, step: Step, outcome: Outcome, now: Json | None) -> Step:
        before, written = step.live, outcome.written
        if step.action is Action.UPDATE:
            if not (before and now and same_object(before, now)):
                return _left(step, "someone else has deleted it since.")
            # A write that failed may have been carried out all the same.
            return self._revert(step, before, written or step.expected or before, now)
        if not outcome.took_effect:
            appeared = now and not (before and same_object(before, now))
            return _left(step, "it exists, though its write failed.") if appeared else Step(step.manifest)
        if step.manifest.is_job_step or (step.deletion and step.ref.group_kind == JOB):
            return _left(step, "a rollback runs no Job again, and cannot undo what one did.")
        if now and not is_terminating(now) and not (written and self._is_untouched(step, written, now)):
            return _left(step, "someone else has changed it since.")
        if not step.deletion:
            return plan_delete(self._context, step.manifest, now, Cause.ROLLBACK)
        if step.ref.group_kind in DATA_BEARING:
            return _left(step, "it was deleted, and its data cannot be put back.")
        return self._recreate(step, before or {}, now)

    def _is_untouched(self, step: Step, written: Json, now: Json) -> bool:
        owners = self._context.ownership(step.resource, now)
        since = diff(owners.content, content(written, step.resource.has_status), owners.claims, owners.shape)
        return same_object(written, now) and not any(change.by_hand for change in since)

    def _revert(self, step: Step, before: Json, written: Json, now: Json) -> Step:
        context, resource = self._context, step.resource
        if step.manifest.traits.prerequisite:
            return _left(step, "a chart's CRDs are never taken back.")
        owners = context.ownership(resource, now)
        claims, reversal = owners.claims_beside(before), Reversal(owners.shape)
        old, new = content(before, resource.has_status), content(written, resource.has_status)
        target = reversal.reverted(old, new, owners.content, claims)
        fields = ", ".join(map(format_path, reversal.overtaken))
        left = (f"{step.ref}: someone else has changed {fields} since.",) if fields else ()
        patch = patch_to(owners.content, target)
        if not patch.body:
            return Step(step.manifest, warnings=left)
        answer = context.cluster.dry_run.patch(resource, now, patch, context.options.author._replace(strict=False))
        changes = diff(context.shown(resource, now), context.shown(resource, answer), claims, owners.shape)
        entries = reverted_entries(context.options.writer, *map(stored_entries, (before, written, now)))
        undoing = Step(step.manifest, Action.UPDATE, live=now, expected=answer, changes=tuple(changes), warnings=left)
        return replace(undoing, patch=patch, claim=Claim({}, entries=entries) if entries else None)

    def _recreate(self, step: Step, before: Json, now: Json | None) -> Step:
        context = self._context
        body = with_metadata(context.lean(step.resource, before), name=step.ref.name)
        entries = [entry for entry in stored_entries(before) if not entry.get("subresource")]
        undoing = Step(replace(step.manifest, body=body), Action.CREATE, live=now, expected=before, new_object=body)
        undoing = described(context, replace(undoing, claim=Claim({}, entries=entries) if entries else None), before)
        if now is None or is_terminating(now):
            return undoing
        deletion = ask_gate(context, step.manifest, now, Cause.ROLLBACK)
        if not isinstance(deletion, Deletion):
            return _left(step, deletion.reason)
        new, old = (context.secrets.learn_and_hide(context.lean(step.resource, obj)) for obj in (now, before))
        owners = context.ownership(step.resource, now)
        changes = tuple(diff(new, old, owners.claims_beside(before), owners.shape))
        return with_deletion(context, replace(undoing, action=Action.REPLACE, changes=changes), deletion, None)


def _left(step: Step, reason: str) -> Step:
    return Step(step.manifest, warnings=(f"{step.ref}: {reason}",))
