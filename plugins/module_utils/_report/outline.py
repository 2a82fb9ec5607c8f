"""A plan's data as blocks of lines, which the text and the Markdown both print."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from .._core.errors import listed
from .._core.paths import printable
from .._core.values import Json
from .fields import INDENT, SIGNS, change_lines
from .folding import Repeat, fold_repeats, schema_lines
from .room import Block, Rank

NEW_OBJECT_FIELDS = 60

_MOST_NAMED = 8
_OBJECTS_IN_A_ROW = 3
# With a line more for each rule that has others, this fits a screen.
_FIRST_RISK_ROWS = 22
_OUTCOMES = {"failed": "failed", "pending": "not done"}
_CASCADES = {"Orphan": "its dependents stay", "Foreground": "its dependents go first"}
# What a sign alone does not tell.
_ACTIONS = {"evict": "evicted", "run": "runs a command", "copy": "copies files"}

# Each action's count in `summary`, and the words for it.
COUNTS = {
    **{
        verb: (f"to_{verb}", f"to {verb}") for verb in ("create", "update", "replace", "delete", "evict", "run", "copy")
    },
    "unchanged": ("unchanged", "unchanged"),
    "held": ("held", "held"),
    "unknown": ("unknown", "not readable"),
}
NO_CHANGE = ("unchanged", "held", "unknown")


def summary_line(summary: Mapping[str, int]) -> str:
    return f"Plan: {', '.join(f'{summary[name]} {words}' for name, words in COUNTS.values() if name in summary)}."


def has_something_to_show(plan: Json) -> bool:
    """A hold is no change, but nobody may overlook it."""
    return bool(plan.get("revision")) or any(obj["action"] not in ("unchanged", "unknown") for obj in plan["objects"])


def risk_counts(risks: Sequence[Json]) -> str:
    return "Risks: " + ", ".join(f"{count} {rule}" for rule, count in Counter(r["rule"] for r in risks).items()) + "."


def subject(entry: Json) -> str:
    """An object, or the object of a risk, by kind and name."""
    name = f"{entry['name'][:-5]}(generated)" if entry.get("generated") else entry["name"]
    return printable(
        f"{entry['kind']} {entry['namespace']}/{name}" if entry["namespace"] else f"{entry['kind']} {name}"
    )


class RiskRow(NamedTuple):
    rule: str
    objects: list[str]
    # What happens to each of them.
    message: str
    # On which clusters, in a report on several.
    where: str


def risk_rows(risks: Sequence[Json]) -> tuple[list[RiskRow], list[RiskRow]]:
    """The rows for the first screen, and the rest. Rules take turns, and what is new comes before what repeats."""
    alike: dict[tuple[str, str, str], dict[str, None]] = defaultdict(dict)
    for risk in risks:
        alike[risk["rule"], risk["message"], risk.get("where", "")][subject(risk)] = None
    rows: list[RiskRow] = []
    by_rule: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for (rule, message, where), found in alike.items():
        names = list(found)
        for start in range(0, len(names), _OBJECTS_IN_A_ROW):
            by_rule[rule].append((start, len(rows)))
            rows.append(RiskRow(rule, names[start : start + _OBJECTS_IN_A_ROW], message, where))
    turns = sorted((turn, index) for own in by_rule.values() for turn, (_start, index) in enumerate(sorted(own)))
    return [rows[i] for i in sorted(i for _turn, i in turns[:_FIRST_RISK_ROWS])], [
        rows[index] for _turn, index in turns[_FIRST_RISK_ROWS:]
    ]


def risk_line(row: RiskRow) -> str:
    return f"! {row.rule:<10} {', '.join(row.objects)}{f' on {row.where}' * bool(row.where)}: {row.message}"


def outline(plan: Json, unfold: bool = False, new_fields: int = NEW_OBJECT_FIELDS) -> list[Block]:
    """Takes `plan`, or a task of the report. It lists `new_fields` of a new object's fields, unless it unfolds."""
    told = [*(plan.get("revision") or "").splitlines(), *_unit_lines(plan.get("units", ()))]
    blocks = [Block(printable(f"# {line}"), [], Rank.FRAME) for line in told]
    risky = {(risk["kind"], risk["namespace"], risk["name"]) for risk in plan.get("risks", ())}
    remaining = iter(plan["objects"] if unfold else _with_hooks_told_once(plan["objects"]))
    for phase in plan.get("phases") or [{"title": "", "objects": len(plan["objects"]), "waits": False}]:
        objects = [obj for obj in islice(remaining, phase["objects"]) if obj["action"] != "unchanged"]
        if plan.get("phases") and (objects or (phase["waits"] and "unit" not in phase)):
            facts = ["nothing changes"] * (not objects) + ["then the run waits for it"] * phase["waits"]
            title = ": ".join(filter(None, [phase.get("unit"), phase["title"]]))
            heading = f"== {title}" + (f"  ({'; '.join(facts)})" if facts else "")
            blocks.append(Block(printable(heading), [], Rank.FRAME))
        blocks += _of_phase(objects, risky, unfold, new_fields)
    return blocks


