"""Reads and writes a stack's lock file on the controller. The charts are looked up wherever the task runs."""

from __future__ import annotations

from ..plugin_utils import _before_fork  # noqa: F401 - for its effect

# isort: split
from ..module_utils._core.errors import KubeplanError
from ..module_utils._core.values import Json
from ..module_utils._pipeline.run import Run
from ..module_utils._tasks.stack_lock import lock_stack
from ..module_utils._tasks.stack_specs import STACK_LOCK_SPEC, is_chart_unit
from ..plugin_utils._actions.chart_files import read_chart_files
from ..plugin_utils._actions.stack_files import StackAction, with_units, write_lock


class ActionModule(StackAction):
    module_name = "kubeplan.core.stack_lock"
    argument_spec = STACK_LOCK_SPEC
    engine = lock_stack

    def execute(self, params: Json, run: Run) -> Json:
        if not params["lock_file"]:
            raise KubeplanError("lock_file is empty. Name the file, such as platform.lock.")
        if self.task.async_val:
            raise KubeplanError("stack_lock writes its file on the controller, and so cannot be async. Remove async.")
        self.enter(params["chdir"])
        path = self.lock_path(params["lock_file"])
        params = {**with_units(params, lambda unit: self._find_chart(unit, run)), "_lock_text": self.read_lock(path)}
        result = super().execute(params, run)
        text = result.pop("lock_text", None)
        if text and result["changed"] and not run.check_mode:
            write_lock(path, text)
        return result

    def _find_chart(self, unit: Json, run: Run) -> None:
        """A chart that is on the controller is not locked. The values play no part, so no key is needed for them."""
        if is_chart_unit(unit):
            unit.update(values_files=[], set_values=None, release_values={})
            unit["_chart"] = bool(unit["chart_ref"] and read_chart_files(self, unit, run.environ).get("_chart"))
