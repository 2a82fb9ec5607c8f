"""The actions of the modules that have kubernetes.core's names."""

from __future__ import annotations

import os

from ...module_utils._core.values import Json
from ...module_utils._pipeline.run import Run
from ...module_utils._tasks.drop_in_specs import with_managed_defaults
from .._actions.engine import EngineAction
from .._actions.manifest_files import read_manifest_files
from .._inputs.files import search_folders


def reveals_secrets(action: EngineAction, params: Json) -> bool:
    """kubernetes.core returns secrets in plain. Without `register`, they could only end up in a log."""
    if action.task.args.get("reveal_secrets") is not None:
        return params["reveal_secrets"]
    return bool(action.task.register) and not (params.get("sensitive_fields") or params.get("sensitive_values"))


class PlanningAction(EngineAction):
    def execute(self, params: Json, run: Run) -> Json:
        params["_reveals_secrets"] = reveals_secrets(self, params)
        return self.execute_plan(params, run)


class ManifestAction(PlanningAction):
    def execute(self, params: Json, run: Run) -> Json:
        params["_input"] = read_manifest_files(self, with_managed_defaults(params), run.environ)
        return super().execute(params, run)


class CopyAction(PlanningAction):
    def execute(self, params: Json, run: Run) -> Json:
        if params["local_path"] and self.is_local():
            # Ansible starts a local module in the playbook's folder.
            folders = [os.path.abspath(self.loader.get_basedir())]
            folders += search_folders(self.search_path()) if params["state"] == "to_pod" else []
            candidates = [os.path.join(folder, params["local_path"]) for folder in folders]
            params["local_path"] = next(filter(os.path.exists, candidates), candidates[0])
        return super().execute(params, run)
