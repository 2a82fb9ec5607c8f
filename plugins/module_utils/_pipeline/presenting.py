"""A plan as a task returns it: masked, with its risks, and small enough for an AWX event."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .._core.errors import first_lines, listed
from .._core.sensitive import Secrets
from .._core.values import Json, dig, without
from .._model.outcome import Applied
from .._model.plan import Plan
from .._model.step import Step
from .._report.hiding import as_presented, with_messages_scrubbed
from .._report.outline import has_something_to_show, subject
from .._report.plan_data import plan_data, with_new_schemas
from .._report.shortening import shortened, size, skeleton
from .._report.text import MOST_CHARACTERS, plan_text
from .._review.live_id import live_id
from .._review.risks import Risk, risks_of
from .options import paths_of
from .run import Run

# AWX drops a result above 700,000 characters. Ansible adds some of its own.
_MOST_IN_A_RESULT = 680_000
_MOST_WARNINGS = 50
_LEAST_FOR_TEXT = 20_000
# A task that asks for so much else that no cut would help keeps this much of its plan.
_WHEN_HOPELESS = 400_000


class Presenter:
    def __init__(self, params: Json, run: Run, secrets: Secrets) -> None:
        self.hidden_fields = paths_of(params, "hidden_fields")
        self._secrets = secrets
        self._hiders = [secrets.hide, *([Secrets(self.hidden_fields).hide] if self.hidden_fields else [])]
        self._scrub = secrets.scrub
        self._diff = run.diff
        self._unfold = run.verbosity > 0
        self._review: Json = params.get("_review") or {}
        self._managers = {"own": params["field_manager"], "hand": params["hand_managers"] or []}

    def risks(self, steps: Iterable[Step]) -> list[Risk]:
        return risks_of(steps, *self._hiders)

    def data(self, applied: Applied, plan_id: str) -> Json:
        """Complete, whatever its size."""
        states = [applied.outcomes[step].state for step in applied.plan.steps] if applied.outcomes else []
        plan = as_presented(applied.plan, self._secrets, self.hidden_fields)
        data = plan_data(plan, plan_id, self.risks(plan.steps), states)
        data = with_messages_scrubbed(data, self._scrub)
        if applied.outcomes or not plan.changed:
            return data
        # What `expect_report` needs to tell, in another task, that these objects are still as they are now.
        for entry, step in zip(data["objects"], plan.steps):
            if step.changed and step.live:
                entry["live_id"] = live_id(step.live, entry, self._managers)
        return {**data, "managers": self._managers, "machine": self._review.get("machine", "")}

    def text(self, plan: Plan, data: Json | None = None) -> str:
        data = data or self.data(Applied(plan), "")
        return plan_text(with_new_schemas(data, plan) if self._unfold else data, self._unfold)

    def with_plan(self, result: Json, applied: Applied, plan_id: str) -> Json:
        """With `plan`, and with `diff` unless the module has made its own."""
        result = {**result, "plan": self.data(applied, plan_id)}
        if self._diff and "diff" not in result:
            result["diff"] = (
                {"prepared": self.text(applied.plan, result["plan"])} if has_something_to_show(result["plan"]) else {}
            )
        return result

    def finished(self, result: Json, said: Sequence[str]) -> Json:
        """The result as it is returned. Where its plan is cut, `complete_plan` takes the rest to the run's report."""
        # A task with no changes prints no plan, and would pass for a complete check.
        unread = [subject(entry) for entry in dig(result, "plan", "objects") or () if entry["action"] == "unknown"]
        skipped = [f"Not compared, since this account may not read them: {listed(unread)}."] if unread else []
        warnings = list(
            map(self._scrub, first_lines(list(dict.fromkeys([*skipped, *said])), _MOST_WARNINGS, " warnings"))
        )
        result = with_messages_scrubbed(result, self._scrub) | ({"warnings": warnings} if warnings else {})
        if "plan" not in result:
            return result
        plan = {**result["plan"], "warnings": list(warnings)} if warnings else result["plan"]
        if "rollback" in result:
            result["rollback"] = shortened(result["rollback"], _MOST_IN_A_RESULT // 6)
        text = dig(result, "diff", "prepared")
        room = _MOST_IN_A_RESULT - size(without(result, "plan", *["diff"] * bool(text)))
        if text:
            share = max(_LEAST_FOR_TEXT, (room - size(skeleton(plan))) // 3)
            if share < min(_coloured_size(text), MOST_CHARACTERS) and room > 0 and not self._unfold:
                result["diff"] = {"prepared": (text := plan_text(plan, room=share))}
            room -= min(_coloured_size(text), MOST_CHARACTERS)
        result["plan"] = shortened(plan, room if room > 0 else _WHEN_HOPELESS)
        if result["plan"] is not plan and self._review.get("wants_complete_plan"):
            result["complete_plan"] = plan
        return result


def _coloured_size(text: str) -> int:
    return size(text) + size("\x1b[0;32m\x1b[0m") * text.count("\n")
