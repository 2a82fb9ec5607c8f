"""Carries out one plan that has been reviewed: takes its lock, applies it, rolls it back if need be, and records it."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from .._apply.applier import Applier
from .._apply.lock import Lock, LockError, LockObject, holder_of
from .._apply.writer import WriteContext
from .._core.errors import KubeplanError
from .._core.objects import Ref, namespace_ref, ref_of
from .._model.outcome import Applied
from .._model.plan import Plan
from .._model.provenance import Provenance
from .._model.step import Step
from .._plan.replanning import MidRunPlanner
from .._plan.rollout.rollback import Rollback
from .._report.failures import midway_failure
from .._wait.rules import parse_rules
from .done import Done
from .job import Planned
from .reviewing import DenyRules
from .session import Session


def is_contended(planned: Planned) -> bool:
    """Whether another run held the lock when the plan was made."""
    lock_object = _lock_object(planned)
    return bool(lock_object and holder_of(lock_object.seen))


class Rollout:
    """Call `begin`, `apply` and `conclude`, in that order. Leaving the `with` block gives the lock back."""

    def __init__(
        self,
        session: Session,
        planned: Planned,
        progress: Callable[[str], None] | None = None,
        rules: DenyRules | None = None,
    ) -> None:
        self._session = session
        self._rules = rules or session.reviewer.rules
        self._progress = progress or session.progress
        self._started = time.monotonic()
        self._lock: Lock | None = None
        self._adopt(planned)

    def __enter__(self) -> Rollout:
        return self

    def __exit__(self, *_error: object) -> None:
        try:
            if self._lock and self.planned.record:
                self.planned.record.unlock(self._lock)
        except KubeplanError as error:
            self._session.warnings.append(f"The lock could not be given back, and will lapse by itself: {error}")

    def begin(
        self, review: Callable[[Planned], KubeplanError | None], provenance: Provenance | None = None
    ) -> KubeplanError | None:
        """If another run has come between, the input is planned anew, and this returns what `review` says to that."""
        session, record, lock_object = self._session, self.planned.record, _lock_object(self.planned)
        if not (record and lock_object):
            return None
        lock = self._acquire(lock_object)
        if holder_of(lock_object.seen) or not record.stands(lock):
            self._adopt(session.plan(self.planned.job, self.planned.context.options))
            if refusal := review(self.planned):
                return refusal
        plan = self.planned.plan
        lock.may_vanish = any(step.deletion and step.ref == _namespace_of(lock_object) for step in plan.steps)
        provenance = provenance or (session.provenance(self.planned.id) if plan.changed else Provenance())
        (self.planned.record or record).begin(lock, session.writes, plan, provenance)
        return None

    def write_ahead(self, steps: Sequence[Step]) -> None:
        """For the Namespace that a lock needs. A failure is raised."""
        self._applier.write_ahead(steps)
        self._session.wrote_ahead |= self._applier.so_far().changed

    def apply(self, removals: bool = True) -> Applied:
        """Without `removals` it stops ahead of them, and a second call goes on from there."""
        return self._applier.run(removals)

    def conclude(self, abort: KubeplanError | None = None, rolls_back: bool = False) -> Done:
        """`abort` fails the input for a reason from outside, and `rolls_back` undoes it whatever its options say."""
        options, applied, undone = self.planned.context.options, self._applier.so_far(), None
        applied = replace(applied, errors=(*applied.errors, abort)) if abort else applied
        try:
            if not any(isinstance(error, LockError) for error in applied.errors):
                undone = (
                    self._roll_back(applied) if applied.errors and (rolls_back or options.rollout.rolls_back) else None
                )
                self._record(applied, undone)
        except KubeplanError as error:
            applied = replace(applied, errors=(*applied.errors, error))
        failure = midway_failure(applied, undone, self._session.presenter.hidden_fields) if applied.errors else None
        duration = int(time.monotonic() - self._started) if options.waiting.enabled else None
        recorded = (
            applied.plan.revision is not None and self._lock is not None and bool(applied.outcomes or not failure)
        )
        return Done(self.planned, applied, failure, undone, duration, recorded)

    def _adopt(self, planned: Planned) -> None:
        self.planned = planned
        session, context = self._session, planned.context
        writing = WriteContext(
            session.writes, context.options, MidRunPlanner(context), self._check_lock, self._rules.check_step
        )
        self._applier = self._new_applier(writing, planned.plan)

    def _new_applier(self, writing: WriteContext, plan: Plan) -> Applier:
        rules = parse_rules(list(writing.options.waiting.rules))
        writing = replace(writing, check_rivals=self._check_rivals)
        return Applier(self._session.cluster.stored, writing, plan, self._progress, rules)

    def _acquire(self, lock_object: LockObject) -> Lock:
        session, options = self._session, self.planned.context.options
        # The lock needs its Namespace, which is then the one object that is written ahead of it.
        ahead = (step for step in self.planned.plan.steps if step.ref == _namespace_of(lock_object))
        self.write_ahead([step for step in ahead if step.new_object and not (step.hook or lock_object.seen)])
        lock = Lock(session.cluster.stored, session.writes, lock_object, options.ownership.field_manager)
        lock.acquire(options.rollout.lock_timeout, self._progress)
        self._lock = lock
        return lock

    def _check_lock(self) -> None:
        if self._lock:
            self._lock.check()

    def _check_rivals(self) -> None:
        if self._lock:
            self._lock.check_rivals()

    def _record(self, applied: Applied, undone: Applied | None) -> None:
        if self._lock and self.planned.record:
            self._lock.check()
            self.planned.record.finish(self._lock, self._session.writes, applied, undone)

    def _roll_back(self, applied: Applied) -> Applied:
        given = self.planned.context.options
        # An approval and a condition were given for what the task wrote, not for what was there before.
        options = replace(
            given,
            review=replace(given.review, expect_plan=None),
            waiting=replace(given.waiting, condition=None),
            deletion=replace(given.deletion, delete_options={}),
        )
        context = replace(self.planned.context, options=options).in_mid_run()
        rollback = Rollback(context, applied)
        replanner = MidRunPlanner(context, rollback.plan_step)
        writing = WriteContext(self._session.writes, options, replanner, self._check_lock, lambda _step: None)
        undone = self._new_applier(writing, rollback.plan()).run()
        return replace(undone, errors=(*(entry.error for entry in undone.plan.skipped if entry.error), *undone.errors))


def _lock_object(planned: Planned) -> LockObject | None:
    return planned.record.lock_object(planned.plan) if planned.record else None


def _namespace_of(lock_object: LockObject) -> Ref:
    return namespace_ref(ref_of(lock_object.blank).namespace)
