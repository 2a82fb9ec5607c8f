"""Carries out one step, through lost answers and concurrent writers."""

from __future__ import annotations

import dataclasses
import re
import time
from collections.abc import Callable
from itertools import count

from .._cluster.answers import ApiError
from .._cluster.client import write_options
from .._cluster.pacing import backoff
from .._core.errors import KubeplanError
from .._core.objects import content, is_terminating
from .._core.values import Json, same
from .._merge.diff import Touched, diff
from .._model.options import Mode
from .._ownership.marks import bundle_id, bundle_of
from .._ownership.owners import is_ours, stored_entries
from .._plan.bundle import leaving_patch
from .._plan.context import Context
from .._plan.create import describe_create, send_create
from .._plan.delete import delete_options
from .._plan.model import KNOWN_AFTER_APPLY, Step
from .._plan.objects import MOST_CONFLICTS, plan_object, read_again
from .._plan.patches import send_patch
from .._plan.verify.refusals import explain, is_missing_namespace, missing_prerequisite
from .._wait.waiting import Awaited, Waiter
from .recording import record_ownership

# How long the server may take to notice a Namespace, a CRD, a Role or an account that was just made.
_SETTLE_SECONDS = 10.0
_NOT_SETTLED = re.compile("strict decoding error|field not declared in schema")


class PlanChangedError(KubeplanError):
    """An object changed in mid-run, and the approved plan no longer describes what would be done to it."""

    def __init__(self, fresh: Step) -> None:
        super().__init__(
            f"{fresh.ref} changed during the run, so expect_plan no longer holds. Preview and approve again."
        )
        self.fresh = fresh


class UncheckedRefusalError(KubeplanError):
    """The server refused a task's only write, which had no dry run. Nothing has been written."""


