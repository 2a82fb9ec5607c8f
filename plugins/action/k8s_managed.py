"""Reads a task's files and templates on the controller, and carries the run's memory from task to task."""

from __future__ import annotations

from ansible import context

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._core.errors import KubeplanError
from ..module_utils._core.values import Json, dig
from ..module_utils._manifests.documents import SourceText
from ..module_utils._manifests.files import is_url, not_found
from ..module_utils._tasks.managed import manage
from ..module_utils._tasks.recall import Recall
from ..module_utils._tasks.run import Run, perform
from ..module_utils._tasks.specs import MANAGED_SPEC
from ..plugin_utils._action import EngineAction
from ..plugin_utils._colour import coloured
from ..plugin_utils._memory_store import MemoryStore
from ..plugin_utils._sources import as_list, load_src, search_folders
from ..plugin_utils._templates import render_template


class ActionModule(EngineAction):
    module_name = "kubeplan.core.k8s_managed"
    argument_spec = MANAGED_SPEC

    def execute(self, params: Json, run: Run) -> Json:
        self._read_sources(params, run)
        host = str(self.variables.get("inventory_hostname"))
        store = MemoryStore(host, None if self.is_local() else str(self._task.delegate_to or host))
        run.memory_key = store.key()
        run.whole_run_previewed = bool(context.CLIARGS.get("check"))
        if self.runs_in_process():
            run.recall = Recall(store.read)
            result = perform(manage, params, run)
            store.append(run.recall.server, run.recall.authority, run.new_memory)
        else:
            result = self.run_module(params, memory=list(map(list, store.read())), **self._controller_input(run))
            if noted := result.pop("controller_output", None):
                store.append(*noted)
        if text := dig(result, "diff", "prepared"):
            result["diff"]["prepared"] = coloured(text)
        return result

    def _read_sources(self, params: Json, run: Run) -> None:
        sources: list[SourceText] = []
        errors: list[KubeplanError] = []
        folders, on_host = search_folders(self.search_path()), []
        for src in as_list(params["src"], "src") if params["src"] is not None else ():
            try:
                found = (
                    []
                    if params["remote_src"] and not is_url(src)
                    else load_src(src, folders, self._loader, run.environ)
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
                sources.append(render_template(entry, self.search_path(), self._loader, self._templar, self.variables))
            except KubeplanError as error:
                errors.append(error)
        params["src"] = None if params["src"] is None else on_host
        run.sources, run.source_errors = sources, errors

    def _controller_input(self, run: Run) -> Json:
        return {
            "sources": [[source.name, source.text] for source in run.sources],
            "source_errors": [str(error) for error in run.source_errors],
            "whole_run_previewed": run.whole_run_previewed,
            "memory_key": run.memory_key,
            # An async task's result does not come back through this plugin.
            "collects_memory": not self._task.async_val,
        }
