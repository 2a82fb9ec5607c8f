"""Carries out a stack's plan: each unit once its needs are ready, then all removals, or else a rollback."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from .._apply.lock import Lock
from .._core.errors import KubeplanError
from .._core.objects import namespace_ref
from .._model.approval import does_the_same, step_id
from .._model.plan import Plan, Purpose
from .._model.provenance import Provenance
from .._pipeline.done import Done
from .._pipeline.job import Planned
from .._pipeline.rollout import Rollout
from .._pipeline.session import Session
from . import graph
from .plan import StackPlan
from .request import StackRequest


class StackRollout:
    """`done` has each unit that was started. A unit keeps its lock for as long as it may be written again."""

    def __init__(
        self, session: Session, request: StackRequest, plan: StackPlan, lock: Lock | None, provenance: Provenance
    ) -> None:
        self._session = session
        self._request = request
        self._plan = plan
        self._lock = lock
        self._provenance = provenance
        self._rolls_back = request.options.rollout.rolls_back
        self._open: dict[str, tuple[Rollout, ExitStack]] = {}
        self._changed: set[str] = set()
        self.done: dict[str, Done] = {}
        # In the order of their failures. The others that have a failure were only rolled back.
        self.failed: list[str] = []

    def run(self) -> None:
        plan, limit = self._plan, self._request.parallel
        try:
            graph.work_through(plan.needs, self._bring_up, limit)
            if not self.failed:
                graph.work_through(plan.removal_order, self._remove, limit)
            graph.work_through(graph.among(plan.removal_order, self._open), self._wind_up, limit)
        finally:
            for _rollout, closing in self._open.values():
                closing.close()

    def _bring_up(self, name: str) -> bool:
        if self.failed and self._rolls_back:
            return False
        planned, started = self._plan.staying[name], time.monotonic()
        has_moved = self._changed.intersection(graph.all_needs(self._plan.needs, name)) or self._was_begun(planned)
        if not self._start(name, planned, bool(has_moved)):
            return False
        rollout = self._open[name][0]
        applied = rollout.apply(removals=False)
        if applied.errors:
            return self._conclude(name)
        if applied.plan.changed:
            self._changed.add(name)
            state = "ready" if planned.context.options.waiting.enabled else "applied"
            self._say(name)(f"{state} after {time.monotonic() - started:.0f} s")
        removes = any(phase.purpose is Purpose.REMOVAL for phase in applied.plan.phases)
        return removes or (self._rolls_back and applied.plan.changed) or self._conclude(name)

    def _was_begun(self, planned: Planned) -> bool:
        """Whether the unit's Namespace was created ahead of it, for the stack's lock."""
        return any(
            step.new_object and step.ref == namespace_ref(self._request.namespace) for step in planned.plan.steps
        )

    def _remove(self, name: str) -> bool:
        if self.failed:
            return False
        if planned := self._plan.leaving.get(name):
            if not self._start(name, planned, has_moved=bool(self._changed)):
                return False
        elif name not in self._open:
            return True
        elif not self._holds_lock(name):
            return False
        applied = self._open[name][0].apply()
        if applied.errors:
            return self._conclude(name)
        if removed := [step for step in applied.plan.steps if step.removes and step.changed]:
            self._changed.add(name)
            self._say(name)("removed" if planned else f"pruned {len(removed)} object{'s' * (len(removed) > 1)}")
        return self._rolls_back or self._conclude(name)

    def _wind_up(self, name: str) -> bool:
        rollout = self._open[name][0]
        if self.failed and self._rolls_back and rollout.planned.context.options.rollout.rolls_back:
            self._say(name)("rolling back")
            self._conclude(name, KubeplanError(f"Rolled back, since the unit {self.failed[0]} has failed."))
        else:
            self._conclude(name)
        return True

    def _start(self, name: str, reviewed: Planned, has_moved: bool) -> bool:
        """`has_moved` says that the cluster has changed since the plan was made, in a way that may bear on it."""
        session, planned, closing = self._session, reviewed, ExitStack()
        try:
            if self._lock:
                self._lock.check()
            if has_moved:
                planned = session.plan(reviewed.job, reviewed.context.options)
            refusal = self._review(name, reviewed, planned) if has_moved else None
            if not refusal:
                if planned.plan.changed:
                    self._say(name)("started")
                rollout = closing.enter_context(
                    Rollout(session, planned, self._say(name), self._request.rules_of(name))
                )
                refusal = rollout.begin(lambda again: self._review(name, reviewed, again), self._provenance)
        except KubeplanError as error:
            refusal = error
        if refusal:
            closing.close()
            return self._note(name, Done.not_applied(planned, refusal))
        self._open[name] = rollout, closing
        return True

    def _review(self, name: str, reviewed: Planned, planned: Planned) -> KubeplanError | None:
        """A unit that was planned again is held to `deny` and, under an approval, to what was approved of it."""
        if denial := self._request.rules_of(name).denial(planned.plan.steps, "It was left as it is."):
            return denial
        if planned.context.options.review.expect_plan is None or not (news := _beyond(planned.plan, reviewed.plan)):
            return None
        heading = "Now that its turn has come, it would also do this, which was not approved. Preview and review again."
        return KubeplanError(f"{heading}\n{self._session.presenter.text(news)}")

    def _holds_lock(self, name: str) -> bool:
        try:
            if self._lock:
                self._lock.check()
        except KubeplanError as error:
            self.failed.append(name)
            return self._conclude(name, error)
        return True

    def _conclude(self, name: str, abort: KubeplanError | None = None) -> bool:
        rollout, closing = self._open.pop(name)
        with closing:
            done = rollout.conclude(abort)
        if abort:
            self.done[name] = done
        return not abort and self._note(name, done)

    def _note(self, name: str, done: Done) -> bool:
        self.done[name] = done
        if done.failure:
            self.failed.append(name)
            self._say(name)("failed, and was rolled back" if done.undone and not done.undone.errors else "failed")
        return not done.failure

    def _say(self, name: str) -> Callable[[str], None]:
        return lambda line: self._session.progress(f"{name}: {line}")


def _beyond(plan: Plan, approved: Plan) -> Plan | None:
    """What the plan does that the approved one does not."""
    known = {step_id(step): step for step in approved.steps if step.changed}
    news = {s for s in plan.steps if s.changed and not ((old := known.get(step_id(s))) and does_the_same(s, old))}
    is_approved = not plan.revision or (
        approved.revision and plan.revision.fingerprint == approved.revision.fingerprint
    )
    if is_approved and not news:
        return None
    phases = tuple(replace(phase, steps=tuple(filter(news.__contains__, phase.steps))) for phase in plan.phases)
    return Plan(plan.server, phases, revision=None if is_approved else plan.revision)
