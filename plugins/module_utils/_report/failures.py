"""A failure as the task reports it: its cause, and what stands on the cluster after it."""

from __future__ import annotations

from collections.abc import Iterator
from http import HTTPStatus

from .._apply.writer import PlanChangedError
from .._core.errors import KubeplanError, combine
from .._core.objects import named
from .._core.sensitive import Secrets
from .._core.values import Json
from .._model.outcome import Applied, State
from .text import step_lines

_MOST_NAMED = 20


def error_data(error: KubeplanError, secrets: Secrets) -> Json:
    data = {**error.details, "msg": secrets.scrub(str(error))}
    data.pop("fatal", None)
    # kubernetes.core gives the HTTP phrase. Python's own for 422 depends on its version.
    if (status := data.get("status")) in list(HTTPStatus):
        data["reason"] = "Unprocessable Entity" if status == 422 else HTTPStatus(status).phrase
    return data


def midway_failure(applied: Applied, undone: Applied | None) -> KubeplanError:
    lines = [
        line for error in applied.errors if isinstance(error, PlanChangedError) for line in step_lines(error.fresh)
    ]
    if undone is None and (state := list(_state(applied, "Done", "Not done"))):
        lines += [*state, "Once the cause is dealt with, running again finishes the job."]
    return combine(applied.errors, "\n".join(lines))


def with_rollback(failure: KubeplanError | None, undone: Applied, text: str) -> tuple[KubeplanError, bool]:
    """The failure with an account of the rollback, and whether that went through."""
    lines = [str(failure)]
    if undone.errors:
        lines += [f"The rollback failed too: {combine(undone.errors)}", *_state(undone, "Put back", "Not put back")]
    if undone.plan.changed:
        lines += [
            "The rollback's plan was:" if undone.errors else "This task's changes were rolled back:",
            text.rstrip(),
        ]
    elif not undone.plan.warnings:
        lines.append("This task had changed nothing, so there was nothing to roll back.")
    if undone.plan.warnings:
        lines += ["Left as it is:", *(f"- {left}" for left in undone.plan.warnings)]
    return KubeplanError("\n".join(lines), **(failure.details if failure else {})), not undone.errors


def _state(applied: Applied, done: str, not_done: str) -> Iterator[str]:
    """Nothing if every write was made."""
    changed = [(step.ref, applied.outcomes[step]) for step in applied.plan.steps if step.changed]
    groups = {
        done: [ref for ref, outcome in changed if outcome.state is State.DONE],
        "Deleted but not recreated": [ref for ref, o in changed if o.deleted and o.state is not State.DONE],
        not_done: [ref for ref, outcome in changed if outcome.state is not State.DONE],
    }
    if groups[not_done]:
        yield from (f"{label}: {named(refs, _MOST_NAMED)}." for label, refs in groups.items() if refs)
