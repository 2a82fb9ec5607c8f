"""A stack through the pipeline: its units are planned as one, reviewed once, and carried out under the stack's lock."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import replace

from .._apply.lock import Lock
from .._core.errors import KubeplanError, combine
from .._core.objects import namespace_ref
from .._core.parallel import run_all
from .._core.values import Json
from .._model.plan import Phase, Plan, Purpose
from .._model.provenance import Provenance
from .._pipeline.done import Done
from .._pipeline.job import Planned
from .._pipeline.rollout import Rollout, is_contended
from .._pipeline.session import Session
from .._plan.planner import NOTHING_WRITTEN
from .other_tasks import check_earlier_tasks
from .outcome import StackOutcome
from .plan import StackPlan, StackPlanner
from .planning import Inputs
from .request import StackRequest, in_unit
from .rollout import StackRollout


def run_stack(session: Session, request: StackRequest) -> Json:
    try:
        check_earlier_tasks(session, request)
        result = _StackRun(session, request).result()
    except KubeplanError as error:
        result = session.failure(error)
    return session.finished(result)


class _StackRun:
    def __init__(self, session: Session, request: StackRequest) -> None:
        self._session = session
        self._request = request
        self._inputs = Inputs()
        # By name, the Namespaces that were created ahead of the units.
        self._created: dict[str, Done] = {}
        # What the record is given along with its lock. None deletes it.
        self._closing: Json | None = {}
        self._make_plan()

    def result(self) -> Json:
        plan, check_mode = self._plan, self._request.options.check_mode
        # While another run is writing, this plan is of a state that will not last.
        is_fleeting = not check_mode and plan.record.is_locked
        if (refusal := None if is_fleeting else self._review()) or check_mode:
            return self._outcome.not_applied(refusal)
        with ExitStack() as closing:
            lock = self._lock(closing) if self._needs_lock() else None
            if lock and not lock.undisturbed:
                self._make_plan()
                if refusal := self._review():
                    return self._outcome.not_applied(refusal)
            return self._carry_out(lock)

    def _make_plan(self) -> None:
        self._plan: StackPlan = StackPlanner(self._session, self._request, self._inputs).plan()
        self._outcome = StackOutcome(self._session, self._request, self._plan, self._inputs)

    def _review(self) -> KubeplanError | None:
        denials = [
            in_unit(name, denial) if name else denial
            for name, planned in self._plan.parts
            if (denial := self._request.rules_of(name).denial(planned.plan.steps, ""))
        ]
        return combine(denials, NOTHING_WRITTEN) if denials else self._session.review(self._outcome.whole)

    def _needs_lock(self) -> bool:
        plan = self._plan
        return self._outcome.whole.plan.writes or plan.record.is_locked or any(is_contended(p) for _, p in plan.parts)

    def _lock(self, closing: ExitStack) -> Lock | None:
        session, plan, options = self._session, self._plan, self._request.options
        if not (plan.record.seen or plan.coming):
            return None
        self._create_namespace_of_record()
        lock = Lock(session.cluster.stored, session.writes, plan.record.lock_object(plan.coming), options.writer)
        lock.acquire(options.rollout.lock_timeout, session.progress)
        closing.callback(self._unlock, lock)
        return lock

    def _create_namespace_of_record(self) -> None:
        """The lock needs it, so it is the one object that is written ahead of the lock."""
        name = self._request.namespace
        for _unit, planned in self._plan.parts if not self._plan.record.seen else ():
            for step in planned.plan.steps:
                if step.ref == namespace_ref(name) and step.new_object and not step.hook:
                    alone = Plan(planned.plan.server, (Phase(Purpose.WAVE, "", (step,)),))
                    self._create(name, replace(planned, plan=alone, record=None))

    def _create(self, name: str, planned: Planned) -> None:
        rollout = Rollout(self._session, planned)
        rollout.write_ahead(planned.plan.steps)
        self._created[name] = rollout.conclude()

    def _unlock(self, lock: Lock) -> None:
        try:
            lock.release(self._closing)
        except KubeplanError as error:
            self._session.warnings.append(f"The lock could not be given back, and will lapse by itself: {error}")

    def _carry_out(self, lock: Lock | None) -> Json:
        session, plan, whole = self._session, self._plan, self._outcome.whole
        provenance = session.provenance(whole.id, plan.record.title) if whole.plan.changed else Provenance()
        if lock:
            around = namespace_ref(self._request.namespace)
            lock.may_vanish = any(step.deletion and step.ref == around for step in whole.plan.steps)
            plan.record.widen(lock, plan.coming)
        missing = [name for name in plan.namespaces if name not in self._created]
        run_all(lambda name: self._create(name, plan.namespaces[name]), missing, session.cluster.concurrency)
        rollout = StackRollout(session, self._request, plan, lock, provenance)
        rollout.run()
        # A unit that was planned again may have had more spared than its first plan said.
        spared = [plan.dropped[n] for n, done in rollout.done.items() if n in plan.dropped and done.applied.plan.spared]
        entries = None if rollout.failed else [*plan.final.values(), *spared]
        self._closing = plan.record.closing(entries, provenance if whole.plan.changed else None)
        return self._outcome.applied(self._created, rollout)
