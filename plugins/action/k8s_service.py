"""Runs k8s_service in the controller's process where it can."""

from __future__ import annotations

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._core.values import Json
from ..module_utils._tasks.drop_in_specs import SERVICE_SPEC
from ..module_utils._tasks.patching import manage_service
from ..plugin_utils._drop_in.actions import ManifestAction


class ActionModule(ManifestAction):
    module_name = "kubeplan.core.k8s_service"
    argument_spec = SERVICE_SPEC
    engine = manage_service

    def run(self, tmp: None = None, task_vars: Json | None = None) -> Json:
        if "template" in self.task.args:
            message = "template is only a supported parameter for k8s. Use that module, or give definition or src."
            return {"changed": False, "failed": True, "msg": message}
        return super().run(tmp, task_vars)
