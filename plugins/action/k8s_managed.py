"""Reads a task's files and templates on the controller, and runs k8s_managed there where it can."""

from __future__ import annotations

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._core.values import Json
from ..module_utils._pipeline.run import Run
from ..module_utils._tasks.managed import manage
from ..module_utils._tasks.specs import MANAGED_SPEC
from ..plugin_utils._actions.engine import EngineAction
from ..plugin_utils._actions.look_ahead import repeats_bundle
from ..plugin_utils._actions.manifest_files import read_manifest_files
from ..plugin_utils._actions.null_items import with_nulls_as_blanks


class ActionModule(EngineAction):
    module_name = "kubeplan.core.k8s_managed"
    argument_spec = MANAGED_SPEC
    engine = manage

    def execute(self, params: Json, run: Run) -> Json:
        params["_input"] = read_manifest_files(self, params, run.environ)
        prunes = bool(params["prune"] and params["bundle"] and params["state"] == "present")
        if prunes:
            run.repeats_bundle = repeats_bundle(self)
            params["resource_definition"] = with_nulls_as_blanks(params["resource_definition"], self.task)
        return self.execute_plan(params, run, prunes)