class Writer:
    def __init__(self, context: Context, waiter: Waiter, new_waiter: Callable[[], Waiter]) -> None:
        # What was only planned exists by the time that a step has to be planned again.
        # It then gets its dry run even if it is alone, since its old object may have been deleted already.
        self._context = dataclasses.replace(
            context, creating=set(), changing_crds={}, changing_policies=set(), planned_schemas={}, is_lone=False
        )
        self._waiter = waiter
        self._new_waiter = new_waiter

    def carry_out(self, step: Step) -> None:
        """Sets the step's result. If it has to be planned again, the step takes on the new plan."""
        for attempt in count():
            try:
                step.result = self._write_when_settled(step)
                break
            except ApiError as error:
                if step.unchecked and not error.uncertain:
                    raise UncheckedRefusalError(str(error)) from None
                if not self._is_race(step, error) or attempt == MOST_CONFLICTS:
                    raise explain(self._context, step.manifest, error) from None
                time.sleep(backoff(attempt - 5, longest=0.5))
                if self._recover(step, error.uncertain):
                    break
        step.outcome = "done"
        if step.unchecked and step.new_object and step.result:
            self._context.with_schema_if_needed(
                step.resource, lambda: describe_create(self._context, step, step.new_object or {}, step.result or {})
            )
        managed = self._context.options.mode is Mode.MANAGED and step.declared and step.ref.name
        # An apply records just what it was sent, but a replacement may carry the old object's replicas too.
        carried_over = step.new_object is not None and step.new_object is not step.declared
        if step.result and managed and (step.records_ownership or carried_over):
            step.result = self._context.with_schema_if_needed(
                step.resource, lambda: record_ownership(self._context, step, step.result or {})
            )

    def _is_race(self, step: Step, error: ApiError) -> bool:
        if step.action == "delete" and self._context.options.delete_options.get("preconditions"):
            return False
        return error.status == 409 if step.new_object else error.is_race_on(step.ref.name)

    def _write_when_settled(self, step: Step) -> Json | None:
        started = time.monotonic()
        uncertain = False
        for attempt in count():
            try:
                return self._write(step)
            except ApiError as error:
                uncertain = error.uncertain = uncertain or error.uncertain
                if not self._may_settle(step, error, time.monotonic() - started):
                    raise
            time.sleep(backoff(attempt, longest=2.0))
        raise AssertionError

    def _may_settle(self, step: Step, error: ApiError, waited: float) -> bool:
        if error.is_webhook_down:
            return self._context.options.wait and self._waiter.remaining() > 0
        lagging = error.is_unknown_path or is_missing_namespace(error) or error.status == 403
        lagging = lagging or bool(missing_prerequisite(step.manifest, error) or _NOT_SETTLED.search(error.message))
        return (
            waited < _SETTLE_SECONDS
            and lagging
            and (step.depends_on_plan or "status unknown for quota" in error.message)
        )

    def _write(self, step: Step) -> Json | None:
        context = self._context
        if step.action == "delete":
            return self._delete(step)
        if step.new_object:
            if step.live and not step.old_is_gone:
                self._remove_old(step)
            return send_create(context, step.manifest, step.new_object, dry_run=False)
        if step.changed and step.patch and step.live:
            write = write_options(context.options.writer, strict=context.options.strict_fields)
            return send_patch(context.cluster, step.manifest, step.patch, step.live, write)
        return step.live

    def _delete(self, step: Step) -> Json:
        live = step.live or {}
        options = delete_options(self._context, live)
        if step.action == "replace" or self._context.options.prune:
            # Nobody asked for this deletion by name, so it holds only for the object as it was planned.
            options["preconditions"]["resourceVersion"] = live["metadata"].get("resourceVersion")
        try:
            return self._context.cluster.delete(step.resource, step.ref, options)
        except ApiError as error:
            if error.status != 404:
                raise
            return {}

    def _remove_old(self, step: Step) -> None:
        if step.action == "replace" and not step.partly_done:
            self._delete(step)
            step.partly_done = True
        try:
            self._new_waiter().until_gone([Awaited(step.resource, step.ref, step.live)])
        except KubeplanError as error:
            raise KubeplanError(f"{error}\nRun again when it is gone, to create the new {step.ref}.") from None
        step.old_is_gone = True

    def _recover(self, step: Step, uncertain: bool) -> bool:
        """After a 409 or a 404. Says whether the step turns out to be done; otherwise readies it for another try."""
        context = self._context
        fresh = read_again(context, step.manifest)
        if step.removes:
            return self._recover_removal(step, fresh)
        if fresh and uncertain and context.with_schema_if_needed(step.resource, lambda: self._has_landed(step, fresh)):
            step.result = fresh
            return True
        if fresh and step.live and _is_same_object(fresh, step.live):
            if step.action == "replace" and is_terminating(fresh):
                step.partly_done = True
                return False
            if self._differs_only_in_status(step, step.live, fresh):
                step.live = fresh
                return False
        again = plan_object(context, step.manifest, fresh)
        if context.options.expect_plan is not None and again.changed and again.signature != step.signature:
            raise PlanChangedError(again)
        vars(step).update(vars(again), partly_done=step.partly_done)
        return False

    def _recover_removal(self, step: Step, fresh: Json | None) -> bool:
        options = self._context.options
        step.result = fresh or {}
        # A namesake was in no plan, and stays.
        if not (fresh and _is_same_object(fresh, step.live or {})) or is_terminating(fresh):
            return True
        if options.prune and bundle_of(fresh, options) != bundle_id(options):
            if step.action == "delete":
                step.action, step.note, step.live = "unchanged", "left the bundle meanwhile", None
            return True
        step.live = fresh
        step.patch = step.patch and leaving_patch(step.resource, fresh)
        return False

    def _has_landed(self, step: Step, fresh: Json) -> bool:
        """Whether the write whose answer was lost was carried out."""
        if step.new_object:
            replaced = not (step.live and _is_same_object(fresh, step.live))
            return replaced and is_ours(fresh, self._context.options.field_manager)
        owners = self._context.ownership(step.resource, fresh)
        expected = content(step.expected or {}, step.resource.has_status)
        missing = diff(owners.content, expected, owners.claims_beside(step.expected), owners.shape)
        outstanding = Touched(missing)
        return not any(
            c.path in outstanding for c in step.changes if c.after not in (KNOWN_AFTER_APPLY, [KNOWN_AFTER_APPLY])
        )

    def _differs_only_in_status(self, step: Step, planned: Json, fresh: Json) -> bool:
        def state(obj: Json) -> Json:
            claims = [
                (e.get("manager"), e.get("fieldsV1")) for e in stored_entries(obj) if e.get("subresource") != "status"
            ]
            lifetime = [obj["metadata"].get(name) for name in ("uid", "deletionTimestamp")]
            return {"content": content(obj, step.resource.has_status), "claims": claims, "lifetime": lifetime}

        return same(state(planned), state(fresh))


def _is_same_object(left: Json, right: Json) -> bool:
    return left["metadata"].get("uid") == right["metadata"].get("uid")
