"""The plan as people read it: its summary, its risks, and then a line for each changed field."""

from __future__ import annotations

import json
import sys
from collections import Counter

from .._core.values import Json
from .._model.step import Step
from .outline import NEW_OBJECT_FIELDS, outline, risk_counts, risk_line, risk_rows, summary_line
from .plan_data import step_data
from .room import Rank, fitted

# AWX drops an event's whole result above 700,000 characters, and the text is only one part of it.
MOST_CHARACTERS = 200_000

_SUMMARY_TWICE_FROM = 15
_MOST_NEW_FIELDS = 2000
_COLOUR_CODES = len(json.dumps("\x1b[0;32m\x1b[0m"))


def plan_text(plan: Json, unfold: bool = False, room: int = MOST_CHARACTERS) -> str:
    """Takes the complete `plan`. `room` is for the text as a result has it: coloured, and in JSON."""
    # The summary leads because AWX shows only the start of a long output.
    head = [summary_line(plan["summary"]), "", *_risk_lines(plan["risks"], unfold)]
    new_fields = sum(min(len(o["changes"]), NEW_OBJECT_FIELDS) for o in plan["objects"] if o["action"] == "create")
    blocks = outline(plan, unfold, NEW_OBJECT_FIELDS if new_fields <= _MOST_NEW_FIELDS else 0)
    kept = fitted(blocks, sys.maxsize if unfold else room - sum(map(_size, head)), _size)
    lines = [line for block in kept for line in block]
    if any(shown[1:] != block.body or not shown for block, shown in zip(blocks, kept)):
        missing = sum(not shown and block.rank is not Rank.FRAME for block, shown in zip(blocks, kept))
        lines.append(f"# Cut to fit a task's result{f', without {missing} objects' * bool(missing)}. -v shows all.")
    closing = ["", head[0]] if len(lines) >= _SUMMARY_TWICE_FROM else []
    return "\n".join([*head, *lines, *closing, ""])


def step_lines(step: Step) -> list[str]:
    return [line for block in outline({"objects": [step_data(step)]}) for line in (block.heading, *block.body)]


def _risk_lines(risks: list[Json], unfold: bool) -> list[str]:
    if not risks:
        return []
    first, others = risk_rows(risks)
    counts: Counter[str] = Counter()
    for row in others:
        counts[row.rule] += len(row.objects)
    more = ", ".join(f"{counts[rule]} {rule}" for rule in dict.fromkeys(r["rule"] for r in risks) if counts[rule])
    rest = map(risk_line, others) if unfold else [f"# and {more} (-v shows them)"] * bool(others)
    return [risk_counts(risks), *map(risk_line, first), *rest, ""]


def _size(line: str) -> int:
    return len(json.dumps(line)) + _COLOUR_CODES
