"""The return values that kubernetes.core has: `result`, `method`, `duration` and the diff as two objects."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .._core.objects import CRD, content
from .._core.paths import Path, without_fields
from .._core.sensitive import MASK, Hidden, Secrets, masked
from .._core.values import Json, dig, same, without
from .._merge.assigned import with_invented_as
from .._model.change import KNOWN_AFTER_APPLY
from .._model.options import DesiredState, Mode, Options
from .._model.outcome import Applied, Outcome, State
from .._model.plan import Skipped
from .._model.step import Action, Step
from .failures import error_data
from .hiding import CHANGED_MASK

_MOST_FULL_OBJECTS = 25
_MOST_SCHEMA_CHARACTERS = 10_000
# With the plan and its text, this keeps a result under AWX's limit of 700,000 characters.
_MOST_CHARACTERS = 200_000


@dataclass(frozen=True)
class Presentation:
    diff: bool = False
    diff_as_objects: bool = False
    reveal_secrets: bool = False
    hidden_fields: tuple[Path, ...] = ()
    return_objects: str = "auto"


def _without_large_schemas(obj: Json) -> Json:
    """Ansible takes longer to pass a large CRD's schema on than the task takes to check it."""
    versions = dig(obj, "spec", "versions") if obj.get("kind") == CRD[1] else None
    if not versions or len(json.dumps(versions)) <= _MOST_SCHEMA_CHARACTERS:
        return obj
    return {**obj, "spec": {**obj["spec"], "versions": [without(version, "schema") for version in versions]}}


@dataclass
class Results:
    options: Options
    presentation: Presentation
    secrets: Secrets
    applied: Applied
    duration: int | None

    def build(self) -> Json:
        plan = self.applied.plan
        steps = [step for step in plan.steps if not step.incidental]
        in_full = self._returns_in_full(steps)
        placed = [(step.manifest.position, self.of_step(step, in_full)) for step in steps]
        placed += [(entry.position, self._of_skipped(entry)) for entry in plan.skipped]
        slots = [slot for _position, slot in sorted(placed, key=lambda pair: pair[0])]
        timing = {} if self.duration is None else {"duration": self.duration}
        if self.options.deletion.delete_all == "selected":
            return {"result": [slot["result"] for slot in slots] or {}, "method": "delete", **timing}
        if len(slots) == 1:
            return slots[0]
        result: Json = {"result": {"results": slots}, **timing}
        if self.presentation.diff and self.presentation.diff_as_objects:
            headed = ((self._object_diff(step), str(step.ref)) for step in plan.steps if step.changed)
            result["diff"] = [{**pair, "before_header": name, "after_header": name} for pair, name in headed]
        return result

    def _returns_in_full(self, steps: Sequence[Step]) -> bool:
        choice = self.presentation.return_objects
        # A task that asks for the values in Secrets wants the objects that hold them.
        if choice != "auto" or self.presentation.reveal_secrets:
            return choice != "never"
        if len(steps) < 2 or len(steps) > _MOST_FULL_OBJECTS:
            return len(steps) < 2
        return len(json.dumps([_without_large_schemas(self._object(step)) for step in steps])) <= 2 * _MOST_CHARACTERS

    def of_step(self, step: Step, in_full: bool) -> Json:
        outcome = self.outcome(step)
        happened = self.options.check_mode or outcome.took_effect
        slot: Json = {"changed": step.changed and happened, "result": self._returned(step, in_full)}
        if step.live or step.changed or step.removes:
            slot["method"] = self._method(step)
        if self.duration is not None:
            slot["duration"] = self.duration
        if self.presentation.diff and self.presentation.diff_as_objects:
            slot["diff"] = self._object_diff(step) if step.changed else {}
        if outcome.error:
            slot["error"] = error_data(outcome.error, self.secrets)
        return slot

    def outcome(self, step: Step) -> Outcome:
        return self.applied.outcomes.get(step, Outcome(State.PENDING))

    def _of_skipped(self, entry: Skipped) -> Json:
        slot: Json = {"changed": False, "result": {}}
        if entry.error:
            slot["error"] = error_data(entry.error, self.secrets)
        elif entry.message:
            slot["msg"] = entry.message
        elif self.options.state is DesiredState.ABSENT:
            slot["method"] = "delete"
        return slot

    def _method(self, step: Step) -> str:
        if step.removes and step.action is not Action.UPDATE:
            return "delete"
        if self.options.ownership.supersedes and self.options.state is DesiredState.PRESENT:
            return "apply"
        if step.action in (Action.CREATE, Action.REPLACE):
            return step.action.value
        return "replace" if self.options.ownership.mode is Mode.OVERWRITE else "update"

    def _object(self, step: Step) -> Json:
        if not self.options.check_mode:
            return self.outcome(step).result or {}
        if step.action is Action.DELETE:
            return (step.deletion and step.deletion.answer) or {}
        known = [step.live or {}, step.manifest.body]
        return with_invented_as(step.ref, step.expected or {}, known, KNOWN_AFTER_APPLY)

    def _returned(self, step: Step, in_full: bool) -> Json:
        obj = self._object(step)
        if obj and not in_full:
            namespace = {"namespace": step.ref.namespace} if step.ref.namespace else {}
            identity = {"apiVersion": step.resource.api_version, "kind": step.ref.kind}
            return {**identity, "metadata": {"name": step.ref.name, **namespace}}
        if self.presentation.return_objects == "auto" and not self.presentation.reveal_secrets:
            obj = _without_large_schemas(obj)
        obj = obj if self.presentation.reveal_secrets else self.secrets.mask(obj)
        return without_fields(obj, self.presentation.hidden_fields)

    def _object_diff(self, step: Step) -> Json:
        sides = (step.live, None if step.action is Action.DELETE else self._object(step) or step.expected)
        hidden = (self.secrets.hide(content(side, step.resource.has_status)) if side else {} for side in sides)
        before, after = (without_fields(side, self.presentation.hidden_fields) for side in hidden)
        return dict(zip(("before", "after"), map(masked, _differing(before, after))))


def _differing(before: Any, after: Any) -> tuple[Any, ...]:
    """The two values without the map keys and the named list items on which they agree."""
    if isinstance(before, Hidden) or isinstance(after, Hidden):
        shown = masked([before, after])
        return tuple(shown) if shown[0] != shown[1] and MASK not in shown else (MASK, CHANGED_MASK)
    if (old_items := _by_name(before)) and (new_items := _by_name(after)):
        sides = _differing(old_items, new_items)
        if any(sides):  # Otherwise only the order differs.
            return tuple([{"name": name, **item} for name, item in side.items()] for side in sides)
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return before, after
    old = {key: value for key, value in before.items() if key not in after}
    new = {key: value for key, value in after.items() if key not in before}
    for key in before:
        if key in after and not same(before[key], after[key]):
            old[key], new[key] = _differing(before[key], after[key])
    return old, new


def _by_name(value: Any) -> Json | None:
    if not (isinstance(value, list) and all(isinstance(dig(item, "name"), str) for item in value)):
        return None
    items = {item["name"]: item for item in value}
    return items if len(items) == len(value) else None
