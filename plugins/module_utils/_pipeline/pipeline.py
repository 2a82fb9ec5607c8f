"""What happens to every input: it is planned, reviewed, applied unless in check mode, and reported."""

from __future__ import annotations

import time
from contextlib import ExitStack
from dataclasses import dataclass, replace

from .._apply.applier import Applier
from .._apply.lock import Lock, LockError, Site, holder_of
from .._apply.writer import Tools, UncheckedRefusalError
from .._cluster.client import connect_writable
from .._cluster.writes import Writes
from .._core.errors import KubeplanError
from .._core.objects import CRD, Ref, namespace_ref, ref_of
from .._core.sensitive import Secrets
from .._core.values import Json
from .._model.approval import plan_id
from .._model.options import Options
from .._model.outcome import Applied
from .._model.plan import Plan
from .._plan.context import Context
from .._plan.memory import RunMemory
from .._plan.replanning import Replanner, in_mid_run
from .._plan.rollout.rollback import Rollback
from .._report.failures import error_data, midway_failure, with_rollback
from .._wait.rules import parse_rules
from .job import Job, Record
from .options import option_warnings, paths_of
from .presenting import Presenter
from .remembering import check_not_pruned_earlier, remember
from .reviewing import Reviewer
from .run import Run


def run_pipeline(params: Json, run: Run, options: Options, job: Job) -> Json:
    secrets = Secrets(paths_of(params, "sensitive_fields"), run.memory_key)
    presenter = Presenter(params, run, secrets)
    reviewer = Reviewer(params, run, presenter)
    cluster, writes = connect_writable(params, run.environ)
    with cluster:
        memory = RunMemory(cluster.settings.server, run.recall(cluster.settings))
        cluster.discovery.declared_crds = {ref.name for ref in memory.declared_refs(CRD)}
        context = Context(cluster, reviewer.bind(options), secrets, memory, run.whole_run_previewed)
        pipeline = _Pipeline(params, run, job, writes, context, reviewer, presenter)
        try:
            result = pipeline.run()
        except KubeplanError as error:
            result = {"changed": pipeline.wrote_ahead, "failed": True, **error_data(error, secrets)}
        run.new_memory += memory.new_lines
        warnings = [*option_warnings(params), *reviewer.warnings, *cluster.warnings(), *secrets.warnings()]
    return presenter.finished(result, warnings + pipeline.warnings)


