"""Reads a task's chart and values files on the controller, and sends them to wherever the task runs."""

from __future__ import annotations

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._core.values import Json
from ..module_utils._pipeline.run import Run
from ..module_utils._tasks.helm_managed import manage_release
from ..module_utils._tasks.helm_specs import HELM_SPEC, check_combinations
from ..plugin_utils._actions.chart_files import read_chart_files
from ..plugin_utils._actions.engine import EngineAction


class ActionModule(EngineAction):
    module_name = "kubeplan.core.helm_managed"
    argument_spec = HELM_SPEC
    engine = manage_release

    def execute(self, params: Json, run: Run) -> Json:
        check_combinations(params)
        if params["release_state"] == "present" and params["revision"] is None:
            params.update(read_chart_files(self, params, run.environ))
        return self.execute_plan(params, run, prunes=True)
