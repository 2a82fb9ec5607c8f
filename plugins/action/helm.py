"""helm_managed's action, which returns secret values to a task that registers them."""

from __future__ import annotations

from . import helm_managed

# isort: split
from ..module_utils._core.values import Json
from ..module_utils._pipeline.run import Run
from ..plugin_utils._drop_in.actions import reveals_secrets


class ActionModule(helm_managed.ActionModule):
    module_name = "kubeplan.core.helm"

    def execute(self, params: Json, run: Run) -> Json:
        return super().execute({**params, "reveal_secrets": reveals_secrets(self, params)}, run)
