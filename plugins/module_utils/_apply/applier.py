"""Carries out a plan: phase by phase, stage by stage within a phase, and in parallel within a stage."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import groupby

from .._cluster.client import Cluster
from .._cluster.resources import resources_of_crd
from .._core.errors import KubeplanError
from .._core.objects import CRD
from .._core.parallel import attempt_all, run_all
from .._model.order import Stage, stage_of, wave_of
from .._model.outcome import Applied, Outcome, State
from .._model.plan import Phase, Plan, Purpose
from .._model.step import Action, Step
from .._wait.rules import Rule
from .._wait.waiting import Awaited, Waiter, WaitFailedError
from .backends import backends_of
from .lock import LockError
from .writer import PlanChangedError, UncheckedRefusalError, WriteContext, Writer

_ESTABLISH_SECONDS = 60
# Some backends become ready only once their webhook is registered, so after this long it is registered first.
_BACKEND_PATIENCE_SECONDS = 30

_Until = Callable[[list[Awaited]], None]


class _HaltedError(Exception):
    """A step has failed, and its error is on record."""


class Applier:
    def __init__(
        self,
        cluster: Cluster,
        writing: WriteContext,
        plan: Plan,
        progress: Callable[[str], None],
        rules: Sequence[Rule],
    ) -> None:
        self._cluster = cluster
        self._writing = writing
        self._options = writing.options
        self._plan = plan
        self._ahead = list(plan.phases)
        self._progress = progress
        self._rules = rules
        self._title = ""
        self._waiter = self._new_waiter()
        # Both by the step as it was first planned.
        self._outcomes = {step: _before_any_write(step) for step in plan.steps}
        self._successors: dict[Step, Step] = {}
        self._errors: list[KubeplanError] = []
        # No wave may start without all that those before it were to do.
        in_waves = any(step.manifest.wave is not None and not step.removes for step in plan.steps)
        self._goes_on = self._options.rollout.continue_on_error and not in_waves
        self._halted = threading.Event()
        self._has_run_a_hook = False

    def write_ahead(self, steps: Sequence[Step]) -> None:
        """For what the lock needs. A failure is raised."""
        self._write(steps, may_halt=False)
        if errors := [error for step in steps if (error := self._outcomes[step].error)]:
            raise errors[0]

    def run(self, removals: bool = True) -> Applied:
        """Without `removals` it stops ahead of them, and a second call goes on from there."""
        try:
            while self._ahead and not self._errors and (removals or self._ahead[0].purpose is not Purpose.REMOVAL):
                self._run_phase(self._ahead.pop(0))
        except _HaltedError:
            pass
        except KubeplanError as error:
            self._errors.append(error)
        return self.so_far()

    def so_far(self) -> Applied:
        outcomes = {self._current(step): outcome for step, outcome in self._outcomes.items()}
        return Applied(self._plan.with_steps(self._current), outcomes, tuple(self._errors))

    def _current(self, step: Step) -> Step:
        return self._successors.get(step, step)

    def _step_errors(self) -> list[KubeplanError]:
        return list(dict.fromkeys(outcome.error for outcome in self._outcomes.values() if outcome.error))

    def _run_phase(self, phase: Phase) -> None:
        # Nothing is pruned after a failure, though it was tolerated.
        if self._step_errors():
            return
        self._title, self._waiter = phase.title, self._new_waiter()
        if phase is not self._plan.phases[0] or phase.purpose is Purpose.ROLLBACK:
            self._writing.check_rivals()
        if phase.purpose is Purpose.HOOKS:
            self._run_hooks(phase.steps)
            return
        if phase.purpose is Purpose.WAVE:
            self._look_again(phase.steps)
        self._goes_on |= phase.purpose is Purpose.ROLLBACK
        for (stage, *_order), group in groupby(phase.steps, _batch):
            self._run_stage(phase, list(group), stage)
        if phase.waits:
            condition = self._options.waiting.condition if self._options.waiting.enabled else None
            living = [step for step in phase.steps if step.is_awaited]
            self._wait(living, lambda objects: self._waiter.until_ready(objects, condition))
        if phase.purpose is Purpose.ROLLBACK:
            self._await_gone(phase.steps)
            self._errors += self._step_errors()

    def _run_stage(self, phase: Phase, steps: list[Step], stage: Stage) -> None:
        if phase.waits and phase.purpose is Purpose.WAVE and stage is Stage.CUSTOM_RESOURCES:
            self._await_backends(phase, [step for step in steps if step.changed])
        if phase.purpose is Purpose.ROLLBACK and (self._plan.skipped or self._step_errors()):
            # What could not be put back may need them.
            steps = [step for step in steps if not step.removes]
        self._write(steps)
        if phase.waits and phase.purpose is Purpose.REMOVAL:
            self._await_gone(steps)
        self._await_crds([step for step in steps if step.ref.group_kind == CRD and step.changed and not step.removes])

    def _run_hooks(self, steps: Sequence[Step]) -> None:
        """What has served is deleted only after the event's last hook, so that a Job still has its account."""
        try:
            for step in steps:
                self._look_again([step])
                self._write([step])
                self._has_run_a_hook = True
                self._wait([step], self._new_waiter().until_finished)
                self._await_crds([step] if step.ref.group_kind == CRD else [])
        except (KubeplanError, _HaltedError):
            self._clean_up([step], "hook-failed")
            self._clean_up(steps[: steps.index(step)], "hook-succeeded")
            raise
        self._clean_up(steps, "hook-succeeded")

    def _look_again(self, steps: Sequence[Step]) -> None:
        """A hook may have changed or deleted what these were planned against."""

        def look(step: Step) -> None:
            again = Writer(self._writing, step, self._waiter, self._new_waiter).look_again()
            self._successors[step], self._outcomes[step] = again, _before_any_write(again)

        unwritten = (s for s in steps if not (self._outcomes[s].written or s.manifest.has_generated_name))
        stale = list(unwritten) if self._has_run_a_hook else []
        unknown = [step for step in steps if step.resource.is_unknown and step not in stale]
        run_all(look, stale + unknown, self._cluster.concurrency)

    def _clean_up(self, steps: Sequence[Step], policy: str) -> None:
        for step in reversed(steps):
            outcome, hook = self._outcomes[step], step.manifest.traits.hook
            current, obj = self._current(step), outcome.written or (outcome.state is State.DONE and outcome.result)
            if current.cleanup and obj and hook and policy in hook.delete_policies:
                try:
                    Writer(self._writing, current, self._waiter, self._new_waiter).delete(current.cleanup, obj)
                except KubeplanError as error:
                    warning = f"{step.ref} could not be deleted after its run: {error}"
                    self._outcomes[step] = outcome._replace(warnings=(*outcome.warnings, warning))

    def _write(self, steps: Iterable[Step], may_halt: bool = True) -> None:
        pending = [step for step in steps if self._outcomes[step].state is State.PENDING]
        attempt_all(self._write_one, pending, self._cluster.concurrency)
        if may_halt and self._halted.is_set():
            raise _HaltedError

    def _write_one(self, step: Step) -> None:
        if self._halted.is_set():
            return
        writer = Writer(self._writing, self._current(step), self._waiter, self._new_waiter)
        outcome = self._outcomes[step] = writer.carry_out()
        self._successors[step] = writer.step
        fatal = isinstance(outcome.error, (PlanChangedError, UncheckedRefusalError, LockError))
        if outcome.error and (fatal or not self._goes_on):
            self._halted.set()
            self._errors.append(outcome.error)

    def _wait(self, steps: Sequence[Step], until: _Until, tolerable: bool = True) -> None:
        waiting = {}
        for step in steps:
            current, outcome = self._current(step), self._outcomes[step]
            obj = current.live if step.removes else outcome.result
            if obj and outcome.state is State.DONE and not outcome.error:
                waiting[step] = Awaited(current.resource, current.ref, obj, current.live if current.changed else None)
        try:
            until(list(waiting.values()))
        except WaitFailedError as failure:
            error = WaitFailedError(self._titled(str(failure)), failure.unready)
            if not (tolerable and self._goes_on):
                raise error from None
            for step in (step for step in waiting if step.ref in error.unready):
                self._outcomes[step] = self._outcomes[step]._replace(error=error)
        finally:
            for step, awaited in waiting.items():
                if awaited.obj and not step.removes:
                    self._outcomes[step] = self._outcomes[step]._replace(result=awaited.obj)

    def _await_gone(self, steps: Sequence[Step]) -> None:
        # A patch only takes our marks off an object.
        going = [step for step in steps if self._current(step).removes and not self._current(step).patch]
        self._wait(going, self._waiter.until_gone)

    def _await_crds(self, steps: list[Step]) -> None:
        """A new CRD that this task does not use is not waited for: discovery does that, in the task that needs it."""
        used = {step.resource.crd_ref for step in self._plan.steps if not step.resource.built_in} if steps else set()
        steps = [
            step
            for step in steps
            if step.ref in used or step.action is not Action.CREATE or self._options.waiting.enabled
        ]
        self._wait(steps, Waiter(self._cluster, _ESTABLISH_SECONDS, 0.2, self._progress).until_ready)
        outcomes = [self._outcomes[step] for step in steps]
        if wanted := [r for outcome in outcomes if not outcome.error for r in resources_of_crd(outcome.result or {})]:
            self._cluster.discovery.await_served(wanted)

    def _await_backends(self, phase: Phase, steps: list[Step]) -> None:
        backends = backends_of({step.resource for step in steps}, phase.steps)
        unregistered = [s for s in phase.steps if stage_of(s.manifest) is Stage.ADMISSION and s.action is Action.CREATE]
        if backends and unregistered:
            with suppress(WaitFailedError):
                patience = _BACKEND_PATIENCE_SECONDS
                self._wait(
                    backends, lambda objects: self._waiter.until_ready(objects, at_most=patience), tolerable=False
                )
                return
            if self._waiter.remaining() > 0:
                self._write(unregistered)
        self._wait(backends, self._waiter.until_ready)

    def _new_waiter(self) -> Waiter:
        timeout, sleep = self._options.waiting.timeout, self._options.waiting.sleep
        return Waiter(self._cluster, timeout, sleep, lambda line: self._progress(self._titled(line)), self._rules)

    def _titled(self, text: str) -> str:
        return f"{self._title.capitalize()}: {text}" if self._title else text


def _before_any_write(step: Step) -> Outcome:
    return Outcome(State.PENDING) if step.writes else Outcome(State.DONE, step.live)


def _batch(step: Step) -> tuple[Stage, int | None, bool]:
    return stage_of(step.manifest), wave_of(step.manifest), step.goes_last