def _unit_lines(units: Sequence[Json]) -> Iterator[str]:
    for unit in units:
        if unit["action"] != "unchanged":
            yield f"Unit {unit['name']}: {unit['action']}" + f" (needs {', '.join(unit['needs'])})" * bool(
                unit["needs"]
            )


def _with_hooks_told_once(objects: list[Json]) -> Iterator[Json]:
    """Charts give a hook's account and roles to several events."""
    told: dict[str, list[Json]] = {}
    for obj in objects:
        if obj.get("hook") and obj["changes"] and told.get(subject(obj)) == obj["changes"]:
            note = "; ".join(filter(None, [obj.get("note"), "fields as above"]))
            yield {**obj, "changes": [], "changes_omitted": 0, "note": note}
        else:
            told[subject(obj)] = obj["changes"]
            yield obj


def _of_phase(objects: list[Json], risky: set[tuple[str, str, str]], unfold: bool, new_fields: int) -> Iterator[Block]:
    left, repeats = ([obj["changes"] for obj in objects], []) if unfold else fold_repeats(objects)
    remarks = {id(obj): _remark(obj) for obj in objects}
    common = [shared.pop() if len(shared := {remarks[id(o)] for o in r.objects}) == 1 else "" for r in repeats]
    told = {id(obj) for repeat, remark in zip(repeats, common) for obj in repeat.objects if remarks[id(obj)] == remark}
    for obj, changes in zip(objects, left):
        body = [*_field_lines(obj, changes, unfold, new_fields), *_asides(obj, unfold)]
        if body or id(obj) not in told:
            is_risky = (obj["kind"], obj["namespace"], obj["name"]) in risky
            rank = Rank.RISKY if is_risky else Rank.NEW if obj["action"] == "create" else Rank.CHANGED
            yield Block(f"{SIGNS[obj['action']]} {subject(obj)}{remarks[id(obj)]}", _indented(body), rank)
    for repeat, remark in zip(repeats, common):
        body = [line for change in repeat.changes for line in change_lines(change)]
        yield Block(f"~ {_members(repeat)}{remark}", _indented(body), Rank.RISKY)


def _members(repeat: Repeat) -> str:
    count = len(repeat.objects)
    if count <= _MOST_NAMED:
        return f"each of {', '.join(map(subject, repeat.objects))}"
    kinds = Counter(obj["kind"] for obj in repeat.objects).most_common()
    return printable(f"each of {count} objects: {', '.join(f'{n} {kind}' for kind, n in kinds)} (-v names them)")


def _remark(obj: Json) -> str:
    return f"  ({notes})" if (notes := notes_on(obj)) else ""


def notes_on(obj: Json) -> str:
    unverified = obj["verified"] != "server" and obj["action"] == "update" and obj["changes"]
    notes = [
        "may change: not verified by the server" if unverified else "",
        _hold(obj) if obj["action"] == "held" else obj.get("note") or _ACTIONS.get(obj["action"]),
        _CASCADES.get(obj.get("cascade", "")),
        _OUTCOMES.get(obj.get("outcome", "")),
    ]
    return printable("; ".join(filter(None, notes)))


def _hold(obj: Json) -> str:
    reason = ": ".join(filter(None, ["held", obj.get("note")]))
    return reason + "; these changes are withheld" * bool(obj["changes"])


def _field_lines(obj: Json, changes: list[Json], unfold: bool, new_fields: int) -> list[str]:
    is_new = obj["action"] == "create" and not unfold
    shown = changes[:new_fields] if is_new else changes
    if obj["kind"] == "CustomResourceDefinition" and not unfold:
        lines = list(schema_lines(shown, obj.get("subtrees", ())))
    else:
        lines = [line for change in shown for line in change_lines(change, not is_new)]
    if "defines" in obj and not changes:
        lines.append(printable(f"# {obj['defines']} (-v shows the schema)"))
    if left_out := len(changes) - len(shown) + obj.get("changes_omitted", 0):
        lines.append(f"# {left_out} {'more ' * bool(shown)}fields (-v shows them)")
    return lines


def _asides(obj: Json, unfold: bool) -> Iterator[str]:
    if takes := obj.get("takes"):
        named = takes if unfold else takes[:_MOST_NAMED]
        yield from (f"- takes along {subject(taken)}" for taken in named)
        if kinds := Counter(taken["kind"] for taken in takes[len(named) :]).most_common():
            yield printable(f"- takes along {', '.join(f'{n} more {kind}' for kind, n in kinds)} (-v names them)")
    if kept := [field["path"] for field in obj.get("undeclared", ())]:
        yield f"# undeclared, and kept: {listed(kept, len(kept) if unfold else 5)}"


def _indented(lines: list[str]) -> list[str]:
    return [INDENT + line for line in lines]
