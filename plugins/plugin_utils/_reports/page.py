"""A run's report as one HTML file that loads nothing. Its template, style and script are in page_files/."""

from __future__ import annotations

import base64
import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from ...module_utils._core.errors import listed
from ...module_utils._core.paths import printable
from ...module_utils._core.values import Json
from ...module_utils._report import fields, outline
from . import wording
from .drawing import drawn
from .fleet import Clusters, Fleet, Part, SharedObject

_FILES = Path(__file__).with_name("page_files")
# With no more objects than this, all stand open. Otherwise as many of those with risks do.
_MOST_OPEN = 8
_MOST_FIELDS_OPEN = 40
_TONES = {
    **dict.fromkeys(("data-loss", "delete", "replace", "exec", "privilege"), "grave"),
    **dict.fromkeys(("image", "restart"), "routine"),
    "held": "held",
}
_WORD = re.compile(r"\w+|.")
_LAST_NAME = re.compile(r'(?:\["([^"]*)"\]|([^.\[\]]+)(?:\[[^]"]*\])*)$')


class Row(NamedTuple):
    """An object in the list of changes."""

    anchor: str
    obj: SharedObject
    risks: list[Json]
    fields: int


class Cell(NamedTuple):
    """A part on a cluster. One without a plan has only its `fate`."""

    fate: str = ""
    action: str = ""
    before: str | None = None
    after: str | None = None
    counts: tuple[tuple[str, int], ...] = ()
    rules: tuple[str, ...] = ()


