"""The controller's files of a review: the report that a run is held to, and plans too large for a task's result."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...module_utils._core.values import Json, digest
from ...module_utils._report.reviewed import expected_report
from .._ansible.private_api import run_folder
from .._ansible.redaction import may_have_been, with_values_redacted, would_be_redacted


def review_input(
    params: Json, environ: Mapping[str, str], folders: Sequence[str], machine: str | None, is_async: bool
) -> Json:
    """What a task that plans is told, wherever it runs. `machine` is None for the controller."""
    # Nothing tells what an async task on another machine has written.
    async_mark = Path(run_folder(), f"kubeplan.async.{digest(machine)}")
    follows_async = async_mark.exists()
    if machine and is_async:
        async_mark.touch()
    return {
        "report": expected_report(params, environ, folders),
        "machine": machine or "",
        "run_folder": None if machine else run_folder(),
        "follows_async": follows_async,
        "wants_complete_plan": not is_async and os.path.isdir(_folder()),
    }


def collect_complete_plans() -> None:
    """Asks this run's tasks to leave their complete plan wherever their result has a shortened one."""
    os.makedirs(_folder(), exist_ok=True)


def set_complete_plan_aside(result: Json, host: str) -> None:
    """Also a plan that Ansible would spoil on its way to the callback."""
    complete, plan = result.pop("complete_plan", None), result.get("plan")
    if plan and (complete or (os.path.isdir(_folder()) and would_be_redacted(plan))):
        name = digest([host, plan])
        Path(_folder(), name).write_text(json.dumps(with_values_redacted(complete or plan)), encoding="utf-8")
        result["plan"] = {**result["plan"], "set_aside": name}


def complete_plan(plan: Json) -> Json:
    names = os.listdir(_folder()) if "set_aside" in plan and os.path.isdir(_folder()) else ()
    name = next((name for name in names if may_have_been(name, plan["set_aside"])), None)
    return dict(json.loads(Path(_folder(), name).read_text(encoding="utf-8"))) if name else plan


def _folder() -> str:
    return os.path.join(run_folder(), "kubeplan.plans")
