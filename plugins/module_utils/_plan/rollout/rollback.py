"""Plans putting back what a failed task changed.

What is left on purpose is named in the plan's warnings. What could not be planned is skipped, with its error.
"""

from __future__ import annotations

from dataclasses import replace

from ..._cluster.answers import ApiError
from ..._core.errors import KubeplanError, listed
from ..._core.objects import (
    CRD,
    DATA_BEARING,
    JOB,
    SERVICE,
    content,
    is_terminating,
    ref_of,
    same_object,
    with_metadata,
)
from ..._core.parallel import attempt_all
from ..._core.paths import format_path, value_at
from ..._core.values import ABSENT, Json, dig, without
from ..._deletion.candidate import Candidate
from ..._deletion.gate import objection_to
from ..._deletion.stateful_sets import STATEFUL_SET, TEMPLATES_PATH, claims_scaled_away, deletes_claims
from ..._merge.diff import diff
from ..._merge.exclusive import with_field
from ..._merge.patches import patch_to
from ..._merge.reverting import Reversal, reverted_entries
from ..._model.outcome import Applied, Outcome
from ..._model.plan import Phase, Plan, Purpose, Skipped
from ..._model.step import Action, Cause, Claim, Deletion, Step
from ..._ownership.holds import hold_on
from ..._ownership.managers import Role, classify
from ..._ownership.owners import stored_entries
from ..context import Context
from ..crds import loss_under
from ..create import described
from ..delete import ask_gate, plan_delete, with_deletion
from ..objects import despite_races, read_again
from ..verify.dependencies import is_taken, may_consult_others
from ..verify.probes import refusal_as_new
from ..verify.refusals import explain
from .restarts import CONFIGURATION_KINDS, used_by


