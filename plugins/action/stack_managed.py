"""Reads every unit's files on the controller, and runs stack_managed there where it can."""

from __future__ import annotations

from ..plugin_utils import _before_fork  # noqa: F401 - for its effect

# isort: split
from ..module_utils._core.values import Json
from ..module_utils._pipeline.run import Run
from ..module_utils._tasks.stack_managed import check_stack, manage_stack
from ..module_utils._tasks.stack_specs import STACK_SPEC, is_chart_unit
from ..plugin_utils._actions.chart_files import read_chart_files
from ..plugin_utils._actions.manifest_files import read_manifest_files
from ..plugin_utils._actions.stack_files import StackAction, with_units


class ActionModule(StackAction):
    module_name = "kubeplan.core.stack_managed"
    argument_spec = STACK_SPEC
    engine = manage_stack

    def execute(self, params: Json, run: Run) -> Json:
        check_stack(params)
        self.enter(params["chdir"])
        if params["state"] == "absent":
            return self.execute_plan({**params, "units": {}, "_units": {}}, run, prunes=True)
        charts: Json = {}
        params = with_units(params, lambda unit: self._read_files(unit, run, charts))
        if params["lock_file"]:
            params["_lock_text"] = self.read_lock(self.lock_path(params["lock_file"]))
        return self.execute_plan(params, run, prunes=True)

    def _read_files(self, unit: Json, run: Run, charts: Json) -> None:
        if not is_chart_unit(unit):
            unit["_input"] = read_manifest_files(self, unit, run.environ)
        elif unit["release_state"] == "present" and unit["revision"] is None:
            unit.update(read_chart_files(self, unit, run.environ, charts))
