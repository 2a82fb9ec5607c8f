"""Reads a task's files and templates on the controller, and runs k8s_managed there where it can."""

from __future__ import annotations

import os
from typing import Any

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._core.errors import KubeplanError
from ..module_utils._core.values import Json, dig
from ..module_utils._manifests.documents import SourceText
from ..module_utils._manifests.files import is_url, not_found
from ..module_utils._pipeline.run import Run
from ..module_utils._sources.files import Machine, file_options, needs_only_names
from ..module_utils._sources.texts import Texts
from ..module_utils._tasks.managed import manage
from ..module_utils._tasks.specs import MANAGED_SPEC
from ..plugin_utils._actions.engine import EngineAction
from ..plugin_utils._actions.look_ahead import declared_later, repeats_bundle
from ..plugin_utils._ansible.private_api import as_written
from ..plugin_utils._inputs.files import download, read_bytes, search_folders
from ..plugin_utils._inputs.templates import render_template


class ActionModule(EngineAction):
    module_name = "kubeplan.core.k8s_managed"
    argument_spec = MANAGED_SPEC
    engine = manage

    def execute(self, params: Json, run: Run) -> Json:
        params["_input"] = self._read_on_controller(params, run)
        if params["prune"] and params["bundle"] and params["state"] == "present":
            run.repeats_bundle, run.declared_later = repeats_bundle(self), declared_later(self)
            params["resource_definition"] = self._with_nulls_as_blanks(params["resource_definition"])
        return self.execute_with_memory(params, run)

    def _with_nulls_as_blanks(self, definition: Any) -> Any:
        """In a list that the task spells out, null is an empty variable. From from_yaml_all it is an empty document."""
        names = ("resource_definition", *MANAGED_SPEC["resource_definition"]["aliases"])
        written = (dig(options, name) for options in as_written(self.task).values() for name in names)
        if isinstance(definition, list) and any(isinstance(value, list) for value in written):
            return ["" if item is None else item for item in definition]
        return definition

    def _read_on_controller(self, params: Json, run: Run) -> Json:
        texts: list[SourceText] = []
        errors: list[KubeplanError] = []
        controller, options = self._controller(params, run), file_options(params)
        for option, path in list(options.items()):
            try:
                if is_url(path) and option != "kustomize":
                    texts.append(controller.decrypted(download(path, run.environ)))
                elif found := [] if params["remote_src"] else controller.load(option, path):
                    texts += found
                elif params["remote_src"] or not self.is_local():
                    del options[option]
                else:
                    errors.append(not_found(option, path, controller.folders))
            except KubeplanError as error:
                errors.append(error)
        templates = params["template"]
        for entry in templates if isinstance(templates, list) else [] if templates is None else [templates]:
            try:
                texts.append(render_template(entry, self.search_path(), self.loader, self.templar, self.variables))
            except KubeplanError as error:
                errors.append(error)
        return {**Texts(texts, errors).as_json(), "options": list(options)}

    def _controller(self, params: Json, run: Run) -> Machine:
        environ = dict(run.environ)
        if not self.is_local():
            # The task's PATH may be meant for its host.
            environ["PATH"] = os.pathsep.join(each.get("PATH", os.defpath) for each in (environ, os.environ))
        folders = search_folders(self.search_path())
        return Machine(folders, environ, needs_only_names(params), lambda path: read_bytes(path, self.loader))
