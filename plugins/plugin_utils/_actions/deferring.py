"""Ends an `until` loop that waits, in a preview, for what only the real run would bring about."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError

from ...module_utils._core.values import Json, without
from ...module_utils._pipeline.run import Run
from .._ansible.private_api import end_retries, holds, registered_as


def deferred_if_waiting(action: Any, result: Json, run: Run) -> Json:
    task, plans = action.task, action.plans
    if not (run.saw_plans or (run.check_mode and plans and result.get("changed"))):
        return result
    # A plan that fails is a fault of the input. A read may fail only because its object is yet to come.
    if result.get("failed") and plans:
        return result
    is_retried = task.until and not _is_met(action, result)
    if not (result.get("deferred") or is_retried):
        return result
    end_retries(task)
    return {**without(result, "failed"), "deferred": True}


def _is_met(action: Any, result: Json) -> bool:
    seen = {"changed": False, "failed": False, "attempts": 1, **result}
    variables = {**action.variables, **dict.fromkeys(registered_as(action.task), seen)}
    templar = action.templar.copy_with_new_env(available_variables=variables)
    try:
        return all(holds(templar, condition) for condition in action.task.until)
    except AnsibleError:
        # It reaches for a field that is not there yet.
        return False
