"""What became of one input."""

from __future__ import annotations

from typing import NamedTuple

from .._core.errors import KubeplanError
from .._model.outcome import Applied
from .job import Planned


class Done(NamedTuple):
    planned: Planned
    applied: Applied
    failure: KubeplanError | None = None
    # The rollback, if there was one.
    undone: Applied | None = None
    # In seconds, for a task that waits.
    duration: int | None = None
    # A release's record was written, which can be though no object was.
    recorded: bool = False

    @classmethod
    def not_applied(cls, planned: Planned, refusal: KubeplanError | None = None) -> Done:
        """A preview, or a plan that the review has refused."""
        return cls(planned, Applied(planned.plan), refusal)

    @property
    def is_preview(self) -> bool:
        return self.planned.context.options.check_mode and not self.failure

    @property
    def changed(self) -> bool:
        return self.applied.changed or self.recorded or (self.is_preview and self.applied.plan.changed)

    @property
    def warnings(self) -> list[str]:
        plan, outcomes = self.applied.plan, self.applied.outcomes.values()
        said = [*plan.warnings, *(text for step in plan.steps for text in step.warnings)]
        said += [text for outcome in outcomes for text in outcome.warnings]
        errors = [*(entry.error for entry in plan.skipped), *(outcome.error for outcome in outcomes)]
        tolerated = [] if self.failure else [str(error) for error in errors if error]
        return said + tolerated
