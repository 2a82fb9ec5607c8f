"""Carries out a plan, stage by stage and in parallel within a stage."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby

from .._cluster.resources import resources_of_crd
from .._core.errors import KubeplanError
from .._core.objects import CRD, namespace_ref
from .._core.parallel import attempt_all
from .._plan.bundle import Bundle
from .._plan.context import Context
from .._plan.model import Plan, Step
from .._plan.order import Stage, rank
from .._wait.waiting import Awaited, Waiter, WaitFailedError
from . import bundle_record
from .backends import backends_of
from .writer import PlanChangedError, UncheckedRefusalError, Writer

_ESTABLISH_SECONDS = 60
# Some backends become ready only once their webhook is registered, so after this long it is registered first.
_BACKEND_PATIENCE_SECONDS = 30


def apply_plan(
    context: Context, plan: Plan, bundle: Bundle | None, progress: Callable[[str], None]
) -> list[KubeplanError]:
    """Sets each step's outcome, and returns the errors that fail the task."""
    applier = _Applier(context, plan, progress)
    try:
        applier.run(bundle)
    except KubeplanError as error:
        applier.errors.append(error)
    return applier.errors


class _Applier:
    def __init__(self, context: Context, plan: Plan, progress: Callable[[str], None]) -> None:
        self._context = context
        self._options = context.options
        self._steps = plan.steps
        self._progress = progress
        self._waiter = self._new_waiter()
        self._writer = Writer(context, self._waiter, self._new_waiter)
        self._halted = threading.Event()
        self.errors: list[KubeplanError] = []

    def run(self, bundle: Bundle | None) -> None:
        for step in self._steps:
            step.outcome = "pending" if step.changed or step.records_ownership else "done"
            step.result = None if step.changed else step.live
        if bundle and self._options.state == "present":
            # The record needs its Namespace, which is then the one member that is written ahead of it.
            self._write(
                [step for step in self._steps if step.ref == namespace_ref(bundle.ref.namespace) and step.new_object]
            )
            if not self.errors:
                bundle_record.widen(self._context, bundle)
        for (removing, stage), group in groupby(self._steps, rank):
            if not self.errors:
                self._run_stage(list(group), removing, stage)
        if self.errors:
            return
        if bundle and not any(step.error for step in self._steps):
            bundle_record.narrow(self._context, bundle)
        if self._options.wait:
            living = [step for step in self._steps if not (step.removes or step.error) and step.result]
            self._wait(living, lambda objects: self._waiter.until_ready(objects, self._options.wait_condition))

    def _run_stage(self, steps: list[Step], removing: bool, stage: int) -> None:
        if self._options.wait and not removing and stage == Stage.CUSTOM_RESOURCES:
            self._await_backends([step for step in steps if step.changed])
        self._write(steps)
        if self.errors:
            return
        if removing and self._options.wait:
            # An update here only takes an object out of the bundle.
            going = [step for step in steps if step.live and not step.error and step.action != "update"]
            self._wait(going, self._waiter.until_gone)
        elif not removing:
            self._await_crds([step for step in steps if step.ref.group_kind == CRD and step.changed and step.result])

    def _write(self, steps: list[Step]) -> None:
        attempt_all(
            self._write_one, [step for step in steps if step.outcome == "pending"], self._context.cluster.concurrency
        )

    def _write_one(self, step: Step) -> None:
        if self._halted.is_set():
            return
        try:
            self._writer.carry_out(step)
        except KubeplanError as error:
            step.outcome, step.error = step.outcome if step.outcome == "done" else "failed", error
            if isinstance(error, (PlanChangedError, UncheckedRefusalError)) or not self._options.continue_on_error:
                self._halted.set()
                self.errors.append(error)

    def _wait(self, steps: list[Step], until: Callable[[list[Awaited]], None]) -> None:
        objects = [Awaited(step.resource, step.ref, step.live if step.removes else step.result) for step in steps]
        try:
            until(objects)
        except WaitFailedError as error:
            if not self._options.continue_on_error:
                raise
            for step in steps:
                step.error = error if step.ref in error.unready else None
        finally:
            for step, awaited in zip(steps, objects):
                if awaited.obj and not step.removes:
                    step.result = awaited.obj

    def _await_crds(self, steps: list[Step]) -> None:
        """A new CRD that this task does not use is not waited for: discovery does that, in the task that needs it."""
        used = {step.resource.crd_ref for step in self._steps if not step.resource.built_in}
        steps = [step for step in steps if step.ref in used or step.action != "create" or self._options.wait]
        self._wait(steps, Waiter(self._context.cluster, _ESTABLISH_SECONDS, 0.2, self._progress).until_ready)
        if wanted := [r for step in steps if not step.error for r in resources_of_crd(step.result or {})]:
            self._context.cluster.discovery.await_served(wanted)

    def _await_backends(self, steps: list[Step]) -> None:
        backends = [step for step in backends_of({step.resource for step in steps}, self._steps) if step.result]
        unregistered = [
            step for step in self._steps if rank(step) == (False, Stage.INTERCEPTORS) and step.action == "create"
        ]
        if backends and unregistered:
            with suppress(WaitFailedError):
                self._wait(
                    backends, lambda objects: self._waiter.until_ready(objects, at_most=_BACKEND_PATIENCE_SECONDS)
                )
                return
            if self._waiter.remaining() > 0:
                self._write(unregistered)
        self._wait(backends, self._waiter.until_ready)

    def _new_waiter(self) -> Waiter:
        return Waiter(self._context.cluster, self._options.wait_timeout, self._options.wait_sleep, self._progress)
