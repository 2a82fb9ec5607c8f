"""A run's report as people read it: closing lines for the terminal, and Markdown for a pull request."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..module_utils._core.errors import KubeplanError
from ..module_utils._core.objects import Ref
from ..module_utils._core.paths import parse_path, printable
from ..module_utils._core.values import ABSENT, Json
from ..module_utils._model.change import Change
from ..module_utils._report.text import SIGNS, field_lines, summary_line

# GitHub refuses a comment above 65,536 characters.
_MOST_CHARACTERS = 60_000
# The most lines for a new object and for any other, tried in turn until the report fits.
_DETAIL_LEVELS = ((60, 1000), (0, 1000), (0, 40), (0, 5), (0, 0))
_LONGEST_LINE = 1000
_LONGEST_MESSAGE = 4000
_HIDDEN_BECAUSE = {"no_log": "hidden by no_log", "async": "left running in the background"}


def closing_lines(report: Json) -> list[str]:
    several = report["clusters"] if len(report["clusters"]) > 1 else []
    lines = [f"{c['host']} ({c['server']}): {_counts(c['summary'])}" for c in several]
    lines += [summary_line(report["summary"]), *_caveats(report)]
    lines += [f"Failed: {task} on {host}" for task, host in dict.fromkeys(map(_place, report["errors"]))]
    return [*map(printable, lines), f"Status: {report['status']}"]


def as_markdown(report: Json) -> str:
    for most_if_new, most in _DETAIL_LEVELS:
        blocks = [*_head(report), *_errors(report), *_plans(report, most_if_new, most)]
        if sum(len(block) + 2 for block in blocks) <= _MOST_CHARACTERS:
            return "\n\n".join(blocks) + "\n"
    kept, room = [], _MOST_CHARACTERS
    for block in blocks:
        if len(block) + 2 <= room:
            kept.append(block)
            room -= len(block) + 2
    closing = f"{len(blocks) - len(kept)} sections do not fit in a comment. The JSON report has them all."
    return "\n\n".join([*kept, closing]) + "\n"


def _head(report: Json) -> Iterator[str]:
    yield f"<!-- kubeplan-report status={report['status']} -->"
    yield f"### Kubernetes {'preview' if report['check_mode'] else 'run'}: {report['status'].replace('_', ' ')}"
    yield f"**{summary_line(report['summary'])}**"
    yield from _caveats(report)
    if report["clusters"]:
        rows = [
            " | ".join([_code(c["host"]), _code(c["server"]), *map(str, c["summary"].values())])
            for c in report["clusters"]
        ]
        heading = ["Host | Server | Create | Update | Replace | Delete | Unchanged", "--- | ---" + " | ---:" * 5]
        yield "\n".join(f"| {row} |" for row in heading + rows)


def _caveats(report: Json) -> Iterator[str]:
    if not report["finished"]:
        yield "The run has not finished."
    for reason, words in _HIDDEN_BECAUSE.items():
        if hidden := [task for task in report["tasks"] if task["hidden"] == reason]:
            changed = sum(task["changed"] for task in hidden)
            yield f"Not in these counts: {len(hidden)} {words}, {changed} of them changed."
    if report["finished"] and report["status"] == "error":
        yield "Something failed, so the counts may be incomplete."


def _errors(report: Json) -> Iterator[str]:
    for error in report["errors"]:
        message = error["message"] or "The job's log has the reason."
        if len(message) > _LONGEST_MESSAGE:
            message = message[:_LONGEST_MESSAGE] + "\n... (the job's log has the rest)"
        yield _section(f"Failed: {_code(error['task'])} on {_code(error['host'])}", message.split("\n"), is_plan=False)


def _plans(report: Json, most_if_new: int, most: int) -> Iterator[str]:
    for task in (task for task in report["tasks"] if task["changed"]):
        title = f"{_code(task['name'])} on {_code(task['host'])}"
        if not task["plan_id"]:
            yield f"<p>{title}: changed, {_HIDDEN_BECAUSE.get(task['hidden'], 'with no plan')}.</p>"
            continue
        lines = [
            line
            for obj in task["objects"]
            if obj["action"] != "unchanged"
            for line in _object_lines(obj, most_if_new if obj["action"] == "create" else most)
        ]
        lines += ["", f"# plan id {task['plan_id']}"]
        yield _section(f"{title}: {_counts(task['summary'])}", lines, is_plan=True)


def _object_lines(obj: Json, most: int) -> list[str]:
    unverified = obj["verified"] != "server" and obj["action"] == "update"
    notes = [
        "may change: not verified by the server" if unverified else "",
        obj.get("note"),
        {"failed": "failed", "pending": "not done"}.get(obj.get("outcome", "")),
    ]
    remark = "; ".join(filter(None, notes))
    subject = Ref(group="", kind=obj["kind"], namespace=obj["namespace"] or "", name=obj["name"])
    heading = f"{SIGNS[obj['action']]} {subject}" + (f"  ({remark})" if remark else "")
    body = field_lines([_change(change) for change in obj["changes"][:most]], obj["action"] != "create")
    left_out = len(obj["changes"][most:]) + obj.get("changes_omitted", 0)
    if most and (left_out or len(body) > most):
        body[most:] = ["# more changes are in the JSON report" if obj["changes"] else f"# {left_out} fields"]
    elif left_out:
        heading += f"  # {left_out} fields"
    return [heading, *(f"    {line}" for line in body)]


def _change(change: Json) -> Change:
    try:
        path = parse_path(change["path"])
    except KubeplanError:
        path = (change["path"],)
    before = ABSENT if change["op"] == "add" else change["before"]
    return Change(change["op"], path, before, ABSENT if change["op"] == "remove" else change["after"], change["set_by"])


def _section(title: str, lines: list[str], is_plan: bool) -> str:
    """HTML and not a code fence, so that no text can end the block and every renderer escapes alike."""
    cut = (line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}..." for line in lines)
    text = "\n".join(re.sub(r"[&<`]|(?<=\])\(|(?<!-)>", _entity, printable(line.expandtabs(4))) for line in cut)
    opening = ("<details>", '<pre lang="diff">') if is_plan else ("<details open>", "<pre>")
    return f"{opening[0]}<summary>{title}</summary>\n\n{opening[1]}\n{text}\n</pre>\n\n</details>"


def _code(text: str) -> str:
    """Inside a code element, @names and addresses are not turned into mentions and links."""
    escaped = re.sub(r"[&<>`*_~|\[\]\\@$]", _entity, printable(text[:_LONGEST_LINE]))
    return f"<code>{escaped}</code>"


def _entity(found: re.Match[str]) -> str:
    return {"&": "&amp;", "<": "&lt;", ">": "&gt;"}.get(found[0], f"&#{ord(found[0])};")


def _counts(summary: Json) -> str:
    return ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in summary.items() if count) or "no objects"


def _place(error: Json) -> tuple[str, str]:
    return error["task"], error["host"]
