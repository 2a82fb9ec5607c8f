"""Reads a task's files and templates on the controller, and runs k8s_managed there where it can."""

from __future__ import annotations

from typing import Any

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._core.values import Json, dig
from ..module_utils._pipeline.run import Run
from ..module_utils._tasks.managed import manage
from ..module_utils._tasks.specs import MANAGED_SPEC
from ..plugin_utils._actions.engine import EngineAction
from ..plugin_utils._actions.look_ahead import repeats_bundle
from ..plugin_utils._actions.manifest_files import read_manifest_files
from ..plugin_utils._ansible.private_api import as_written


class ActionModule(EngineAction):
    module_name = "kubeplan.core.k8s_managed"
    argument_spec = MANAGED_SPEC
    engine = manage

    def execute(self, params: Json, run: Run) -> Json:
        params["_input"] = read_manifest_files(self, params, run.environ)
        prunes = bool(params["prune"] and params["bundle"] and params["state"] == "present")
        if prunes:
            run.repeats_bundle = repeats_bundle(self)
            params["resource_definition"] = self._with_nulls_as_blanks(params["resource_definition"])
        return self.execute_plan(params, run, prunes)

    def _with_nulls_as_blanks(self, definition: Any) -> Any:
        """In a list that the task spells out, null is an empty variable. From from_yaml_all it is an empty document."""
        names = ("resource_definition", *MANAGED_SPEC["resource_definition"]["aliases"])
        written = (dig(options, name) for options in as_written(self.task).values() for name in names)
        if isinstance(definition, list) and any(isinstance(value, list) for value in written):
            return ["" if item is None else item for item in definition]
        return definition
