"""A run's report as people read it: closing lines for the terminal, and Markdown for a pull request."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from ...module_utils._core.paths import printable
from ...module_utils._core.values import Json
from ...module_utils._report.outline import RiskRow, outline, risk_counts, risk_line, risk_rows, summary_line
from ...module_utils._report.room import Rank, fitted

# GitHub refuses a comment above 65,536 characters. The rest is for the notes on what is left out, and for a
# pipeline's own words.
_MOST_BYTES = 63_000
_LONGEST_LINE = 1000
_LONGEST_CELL = 400
_MOST_ADDRESSES = 10
_LONGEST_MESSAGE = 4000
_MOST_CLUSTERS = 50
_HIDDEN_BECAUSE = {"no_log": "hidden by no_log", "async": "left running in the background"}
_COLUMNS = {"to_create": "Create", "to_update": "Update", "to_replace": "Replace", "to_delete": "Delete"}


def closing_lines(report: Json) -> list[str]:
    several = report["clusters"] if len(report["clusters"]) > 1 else []
    lines = [f"{c['host']} ({c['server']}): {_counts(c['summary'])}" for c in several]
    lines += [summary_line(report["summary"]), *[risk_counts(report["risks"])] * bool(report["risks"])]
    lines += _caveats(report)
    lines += [f"Failed: {task} on {host}" for task, host in dict.fromkeys(map(_place, report["errors"]))]
    return [*map(printable, lines), f"Status: {report['status']}{_unread(report)}"]


def as_markdown(report: Json) -> str:
    """Each part takes its room in turn. None but the last may take all, so that each kind of content shows."""
    page = _Page()
    first, others = risk_rows(report["risks"], hosts=len(report["clusters"]) > 1)
    warnings = _warnings(report)
    page.add([*_head(report), *_risk_table(report, first, others)])
    with page.share(3 / 4):
        page.add_lines("The other risks", list(map(risk_line, others)), "rows of risks")
    with page.share(1 / 2):
        page.add(_errors(report), "failures")
    with page.share(1 / 4):
        page.add_lines(f"Warnings: {len(warnings)}", warnings, "warnings")
    page.add(_cluster_table(report))
    _add_plans(page, report)
    left_out = ", ".join(f"{count} {what}" for what, count in page.left_out.items() if count)
    closing = [f"Cut to fit a comment. Left out: {left_out}. The JSON report has them all."] if left_out else []
    return "\n\n".join(page.parts + closing) + "\n"


class _Page:
    def __init__(self) -> None:
        self.room = _MOST_BYTES
        self.parts: list[str] = []
        self.left_out: Counter[str] = Counter()

    @contextmanager
    def share(self, fraction: float) -> Iterator[None]:
        """What is added inside gets only this much of the room that is left."""
        spared = int(self.room * (1 - fraction))
        self.room -= spared
        yield
        self.room += spared

    def take(self, size: int) -> bool:
        fits = size <= self.room
        self.room -= size * fits
        return fits

    def add(self, parts: Iterable[str], what: str = "tables") -> None:
        for part in parts:
            if self.take(_size(part) + 1):
                self.parts.append(part)
            else:
                self.left_out[what] += 1

    def add_lines(self, title: str, lines: list[str], what: str) -> None:
        fits = lines and self.take(_size(_section(title, [])) + 1)
        kept = [line for line in map(_escaped, lines) if self.take(_size(line))] if fits else []
        self.parts += [_section(title, kept)] * bool(kept)
        self.left_out[what] += len(lines) - len(kept)


def _head(report: Json) -> Iterator[str]:
    unknown = report["summary"].get("unknown")
    yield f"<!-- kubeplan-report status={report['status']}{f' unknown={unknown}' if unknown else ''} -->"
    kind = "preview" if report["check_mode"] else "run"
    yield f"### Kubernetes {kind}: {report['status'].replace('_', ' ')}{_unread(report)}"
    yield f"**{summary_line(report['summary'])}**"
    yield from _caveats(report)


def _unread(report: Json) -> str:
    return f" ({report['summary']['unknown']} not readable)" if report["summary"].get("unknown") else ""


def _caveats(report: Json) -> Iterator[str]:
    if not report["finished"]:
        yield "The run has not finished."
    for reason, words in _HIDDEN_BECAUSE.items():
        if hidden := [task for task in report["tasks"] if task["hidden"] == reason]:
            changed = sum(task["changed"] for task in hidden)
            yield f"Not in these counts: {len(hidden)} {words}, {changed} of them changed."
    if report["finished"] and report["status"] == "error":
        yield "Something failed, so the counts may be incomplete."


def _risk_table(report: Json, first: list[RiskRow], others: list[RiskRow]) -> Iterator[str]:
    if first:
        yield f"**{risk_counts(report['risks'])}**" + " The table has the first of each kind." * bool(others)
        rows = [[f"**{rule}**", "<br>".join(map(_code, names)), _code(message)] for rule, names, message in first]
        yield _table([["Risk", "Object", "What happens"], ["---"] * 3, *rows])


def _cluster_table(report: Json) -> Iterator[str]:
    columns = {**_COLUMNS, "unchanged": "Unchanged", **({"unknown": "Not readable"} if _unread(report) else {})}
    clusters = sorted(report["clusters"], key=lambda c: not any(c["summary"][count] for count in _COLUMNS))
    rows = [
        [_code(c["host"]), _code(c["server"]), *(str(c["summary"].get(count, 0)) for count in columns)]
        for c in clusters[:_MOST_CLUSTERS]
    ]
    rows += [[f"and {len(clusters) - len(rows)} more"]] * (len(clusters) > len(rows))
    if rows:
        yield _table([["Host", "Server", *columns.values()], ["---"] * 2 + ["---:"] * len(columns), *rows])


def _errors(report: Json) -> Iterator[str]:
    for error in report["errors"]:
        message = error["message"] or "The job's log has the reason."
        if len(message) > _LONGEST_MESSAGE:
            message = message[:_LONGEST_MESSAGE] + "\n... (the job's log has the rest)"
        title = f"Failed: {_code(error['task'])} on {_code(error['host'])}"
        yield _section(title, map(_escaped, message.split("\n")), is_open=True)


def _warnings(report: Json) -> list[str]:
    several = len(report["clusters"]) > 1
    said = (f"{task['host']}: " * several + text for task in report["tasks"] for text in task["warnings"])
    return list(dict.fromkeys(said))


def _add_plans(page: _Page, report: Json) -> None:
    tasks = [task for task in report["tasks"] if task["changed"] or {"held", "unknown"} & set(task["summary"] or ())]
    with page.share(1 / 2):
        risky_first = sorted(tasks, key=lambda task: not task["risks"])
        chosen = {id(task) for task in risky_first if page.take(_size(_plan(task, [], len(task["objects"]))) + 1)}
    page.left_out["tasks"] += len(tasks) - len(chosen)
    outlines = [(task, outline(task)) for task in tasks if id(task) in chosen]
    cut = iter(fitted([block for _task, blocks in outlines for block in blocks], page.room, _escaped_size))
    for task, blocks in outlines:
        kept = list(islice(cut, len(blocks)))
        missing = sum(not lines and block.rank is not Rank.FRAME for block, lines in zip(blocks, kept))
        page.parts.append(_plan(task, [line for lines in kept for line in lines], missing))
        page.left_out["objects"] += missing
        page.left_out["lines"] += sum(len(b.body) + 2 - len(k) for b, k in zip(blocks, kept) if k and k[1:] != b.body)


def _plan(task: Json, lines: list[str], missing: int) -> str:
    title = f"{_code(task['name'])} on {_code(task['host'])}"
    if not task["plan_id"]:
        return f"<p>{title}: changed, {_HIDDEN_BECAUSE.get(task['hidden'], 'with no plan')}.</p>"
    lines = [*lines, *[f"# {missing} more objects"] * bool(missing), "", f"# plan id {task['plan_id']}"]
    return _section(f"{title}: {_counts(task['summary'])}", map(_escaped, lines), ' lang="diff"')


def _section(title: str, escaped: Iterable[str], attributes: str = "", is_open: bool = False) -> str:
    """HTML and not a code fence, so that no text can end the block and every renderer escapes alike."""
    text = "\n".join(escaped)
    return f"<details{' open' * is_open}><summary>{title}</summary>\n\n<pre{attributes}>\n{text}\n</pre>\n\n</details>"


def _table(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _escaped(line: str) -> str:
    line = line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}..."
    return re.sub(r"[&<`]|(?<=\])\(|(?<!-)>", _entity, printable(line.expandtabs(4)))


def _code(text: str) -> str:
    """A code element keeps @names from becoming mentions. Addresses are broken up, or they would become links."""
    escaped = re.sub(r"[&<`*_~|\[\]\\@$]|(?<!-)>|:(?=//)|(?<=www)\.", _entity, printable(text[:_LONGEST_LINE]))
    if len(escaped) > _LONGEST_CELL:
        escaped = re.sub(r"&[^;]*$", "", escaped[:_LONGEST_CELL]) + "..."
    return f"<code>{escaped.replace('&#64;', '<!---->&#64;', _MOST_ADDRESSES)}</code>"


def _entity(found: re.Match[str]) -> str:
    return {"&": "&amp;", "<": "&lt;", ">": "&gt;"}.get(found[0], f"&#{ord(found[0])};")


def _size(line: str) -> int:
    return len(line.encode(errors="replace")) + 1


def _escaped_size(line: str) -> int:
    return _size(_escaped(line))


def _counts(summary: Json) -> str:
    words = {name: "not readable" if name == "unknown" else name.replace("_", " ") for name in summary}
    return ", ".join(f"{count} {words[name]}" for name, count in summary.items() if count) or "no objects"


def _place(error: Json) -> tuple[str, str]:
    return error["task"], error["host"]
