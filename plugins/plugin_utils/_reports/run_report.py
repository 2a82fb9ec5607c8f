"""Gathers the plans of a whole run into one value, which is also the JSON report."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...module_utils._core.values import Json
from ...module_utils._report.outline import COUNTS, NO_CHANGE
from ...module_utils._report.reviewed import FORMAT_VERSION, without_login
from ...module_utils._review.risks import RULES

_COUNTS = ("to_create", "to_update", "to_replace", "to_delete", "unchanged")
_COLLECTION = "kubeplan.core."
# Any other module of ours counts as one that plans, so that its failure can never pass for "no changes".
_WITHOUT_PLAN = ("_info", "_export", "_log", "_template", "_repository", "_lock", "_soak")
# These touch only the run itself, or tell of a task that is counted already.
_CHANGING_NOTHING = (
    "add_host",
    "assert",
    "async_status",
    "debug",
    "fail",
    "group_by",
    "include_vars",
    "set_fact",
    "set_stats",
)


class TaskRun(NamedTuple):
    name: str
    host: str
    action: str
    # Its file and line, which are the same for every host, as its name need not be.
    path: str = ""
    check_mode: bool = False

    @property
    def is_ours(self) -> bool:
        return self.action.startswith(_COLLECTION) or (self.action.endswith("_managed") and "." not in self.action)

    @property
    def plans(self) -> bool:
        return self.is_ours and not self.action.endswith(_WITHOUT_PLAN)

    @property
    def is_async_status(self) -> bool:
        return self.action.rpartition(".")[2] == "async_status"


class RunReport:
    def __init__(self, check_mode: bool) -> None:
        self._check_mode = check_mode
        self._tasks: list[Json] = []
        self._errors: list[Json] = []
        self._numbers: dict[tuple[str, str], int] = {}
        self._uncovered: dict[TaskRun, None] = {}
        self._deferred: dict[TaskRun, None] = {}
        # Tasks started with `poll: 0`, by job id, until async_status brings their result.
        self._background: dict[str, tuple[TaskRun, Json]] = {}
        self._last_attempts: dict[TaskRun, Json] = {}

    def add(self, task: TaskRun, result: Json) -> None:
        """One result of a task that plans or of async_status; a loop has one for each item."""
        job = result.get("ansible_job_id", "")
        if task.is_async_status:
            if job in self._background and result.get("finished"):
                task, placeholder = self._background.pop(job)
                self._discard(placeholder)
            else:
                if result["failed"]:
                    self.add_other_failure(task)
                return
        if result.get("skipped") and not result.get("plan"):
            return
        entry = self._entry(task, result)
        # Ansible reports the last try of an `until` loop twice.
        if entry["plan_id"] and self._last_attempts.pop(task, None) == entry:
            self._tasks.remove(entry)
        if entry["plan_id"] and not task.check_mode:
            self._forget_preview(entry)
        self._tasks.append(entry)
        if job and not (result.get("finished") or result["failed"]):
            entry["hidden"] = "async"
            self._background[job] = task, entry
        if result["failed"]:
            self._add_error(task, None if entry["hidden"] else str(result.get("msg") or "") or None)
        for message in result["tolerated"]:
            self._add_error(task, message)

    def add_attempt(self, task: TaskRun, result: Json) -> None:
        """A try of an `until` loop. If it wrote something, the next try no longer shows that."""
        entry = self._entry(task, result)
        if entry["applied"]:
            self._tasks.append(entry)
            self._last_attempts[task] = entry

    def add_other_failure(self, task: TaskRun) -> None:
        """Another module's message stays in the log: nothing has masked secrets in it."""
        self._add_error(task, None)

    def add_uncovered(self, task: TaskRun) -> None:
        """A task without a plan that changed something, or that check mode skipped."""
        if task.action.rpartition(".")[2] not in _CHANGING_NOTHING:
            self._uncovered[task] = None

    def add_deferred(self, task: TaskRun) -> None:
        self._deferred[task] = None

    def data(self, failed_hosts: Sequence[str] = (), finished: bool = True, plan_ids: Sequence[str] = ()) -> Json:
        """`plan_ids` are those that tasks have published, which they do under no_log too."""
        clusters: dict[tuple[str, str], list[Json]] = {}
        for entry in self._tasks:
            if entry["server"]:
                clusters.setdefault((entry["host"], entry["server"]), []).append(entry)
        changed = any(entry["changed"] for entry in self._tasks)
        # Even under ignore_errors, a plan that failed may hide changes.
        incomplete = failed_hosts or not finished or any(entry["failed"] for entry in self._tasks)
        risks = [{**risk, "task": t["name"], "host": t["host"]} for t in self._tasks for risk in t["risks"]]
        worst_first = {rule: place for place, rule in enumerate(RULES)}
        return {
            "format_version": FORMAT_VERSION,
            "status": "error" if incomplete else "changes" if changed else "no_changes",
            "finished": finished,
            "check_mode": self._check_mode,
            "summary": _total(self._tasks),
            "risks": sorted(risks, key=lambda risk: worst_first[risk["rule"]]),
            "plan_ids": list(dict.fromkeys([*plan_ids, *filter(None, (entry["plan_id"] for entry in self._tasks))])),
            "clusters": [
                {"host": host, "server": server, "summary": _total(entries)}
                for (host, server), entries in sorted(clusters.items())
            ],
            "tasks": self._tasks,
            "uncovered": list(map(_named, self._uncovered)),
            "deferred": list(map(_named, self._deferred)),
            "errors": self._errors,
            "failed_hosts": sorted(failed_hosts),
        }

    def _entry(self, task: TaskRun, result: Json) -> Json:
        number = self._numbers.setdefault((task.action, task.path or task.name), len(self._numbers) + 1)
        previewed = {"previewed": True} if task.check_mode and not self._check_mode else {}
        return {"name": task.name, "number": number, "host": task.host, **_planned(result), **previewed}

    def _add_error(self, task: TaskRun, message: str | None) -> None:
        self._errors.append({"task": task.name, "host": task.host, "message": message})

    def _forget_preview(self, entry: Json) -> None:
        """A playbook that previews a plan and then runs it has that plan once."""

        def is_superseded(earlier: Json) -> bool:
            if earlier["applied"] or earlier["plan_id"] != entry["plan_id"]:
                return False
            # All plans without a change have the same id.
            is_same = entry["changed"] or earlier["objects"] == entry["objects"]
            return bool(entry["applied"] or (is_same and earlier.get("previewed")))

        self._tasks = [earlier for earlier in self._tasks if not is_superseded(earlier)]

    def _discard(self, entry: Json) -> None:
        self._tasks = [other for other in self._tasks if other is not entry]


