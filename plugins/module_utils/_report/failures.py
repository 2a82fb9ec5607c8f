"""A failure as the task reports it: its cause, and what stands on the cluster after it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from http import HTTPStatus

from .._apply.writer import PlanChangedError
from .._core.errors import KubeplanError, combine, listed
from .._core.paths import Path
from .._core.sensitive import Secrets
from .._core.values import Json
from .._model.outcome import Applied, State
from .._model.plan import Phase, Plan, Purpose
from .hiding import with_values_hidden
from .text import step_lines

_MOST_NAMED = 20


def error_data(error: KubeplanError, secrets: Secrets) -> Json:
    data = {**error.details, "msg": secrets.scrub(str(error))}
    data.pop("fatal", None)
    # kubernetes.core gives the HTTP phrase. Python's own for 422 depends on its version.
    if (status := data.get("status")) in list(HTTPStatus):
        data["reason"] = "Unprocessable Entity" if status == 422 else HTTPStatus(status).phrase
    return data


def midway_failure(applied: Applied, undone: Applied | None, hidden_fields: Sequence[Path]) -> KubeplanError:
    fresh = Phase(Purpose.WAVE, "", tuple(e.fresh for e in applied.errors if isinstance(e, PlanChangedError)))
    lines = [line for step in with_values_hidden(Plan("", (fresh,)), hidden_fields).steps for line in step_lines(step)]
    if undone is None and any(step.changed and o.state is not State.DONE for step, o in applied.outcomes.items()):
        lines += [*_state(applied, "done"), "Once the cause is dealt with, running again finishes the job."]
    return combine(applied.errors, "\n".join(lines))


def with_rollback(failure: KubeplanError, undone: Applied, text: str) -> KubeplanError:
    lines = [str(failure)]
    # A step has warnings if it was planned again during the rollback.
    left = dict.fromkeys([*undone.plan.warnings, *(text for step in undone.plan.steps for text in step.warnings)])
    if undone.errors:
        lines += [f"The rollback failed too: {combine(undone.errors)}", *_state(undone, "put back")]
    if undone.plan.changed:
        lines += [
            "The rollback's plan was:" if undone.errors else "This task's changes were rolled back:",
            text.rstrip(),
        ]
    elif not (left or undone.errors):
        lines.append("This task had changed nothing, so there was nothing to roll back.")
    if left:
        lines += ["Left as it is:", *(f"- {line}" for line in left)]
    return KubeplanError("\n".join(lines), **failure.details)


def _state(applied: Applied, done: str) -> Iterator[str]:
    changed = [(step.ref, applied.outcomes[step]) for step in applied.plan.steps if step.changed]
    undone = [(ref, outcome) for ref, outcome in changed if outcome.state is not State.DONE]
    unplanned = [entry.ref for entry in applied.plan.skipped if entry.ref and entry.error]
    groups = {
        done.capitalize(): [ref for ref, outcome in changed if outcome.state is State.DONE],
        "Deleted but not recreated": [ref for ref, outcome in undone if outcome.deleted and not outcome.uncertain],
        f"Perhaps {done}": [ref for ref, outcome in undone if outcome.uncertain],
        f"Not {done}": [ref for ref, outcome in undone if not outcome.uncertain] + unplanned,
    }
    return (f"{label}: {listed(refs, _MOST_NAMED)}." for label, refs in groups.items() if refs)
