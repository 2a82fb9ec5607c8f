"""Holds a plan to what the task allows, before any write and again once the lock is held."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from .._core.errors import KubeplanError, first_lines
from .._core.paths import format_path
from .._core.values import Json
from .._model.options import Options
from .._model.outcome import Applied
from .._model.plan import Plan
from .._model.step import Step
from .._plan.context import Context
from .._plan.planner import NOTHING_WRITTEN
from .._report.reviewed import VARIABLE, expected_report
from .._review.policy import read_policy
from .expecting import ExpectedReport
from .presenting import Presenter
from .run import Run


class DenyRules:
    """`deny` and `allow`, of a task or of one unit of a stack."""

    def __init__(self, params: Json, presenter: Presenter) -> None:
        self._policy = read_policy(params["deny"], params["allow"], params.get("_null", ()))
        self._presenter = presenter

    def check_step(self, step: Step) -> None:
        """Raises if a step that was planned again in mid-run may not be carried out."""
        if denial := self.denial([step], "The object changed during the run, and was left as it is."):
            raise denial

    def denial(self, steps: Iterable[Step], state: str) -> KubeplanError | None:
        denied = self._policy.refused(self._presenter.risks(steps)) if self._policy.denied else []
        if not denied:
            return None
        lines = [f"- {r.rule}: {r.ref} {r.message}" + f" ({format_path(r.path)})" * bool(r.path) for r in denied]
        first = denied[0]
        entry = {"rule": first.rule, "kind": first.ref.kind, "namespace": first.ref.namespace, "name": first.ref.name}
        example = ", ".join(f"{field}: {value}" for field, value in entry.items() if value)
        heading = f"deny refuses {len(denied)} risk{'s' * (len(denied) > 1)} in this plan. {state}"
        closing = f"Change the input, or list what is meant under allow, such as {{{example}}}."
        return KubeplanError("\n".join([heading, *first_lines(lines), closing]), object=str(first.ref), rule=first.rule)


class Reviewer:
    def __init__(self, params: Json, run: Run, presenter: Presenter) -> None:
        self.rules = DenyRules(params, presenter)
        self._presenter = presenter
        self._approved = params["expect_plan"]
        # The action plugin has read the report on the controller.
        given = params.get("_review") or {"report": expected_report(params, run.environ)}
        self._expected = ExpectedReport(given, run.whole_run_previewed) if given["report"] else None
        self.warnings: list[str] = []
        if self._expected or run.check_mode:
            return
        if params["expect_report"] == "":
            raise KubeplanError(f"expect_report is empty. Name the reviewed report, or omit it. {NOTHING_WRITTEN}")
        if "expect_report" in params.get("_null", ()) or run.environ.get(VARIABLE) == "":
            self.warnings.append(f"expect_report or {VARIABLE} has no value, so this task is held to no report.")

    def bind(self, options: Options) -> Options:
        """A report binds the run as `expect_plan` does, also for a step that is planned again in mid-run."""
        if not self._expected:
            return options
        return replace(
            options, review=replace(options.review, expect_plan=options.review.expect_plan or (), reviewed=True)
        )

    def refusal(self, context: Context, plan: Plan, plan_id: str) -> KubeplanError | None:
        """What fails the task with its plan. A plan that was reviewed is not shown again: that refusal is raised."""
        if denial := self.rules.denial(plan.steps, NOTHING_WRITTEN):
            return denial
        if self._expected:
            self.warnings += self._expected.hold(
                context, plan, plan_id, lambda: self._presenter.data(Applied(plan), "")
            )
        if self._approved is None or not plan.changed or plan_id in self._approved:
            return None
        heading = f"The plan is now {plan_id}, which expect_plan does not list. {NOTHING_WRITTEN} Review it again:"
        return KubeplanError(f"{heading}\n{self._presenter.text(plan)}")
