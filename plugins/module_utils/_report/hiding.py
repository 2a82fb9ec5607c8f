"""The last look at what a task returns. Values are hidden while they are planned; this covers all the rest."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

from .._core.objects import SENSITIVE_PATH
from .._core.paths import Key, Path
from .._core.sensitive import MASK, Hidden, Secrets, exposed
from .._core.values import ABSENT, Json
from .._merge.alignment import align
from .._model.change import Change
from .._model.plan import Plan
from .._model.step import Step
from .._review.findings import is_hidden_at

CHANGED_MASK = f"{MASK[:-1]}, changed)"

# The keys of a result under which we, a server or a program put words. The others hold what the task asked for.
_MESSAGES = ("msg", "warnings", "command", "field", "note", "message", "revision", "module_stdout", "module_stderr")
_HOLDS_MESSAGES = ("error", "result", "results", "objects", "risks", "units")


def with_messages_scrubbed(result: Json, scrub: Callable[[str], str]) -> Json:
    def scrubbed(value: Any, is_message: bool) -> Any:
        if isinstance(value, list):
            return [scrubbed(item, is_message) for item in value]
        if isinstance(value, dict) and "apiVersion" not in value:
            inner = (key for key in (*_MESSAGES, *_HOLDS_MESSAGES) if key in value)
            return {**value, **{key: scrubbed(value[key], key in _MESSAGES) for key in inner}}
        return scrub(value) if is_message and isinstance(value, str) else value

    return dict(scrubbed(result, False))


def as_presented(plan: Plan, secrets: Secrets, hidden_fields: Sequence[Path]) -> Plan:
    """Its changes are checked against all that the task knows by now, which in a stack is more than it knew then."""

    def presented(step: Step) -> Step:
        # The annotation is only ever written along with another change, like the one that says who manages an object.
        changes = [change for change in step.changes if change.path != SENSITIVE_PATH] or step.changes
        if secrets.texts.reach_fields:
            changes = [_with_secrets_hidden(change, secrets) for change in changes]
        return dataclasses.replace(step, changes=tuple(map(_with_changed_lines_told, changes)))

    def needs_a_look(step: Step) -> bool:
        return bool(step.changes) and (secrets.texts.reach_fields or any(map(_is_special, step.changes)))

    return with_values_hidden(plan.with_steps(lambda s: presented(s) if needs_a_look(s) else s), hidden_fields)


def _is_special(change: Change) -> bool:
    return change.path == SENSITIVE_PATH or isinstance(change.after, Hidden)


def _with_secrets_hidden(change: Change, secrets: Secrets) -> Change:
    def hidden(value: Any) -> Any:
        shown = secrets.texts.shown("", value) if isinstance(value, str) else None
        return Hidden(value, shown) if shown else value

    def segment(part: Any) -> Any:
        if isinstance(part, Key):
            return Key((name, hidden(value)) for name, value in part)
        return MASK if isinstance(part, str) and secrets.texts.is_key(part) else part

    path = tuple(map(segment, change.path))
    return change._replace(path=path, before=hidden(change.before), after=hidden(change.after))


def _with_changed_lines_told(change: Change) -> Change:
    """A secret line that changes would look the same on both sides."""
    before, after = change.before, change.after
    if not all(isinstance(side, Hidden) and side.shown != MASK for side in (before, after)):
        return change
    shown = after.shown.split("\n")
    for tag, _old_from, _old_to, start, end in align(before.value.split("\n"), after.value.split("\n")):
        if tag == "replace":
            shown[start:end] = [
                s.removesuffix(MASK) + CHANGED_MASK if s.endswith(MASK) else s for s in shown[start:end]
            ]
    return change._replace(after=Hidden(after.value, "\n".join(shown)))


def with_values_hidden(plan: Plan, fields: Sequence[Path]) -> Plan:
    """`hidden_fields`: a change is still named, since the run makes it, but its values are masked."""
    if not fields:
        return plan
    return plan.with_steps(lambda step: _hidden(step, Secrets(fields)) if step.changes else step)


def _hidden(step: Step, hider: Secrets) -> Step:
    sides = [(obj, hider.hide(obj)) for obj in (step.live, step.expected) if obj]

    def hide(change: Change) -> Change:
        if not any(is_hidden_at(change.path, *side) for side in sides):
            return change
        before, after = (v if v is ABSENT else Hidden(exposed(v)) for v in (change.before, change.after))
        return change._replace(before=before, after=after)

    return dataclasses.replace(step, changes=tuple(map(hide, step.changes)))
