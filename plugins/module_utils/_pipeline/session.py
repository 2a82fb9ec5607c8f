"""One task's connection to a cluster, with what all its inputs share: the secrets, the review and the run's memory."""

from __future__ import annotations

from datetime import datetime, timezone
from functools import cached_property

from .._cluster.client import connect_writable
from .._cluster.planned import PlannedCluster
from .._core.errors import KubeplanError
from .._core.objects import CRD
from .._core.sensitive import Secrets
from .._core.values import Json
from .._model.approval import plan_id
from .._model.options import Options
from .._model.provenance import Provenance
from .._plan.context import Context
from .._plan.earlier_tasks import EarlierTasks
from .._report.failures import error_data, with_rollback
from .done import Done
from .job import Job, Planned
from .memory import Previewed
from .options import option_warnings, paths_of
from .presenting import Presenter
from .remembering import check_not_pruned_earlier, remember
from .reviewing import Reviewer
from .run import Run


class Session:
    def __init__(self, params: Json, run: Run) -> None:
        self.run = run
        self.secrets = Secrets(paths_of(params, "sensitive_fields"))
        self.secrets.learn_from_controller(params.get("_secrets") or {})
        self.presenter = Presenter(params, run, self.secrets)
        self.reviewer = Reviewer(params, run, self.presenter)
        stored, self.writes = connect_writable(params, run.environ)
        self.cluster = run.planned_cluster(stored)
        journal = run.memory.of_cluster(stored.settings)
        self._earlier, self._previewed = EarlierTasks(journal), Previewed(journal, run.whole_run_previewed)
        stored.discovery.declared_crds = {ref.name for ref in self._earlier.declared_refs(CRD)}
        self.warnings = option_warnings(params)
        # A Namespace was created for a lock, so the task has changed something whatever becomes of the rest.
        self.wrote_ahead = False

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *error: object) -> None:
        self.cluster.__exit__(*error)

    def context(self, options: Options, cluster: PlannedCluster | None = None) -> Context:
        bound = self.reviewer.bind(options)
        return Context(cluster or self.cluster, bound, self.secrets, self._earlier, self.run.declared_later)

    def plan(self, job: Job, options: Options, cluster: PlannedCluster | None = None) -> Planned:
        """`cluster` has the plans that this one comes after, beyond those of the run's earlier tasks."""
        return check_not_pruned_earlier(job.plan(self.context(options, cluster)), self.run.whole_run_previewed)

    def review(self, planned: Planned) -> KubeplanError | None:
        """Why the plan may not be carried out."""
        return self.reviewer.refusal(planned.context, planned.plan, planned.id)

    def provenance(self, approved_as: str, stack: str = "") -> Provenance:
        now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
        return self._author._replace(plan_id=approved_as, updated=now, stack=stack)

    @cached_property
    def _author(self) -> Provenance:
        return Provenance(self.cluster.user(), self.run.commit())

    def progress(self, line: str) -> None:
        self.run.progress(self.secrets.scrub(line))

    def remember(self, done: Done) -> None:
        """Tells the run's later tasks."""
        if done.is_preview or done.applied.outcomes:
            remember(done, self._previewed, self.run.whole_run_previewed)

    def result(self, done: Done) -> Json:
        planned, applied, undone, failure = done.planned, done.applied, done.undone, done.failure
        self.warnings += done.warnings
        own = planned.job.result(planned.context, applied, done.duration)
        result = {**self.presenter.with_plan(own, applied, planned.id), "changed": done.changed or self.wrote_ahead}
        if applied.errors and planned.context.options.rollout.rolls_back:
            result["rolled_back"] = undone is not None and not undone.errors
        if undone and failure:
            result["rollback"] = self.presenter.data(undone, plan_id(undone.plan))
            failure = with_rollback(failure, undone, self.presenter.text(undone.plan, result["rollback"]))
        if failure:
            return {**result, **error_data(failure, self.secrets), "failed": True}
        published = {"data": {"kubeplan_plans": [planned.id]}, "per_host": False, "aggregate": True}
        return {**result, "ansible_stats": published}

    def failure(self, error: KubeplanError) -> Json:
        """The result of a task that has failed without a plan to show."""
        return {"changed": self.wrote_ahead, "failed": True, **error_data(error, self.secrets)}

    def finished(self, result: Json) -> Json:
        """The one exit: every result of a task that plans leaves through here."""
        warnings = [*self.reviewer.warnings, *self.cluster.warnings(), *self.secrets.warnings(), *self.warnings]
        return self.presenter.finished(result, warnings)
