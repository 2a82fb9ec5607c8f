"""`hidden_fields` in a plan: a change is still named, since the run makes it, but its values are masked."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from .._core.paths import Path
from .._core.sensitive import Hidden, Secrets
from .._core.values import ABSENT
from .._model.change import Change
from .._model.plan import Plan
from .._model.step import Step
from .._review.findings import is_hidden_at


def with_values_hidden(plan: Plan, fields: Sequence[Path]) -> Plan:
    if not fields:
        return plan
    return plan.with_steps(lambda step: _hidden(step, Secrets(fields)) if step.changes else step)


def _hidden(step: Step, hider: Secrets) -> Step:
    sides = [(obj, hider.learn_and_hide(obj)) for obj in (step.live, step.expected) if obj]

    def hide(change: Change) -> Change:
        if not any(is_hidden_at(change.path, *side) for side in sides):
            return change
        before, after = (value if value is ABSENT else Hidden(value) for value in (change.before, change.after))
        return change._replace(before=before, after=after)

    return dataclasses.replace(step, changes=tuple(map(hide, step.changes)))
