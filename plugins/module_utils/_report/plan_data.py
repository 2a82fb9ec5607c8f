"""The `plan` return value."""

from __future__ import annotations

import json
from typing import Any

from .._core.paths import format_path
from .._core.sensitive import masked
from .._core.values import ABSENT, Json
from .._plan.model import Change, Plan, Step

# With the plan's text and the returned objects, this keeps a result under AWX's limit of 700,000 characters.
_MOST_CHARACTERS = 250_000
_LONGEST_VALUE_WHEN_LARGE = 200


def plan_data(plan: Plan, plan_id: str) -> Json:
    objects = [_object(step) for step in plan.steps]
    changed = [entry for entry in objects if entry["changes"]]
    if _size(changed) > _MOST_CHARACTERS:
        for change in (change for entry in changed for change in entry["changes"]):
            _shorten(change)
    if _size(changed) > _MOST_CHARACTERS:
        # A new object's fields only repeat its manifest.
        for entry in (entry for entry in changed if entry["action"] == "create"):
            entry.update(changes=[], changes_omitted=len(entry["changes"]))
    return {"id": plan_id, "server": plan.server, "summary": plan.summary(), "objects": objects}


def _object(step: Step) -> Json:
    entry = {
        "api_version": step.resource.api_version,
        "kind": step.ref.kind,
        "namespace": step.ref.namespace or None,
        "name": step.ref.name,
        "action": step.action,
        "verified": step.verified,
        "changes": [_change(change) for change in step.changes],
        "undeclared": [{"path": format_path(field.path), "set_by": field.set_by} for field in step.undeclared],
    }
    if step.note:
        entry["note"] = step.note
    if step.outcome and step.changed:
        entry["outcome"] = step.outcome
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
