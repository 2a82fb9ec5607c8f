"""Reads a task's files and templates on the controller, and carries the run's memory from task to task."""

from __future__ import annotations

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._core.errors import KubeplanError
from ..module_utils._core.values import Json
from ..module_utils._manifests.documents import SourceText
from ..module_utils._manifests.files import is_url, not_found
from ..module_utils._tasks.managed import manage
from ..module_utils._tasks.run import Run
from ..module_utils._tasks.specs import MANAGED_SPEC
from ..plugin_utils._action import EngineAction
from ..plugin_utils._sources import as_list, load_src, search_folders
from ..plugin_utils._templates import render_template


class ActionModule(EngineAction):
    module_name = "kubeplan.core.k8s_managed"
    argument_spec = MANAGED_SPEC

    def execute(self, params: Json, run: Run) -> Json:
        self._read_sources(params, run)
        return self.dispatch_with_memory(manage, params, run)

    def _read_sources(self, params: Json, run: Run) -> None:
        sources: list[SourceText] = []
        errors: list[KubeplanError] = []
        folders, on_host = search_folders(self.search_path()), []
        for src in as_list(params["src"], "src") if params["src"] is not None else ():
            try:
                found = (
                    [] if params["remote_src"] and not is_url(src) else load_src(src, folders, self.loader, run.environ)
                )
                if not (found or params["remote_src"]) and self.is_local():
                    raise not_found(src, folders)
            except KubeplanError as error:
                errors.append(error)
                continue
            sources += found
            on_host += [] if found else [src]
        templates = params["template"]
        for entry in templates if isinstance(templates, list) else [] if templates is None else [templates]:
            try:
                sources.append(render_template(entry, self.search_path(), self.loader, self.templar, self.variables))
            except KubeplanError as error:
                errors.append(error)
        params["src"] = None if params["src"] is None else on_host
        run.sources, run.source_errors = sources, errors
