"""Reads the JSON report that `expect_report` holds a run to."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from .._core.errors import KubeplanError
from .._core.paths import printable
from .._core.values import Json, dig
from .._model.step import Action

# Raised when a field is removed or changes its meaning. New fields may appear at any time.
FORMAT_VERSION = 1
VARIABLE = "KUBEPLAN_EXPECT_REPORT"

_HOW = "Make one with --check, the callback kubeplan.core.plan and KUBEPLAN_REPORT=plan.json."
_LONGEST_NAME = 300
_TEXT_OR_NULL = (str, type(None))
_CHANGE = {"op": {"add", "remove", "update"}, "path": str, "before": object, "after": object, "set_by": _TEXT_OR_NULL}
_OBJECT = {
    **dict.fromkeys(("api_version", "kind", "name"), str),
    "namespace": _TEXT_OR_NULL,
    "action": {action.value for action in Action},
    "changes": [_CHANGE],
}
_TASK = {"name": str, "server": _TEXT_OR_NULL, "plan_id": _TEXT_OR_NULL, "applied": bool, "objects": [_OBJECT]}
_REPORT = {"status": {"no_changes", "changes", "error"}, "finished": bool, "check_mode": bool, "tasks": [_TASK]}
# What not every report or entry has.
_LATER = {
    "plan_ids": [str],
    "takes": [{**dict.fromkeys(("group", "kind", "name"), str), "namespace": _TEXT_OR_NULL}],
    "managers": {"own": str, "hand": [str]},
    **dict.fromkeys(("id", "live_id", "machine"), str),
    **dict.fromkeys(("revision", "hook"), _TEXT_OR_NULL),
}


def without_login(server: str) -> str:
    """A server's URL as reports have it."""
    return re.sub(r"(?<=://)[^/]*@", "", server)


def expected_report(params: Json, environ: Mapping[str, str], folders: Sequence[str] = ()) -> Json | None:
    """The report that the task or the environment names, with that `name`."""
    option, name = "expect_report", params.get("expect_report")
    if not name:
        option, name = VARIABLE, environ.get(VARIABLE)
    if not name:
        return None
    # People pass a file's content where its name belongs.
    if len(name) > _LONGEST_NAME or "\n" in name or name.lstrip().startswith("{"):
        raise KubeplanError(f"{option} takes the name of a JSON report, and not its content.")
    # The callback writes relative to the current folder, so that comes first.
    places = [os.path.join(folder, os.path.expanduser(name)) for folder in (os.getcwd(), *folders)]
    path = next(filter(os.path.exists, places), places[0])
    try:
        with open(path, "rb") as file:
            report = json.load(file)
    except OSError as error:
        problem = f"cannot be read: {error.strerror}."
    except json.JSONDecodeError as error:
        is_markdown = error.doc.startswith("<!-- kubeplan-report")
        problem = "is the Markdown report." if is_markdown else f"is damaged: {error.msg} at line {error.lineno}."
    except (ValueError, RecursionError):
        problem = "is damaged: it is not JSON text."
    else:
        if not (problem := _problem_of(report)):
            return {**report, "name": printable(name)}
    raise KubeplanError(f"{option}: {printable(path)} {problem} {_HOW}")


def _problem_of(report: Any) -> str:
    if dig(report, "format_version") is None or "tasks" not in report:
        return "is not a report of kubeplan.core."
    if report["format_version"] != FORMAT_VERSION:
        return f"does not have format_version {FORMAT_VERSION}, which this version of the collection reads."
    if fault := _fault(report, _REPORT):
        return f"is damaged: {fault.strip('. ')} is missing or has a wrong value."
    if "plan_ids" not in report:
        return "was made by an earlier version, whose ids do not cover all that a run does. Preview again."
    if not report["finished"]:
        return "is of a run that did not finish. If this run writes its own report there, give that another name."
    if report["status"] == "error":
        return "is of a run in which something failed, so it may lack changes."
    if not report["check_mode"] and any(task["applied"] for task in report["tasks"]):
        return "is of a run that applied its changes, and not of a preview."
    return ""


def _fault(value: Any, shape: Any) -> str:
    """The path to the first part that is not of the shape, and empty if there is none."""
    if isinstance(shape, set):
        return "" if isinstance(value, str) and value in shape else " "
    if not isinstance(value, type(shape) if isinstance(shape, (dict, list)) else shape):
        return " "
    if isinstance(shape, list):
        return next((f"[{i}]{fault}" for i, item in enumerate(value) if (fault := _fault(item, shape[0]))), "")
    fields = {**shape, **{name: _LATER[name] for name in _LATER.keys() & value}} if isinstance(shape, dict) else {}
    for name, inner in fields.items():
        if fault := _fault(value[name], inner) if name in value else " ":
            return f".{name}{fault}"
    return ""
