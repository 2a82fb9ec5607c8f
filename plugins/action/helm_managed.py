"""Reads a task's chart and values files on the controller, and sends them to wherever the task runs."""

from __future__ import annotations

import base64
import os
from collections.abc import Callable

from ..plugin_utils import _warm_start  # noqa: F401 - for its effect

# isort: split
from ..module_utils._core.values import Json
from ..module_utils._helm.chart import is_chart, read_chart
from ..module_utils._helm.fetching import ChartSource
from ..module_utils._helm.values import files_named, opened
from ..module_utils._manifests.files import is_url, not_found
from ..module_utils._pipeline.run import Run
from ..module_utils._tasks.helm_managed import manage_release
from ..module_utils._tasks.helm_specs import HELM_SPEC, check_combinations
from ..plugin_utils._actions.engine import EngineAction
from ..plugin_utils._inputs.files import is_vaulted, load_src, read_bytes, read_text, search_folders


class ActionModule(EngineAction):
    module_name = "kubeplan.core.helm_managed"
    argument_spec = HELM_SPEC
    engine = manage_release

    def execute(self, params: Json, run: Run) -> Json:
        check_combinations(params)
        if params["release_state"] == "present" and params["revision"] is None:
            self._folders = [] if params["remote_src"] else search_folders(self.search_path())
            self._send_chart(params)
            params["_values_files"] = {name: file for name in files_named(params) if (file := self._read(name, run))}
            if params["post_renderer"] and self.is_local():
                params["post_renderer"] = self._find(params["post_renderer"], os.path.isfile) or params["post_renderer"]
        return self.execute_with_memory(params, run)

    def _find(self, name: str, fits: Callable[[str], bool]) -> str | None:
        path = os.path.expanduser(os.path.expandvars(name))
        return next(filter(fits, (os.path.abspath(os.path.join(folder, path)) for folder in self._folders)), None)

    def _send_chart(self, params: Json) -> None:
        source = ChartSource(params["chart_ref"], params["chart_repo_url"])
        if not (path := source.may_be_local and self._find(source.reference, is_chart)):
            return
        vaulted: dict[str, str] = {}

        def read(file: str) -> bytes:
            data = read_bytes(file, self.loader)
            if file != path and is_vaulted(file):
                vaulted[os.path.relpath(file, path)] = data.decode(errors="replace")
            return data

        archive = read_chart(path, params["dependency_update"], read).packed(0 if self.is_local() else 6)
        params["_chart"], params["_vaulted_in_chart"] = base64.b64encode(archive).decode(), vaulted

    def _read(self, name: str, run: Run) -> list[object] | None:
        """None for a file that is left to the host where the task runs."""
        if is_url(name):
            (download,) = load_src(name, [], self.loader, run.environ)
            return list(opened(download.name, download.text, False, run.environ))
        if path := self._find(name, os.path.isfile):
            return list(opened(path, read_text(path, self.loader), is_vaulted(path), run.environ))
        if self._folders and self.is_local():
            raise not_found("values_files", name, self._folders)
        return None
