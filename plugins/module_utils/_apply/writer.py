"""Carries out one step, through lost answers and concurrent writers."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count

from .._cluster.answers import ApiError, UnreachableError
from .._cluster.conflicts import MOST_CONFLICTS, pause_after_conflict
from .._cluster.pacing import backoff
from .._cluster.writes import Writes
from .._core.errors import KubeplanError
from .._core.objects import CRD, NAMESPACE, content, is_terminating, same_object
from .._core.paths import value_at
from .._core.values import Json, same
from .._model.approval import does_the_same
from .._model.options import Options
from .._model.outcome import Outcome, State
from .._model.step import Action, Cause, Claim, Deletion, Operation, Step
from .._ownership.owners import stored_entries
from .._wait.waiting import Awaited, Waiter
from .replanner import Replanner

# How long the server may take to notice a Namespace, a CRD, a Role or an account that was just made.
_SETTLE_SECONDS = 10.0


class PlanChangedError(KubeplanError):
    """An object changed in mid-run, and the approved plan no longer describes what would be done to it."""

    def __init__(self, fresh: Step) -> None:
        super().__init__(
            f"{fresh.ref} changed during the run, so expect_plan no longer holds. Preview and approve again."
        )
        self.fresh = fresh


class UncheckedRefusalError(KubeplanError):
    """The server refused a task's only write, which had no dry run. Nothing has been written."""


@dataclass(frozen=True)
class WriteContext:
    writes: Writes
    options: Options
    replanner: Replanner
    # Called before each write. It raises if the run may write no more.
    check_lock: Callable[[], None]
    # Raises if a step that was planned again is one that the task's rules deny.
    check_step: Callable[[Step], None]
    # Called between phases. It raises if another program has written meanwhile.
    check_rivals: Callable[[], None] = lambda: None


