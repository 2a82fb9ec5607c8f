"""Runs k8s_export in the controller's process where it can."""

from __future__ import annotations

from pathlib import Path

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._core.values import Json
from ..module_utils._pipeline.run import Run
from ..module_utils._tasks.export import EXPORT_SPEC, export
from ..plugin_utils._actions.engine import EngineAction


class ActionModule(EngineAction):
    module_name = "kubeplan.core.k8s_export"
    argument_spec = EXPORT_SPEC
    engine = export

    def execute(self, params: Json, run: Run) -> Json:
        # A local module runs in the playbook's folder, and so must a task that stays in this process.
        if self.is_local() and (params["dest"] or "").strip():
            params["dest"] = str(Path(self.loader.get_basedir(), params["dest"]))
        return super().execute(params, run)
