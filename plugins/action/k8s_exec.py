"""Runs k8s_exec in the controller's process where it can."""

from __future__ import annotations

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._tasks.containers import execute
from ..module_utils._tasks.drop_in_specs import EXEC_SPEC
from ..plugin_utils._drop_in.actions import PlanningAction


class ActionModule(PlanningAction):
    module_name = "kubeplan.core.k8s_exec"
    argument_spec = EXEC_SPEC
    engine = execute