@dataclass
class _Pipeline:
    _params: Json
    _run: Run
    _job: Job
    _writes: Writes
    _context: Context
    _reviewer: Reviewer
    _presenter: Presenter

    def __post_init__(self) -> None:
        self._cluster, self._options = self._context.cluster, self._context.options
        self._rules = parse_rules(self._params["wait_rules"])
        self._lock: Lock | None = None
        self._record: Record | None = None
        self._id = ""
        self.wrote_ahead = False
        self.warnings: list[str] = []

    def run(self) -> Json:
        plan = self._plan()
        site = self._record.site(plan) if self._record and not self._options.check_mode else None
        # While another run is writing, this plan is of a state that will not last.
        refusal = None if site and holder_of(site.seen) else self._refusal(plan)
        if refusal or self._options.check_mode:
            return self._result(Applied(plan), refusal)
        started, applier = time.monotonic(), self._applier(plan)
        with ExitStack() as stack:
            if site and self._record:
                lock = self._acquire(site, plan, applier, stack)
                if holder_of(site.seen) or not self._record.stands(lock):
                    plan = self._plan()
                    if refusal := self._refusal(plan):
                        return self._result(Applied(plan), refusal)
                    applier = self._applier(plan)
                lock.may_vanish = any(step.deletion and step.ref == _namespace_of(site) for step in plan.steps)
                self._record.begin(lock, self._writes, plan)
            applied = applier.run()
            if any(isinstance(error, UncheckedRefusalError) for error in applied.errors):
                # Starts again with the dry run, which tells a faulty input from a server that only lags behind.
                self._options = replace(self._options, fast_path=False)
                return self.run()
            applied, undone = self._conclude(applied)
        duration = int(time.monotonic() - started) if self._options.wait else None
        failure = midway_failure(applied, undone, self._presenter.hidden_fields) if applied.errors else None
        return self._result(applied, failure, undone, duration)

    def _plan(self) -> Plan:
        old = self._context
        self._context = Context(old.cluster, self._options, old.secrets, old.memory, old.whole_run_previewed)
        plan, self._record = self._job.plan(self._context)
        plan = check_not_pruned_earlier(self._context, plan)
        self._id = plan_id(plan)
        return plan

    def _refusal(self, plan: Plan) -> KubeplanError | None:
        return self._reviewer.refusal(self._context, plan, self._id)

    def _acquire(self, site: Site, plan: Plan, applier: Applier, stack: ExitStack) -> Lock:
        # The lock needs its Namespace, which is then the one object that is written ahead of it.
        ahead = [step for step in plan.steps if step.ref == _namespace_of(site) and step.new_object and not site.seen]
        applier.write_ahead([step for step in ahead if not step.hook])
        self.wrote_ahead = applier.so_far().changed
        lock = Lock(self._cluster, self._writes, site, self._options.field_manager)
        lock.acquire(self._options.lock_timeout, self._progress)
        self._lock = lock
        stack.callback(self._unlock, lock)
        return lock

    def _unlock(self, lock: Lock) -> None:
        try:
            if self._record:
                self._record.unlock(lock)
        except KubeplanError as error:
            self.warnings.append(f"The lock could not be given back, and will lapse by itself: {error}")

    def _conclude(self, applied: Applied) -> tuple[Applied, Applied | None]:
        """Rolls back if that is due, and brings the record up to date."""
        undone = None
        if any(isinstance(error, LockError) for error in applied.errors):
            return applied, None
        try:
            if applied.errors and self._context.options.rolls_back:
                undone = self._roll_back(applied)
            if self._lock and self._record:
                self._lock.check()
                self._record.finish(self._lock, self._writes, applied, undone)
        except KubeplanError as error:
            applied = replace(applied, errors=(*applied.errors, error))
        return applied, undone

    def _roll_back(self, applied: Applied) -> Applied:
        # An approval and a condition were given for what the task wrote, not for what was there before.
        options = replace(self._context.options, expect_plan=None, wait_condition=None, delete_options={})
        context = in_mid_run(replace(self._context, options=options))
        rollback = Rollback(context, applied)
        tools = Tools(
            self._writes, options, Replanner(context, rollback.plan_step), self._check_lock, lambda _step: None
        )
        undone = Applier(self._cluster, tools, rollback.plan(), self._progress, self._rules).run()
        return replace(undone, errors=(*(entry.error for entry in undone.plan.skipped if entry.error), *undone.errors))

    def _applier(self, plan: Plan) -> Applier:
        context = self._context
        tools = Tools(self._writes, context.options, Replanner(context), self._check_lock, self._reviewer.check_step)
        return Applier(self._cluster, tools, plan, self._progress, self._rules)

    def _check_lock(self) -> None:
        if self._lock:
            self._lock.check()

    def _progress(self, line: str) -> None:
        self._run.progress(self._context.secrets.scrub(line))

    def _result(
        self,
        applied: Applied,
        failure: KubeplanError | None,
        undone: Applied | None = None,
        duration: int | None = None,
    ) -> Json:
        context, plan = self._context, applied.plan
        previewed = self._options.check_mode and not failure
        if previewed or applied.outcomes:
            remember(context, applied, undone)
        if previewed and self._record:
            self._record.remember(plan)
        outcomes = applied.outcomes.values()
        self.warnings += [*plan.warnings, *(text for step in plan.steps for text in step.warnings)]
        self.warnings += [text for outcome in outcomes for text in outcome.warnings]

        recorded = plan.revision is not None and self._lock is not None and (bool(outcomes) or not failure)
        result = self._presenter.with_plan(self._job.result(context, applied, duration), applied, self._id)
        result["changed"] = applied.changed or self.wrote_ahead or recorded or (previewed and plan.changed)
        if applied.errors and context.options.rolls_back:
            result["rolled_back"] = undone is not None and not undone.errors
        if undone and failure:
            result["rollback"] = self._presenter.data(undone, plan_id(undone.plan))
            failure = with_rollback(failure, undone, self._presenter.text(undone.plan, result["rollback"]))
        if failure:
            return {**result, **error_data(failure, context.secrets), "failed": True}
        self.warnings += [str(entry.error) for entry in plan.skipped if entry.error]
        self.warnings += [str(outcome.error) for outcome in outcomes if outcome.error]
        return {
            **result,
            "ansible_stats": {"data": {"kubeplan_plans": [self._id]}, "per_host": False, "aggregate": True},
        }


def _namespace_of(site: Site) -> Ref:
    return namespace_ref(ref_of(site.blank).namespace)
