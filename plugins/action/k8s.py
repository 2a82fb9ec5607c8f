"""k8s_managed's action, with the defaults of kubernetes.core."""

from __future__ import annotations

from . import k8s_managed

# isort: split
from ..module_utils._core.values import Json
from ..module_utils._pipeline.run import Run
from ..module_utils._tasks.drop_in_specs import K8S_SPEC
from ..plugin_utils._drop_in.actions import reveals_secrets


class ActionModule(k8s_managed.ActionModule):
    module_name = "kubeplan.core.k8s"
    argument_spec = K8S_SPEC

    def execute(self, params: Json, run: Run) -> Json:
        adapted = {"compat": "kubernetes.core", "reveal_secrets": reveals_secrets(self, params)}
        return super().execute({**params, **adapted}, run)
