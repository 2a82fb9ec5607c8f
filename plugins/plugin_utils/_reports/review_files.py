"""The controller's files of a review: the report that a run is held to, and plans too large for a task's result."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...module_utils._core.values import Json, digest
from ...module_utils._report.reviewed import expected_report
from .._ansible.private_api import run_folder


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
    if plan := result.pop("complete_plan", None):
        with open(_path(result["plan"], host), "w", encoding="utf-8") as file:
            file.write(json.dumps(plan))


def complete_plan(plan: Json, host: str) -> Json:
    if not (plan.get("shortened") and os.path.exists(_path(plan, host))):
        return plan
    with open(_path(plan, host), encoding="utf-8") as file:
        return dict(json.load(file))


def _folder() -> str:
    return os.path.join(run_folder(), "kubeplan.plans")


def _path(plan: Json, host: str) -> str:
    return os.path.join(_folder(), digest([host, plan]))
