"""The `plan` return value."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from .._core.paths import format_path
from .._core.sensitive import masked
from .._core.values import ABSENT, Json
from .._model.change import Change
from .._model.order import wave_of
from .._model.outcome import State
from .._model.plan import Plan
from .._model.step import Action, Step

# With the plan's text and the returned objects, this keeps a result under AWX's limit of 700,000 characters.
_MOST_CHARACTERS = 250_000
_LONGEST_VALUE_WHEN_LARGE = 200
_SHORTEST_CHANGE = len(json.dumps({"op": "add", "path": "a", "before": None, "after": 0, "set_by": None}))


def plan_data(plan: Plan, plan_id: str, states: Sequence[State] = ()) -> Json:
    """`states` has one for each step of a plan that was applied."""
    objects = [_object(step) for step in plan.steps]
    for entry, step, state in zip(objects, plan.steps, states):
        if step.changed:
            entry["outcome"] = state.value
    _list_changes([(entry, step) for entry, step in zip(objects, plan.steps) if step.changes])
    return {"id": plan_id, "server": plan.server, "summary": plan.summary(), "objects": objects}


def _list_changes(changed: list[tuple[Json, Step]]) -> None:
    """Fills in each entry's changes: whole if they fit, else with long values cut, else without new objects'."""
    entries = [entry for entry, _step in changed]
    # Spares a large install the listing of fields that cannot fit, however short they are.
    overflows = (
        _size(entries) + _SHORTEST_CHANGE * sum(len(step.changes) for _entry, step in changed) > _MOST_CHARACTERS
    )
    for entry, step in changed:
        if not (overflows and step.action is Action.CREATE):
            entry["changes"] = [_change(change) for change in step.changes]
    if not overflows and _size(entries) <= _MOST_CHARACTERS:
        return
    for change in (change for entry in entries for change in entry["changes"]):
        _shorten(change)
    if overflows or _size(entries) > _MOST_CHARACTERS:
        # A new object's fields only repeat its manifest.
        for entry, step in changed:
            if step.action is Action.CREATE:
                entry.update(changes=[], changes_omitted=len(step.changes))


def _object(step: Step) -> Json:
    entry = {
        "api_version": step.resource.api_version,
        "kind": step.ref.kind,
        "namespace": step.ref.namespace or None,
        "name": step.ref.name,
        "action": step.action.value,
        "verified": step.verified.value,
        "wave": wave_of(step.manifest),
        "changes": [],
        "undeclared": [{"path": format_path(field.path), "set_by": field.set_by} for field in step.undeclared],
    }
    if step.note:
        entry["note"] = step.note
    if step.hook:
        entry["hook"] = step.hook
    return entry


def _change(change: Change) -> Json:
    before, after = (None if value is ABSENT else masked(value) for value in (change.before, change.after))
    return {
        "op": change.op,
        "path": format_path(change.path),
        "before": before,
        "after": after,
        "set_by": change.set_by,
    }


def _shorten(change: Json) -> None:
    for side in ("before", "after"):
        if isinstance(change[side], str) and len(change[side]) > _LONGEST_VALUE_WHEN_LARGE:
            change.update({side: change[side][:_LONGEST_VALUE_WHEN_LARGE], "truncated": True})


def _size(value: Any) -> int:
    return len(json.dumps(value))
