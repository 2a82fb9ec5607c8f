"""Holds a plan to what the task allows, before any write and again once the lock is held."""

from __future__ import annotations

from collections.abc import Callable

from .._core.errors import KubeplanError
from .._core.values import Json
from .._model.plan import Plan
from .._model.step import Step
from .._plan.context import Context
from .._plan.planner import NOTHING_WRITTEN
from .run import Run


class Reviewer:
    def __init__(self, params: Json, run: Run) -> None:
        self._params = params
        self._run = run

    def refusal(self, context: Context, plan: Plan, plan_id: str, text: Callable[[], str]) -> KubeplanError | None:
        approved = context.options.expect_plan
        if approved is None or not plan.changed or plan_id in approved:
            return None
        heading = f"The plan is now {plan_id}, which expect_plan does not list. {NOTHING_WRITTEN} Review it again:"
        return KubeplanError(f"{heading}\n{text()}")

    def check_step(self, step: Step) -> None:
        """Raises if a step that was planned again in mid-run may not be carried out."""
