# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: plan
type: aggregate
short_description: One summary and report for all the plans of a run
version_added: 0.1.0
author: kubeplan.core maintainers (@kubeplan)
description:
  - Ends a run with the totals and risks of every task of this collection that has a plan, for all loops, hosts and
    clusters. It also names the tasks of other modules that changed something, or that check mode skipped.
  - It can write them as Markdown for a pull-request comment, as one HTML page, or as versioned JSON. None of these
    needs C(--diff).
  - Each form has a status for CI, which is C(no_changes), C(changes) or C(error).
  - The JSON report of a preview is what C(expect_report) holds a later run to.
requirements:
  - Enabled in C(callbacks_enabled) or E(ANSIBLE_CALLBACKS_ENABLED).
options:
  report:
    description:
      - Files to write, separated by commas. A name that ends in C(.json) gets JSON, one that ends in C(.html)
        gets a page, and any other gets Markdown.
      - They are first written with the status C(error), so a run that is killed never leaves an older verdict.
      - The file that E(KUBEPLAN_EXPECT_REPORT) names is never overwritten.
    type: list
    elements: str
    default: []
    env:
      - name: KUBEPLAN_REPORT
    ini:
      - section: callback_kubeplan
        key: report
notes:
  - A task with C(no_log) is counted as changed or not, and nothing else of it is shown.
"""

EXAMPLES = r"""
# ANSIBLE_CALLBACKS_ENABLED=kubeplan.core.plan KUBEPLAN_REPORT=plan.md,plan.html ansible-playbook site.yml --check
"""

import json
import os
from typing import Any

from ansible import constants as C  # noqa: N812 - Ansible's convention
from ansible.plugins.callback import CallbackBase

from ..module_utils._core.values import Json, dig
from ..module_utils._report.reviewed import VARIABLE
from ..plugin_utils._ansible.plain import plain
from ..plugin_utils._ansible.private_api import command_line, event_field
from ..plugin_utils._reports.markdown import as_markdown
from ..plugin_utils._reports.page import as_page
from ..plugin_utils._reports.review_files import collect_complete_plans, complete_plan
from ..plugin_utils._reports.run_report import RunReport, TaskRun
from ..plugin_utils._reports.wording import closing_lines

_KEPT = ("ansible_job_id", "censored", "changed", "finished", "msg", "plan", "skipped")
# A task that `when`, an empty loop or too low a verbosity left out has one of these. Check mode gives none.
_REASONS_TO_SKIP = {"skip_reason", "skipped_reason", "false_condition"}


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "kubeplan.core.plan"
    CALLBACK_NEEDS_ENABLED = True

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._report = RunReport(check_mode=bool(command_line().get("check")))

    def v2_playbook_on_start(self, playbook: Any) -> None:
        collect_complete_plans()
        self._write(self._report.data(finished=False))

    def v2_runner_on_ok(self, result: Any) -> None:
        self._add(result, failed=False)

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        self._add(result, failed=True)

    def v2_runner_on_unreachable(self, result: Any) -> None:
        self._add(result, failed=True)

    def v2_runner_on_skipped(self, result: Any) -> None:
        self._add(result, failed=False, skipped=True)

    def v2_runner_retry(self, result: Any) -> None:
        task, outcome = _task_run(result), _outcome(result)
        if task.plans:
            self._report.add_attempt(task, _essentials(outcome, task))

    def v2_playbook_on_stats(self, stats: Any) -> None:
        failed_hosts = [str(host) for host in stats.processed if stats.failures.get(host) or stats.dark.get(host)]
        plan_ids = plain(dig(stats.custom, "_run", "kubeplan_plans") or [])
        data = self._report.data(failed_hosts=failed_hosts, plan_ids=[i for i in plan_ids if isinstance(i, str)])
        self._display.banner("KUBEPLAN")
        colour = {"no_changes": C.COLOR_OK, "changes": C.COLOR_CHANGED, "error": C.COLOR_ERROR}[data["status"]]
        self._display.display("\n".join(closing_lines(data)), color=colour)
        self._write(data)

    def _add(self, event: Any, failed: bool, skipped: bool = False) -> None:
        task, outcome, written = _task_run(event), _outcome(event), event_field(event, "task")
        # Some modules return a `results` of their own.
        items = outcome.get("results") if written.loop is not None or written.loop_with else None
        is_loop = isinstance(items, list)
        # Ansible takes `failed` and `skipped` out of what it shows a callback.
        results = items if isinstance(items, list) else [{**outcome, "failed": failed, "skipped": skipped}]
        if task.is_ours and any(result.get("deferred") for result in results):
            self._report.add_deferred(task)
        if task.plans or task.is_async_status or (task.is_ours and any(result.get("plan") for result in results)):
            for result in results:
                self._report.add(task, _essentials({**result, "skipped": skipped or result.get("skipped")}, task))
            # A loop can also fail as a whole, and no_log hides which of its items did.
            if is_loop and failed and not any(result.get("failed") for result in results):
                self._report.add(task, {**_essentials(outcome, task), "changed": False, "failed": True})
            return
        if failed:
            self._report.add_other_failure(task)
        previewed = task.check_mode and not _REASONS_TO_SKIP & set(outcome)
        left_out = [r for r in results if (skipped or r.get("skipped")) and not _REASONS_TO_SKIP & set(r)]
        if not task.is_ours and (outcome.get("changed") or (previewed and left_out)):
            self._report.add_uncovered(task)

    def _write(self, data: Json) -> None:
        approved = os.path.realpath(os.path.expanduser(os.environ.get(VARIABLE) or os.curdir))
        for name in filter(None, self.get_option("report")):
            path = os.path.abspath(os.path.expanduser(name))
            if VARIABLE in os.environ and os.path.realpath(path) == approved:
                self._display.warning(f"The plan report {path} is not written, since {VARIABLE} holds the run to it.")
                continue
            text = _formatted(data, os.path.splitext(path)[1].lower())
            try:
                os.makedirs(os.path.dirname(path), exist_ok=True)
                with open(path, "w", encoding="utf-8", errors="replace") as file:
                    file.write(text)
            except OSError as error:
                self._display.warning(f"The plan report {path} could not be written: {error.strerror}.")


def _formatted(data: Json, extension: str) -> str:
    if extension == ".json":
        return json.dumps(data, indent=2) + "\n"
    return as_page(data) if extension in (".html", ".htm") else as_markdown(data)


def _outcome(event: Any) -> Json:
    return event_field(event, "result")


def _task_run(event: Any) -> TaskRun:
    task = event_field(event, "task")
    action = str(task.resolved_action or task.action)
    host = event_field(event, "host").get_name()
    return TaskRun(plain(task.get_name()), plain(host), plain(action), plain(task.get_path()), bool(task.check_mode))


def _essentials(outcome: Json, task: TaskRun) -> Json:
    """Only what the report needs: the rest can be large, or hold secrets that the task asked for."""
    kept = {name: outcome[name] for name in _KEPT if name in outcome}
    several = outcome["result"].get("results") if isinstance(outcome.get("result"), dict) else None
    slots = [outcome, *(several if isinstance(several, list) else ())]
    kept["tolerated"] = [slot["error"].get("msg") for slot in slots if isinstance(slot.get("error"), dict)]
    kept["failed"] = bool(outcome.get("failed") or outcome.get("unreachable"))
    kept = plain(kept)
    return {**kept, "plan": complete_plan(kept["plan"])} if kept.get("plan") else kept