class Rollback:
    def __init__(self, context: Context, applied: Applied) -> None:
        self._context = context
        tried = [step for step in applied.plan.steps if step.changed and _can_be_put_back(step)]
        self._tried = {
            step.ref: (step, outcome)
            for step in reversed(tried)
            if ((outcome := applied.outcomes[step]).took_effect or outcome.uncertain) and step.ref.name
        }

    def plan(self) -> Plan:
        context, tried = self._context, [step for step, _outcome in self._tried.values()]
        planned = attempt_all(
            lambda step: self.plan_step(step, read_again(context, step.manifest)), tried, context.cluster.concurrency
        )
        faults = [Skipped(0, s.ref, error=e) for s, e in zip(tried, planned) if isinstance(e, KubeplanError)]
        undoing = _sparing_what_is_used([step for step in planned if isinstance(step, Step)])
        steps = [step for step in undoing if step.changed]
        # Pods that start from an earlier template must find their earlier configuration.
        steps.sort(key=lambda step: step.removes or step.ref.group_kind not in CONFIGURATION_KINDS)
        left = [text for step in undoing for text in step.warnings]
        phase = Phase(Purpose.ROLLBACK, "rollback", tuple(replace(step, warnings=()) for step in steps), waits=True)
        return Plan(context.cluster.settings.server, (phase,), tuple(faults), tuple(left))

    def plan_step(self, step: Step, now: Json | None) -> Step:
        """The step that undoes what was done to `step`'s object, which is `now` like this."""

        def undo(live: Json | None) -> Step:
            undoing = self._undo(*self._tried[step.ref], live)
            return undoing if undoing.changed else replace(undoing, live=live, expected=live)

        return despite_races(self._context, step.manifest, undo, now)

    def _undo(self, step: Step, outcome: Outcome, now: Json | None) -> Step:
        before, written = step.live, outcome.written
        if now and not is_terminating(now) and (hold := hold_on(now)):
            return _left(step, f"it is held: {hold}.")
        if step.incidental:
            return _left(step, "it has grown, and a claim cannot shrink.")
        if step.deletion and step.deletion.orphans and before and written and now and same_object(written, now):
            # A swapped StatefulSet is put back in place, for its Pods' sake, and keeps the size of its claims.
            grown = with_field(before, TEMPLATES_PATH, dig(written, *TEMPLATES_PATH))
            return self._revert(step, grown, written, now)
        if step.action is Action.UPDATE:
            if not (before and now and same_object(before, now)):
                return _left(step, "someone else has deleted it since.")
            return self._revert(step, before, written or step.expected or before, now)
        return self._undo_creation_or_deletion(step, outcome, now)

    def _undo_creation_or_deletion(self, step: Step, outcome: Outcome, now: Json | None) -> Step:
        before, written = step.live, outcome.written
        is_there = now is not None and not is_terminating(now)
        if not outcome.took_effect and (same_object(before or {}, now or {}) if is_there else not step.deletion):
            # The uncertain write was not carried out.
            return Step(step.manifest)
        if step.manifest.is_job_step or (step.deletion and step.ref.group_kind == JOB):
            return _left(step, "a rollback runs no Job again, and cannot undo what one did.")
        if is_there and not (step.new_object and written):
            return _left(step, "an object of that name exists, which may be someone else's.")
        if is_there and not self._is_untouched(step, written or {}, now or {}):
            return _left(step, "someone else has changed it since.")
        if not step.deletion:
            return plan_delete(self._context, step.manifest, now, Cause.ROLLBACK)
        if step.new_object and written and not is_there:
            return _left(step, "someone else has deleted it since.")
        if step.ref.group_kind in DATA_BEARING:
            return _left(step, "it was deleted, and its data cannot be put back.")
        undoing = self._recreate(step, before or {}, now)
        lost = f"{step.ref}: {listed(step.deletion.takes)} went with it, and cannot be put back."
        return replace(undoing, warnings=(*undoing.warnings, lost)) if step.deletion.takes else undoing

    def _is_untouched(self, step: Step, written: Json, now: Json) -> bool:
        """Controllers write to every new object, and an unknown one may add its marks."""
        owners, options = self._context.ownership(step.resource, now), self._context.options
        for change in diff(owners.content, content(written, step.resource.has_status), owners.claims, owners.shape):
            role = classify(
                {"manager": change.set_by}, options.ownership.field_manager, options.ownership.hand_managers, False
            ).role
            is_declared = change.op != "remove" and value_at(step.new_object, change.path) is not ABSENT
            by_another_run = owners.claims.at(change.path).ours() is not None
            if role is not Role.CONTROLLER and (is_declared or by_another_run or role is not Role.UNKNOWN):
                return False
        return same_object(written, now)

    def _revert(self, step: Step, before: Json, written: Json, now: Json) -> Step:
        context, resource = self._context, step.resource
        if step.manifest.traits.prerequisite:
            return _left(step, "a chart's CRDs are never taken back.")
        owners = context.ownership(resource, now)
        claims, reversal = owners.claims_beside(before), Reversal(owners.shape)
        old, new = content(before, resource.has_status), content(written, resource.has_status)
        target = reversal.reverted(old, new, owners.content, claims)
        fields = ", ".join(map(format_path, reversal.overtaken))
        left: tuple[str, ...] = (f"{step.ref}: someone else has changed {fields} since.",) if fields else ()
        if step.ref.group_kind == CRD and (loss := loss_under(context, now, target)):
            return _left(step, f"its earlier schema would drop {loss.description}.")
        if step.ref.group_kind == STATEFUL_SET and (reason := self._objection_to_scaling(now, target)):
            size = {name: now["spec"][name] for name in ("replicas", "ordinals") if name in now["spec"]}
            target = {**target, "spec": {**without(target["spec"], "ordinals"), **size}}
            left = (*left, f"{step.ref}: it keeps its replicas, since {reason}")
        patch = patch_to(owners.content, target)
        if not patch.body:
            return Step(step.manifest, warnings=left)
        takes_back = False
        try:
            answer = context.cluster.dry_run.patch(resource, now, patch, context.options.author._replace(strict=False))
        except ApiError as error:
            takes_back = self._takes_back_a_value(step, error)
            if not (takes_back or error.is_dry_run_refused):
                raise
            answer = target
        changes = diff(context.shown(resource, now), context.shown(resource, answer), claims, owners.shape)
        entries = reverted_entries(context.options.writer, *map(stored_entries, (before, written, now)))
        undoing = Step(step.manifest, Action.UPDATE, live=now, expected=answer, changes=tuple(changes), warnings=left)
        claim = Claim({}, entries=entries) if entries else None
        return replace(undoing, patch=patch, claim=claim, depends_on_plan=takes_back, goes_last=takes_back)

    def _takes_back_a_value(self, step: Step, error: ApiError) -> bool:
        """The object that it gave the value to still has it, until that is put back too."""
        takers = (other for other, _outcome in self._tried.values() if other.goes_last and other is not step)
        is_refused = may_consult_others(error) or is_taken(error)
        return is_refused and any(taker.ref.group_kind == step.ref.group_kind for taker in takers)

    def _objection_to_scaling(self, now: Json, target: Json) -> str:
        if not deletes_claims(now, target):
            return ""
        claims = self._context.dependents.claims_in(now["metadata"]["namespace"])
        if claims is None:
            return "their claims, which cannot be listed, would go with them."
        for claim in claims_scaled_away(now, target, claims):
            if objection := objection_to(Candidate(ref_of(claim), claim, Cause.ROLLBACK, self._context.options)):
                return f"{ref_of(claim)} would go with one: {objection.reason}"
        return ""

    def _recreate(self, step: Step, before: Json, now: Json | None) -> Step:
        context = self._context
        body = with_metadata(context.lean(step.resource, before), name=step.ref.name)
        if step.ref.group_kind == SERVICE:
            # Clients know it by its address and node ports, so it gets those back if they are free.
            as_it_was = content(before, step.resource.has_status)
            body = body if refusal_as_new(context, step.manifest, as_it_was, now or {}) else as_it_was
        entries = [entry for entry in stored_entries(before) if not entry.get("subresource")]
        undoing = Step(replace(step.manifest, body=body), Action.CREATE, live=now, expected=before, new_object=body)
        undoing = described(context, replace(undoing, claim=Claim({}, entries=entries) if entries else None), before)
        if now is None or is_terminating(now):
            return undoing
        deletion = ask_gate(context, step.manifest, now, Cause.ROLLBACK)
        if not isinstance(deletion, Deletion):
            return _left(step, deletion.reason)
        if (refusal := refusal_as_new(context, step.manifest, body, now)) and not refusal.is_dry_run_refused:
            raise explain(context, step.manifest, refusal)
        new, old = (context.secrets.hide(context.lean(step.resource, obj)) for obj in (now, before))
        owners = context.ownership(step.resource, now)
        changes = tuple(diff(new, old, owners.claims_beside(before), owners.shape))
        return with_deletion(context, replace(undoing, action=Action.REPLACE, changes=changes), deletion, None)


def _can_be_put_back(step: Step) -> bool:
    """A hook is not undone, unless it has overwritten something that stays, such as a Secret which the Pods read."""
    hook = step.manifest.traits.hook
    return not hook or bool(
        step.live and not step.manifest.traits.runs and "hook-succeeded" not in hook.delete_policies
    )


def _sparing_what_is_used(steps: list[Step]) -> list[Step]:
    """A workload that is left as it is keeps its new configuration."""
    users = {ref: step.ref for step in steps for ref in used_by(step.expected or {}, step.ref.namespace)}
    return [
        _left(s, f"{users[s.ref]} still uses it.") if s.changed and s.removes and s.ref in users else s for s in steps
    ]


def _left(step: Step, reason: str) -> Step:
    return Step(step.manifest, warnings=(f"{step.ref}: {reason}",))