def _named(task: TaskRun) -> Json:
    return {"task": task.name, "host": task.host, "action": task.action}


def _planned(result: Json) -> Json:
    plan = result.get("plan") or {}
    objects = plan.get("objects", [])
    changed = [obj for obj in objects if obj["action"] not in NO_CHANGE]
    return {
        "server": without_login(plan["server"]) if plan else None,
        "plan_id": plan.get("id"),
        # The plan is the truth: `changed_when` may say otherwise.
        "changed": bool(changed or plan.get("revision") if plan else result.get("changed")),
        "applied": any(obj.get("outcome") == "done" for obj in changed),
        "failed": result["failed"] or bool(result["tolerated"]),
        "hidden": "no_log" if "censored" in result else None,
        "summary": plan.get("summary"),
        "risks": plan.get("risks", []),
        "warnings": plan.get("warnings", []),
        **{
            name: plan[name]
            for name in ("revision", "releases", "units", "phases", "managers", "machine", "shortened")
            if name in plan
        },
        "objects": objects,
    }


def _total(entries: Iterable[Json]) -> dict[str, int]:
    summaries = [entry["summary"] for entry in entries if entry["summary"]]
    counts = [name for name, _words in COUNTS.values() if name in _COUNTS or any(name in s for s in summaries)]
    return {count: sum(summary.get(count, 0) for summary in summaries) for count in counts}
