"""One changed field as people read it: a line, or a short diff of a text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .._core.objects import LAST_APPLIED_PATH
from .._core.paths import format_path, printable, quote
from .._core.values import Json
from .._manifests.scalars import resolve_plain
from .._merge.alignment import align

# By an object's action, or by a field's operation.
SIGNS = {
    **dict.fromkeys(("create", "add"), "+"),
    **dict.fromkeys(("delete", "evict", "remove"), "-"),
    **dict.fromkeys(("run", "copy"), ">"),
    "update": "~",
    "replace": "-/+",
    "held": "=",
    "unknown": "?",
}
INDENT = "    "

_SIDES = {"add": ("after",), "remove": ("before",), "update": ("before", "after")}
_LAST_APPLIED = format_path(LAST_APPLIED_PATH)
_CONTEXT_LINES = 2
_LONGEST_INLINE = 160
_NEW_TEXT_LINES = 12
_LONGEST_DIFFERENCE = 1000
_AFTER_COMMA = re.compile("(?<=,)")


class Shown(NamedTuple):
    """A change's values: one, or the old and the new, to stand beside its path; or else lines to stand below it."""

    values: Sequence[str] = ()
    lines: Sequence[str] = ()

    @property
    def size(self) -> int:
        return sum(map(len, self.values)) + sum(len(INDENT + line) for line in self.lines)


def change_lines(change: Json, whole_texts: bool = True) -> list[str]:
    """Takes a change as `plan.objects` lists it."""
    values, lines = shown_values(change, whole_texts)
    beside = f" {' -> '.join(values)}" if values else ""
    remarks = "".join(f"  ({remark})" for remark in change_remarks(change))
    return [f"{SIGNS[change['op']]} {change['path']}:{beside}{remarks}", *(INDENT + line for line in lines)]


def change_remarks(change: Json) -> list[str]:
    author = [f"set by {printable(change['set_by'])}"] if change["set_by"] else []
    return author + ["cut"] * ("truncated" in change)


def shown_values(change: Json, whole_texts: bool = True) -> Shown:
    values = [change[side] for side in _SIDES[change["op"]]]
    if change["path"] == _LAST_APPLIED:
        return Shown(["(kubectl's copy of a manifest)"])
    if len(values) == 2 and values[0] == values[1] and isinstance(values[0], str):
        # Both sides are masked, or cut before they differ.
        return Shown([printable(values[0])] if "\n" not in values[0].rstrip("\n") else [])
    if all(isinstance(value, str) for value in values) and any("\n" in value.rstrip("\n") for value in values):
        sign = SIGNS[change["op"]]
        return Shown(lines=list(_text_diff(*values)) if len(values) == 2 else _whole_text(values[0], sign, whole_texts))
    inline = Shown(_around_difference(list(map(_inline, values)), whole_texts))
    if inline.size > _LONGEST_DIFFERENCE and [type(value) for value in values] == [str, str]:
        # Such as a dashboard's JSON on one line, which has changed in several places.
        old, new = map(_AFTER_COMMA.split, values)
        return min(inline, Shown(lines=list(_diff_lines(old, new, "part", 0))), key=lambda shown: shown.size)
    return inline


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
    return _diff_lines(old, new, "line", _CONTEXT_LINES)


def _diff_lines(old: list[str], new: list[str], unit: str, context: int) -> Iterator[str]:
    edits = [opcode for opcode in align(old, new) if opcode[0] != "equal"]
    # The new text is shown up to this line.
    shown = None
    for index, (_tag, old_from, old_to, new_from, new_to) in enumerate(edits):
        if shown is None or new_from - context > shown:
            shown = max(0, new_from - context)
            yield f"@@ {unit} {shown + 1} @@"
        yield from (f"  {_text_line(line)}" for line in new[shown:new_from])
        yield from (f"- {_text_line(line)}" for line in old[old_from:old_to])
        yield from (f"+ {_text_line(line)}" for line in new[new_from:new_to])
        shown = min(new_to + context, edits[index + 1][3] if index + 1 < len(edits) else len(new))
        yield from (f"  {_text_line(line)}" for line in new[new_to:shown])


def _text_line(line: str) -> str:
    return "\t".join(map(printable, line.split("\t")))