def as_page(report: Json) -> str:
    fleet = Fleet(report)
    # Each of the files is a constant, and all else is escaped.
    style, script, template = (
        (_FILES / name).read_text(encoding="utf-8") for name in ("page.css", "page.js", "page.html.j2")
    )
    rows = _rows(fleet)
    everything = [row for own in rows for row in own]
    worth_opening = everything if len(everything) <= _MOST_OPEN else [row for row in everything if row.risks]
    environment = jinja2.Environment(
        autoescape=True, finalize=_visible, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters.update(number="{:,}".format, tone=lambda rule: _TONES.get(rule, "caution"))
    numbers = {name: str(number) for number, name in enumerate(fleet.clusters)}
    return (
        environment.from_string(template)
        .render(
            report=report,
            fleet=fleet,
            headline=_headline(fleet),
            parts=list(zip(fleet.parts, rows)),
            actions=Counter(row.obj.entry["action"] for row in everything),
            opened={row.anchor for row in worth_opening[:_MOST_OPEN] if row.fields <= _MOST_FIELDS_OPEN},
            risks=_risks_by_rule(fleet, everything),
            columns=_columns(fleet),
            drawings=[(stack, drawn(stack)) for stack in fleet.stacks],
            numbered=lambda clusters: " ".join(numbers[name] for name in clusters),
            field_names=_field_names,
            marked=_marked,
            fields=fields,
            outline=outline,
            wording=wording,
            style=Markup(style),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
        .lstrip()
    )


def _visible(value: Any) -> Any:
    """A control character, or one that turns the text around, is spelled out."""
    return printable(value.expandtabs(4)) if isinstance(value, str) and not isinstance(value, Markup) else value


def _headline(fleet: Fleet) -> str:
    report = fleet.report
    if report["status"] == "error":
        return (
            f"The {'preview' if report['check_mode'] else 'run'} {'failed' if report['finished'] else 'is unfinished'}"
        )
    if report["status"] == "no_changes":
        return "No changes" + " in what could be read" * ("unknown" in report["summary"])
    changed = [task for task in report["tasks"] if task["changed"]]
    changed = [task for task in changed if not task.get("previewed")] or changed
    count = sum(entry["action"] not in outline.NO_CHANGE for task in changed for entry in task["objects"])
    what = f"{count:,} object{'s' * (count != 1)}" if count else "Something"
    verb = "will change" if report["check_mode"] or changed[0].get("previewed") else "changed"
    touched, total = len(set(map(fleet.name_of, changed))), len(fleet.clusters)
    return f"{what} {verb}" + f" on {f'{touched} of ' * (touched < total)}{total} clusters" * (total > 1)


def _rows(fleet: Fleet) -> list[list[Row]]:
    """For each part. Objects with risks lead, the worst first, and the others keep the run's order."""
    risks: dict[tuple[str, ...], list[tuple[int, Json]]] = defaultdict(list)
    for place, risk in enumerate(fleet.risks):
        risks[_identity(risk)].append((place, risk))
    result = []
    for part_number, part in enumerate(fleet.parts):
        own = {(_identity(r), r["rule"], r["message"]) for piece in part.pieces.values() for r in piece.risks}
        placed = []
        for number, obj in enumerate(part.objects):
            found = [
                (place, risk)
                for place, risk in risks.get(_identity(obj.entry), ())
                if (_identity(risk), risk["rule"], risk["message"]) in own and {*risk["clusters"]} & {*obj.clusters}
            ]
            count = len({change["path"] for changes in obj.changes.values() for change in changes})
            row = Row(f"o{part_number}-{number}", obj, [risk for _place, risk in found], count)
            placed.append((found[0][0] if found else len(fleet.risks), row))
        result.append([row for _place, row in sorted(placed, key=lambda pair: pair[0])])
    return result


def _identity(entry: Json) -> tuple[str, ...]:
    return entry["kind"], entry["namespace"], entry["name"]


def _risks_by_rule(fleet: Fleet, rows: list[Row]) -> dict[str, dict[tuple[str, Clusters], list[tuple[str, str]]]]:
    """For each rule, its messages with their clusters, and for each of those the objects with their anchors."""
    anchors = {id(risk): row.anchor for row in reversed(rows) for risk in row.risks}
    found: dict[str, dict[tuple[str, Clusters], list[tuple[str, str]]]] = {}
    for risk in fleet.risks:
        objects = found.setdefault(risk["rule"], {}).setdefault((risk["message"], risk["clusters"]), [])
        objects.append((outline.subject(risk), anchors.get(id(risk), "changes")))
    return found


def _columns(fleet: Fleet) -> list[tuple[list[str], tuple[Cell, ...]]]:
    """Clusters that fare alike in every part share a column."""
    alike: dict[tuple[Cell, ...], list[str]] = defaultdict(list)
    for cluster in fleet.clusters:
        alike[tuple(_cell(fleet, part, cluster) for part in fleet.parts)].append(cluster)
    return sorted(((clusters, cells) for cells, clusters in alike.items()), key=lambda column: -len(column[0]))


def _cell(fleet: Fleet, part: Part, cluster: str) -> Cell:
    piece = part.pieces.get(cluster)
    if piece is None:
        return Cell(fleet.fate(part, cluster))
    counts, release = piece.counts, piece.release
    return Cell(
        "failed" if piece.task["failed"] else "",
        *((release.action, release.before, release.after) if release else ("", None, None)),
        tuple((action, counts[action]) for action in outline.COUNTS if counts[action]),
        tuple(dict.fromkeys(risk["rule"] for risk in piece.risks)),
    )


def _field_names(obj: SharedObject) -> str:
    """A hint at what a closed row holds. Labels and annotations change with every chart, so they come last."""
    paths = [change["path"] for changes in obj.changes.values() for change in changes]
    return listed(_last_names(sorted(paths, key=lambda path: "metadata." in path)), 3)


def _last_names(paths: list[str]) -> Iterator[str]:
    for path in paths:
        found = _LAST_NAME.search(path)
        yield (found[1] or found[2] or path) if found else path


def _marked(old: str, new: str) -> list[tuple[str, str, str]]:
    """Each value as the words that start both, those that are its own, and those that end both."""
    sides = [_WORD.findall(old), _WORD.findall(new)]
    start = _shared_start(*sides)
    end = _shared_start(*(words[start:][::-1] for words in sides))
    return [
        ("".join(words[:start]), "".join(words[start : len(words) - end]), "".join(words[len(words) - end :]))
        for words in sides
    ]


def _shared_start(old: list[str], new: list[str]) -> int:
    return next((place for place, (a, b) in enumerate(zip(old, new)) if a != b), min(len(old), len(new)))