class Writer:
    def __init__(self, writing: WriteContext, step: Step, waiter: Waiter, new_waiter: Callable[[], Waiter]) -> None:
        self._writing = writing
        self._options = writing.options
        self._replanner = writing.replanner
        self._waiter = waiter
        self._new_waiter = new_waiter
        # The step as it was last planned, and the object as it was last read.
        self.step = step
        self._live = step.live
        self._deleted = self._old_is_gone = self._uncertain = False

    def carry_out(self) -> Outcome:
        try:
            if self.step.operation:
                return self._perform(self.step.operation)
            self._look_inside_again()
            written = self._write_despite_races()
        except KubeplanError as error:
            return Outcome(State.FAILED, error=error, deleted=self._deleted, uncertain=self._uncertain)
        done = Outcome(State.DONE, written, written, deleted=self._deleted)
        try:
            if self.step.unchecked and written:
                self.step = self._replanner.described(self.step, written)
            claim = written and (self.step.claim or self._claim_on_posted(written))
            return self._record(claim, done) if claim else done
        except KubeplanError as error:
            return done._replace(error=error)

    def _claim_on_posted(self, written: Json) -> Claim | None:
        """An object that repeats a key could not be applied, so the server has not recorded what we declare."""
        body = self.step.new_object
        is_applied = any(entry.get("operation") == "Apply" for entry in stored_entries(written))
        return Claim(body) if body and self._options.author.may_repeat and not is_applied else None

    def _perform(self, operation: Operation) -> Outcome:
        self._writing.check_lock()
        result = operation.perform(self._writing.writes, self._waiter.progress)
        if result is None:
            self.step = replace(self.step, action=Action.UNCHANGED, note="", operation=None)
        return Outcome(State.DONE, result)

    def look_again(self) -> Step:
        """The step for the object as a hook has left it. To put back what the plan promised is within its approval."""
        step = self.step
        if step.resource.is_unknown:
            return self._allowed(self._replanner.plan_once_served(step))
        fresh = self._replanner.read(step)
        if fresh and is_terminating(fresh) and step.live and not is_terminating(step.live):
            self._await_gone(fresh)
            fresh = None
        if same(*(obj and _state(step, obj) for obj in (step.live, fresh))):
            return step
        again = self._replanner.plan_again(step, fresh)
        if step.live and not fresh and again.new_object and not step.hook:
            # As a replacement, so that a rollback brings the old one back.
            deletion, note = Deletion(Cause.HOOK, {"preconditions": {}}), "a hook had deleted it"
            return replace(again, action=Action.REPLACE, live=step.live, deletion=deletion, note=note)
        return self._allowed(again)

    def _allowed(self, again: Step) -> Step:
        if again.changed and not does_the_same(again, self.step):
            if again.deletion and self._options.review.expect_plan is not None:
                raise PlanChangedError(again)
            self._writing.check_step(again)
        return again

    def delete(self, deletion: Deletion, live: Json) -> Json:
        preconditions = {**deletion.options["preconditions"], "uid": live["metadata"].get("uid")}
        preconditions.update(self._options.deletion.delete_options.get("preconditions", {}))
        if deletion is self.step.deletion and (
            deletion.cause is not Cause.NAMED or self._options.review.expect_plan is not None
        ):
            # It holds only for the object as the gate, or a reviewer, saw it.
            preconditions.setdefault("resourceVersion", live["metadata"].get("resourceVersion"))
        self._writing.check_lock()
        try:
            request = {**deletion.options, "preconditions": preconditions}
            return self._writing.writes.delete(self.step.resource, self.step.ref, request)
        except ApiError as error:
            if not (error.is_not_found or error.is_unknown_path):
                raise
            return {}

    def _look_inside_again(self) -> None:
        """Another bundle may have moved in since the plan, and that changes no Namespace's or CRD's version."""
        step = self.step
        if step.deletion and step.deletion.cause is Cause.PRUNE and step.ref.group_kind in (NAMESPACE, CRD):
            again = self._replanner.plan_again(step, step.live)
            self.step = step if again.deletion else again

    def _write_despite_races(self) -> Json | None:
        for attempt in count():
            try:
                return self._write_when_settled()
            except UnreachableError:
                self._uncertain = True
                raise
            except ApiError as error:
                if self.step.unchecked and not error.uncertain:
                    raise UncheckedRefusalError(str(error)) from None
                self._uncertain = error.uncertain
                if not self._is_race(error) or attempt == MOST_CONFLICTS:
                    # If the object cannot be read either, the write's own error says more.
                    with suppress(KubeplanError):
                        if error.uncertain and self._is_done(fresh := self._replanner.read(self.step)):
                            return fresh or {}
                    raise self._replanner.explain(self.step, error) from None
                pause_after_conflict(attempt)
                if self._is_done(fresh := self._replanner.read(self.step)):
                    return fresh or {}
                self._catch_up(fresh)
        raise AssertionError

    def _is_race(self, error: ApiError) -> bool:
        if self.step.action is Action.DELETE and self._options.deletion.delete_options.get("preconditions"):
            return False
        return error.status == 409 if self.step.new_object else error.is_race_on(self.step.ref.name)

    def _write_when_settled(self) -> Json | None:
        started = time.monotonic()
        uncertain = False
        for attempt in count():
            try:
                return self._write()
            except ApiError as error:
                uncertain = error.uncertain = uncertain or error.uncertain
                if error.is_webhook_down:
                    may_settle = self._options.waiting.enabled and self._waiter.remaining() > 0
                else:
                    may_settle = time.monotonic() - started < _SETTLE_SECONDS and self._replanner.is_lag(
                        self.step, error
                    )
                if not may_settle:
                    raise
            time.sleep(backoff(attempt, longest=2.0))
        raise AssertionError

    def _write(self) -> Json | None:
        step, live, writes = self.step, self._live, self._writing.writes
        if step.deletion and live and not self._deleted:
            answer = self.delete(step.deletion, live)
            self._deleted = True
            if not step.new_object:
                return answer
        if step.new_object:
            if live and not self._old_is_gone:
                self._await_gone(live)
            self._writing.check_lock()
            return writes.create(step.resource, step.new_object, self._options.author)
        if step.patch and live:
            self._writing.check_lock()
            return writes.patch(step.resource, live, step.patch, self._options.author)
        return live

    def _await_gone(self, live: Json) -> None:
        step = self.step
        try:
            self._new_waiter().until_gone([Awaited(step.resource, step.ref, live)])
        except KubeplanError as error:
            raise KubeplanError(f"{error}\nRun again when it is gone, to create the new {step.ref}.") from None
        self._old_is_gone = True

    def _is_done(self, fresh: Json | None) -> bool:
        """Goes by the object as it was read back, which also ends any doubt about the last write."""
        step, uncertain, self._uncertain = self.step, self._uncertain, False
        # A namesake was in no plan, and stays.
        old_is_gone = not (fresh and same_object(fresh, self._live or {})) or is_terminating(fresh)
        if step.removes and old_is_gone:
            return True
        self._deleted |= bool(uncertain and step.deletion and old_is_gone)
        return bool(
            fresh and uncertain and step.action is not Action.DELETE and self._replanner.has_landed(step, fresh)
        )

    def _catch_up(self, fresh: Json | None) -> None:
        """Readies the step for another try, after a 409 or a 404."""
        step, live = self.step, self._live
        if fresh and live and same_object(fresh, live):
            if step.action is Action.REPLACE and is_terminating(fresh):
                self._deleted = True
                return
            if same(_state(step, live), _state(step, fresh)):
                self._live = fresh
                return
        again = self._replanner.plan_again(step, fresh)
        if again.changed and not does_the_same(again, step):
            if self._options.review.expect_plan is not None:
                raise PlanChangedError(again)
            self._writing.check_step(again)
        self.step, self._live, self._old_is_gone = again, again.live, False
        self._deleted = self._deleted and not again.deletion

    def _record(self, claim: Claim, done: Outcome) -> Outcome:
        """The second write, of managedFields alone. A refusal is only a warning, since the content is right."""
        step, written = self.step, done.written or {}
        live, released = written, list(claim.released)
        author = self._options.author._replace(field_manager=self._options.ownership.field_manager, strict=False)
        for attempt in range(MOST_CONFLICTS):
            try:
                if patch := self._replanner.claim_patch(step, claim, live, released):
                    self._writing.check_lock()
                    live = self._writing.writes.patch(step.resource, live, patch, author)
                    # What others wrote meanwhile is no part of our write.
                    return done._replace(result=live, written=written if attempt else live)
                return done._replace(result=live)
            except ApiError as error:
                refusal = error
            if refusal.status != 409:
                break
            pause_after_conflict(attempt)
            fresh = self._replanner.read(step)
            if fresh is None or not same_object(fresh, written):
                return done
            # A claim on a field that someone has written since is a new one, and must show as drift.
            released = [path for path in released if same(value_at(fresh, path), value_at(written, path))]
            live = fresh
        if refusal.is_not_found:
            return done
        problem = f"the declared fields could not be recorded (HTTP {refusal.status}); the next run tries again."
        return done._replace(warnings=(f"{step.ref}: {problem}",))


def _state(step: Step, obj: Json) -> Json:
    """All that a plan rests on, which a controller's write to the status leaves alone."""
    claims = [(e.get("manager"), e.get("fieldsV1")) for e in stored_entries(obj) if e.get("subresource") != "status"]
    lifetime = [obj["metadata"].get(name) for name in ("uid", "deletionTimestamp")]
    return {"content": content(obj, step.resource.has_status), "claims": claims, "lifetime": lifetime}
