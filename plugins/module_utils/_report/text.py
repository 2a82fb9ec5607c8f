"""The plan as people read it: one line for each changed field."""

from __future__ import annotations

import difflib
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .._core.objects import CRD, LAST_APPLIED_PATH
from .._core.paths import format_path, printable, quote
from .._core.sensitive import masked
from .._core.values import ABSENT, dig
from .._manifests.scalars import resolve_plain
from .._merge.diff import diff
from .._model.change import Change
from .._model.plan import Plan
from .._model.step import Action, Step, Verified
from .._ownership.claims import UNCLAIMED
from .._ownership.shapes import Shape

SIGNS = {"create": "+", "update": "~", "replace": "-/+", "delete": "-", "add": "+", "remove": "-"}

_INDENT = "    "
_CONTEXT_LINES = 2
_LONGEST_INLINE = 160
_NEW_OBJECT_LINES = 60
_NEW_TEXT_LINES = 12
_SUMMARY_TWICE_FROM = 15
# AWX drops an event's whole result above 700,000 characters, and the text is only one part of it.
_MOST_CHARACTERS = 200_000
_UNDECLARED_NAMED = 5


def summary_line(summary: Mapping[str, int]) -> str:
    counts = ", ".join(f"{summary[f'to_{verb}']} to {verb}" for verb in ("create", "update", "replace", "delete"))
    return f"Plan: {counts}, {summary['unchanged']} unchanged."


def plan_text(plan: Plan, unfold: bool = False) -> str:
    changed, summary = [step for step in plan.steps if step.changed], plan.summary()
    lines = [line for step in changed for line in step_lines(step, unfold, _NEW_OBJECT_LINES)]
    if not unfold and sum(map(len, lines)) > _MOST_CHARACTERS:
        lines = [line for step in changed for line in step_lines(step, unfold, 0)]
    # The summary leads because AWX shows only the start of a long output.
    closing = ["", summary_line(summary)] if len(lines) >= _SUMMARY_TWICE_FROM else []
    return "\n".join([summary_line(summary), "", *lines, *closing, ""])


def step_lines(step: Step, unfold: bool = False, most_if_new: int = _NEW_OBJECT_LINES) -> list[str]:
    name = step.manifest.body["metadata"].get("name")
    subject = step.ref if name else step.ref._replace(name=f"{step.ref.name[:-5]}(generated)")
    notes = [step.note] if step.note else []
    if step.verified is not Verified.SERVER and step.action is Action.UPDATE and not step.removes:
        notes.insert(0, "may change: not verified by the server")
    heading = f"{SIGNS[step.action.value]} {subject}" + (f"  ({'; '.join(notes)})" if notes else "")
    body = (
        _new_object_lines(step, unfold, most_if_new)
        if step.action is Action.CREATE
        else field_lines(step.changes, True)
    )
    if step.undeclared:
        named = ", ".join(format_path(field.path) for field in step.undeclared[:_UNDECLARED_NAMED])
        more = len(step.undeclared) - _UNDECLARED_NAMED
        body.append(f"# undeclared, and kept: {named}" + (f" and {more} more" if more > 0 else ""))
    return [heading, *(_INDENT + line for line in body)]


def _new_object_lines(step: Step, unfold: bool, most: int) -> list[str]:
    if step.ref.group_kind == CRD:
        spec = masked(dig(step.fingerprint, "spec")) or {}
        if unfold:
            return field_lines(diff({}, {"spec": spec}, UNCLAIMED, Shape(built_in=False)), True)
        versions = ", ".join(str(dig(version, "name")) for version in spec.get("versions") or [])
        return [printable(f"# {dig(spec, 'names', 'kind')}, {spec.get('scope')}, in {versions} (-v shows the schema)")]
    if unfold:
        return field_lines(step.changes, True)
    hidden = len(step.changes) - most
    folded = [f"# {hidden} {'more ' if most else ''}fields (-v shows them)"] if hidden > 0 else []
    return field_lines(step.changes[:most], False) + folded


def field_lines(changes: Sequence[Change], whole_texts: bool) -> list[str]:
    return [line for change in changes for line in _change_lines(change, whole_texts)]


def _change_lines(change: Change, whole_texts: bool) -> Iterator[str]:
    start = f"{SIGNS[change.op]} {format_path(change.path)}:"
    author = f"  (set by {printable(change.set_by)})" if change.set_by else ""
    values = [masked(value) for value in (change.before, change.after) if value is not ABSENT]
    if change.path == LAST_APPLIED_PATH:
        yield f"{start} (kubectl's copy of a manifest){author}"
    elif all(isinstance(value, str) for value in values) and any("\n" in value.rstrip("\n") for value in values):
        yield start + author
        lines = _text_diff(*values) if change.op == "update" else _whole_text(values[0], SIGNS[change.op], whole_texts)
        yield from (_INDENT + line for line in lines)
    elif len(values) == 2 and values[0] == values[1] and isinstance(values[0], str):
        # Both sides are masked.
        yield f"{start} {values[0]}{author}"
    else:
        yield f"{start} {' -> '.join(_around_difference([_inline(value) for value in values], whole_texts))}{author}"


def _inline(value: Any) -> str:
    if not isinstance(value, str):
        return printable(json.dumps(value, ensure_ascii=False))
    unmistakable = value.isprintable() and value == value.strip() and resolve_plain(value) == value
    return value if unmistakable and value[0] not in '"{[' and " -> " not in value else quote(value)


def _around_difference(texts: list[str], whole: bool) -> list[str]:
    """Long values without the ends that they share, so that the difference can be found."""
    if max(map(len, texts)) <= _LONGEST_INLINE:
        return texts
    if len(texts) == 1:
        return texts if whole else [f"{texts[0][:_LONGEST_INLINE]}... ({len(texts[0])} characters)"]
    old, new = texts
    head = next((i for i, (a, b) in enumerate(zip(old, new)) if a != b), min(len(old), len(new)))
    tail = next(
        (i for i, (a, b) in enumerate(zip(old[head:][::-1], new[head:][::-1])) if a != b), min(map(len, texts)) - head
    )
    head, tail = max(0, head - _LONGEST_INLINE // 4), max(0, tail - _LONGEST_INLINE // 4)
    return ["..." * bool(head) + text[head : len(text) - tail] + "..." * bool(tail) for text in texts]


def _whole_text(text: str, sign: str, whole: bool) -> list[str]:
    lines = text.rstrip("\n").split("\n")
    if not whole and len(lines) > _NEW_TEXT_LINES:
        return [f"# {len(lines)} lines (-v shows them)"]
    return [f"{sign} {_text_line(line)}" for line in lines]


def _text_diff(before: str, after: str) -> Iterator[str]:
    old, new = before.split("\n"), after.split("\n")
    if old[-1] == new[-1] == "":
        del old[-1], new[-1]
    for hunk in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT_LINES):
        yield f"@@ line {hunk[0][3] + 1} @@"
        for tag, old_from, old_to, new_from, new_to in hunk:
            if tag == "equal":
                yield from (f"  {_text_line(line)}" for line in old[old_from:old_to])
            else:
                yield from (f"- {_text_line(line)}" for line in old[old_from:old_to])
                yield from (f"+ {_text_line(line)}" for line in new[new_from:new_to])


def _text_line(line: str) -> str:
    return "\t".join(map(printable, line.split("\t")))
